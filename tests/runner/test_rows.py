"""What a run writes, against the reference solver and other people's readers."""

import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bogglelab
from bogglelab import InputError, progress
from bogglelab.runner import run_log, schedule, shard, tracker
from bogglelab.store import board_copy
from bogglelab.store.folder import RunFolder
from tests import reference
from tests.runner.runs import WORDS, assert_same, manifest, run, shards, state, table


def test_every_column_and_the_word_table_match_the_reference_solver(config, out):
    run(config, out, {"output.words": True, "rules.min_length": 1})
    rows = table(out / "boards").to_pylist()
    expected = [reference.row(row["board"], WORDS, min_length=1) for row in rows]
    assert rows == [{"board_id": n, **row} for n, row in enumerate(expected)]
    found = Counter(word for row in expected for word in row["words"])
    assert table(out / "words.parquet").to_pylist() == [
        {"word": word, "length": len(word), "boards": found[word], "boards_total": 250}
        for word in sorted(found)
    ]


def test_columns_have_their_documented_order_and_types(config, out):
    run(config, out)
    rows = table(out / "boards")
    lengths = [f"words_{n}" for n in [*range(1, 10), "10_plus"]]
    names = ["board_id", "board", "word_count", "score", "longest_word", "longest_length", *lengths]
    assert rows.column_names == names
    assert rows.schema.types == [
        pa.string() if name in ("board", "longest_word") else pa.int64() for name in names
    ]
    empty = [row for row in rows.to_pylist() if not row["word_count"]]
    assert {(row["longest_word"], row["longest_length"]) for row in empty} == {(None, 0)}


def test_a_run_rolls_the_boards_that_roll_shows(config, out):
    run(config, out)
    assert table(out / "boards")["board"].to_pylist() == bogglelab.roll(250, seed=7).tolist()


@pytest.mark.parametrize(("workers", "shard_size"), [(1, 1), (1, 1000), (2, 37)])
@pytest.mark.slow
def test_workers_and_shard_size_change_no_row(config, tmp_path, workers, shard_size):
    run(config, tmp_path / "a")
    run(config, tmp_path / "b", {"output.shard_size": shard_size}, workers=workers)
    assert_same(tmp_path / "b", tmp_path / "a")
    assert len(shards(tmp_path / "b")) == -(-250 // shard_size)


def test_keep_writes_only_rows_in_range_but_tallies_every_board(config, tmp_path):
    run(config, tmp_path / "all", {"output.words": True})
    keep = {"score": "2..", "word_count": "1..3"}
    run(config, tmp_path / "some", {"output.words": True, "output.keep": keep})
    rows = table(tmp_path / "all" / "boards").to_pylist()
    expected = [row for row in rows if row["score"] >= 2 and 1 <= row["word_count"] <= 3]
    assert 0 < len(expected) < len(rows)
    assert table(tmp_path / "some" / "kept").to_pylist() == expected
    assert not (tmp_path / "some" / "boards").exists()
    assert table(tmp_path / "some/words.parquet") == table(tmp_path / "all/words.parquet")
    assert bogglelab.summary(tmp_path / "some").equals(bogglelab.summary(tmp_path / "all"))


@pytest.mark.parametrize("words", [False, True])
def test_a_run_that_keeps_no_row_still_completes(config, out, words):
    run(config, out, {"output.keep": {"score": "9999.."}, "output.words": words})
    assert state(out) == "complete"
    assert pd.read_parquet(out / "kept").shape == (0, 16 + words)


def test_a_run_whose_keep_is_long_when_written_out_still_serves_as_settings(config, out):
    config["metrics"] = {"long": " + ".join(["word_count"] * 30)}
    run(config, out, {"output.keep": "long + long > 60"})
    found = bogglelab.search(config=out, steps=1, seed=1, workers=1)
    assert (found["word_count"] > 1).all()
    assert len(found)


def test_words_listed_a_piece_at_a_time_are_the_same(config, tmp_path, monkeypatch):
    run(config, tmp_path / "a", {"output.words": True})
    monkeypatch.setattr("bogglelab.results.scorer._MOST_LISTED_WORDS", 3)
    run(config, tmp_path / "b", {"output.words": True})
    assert_same(tmp_path / "b", tmp_path / "a")


@pytest.mark.parametrize(
    "changes",
    [
        {"boards.letters": "uniform", "boards.rows": 9, "boards.cols": 9},
        {"boards.dice": "super-big", "rules.min_length": 3, "rules.scoring": "standard"},
        {"boards.bag": {"T": 3, "E": 3, "N": 2}, "boards.rows": 1, "boards.cols": 5},
    ],
)
@pytest.mark.slow
def test_other_sources_and_shapes_match_the_reference_solver(config, out, changes):
    run(config, out, {"boards.count": 20, "output.words": True, **changes})
    rows = table(out / "boards").drop_columns("board_id").to_pylist()
    assert rows == [reference.row(row["board"], WORDS) for row in rows]
    assert len(rows) == 20


@pytest.mark.slow
def test_an_experiment_is_one_dataset_that_three_readers_agree_on(config, out):
    sweep = {"boards.dice": ["new", "classic"], "rules.min_length": [3, 4]}
    run(config | {"sweep": sweep}, out, {"output.words": True})
    rows = pd.read_parquet(out / "boards").assign(words=lambda rows: rows.words.map(list))
    rows = rows.astype(object).where(rows.notna(), None).to_dict("records")
    assert rows == pl.read_parquet(out / "boards").to_dicts()
    assert rows == duckdb.read_parquet(f"{out}/boards/*").to_arrow_table().to_pylist()
    assert Counter((row["variant"], row["dice"], row["min_length"]) for row in rows) == {
        (f"dice={dice},min_length={n}", dice, n): 250 for dice in ("new", "classic") for n in (3, 4)
    }
    for row in rows[::25]:
        assert row["words"] == reference.find_words(
            row["board"], WORDS, min_length=row["min_length"]
        )
    words = pd.read_parquet(out / "words.parquet")
    assert dict(words.set_index(["variant", "word"]).boards) == Counter(
        (row["variant"], word) for row in rows for word in row["words"]
    )
    assert list(words)[-3:] == ["variant", "dice", "min_length"]


def test_swept_columns_have_their_keys_own_types(config, out):
    config["boards"] |= {"count": 1, "letters": {"E": 1, "T": 1}}
    sweep = {"boards.letters.E": [1], "rules.q_is_qu": [True], "rules.max_length": [5]}
    run(config | {"sweep": sweep}, out)
    assert table(out / "boards").schema.types[-4:] == ["string", "double", "bool", "int64"]


def test_attrs_hold_the_settings_but_not_the_count(config, out):
    run(config, out)
    attrs = pd.read_parquet(out / "boards").attrs
    assert attrs.items() >= {"seed": 7, "dice": "new", "min_length": 3}.items()
    assert "count" not in attrs


@pytest.mark.parametrize(
    ("experiment", "loose"),
    [
        ({"sweep": {"rules.adjacency": ["none"]}}, {"adjacency"}),
        ({"sweep": {"boards.dice": ["new"]}}, {"dice", "rows", "cols", "min_length", "scoring"}),
        ({"sweep": {"boards.seed": [1, 2]}}, {"seed"}),
    ],
)
def test_attrs_leave_out_what_a_new_swept_value_could_change(config, tmp_path, experiment, loose):
    run(config, tmp_path / "plain")
    run(config | experiment, tmp_path / "swept")
    plain, swept = (pd.read_parquet(tmp_path / n / "boards").attrs for n in ("plain", "swept"))
    assert swept == {key: value for key, value in plain.items() if key not in loose}


def test_runs_without_a_seed_differ_and_each_records_its_own(config, tmp_path, caplog):
    del config["boards"]["seed"]
    with caplog.at_level("INFO"):
        run(config, tmp_path / "a"), run(config, tmp_path / "b")
    seed = manifest(tmp_path / "a")["variants"][0]["boards"]["seed"]
    assert f"seed = {seed}" in caplog.text
    assert table(tmp_path / "a/boards") != table(tmp_path / "b/boards")
    run(config, tmp_path / "again", {"boards.seed": seed})
    assert_same(tmp_path / "again", tmp_path / "a")


def test_a_board_file_is_scored_in_order_across_chunks(config, tmp_path, monkeypatch):
    monkeypatch.setattr(board_copy, "_CHUNK_BYTES", 16 * 33)
    run(config, tmp_path / "rolled")
    (tmp_path / "boards.txt").write_text("\n".join(bogglelab.roll(250, seed=7)))
    for name in ("boards.txt", "rolled"):
        out = tmp_path / f"from-{name}"
        config["boards"] = {"file": str(tmp_path / name)}
        run(config, out, {"boards.count": 120})
        run(config, out)
        assert_same(out, tmp_path / "rolled")
        assert len(list(out.glob("_inputs/*.tiles"))) == 8


def test_a_run_cannot_overwrite_the_boards_that_it_reads(config, out):
    run(config, out)
    for source in (out, out / "boards", shards(out)[0]):
        with pytest.raises(InputError, match="which this run would write to"):
            run(config | {"boards": {"file": str(source)}}, out, overwrite=True)
    assert state(out) == "complete"


def test_a_moved_folder_needs_neither_its_config_nor_its_word_list(config, out, tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("\n".join(WORDS))
    run(config, out, {"rules.dictionary": str(words)})
    mean = pd.read_parquet(out / "boards").score.mean()
    words.unlink()
    folder = RunFolder.open(out.rename(tmp_path / "it's [moved]"))
    score = folder.tally(folder.entries[0]).histograms["score"]
    assert score.values @ score.counts / 250 == pytest.approx(mean)
    assert folder.variant(folder.entries[0]).rules.dictionary.words == sorted(WORDS)


def test_progress_moves_within_a_shard_and_the_rate_leaves_out_the_start(config, out, monkeypatch):
    now, lines = [0], []

    def taking(seconds, function):
        def timed(*arguments):
            now[0] += seconds
            return function(*arguments)

        return timed

    for module in (progress, tracker, shard):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(run_log.RunLog, "record", lambda _, line: lines.append(line))
    monkeypatch.setattr(schedule, "BATCH_SIZE", 5_000)
    monkeypatch.setattr(shard.RowMaker, "prepare", taking(100, shard.RowMaker.prepare))
    monkeypatch.setattr(shard.RowMaker, "write", taking(10, shard.RowMaker.write))
    result = run(config, out, {"boards.count": 20_000, "output.shard_size": 20_000})
    assert (result.seconds_starting, result.seconds) == (100, 40)
    assert "5,000 of 20,000 boards (25%), 500 boards/s, 30 s left" in lines


def test_run_returns_its_folder_and_a_dict_needs_one(config, out):
    assert bogglelab.run(config, out=out, workers=1, progress=False) == out
    with pytest.raises(InputError, match="needs out="):
        bogglelab.run(config)


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_can_be_silent(config, out, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, bogglelab\n"
        f"folder = bogglelab.run({config!r}, out={str(out)!r}, workers=2, progress=False)\n"
        "print(len(bogglelab.load(folder)), 'numba' in sys.modules)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("250 False\n", "")
