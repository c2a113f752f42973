"""`verify` finds each kind of damage, and `--repair` and `run` undo it."""

import shutil

import pytest

import bogglelab
from bogglelab.errors import RunError
from bogglelab.runner.run_options import Part
from bogglelab.runner.verify import verify_run
from bogglelab.solver.solver import Solver
from tests.runner.runs import assert_same, run, shards, snapshot, state

SHARD = "000-00000000000100-00000000000200"
ROWS = f"boards/{SHARD}.parquet"
TALLY = f"_tallies/{SHARD}.json.gz"
COUNTS = f"_tallies/{SHARD}.words.parquet"


def faults(out):
    return {fault.file: fault.problem for fault in verify_run(out).faults}


def flip(path, other=None, at=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 10 if at is None else at] ^= 1
    path.write_bytes(data)


def truncate(path, other=None):
    path.write_bytes(path.read_bytes()[:-9])


def delete(path, other=None):
    path.unlink()


def replace(path, other):
    shutil.copy(other, path)


def assert_restored(config, out, expected):
    verify_run(out, repair=True)
    assert state(out) == "stopped"
    run(config, out)
    assert faults(out) == {}
    assert_same(out, expected)


@pytest.fixture
def expected(config, out, tmp_path):
    run(config, out)
    run(config, tmp_path / "other", {"boards.seed": 8})
    return shutil.copytree(out, tmp_path / "expected")


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        *(
            (name, how)
            for name in (ROWS, TALLY, COUNTS)
            for how in (flip, truncate, delete, replace)
        ),
        *(("words.parquet", how) for how in (flip, truncate, replace)),
    ],
)
@pytest.mark.slow
def test_damage_is_found_and_undone(config, out, expected, name, damage):
    damage(out / name, out.with_name("other") / name)
    before = snapshot(out)
    assert list(faults(out)) == [name]
    assert snapshot(out) == before
    assert_restored(config, out, expected)
    if damage is not delete:
        assert (out / "_damaged" / name).read_bytes() == before[out / name]


def test_another_runs_shard_is_found_even_with_its_own_tallies(config, out, expected):
    for name in (ROWS, TALLY, COUNTS):
        replace(out / name, out.with_name("other") / name)
    assert faults(out) == {TALLY: "belongs to another run or shard"}
    assert_restored(config, out, expected)


@pytest.mark.parametrize("name", ["copy.parquet", "000-00000000000000-00000000000050.parquet"])
def test_a_file_that_pandas_would_read_as_extra_rows_is_found(config, out, expected, name):
    replace(out / "boards" / name, out / ROWS)
    assert faults(out) == {f"boards/{name}": "is not part of this run"}
    assert_restored(config, out, expected)


@pytest.mark.parametrize("damage", [flip, truncate, delete])
@pytest.mark.parametrize("pattern", ["words-*", "*.tiles", "*.json"])
@pytest.mark.slow
def test_damaged_inputs_are_found_and_stored_again(config, out, tmp_path, pattern, damage):
    (tmp_path / "boards.txt").write_text("\n".join(bogglelab.roll(250, seed=7)))
    run(config, tmp_path / "expected")
    config["boards"] = {"file": str(tmp_path / "boards.txt")}
    run(config, out, part=Part(0, 2))
    path = next(out.glob(f"_inputs/{pattern}"))
    damage(path)
    assert list(faults(out)) == [f"_inputs/{path.name}"]
    assert_restored(config, out, tmp_path / "expected")


@pytest.mark.parametrize("output", [{}, {"output.keep": {"score": "9999.."}}])
def test_a_solver_that_was_wrong_is_found_out(config, out, monkeypatch, output):
    def generous(*arguments, **options):
        return [each._replace(score=each.score + 1) for each in score(*arguments, **options)]

    score = Solver.score_each
    with monkeypatch.context() as patch:
        patch.setattr(Solver, "score_each", generous)
        run(config, out, output)
    assert list(faults(out).values()) == ["differs from its boards solved again"] * 3


def test_an_edited_manifest_is_blamed_rather_than_the_shards(config, out):
    run(config, out)
    path = out / "manifest.json"
    path.write_text(path.read_text().replace('"seed": 7', '"seed": 6'))
    with pytest.raises(RunError, match=r"manifest\.json is damaged, or else .*_revisions"):
        faults(out)


@pytest.mark.slow
def test_sound_runs_pass_whether_unfinished_extended_or_filtered(config, out):
    config |= {"sweep": {"rules.min_length": [3, 4]}}
    config["output"] |= {"words": True, "keep": {"score": "2.."}}
    for count, part in [(150, Part(0, 2)), (150, None), (450, Part(0, 3)), (450, None)]:
        run(config, out, {"boards.count": count}, part=part)
        found = verify_run(out)
        assert found.faults == []
        assert found.boards_solved_again > 0


@pytest.mark.slow
def test_no_flipped_bit_in_a_tally_gives_a_wrong_answer(config, out):
    run(config, out, part=Part(1, 3))
    right = bogglelab.summary(out), bogglelab.load_words(out)
    for name, answer, ask in zip(
        (TALLY, COUNTS), right, (bogglelab.summary, bogglelab.load_words), strict=True
    ):
        for at in range(0, (out / name).stat().st_size, 3):
            flip(out / name, at=at)
            try:
                assert ask(out).equals(answer)
            except RunError as error:
                assert "verify --repair" in str(error)  # noqa: PT017 (some bytes do not matter)
            flip(out / name, at=at)


def test_a_sum_that_is_damaged_foreign_or_too_wide_is_passed_over(out, expected):
    right = bogglelab.summary(out)
    for damage in (flip, replace, delete):
        damage(out / "_sums/000.json.gz", out.with_name("other") / "_sums/000.json.gz")
        assert bogglelab.summary(out).equals(right)
    shards(expected)[0].unlink()
    assert bogglelab.histogram(expected).boards.sum() == 150


def test_a_long_run_keeps_sums_so_that_readers_add_few_tallies(config, out, monkeypatch):
    monkeypatch.setattr("bogglelab.runner.job._SHARDS_PER_SUM", 5)
    run(config, out, {"output.shard_size": 10}, part=Part(0, 2))
    for path in sorted(out.glob("_tallies/*"))[: 2 * 10]:
        path.unlink()
    with pytest.warns(UserWarning, match="unfinished"):
        rows = bogglelab.load(out)
    assert len(rows) == 130
    counts = bogglelab.histogram(out)
    assert counts.score @ counts.boards == rows.score.sum()
