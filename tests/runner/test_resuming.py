"""Running a config into a folder that is not empty."""

import errno
import itertools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from bogglelab import InputError
from bogglelab.errors import RunError
from bogglelab.runner import plan
from bogglelab.runner.run_options import Part
from bogglelab.runner.shard import ShardTask, run_shards
from bogglelab.store import local, parquet
from bogglelab.store.folder import RunFolder
from bogglelab.store.heartbeats import Heartbeat
from bogglelab.store.locations import storage_at
from tests.runner.runs import WORDS, assert_same, manifest, run, shards, snapshot, state, table

SWEEP = {"sweep": {"rules.min_length": [3, 4]}}


def test_running_again_solves_only_what_is_missing(config, out, expected):
    run(config, out)
    first, lost, _ = shards(out)
    written = first.stat().st_mtime_ns
    assert run(config, out).boards == 0
    lost.unlink()
    assert state(out) == "stopped"
    assert run(config, out).boards == 100
    assert first.stat().st_mtime_ns == written
    assert_same(out, expected)
    assert len(list((out / "logs").iterdir())) == 3


def test_a_higher_count_extends_a_run_whatever_its_shard_sizes(config, out, expected):
    run(config, out, {"boards.count": 101})
    assert run(config, out, {"output.shard_size": 70}).boards == 149
    assert_same(out, expected)


def test_a_pilot_grows_to_billions_in_few_files(config, out):
    del config["output"]
    run(config, out, {"boards.count": 10_001})
    run(config, out, {"boards.count": "5e9"}, part=Part(2000, 2001))  # a share of none
    assert manifest(out)["variants"][0]["segments"] == [
        {"start": 0, "stop": 10_001, "shard_size": 500_000},
        {"start": 10_001, "stop": 5_000_000_000, "shard_size": 5_000_000},
    ]
    assert state(out) == "stopped"


def test_a_new_swept_value_extends_a_run_and_shares_its_drawn_seed(config, out):
    del config["boards"]["seed"]
    run(config | {"sweep": {"rules.min_length": [4]}}, out)
    assert run(config | SWEEP, out).boards == 250
    rows = table(out / "boards").to_pydict()
    assert rows["min_length"] == [4] * 250 + [3] * 250
    assert rows["board"][:250] == rows["board"][250:]
    assert set(table(out / "words.parquet")["min_length"].to_pylist()) == {3, 4}
    assert state(out) == "complete"


def test_a_new_named_variant_extends_a_run_and_leaves_its_attrs_true(config, out, tmp_path):
    variants = {"base": {}, "other": {"rules": {"adjacency": "orthogonal"}}}
    run(config | {"variants": {"base": {}}}, out)
    run(config | {"variants": variants}, out)
    run(config | {"variants": variants}, tmp_path / "at-once")
    assert_same(out, tmp_path / "at-once")
    assert "adjacency" not in table(out / "boards").to_pandas().attrs


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"boards.seed": 8}, "boards.seed: 7 → 8"),
        ({"boards.count": 249}, "boards.count: 250 → 249"),
        ({"boards.dice": "classic"}, "boards.dice: new → classic"),
        ({"rules.scoring": "length", "rules.min_length": 4}, "rules.min_length.*rules.scoring"),
        ({"rules.dictionary": "us"}, "rules.dictionary"),
        ({"output.words": True}, "output.words: false → true"),
        ({"output.keep": {"score": "5.."}}, "output.keep: none → score=5.."),
        (SWEEP, r"\[sweep\]: none → min_length"),
        ({"variants": {"a": {}}}, r"\[variants\] is new"),
    ],
)
@pytest.mark.slow
def test_any_other_change_is_refused_by_key_and_writes_nothing(config, out, change, named):
    run(config, out)
    before = snapshot(out)
    with pytest.raises(InputError, match=f"{named}.*--overwrite"):
        run(config, out, change)
    assert snapshot(out) == before


def test_dropping_a_swept_value_is_refused(config, out):
    run(config | SWEEP, out)
    with pytest.raises(InputError, match="no longer has the variant min_length=4"):
        run(config | {"sweep": {"rules.min_length": [3, 5]}}, out)


def test_an_edited_word_list_is_refused_but_a_renamed_one_is_not(config, out, tmp_path):
    run(config, out)
    words = tmp_path / "renamed.txt"
    words.write_text("\n".join(reversed(WORDS)).lower())
    assert run(config, out, {"rules.dictionary": str(words)}).boards == 0
    words.write_text("\n".join([*WORDS, "ZOO"]))
    with pytest.raises(InputError, match=r"rules\.dictionary"):
        run(config, out, {"rules.dictionary": str(words)})


def test_an_edited_board_file_is_refused(config, out, tmp_path):
    boards = tmp_path / "boards.txt"
    config["boards"] = {"file": str(boards)}
    boards.write_text("TE/NS\nTO/ES\n")
    run(config, out)
    boards.write_text("TO/ES\nTE/NS\n")
    with pytest.raises(InputError, match=r"boards\.file"):
        run(config, out)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "boards/mine.parquet"])
def test_a_folder_that_holds_something_else_is_refused(config, out, name, overwrite):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text('{"format": 1}')
    with pytest.raises(InputError, match="is not a run folder"):
        run(config, out, overwrite=overwrite)
    assert list(snapshot(out)) == [out / name]


def test_a_start_that_got_no_further_than_the_folder_of_revisions_is_no_obstacle(config, out):
    (out / "_revisions").mkdir(parents=True)
    assert run(config, out).boards == 250


@pytest.mark.parametrize("inner", ["", "inner", "x" * 300])
def test_a_file_is_no_place_for_a_run(config, out, inner):
    out.write_text("mine")
    with pytest.raises(InputError, match="Choose another"):
        run(config, out / inner)


@pytest.mark.slow
def test_overwrite_starts_over_and_deletes_only_what_a_run_wrote(config, out, expected):
    run(config | SWEEP, out, {"output.keep": {"score": "1.."}, "rules.dictionary": "us"})
    mine = [out / "notes.txt", out / "logs" / "slurm-1.log", out / "kept" / "mine.parquet"]
    for path in mine:
        path.write_text("mine")
    run(config, out, overwrite=True)
    assert_same(out, expected)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    fresh = snapshot(out.with_name("expected"))
    assert len(snapshot(out)) == len(fresh) + len(mine)


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_newer_format_is_refused_by_name(config, out, overwrite):
    run(config, out)
    (out / "manifest.json").write_text(json.dumps(manifest(out) | {"format": 4, "version": "9.1"}))
    with pytest.raises(InputError, match=r"format 4, from bogglelab 9\.1.*upgrade"):
        run(config, out, overwrite=overwrite)
    with pytest.raises(InputError, match="format 4"):
        RunFolder.open(out)


def test_a_damaged_manifest_is_mended_as_its_message_says(config, out, expected):
    run(config, out)
    (out / "manifest.json").write_text("{")
    with pytest.raises(RunError, match=r"Copy the last file in .*_revisions over it"):
        run(config, out)
    shutil.copy(max((out / "_revisions").iterdir()), out / "manifest.json")
    assert_same(out, expected)


def test_a_deleted_manifest_is_restored_as_status_says(config, out, expected):
    run(config, out, {"boards.count": 100})
    run(config, out)
    (out / "manifest.json").unlink()
    with pytest.raises(InputError, match="Running its config again restores it"):
        RunFolder.open(out)
    assert run(config, out).boards == 0
    assert_same(out, expected)


def test_a_shard_that_is_done_twice_keeps_its_first_receipt(config, out, monkeypatch):
    """The second time may be under another pyarrow, and may stop before its rows arrive."""
    manifest = run(config, out).folder.manifest
    heartbeat = Heartbeat()
    heartbeat.write(storage_at(out))
    before, options = snapshot(out), parquet._options
    monkeypatch.setattr(parquet, "_options", lambda *a: options(*a) | {"compression_level": 19})
    run_shards(ShardTask(str(out), heartbeat.owner, manifest.output, (), manifest.entries, 0, 100))
    assert snapshot(out) == before


class PowerCut(BaseException):
    pass


@pytest.mark.parametrize("start", ["first", "extension", "overwrite"])
@pytest.mark.parametrize("fault", [PowerCut(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.slow
def test_a_start_that_stops_at_any_write_is_completed_by_the_same_command(
    config, tmp_path, expected, monkeypatch, start, fault
):
    for allowed in itertools.count():
        out, syncs = tmp_path / str(allowed), itertools.count()
        if start != "first":
            run(config, out, {"boards.count": 100} if start == "extension" else {"boards.seed": 8})

        def sync_then_fail(folder, allowed=allowed, syncs=syncs):
            if next(syncs) >= allowed:
                raise fault

        with monkeypatch.context() as patch:
            patch.setattr(local, "_sync_folder", sync_then_fail)
            try:
                run(config, out, overwrite=start == "overwrite")
                break
            except PowerCut:
                pass
            except RunError as error:
                assert "no room left" in str(error)  # noqa: PT017 (the last turn raises nothing)
        run(config, out, overwrite=start == "overwrite")
        assert_same(out, expected)
    assert allowed > 10


def test_parts_split_the_whole_plan_and_the_last_one_completes_the_run(config, out, tmp_path):
    run(config | SWEEP, tmp_path / "whole")
    solved = [run(config | SWEEP, out, part=Part(n, 4)).boards for n in (3, 1, 1, 0)]
    assert solved == [100, 150, 0, 200]
    assert state(out) == "stopped"
    assert not (out / "words.parquet").exists()
    run(config | SWEEP, out, part=Part(2, 4))
    assert_same(out, tmp_path / "whole")


def test_a_part_with_no_share_has_nothing_to_do(config, out):
    result = run(config, out, part=Part(7, 8))
    assert (result.boards, result.is_out_of_time) == (0, False)


def test_parts_need_a_seed_and_cannot_overwrite(config, out):
    with pytest.raises(InputError, match="--overwrite cannot go with --part"):
        run(config, out, part=Part(0, 2), overwrite=True)
    del config["boards"]["seed"]
    with pytest.raises(InputError, match=r"--part needs boards\.seed"):
        run(config, out, part=Part(0, 2))
    assert not out.exists()


@pytest.mark.parametrize("pilot", [0, 50])
@pytest.mark.slow
def test_starts_that_race_with_different_shard_sizes_agree_on_one_plan(
    config, out, expected, pilot
):
    if pilot:
        run(config, out, {"boards.count": pilot})
    with ThreadPoolExecutor(6) as threads:
        starts = [
            threads.submit(run, config, out, {"output.shard_size": 20 + n}, part=Part(n, 6))
            for n in range(6)
        ]
    assert sum(start.result().boards for start in starts) == 250 - pilot
    assert_same(out, expected)


def test_the_loser_of_a_race_compares_its_settings_with_the_winners(config, out, monkeypatch):
    def propose_late(storage, wanted):
        monkeypatch.undo()
        run(config, out, {"boards.seed": 8}, part=Part(0, 1))
        return plan.propose(storage, wanted)

    monkeypatch.setattr(plan, "propose", propose_late)
    with pytest.raises(InputError, match=r"boards\.seed: 8 → 7"):
        run(config, out)
    assert manifest(out)["variants"][0]["boards"]["seed"] == 8
    assert state(out) == "complete"


def test_a_heartbeat_from_another_machine_bars_only_overwriting(config, out, expected):
    run(config, out, part=Part(0, 2))
    Heartbeat(host="far", machine="far").write(storage_at(out))
    assert state(out) == "running"
    with pytest.raises(InputError, match="on far, and a live run cannot be overwritten"):
        run(config, out, overwrite=True)
    run(config, out)
    assert_same(out, expected)
