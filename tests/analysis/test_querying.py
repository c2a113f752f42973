import io
import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time

import pandas as pd
import pytest

import bogglelab
from bogglelab.analysis import memory, sql
from tests.analysis.making import (
    HOSTILE_NAMES,
    answer,
    invoke,
    make_hostile_run,
    make_run,
    rows_of,
    shard_files,
)
from tests.support import COMMAND, posix_only

TOTALS = "SELECT dice, sum(score) AS total FROM boards GROUP BY dice ORDER BY dice"
COUNT = "SELECT count(*) AS n FROM boards"


def test_every_format_holds_what_pandas_computes(experiment):
    totals = rows_of(experiment).groupby("dice")["score"].sum()
    expected = totals.reset_index(name="total").to_dict("records")
    text, lines, csv = (
        invoke("sql", experiment, TOTALS, *option).stdout for option in ([], ["--jsonl"], ["--csv"])
    )
    assert answer("sql", experiment, TOTALS) == expected
    assert list(map(json.loads, lines.splitlines())) == expected
    assert pd.read_csv(io.StringIO(csv)).to_dict("records") == expected
    assert pd.read_csv(io.StringIO(text), sep=r"\s+").to_dict("records") == expected


def test_the_words_table_is_the_word_file(experiment):
    ours = answer("sql", experiment, "SELECT * FROM words")
    assert ours == pd.read_parquet(experiment / "words.parquet").to_dict("records")


def test_both_tables_cover_the_same_boards_mid_run(unfinished):
    sums = "SELECT (SELECT sum(boards) FROM words) a, (SELECT sum(word_count) FROM boards) b"
    total = rows_of(unfinished)["word_count"].sum()
    assert answer("sql", unfinished, sums) == [{"a": total, "b": total}]
    assert "5,000 of its 6,000" in invoke("sql", unfinished, COUNT).stderr


def test_an_empty_run_has_empty_tables(empty):
    assert answer("sql", empty, COUNT) == [{"n": 0}]
    assert answer("sql", empty, "SELECT * FROM words") == []
    assert invoke("sql", empty, "SELECT board, dice FROM boards", "--csv").stdout == "board,dice\n"


def test_kept_rows_are_the_table_kept_and_asking_for_boards_says_why(filtered, experiment):
    kept = answer("sql", filtered, "SELECT count(*) AS n FROM kept")
    assert kept == [{"n": (rows_of(experiment)["score"] >= 150).sum()}]
    result = invoke("sql", filtered, COUNT)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "The tables are kept and words" in result.stderr
    assert "score 150 or more, which are no fair sample" in result.stderr


def test_duckdb_is_set_to_fetch_and_load_no_extension(plain):
    rows = answer("sql", plain, "SELECT name, value FROM duckdb_settings()")
    settings = {row["name"]: row["value"] for row in rows}
    assert settings["autoinstall_known_extensions"] == "false"
    assert settings["autoload_known_extensions"] == "false"
    assert settings["custom_extension_repository"].startswith(tempfile.gettempdir())


def test_a_query_of_words_alone_reads_no_rows(experiment, tmp_path):
    run = shutil.copytree(experiment, tmp_path / "run")
    shard_files(run)[0].write_bytes(b"")
    total = rows_of(experiment)["word_count"].sum()
    assert answer("sql", run, "SELECT sum(boards) AS n FROM words") == [{"n": total}]


@pytest.mark.slow
def test_hostile_names_are_only_text(tmp_path):
    run = make_hostile_run(tmp_path)
    for table in ("boards", "words"):
        names = f"SELECT DISTINCT variant FROM {table} ORDER BY variant"
        assert [row["variant"] for row in answer("sql", run, names)] == HOSTILE_NAMES
        assert invoke("sql", run, names).stdout.splitlines()[1:] == HOSTILE_NAMES
    assert bogglelab.load(run)["variant"].value_counts().to_dict() == dict.fromkeys(
        HOSTILE_NAMES, 500
    )


def test_lists_nulls_decimals_and_repeated_names_survive(plain):
    select = "SELECT words, NULL AS x, 1.5 AS x, [sum(score)] AS s, 'nan'::DOUBLE AS n FROM boards"
    select += " WHERE board_id = 0 GROUP BY ALL"
    row = rows_of(plain).iloc[0]
    expected = {"words": list(row["words"]), "x": None, "x_1": 1.5, "s": [row["score"]], "n": None}
    assert answer("sql", plain, select) == [expected]
    csv = pd.read_csv(io.StringIO(invoke("sql", plain, select, "--csv").stdout))
    assert json.loads(csv["words"][0]) == expected["words"]


def test_a_long_table_says_that_it_is_cut_and_csv_is_not(plain):
    result = invoke("sql", plain, "SELECT board_id FROM boards")
    assert len(result.stdout.splitlines()) == 1 + 1000
    assert "first 1,000 rows" in result.stderr
    csv = invoke("sql", plain, "SELECT board_id FROM boards", "--csv").stdout
    assert csv.split() == ["board_id", *map(str, range(3000))]


def test_the_tables_can_be_discovered(plain):
    assert answer("sql", plain, "SHOW TABLES") == [{"name": "boards"}, {"name": "words"}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["SELEKT 1"], "SELEKT"),
        (["SELECT points FROM boards"], "points"),
        (["SELECT * FROM nowhere"], "The tables are boards and words"),
        (["SELECT board::INT FROM boards"], "convert"),
        (["SELECT 'boards/1.parquet'::INT"], "convert"),
        (["SELECT regexp_matches(board, 'boards/1.parquet(') FROM boards"], "missing )"),
        ([" ; "], "empty"),
        (["-- a comment"], "empty"),
        ([COUNT, "--csv", "--json"], "Choose one"),
    ],
)
def test_a_bad_query_is_bad_input(plain, arguments, message):
    result = (
        invoke("sql", plain, "--", *arguments)
        if len(arguments) == 1
        else invoke("sql", plain, *arguments)
    )
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("damage", [lambda d: d[:900], lambda d: d[:4] + b"\xff" * 12 + d[16:]])
def test_a_damaged_file_is_not_blamed_on_the_query(experiment, tmp_path, damage):
    run = shutil.copytree(experiment, tmp_path / "run")
    file = shard_files(run)[1]
    file.write_bytes(damage(file.read_bytes()))
    result = invoke("sql", run, "SELECT sum(board_id) FROM boards")
    assert result.exit_code == 1
    assert "verify --repair" in result.stderr


def heed_ctrl_c():
    """A test run that was started in the background ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.slow
@posix_only("signals")
def test_ctrl_c_stops_an_endless_query(plain, tmp_path):
    started = tmp_path / "started.csv"
    endless = f"COPY (SELECT 1) TO '{started}'; SELECT max(hash(range)) FROM range(1e15::BIGINT)"
    process = subprocess.Popen([*COMMAND, "sql", plain, endless], preexec_fn=heed_ctrl_c)
    try:
        while process.poll() is None and not started.exists():
            time.sleep(0.05)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 128 + signal.SIGINT
    finally:
        process.kill()


def test_without_duckdb_the_message_says_what_to_install(plain, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert "pip install duckdb" in invoke("sql", plain, COUNT).stderr


def test_the_function_gives_a_dataframe_even_of_no_rows_and_refuses_too_many(
    experiment, monkeypatch
):
    expected = rows_of(experiment)[["dice", "board_id", "score"]]
    select = "SELECT dice, board_id, score FROM boards"
    monkeypatch.setattr(sql, "_FRAME_VECTORS", 1)
    pd.testing.assert_frame_equal(bogglelab.sql(experiment, select), expected)
    assert list(bogglelab.sql(experiment, f"{select} WHERE score < 0")) == list(expected)
    monkeypatch.setattr(memory, "free_bytes", lambda: 10_000)
    with pytest.raises(bogglelab.InputError, match="Add a LIMIT"):
        bogglelab.sql(experiment, select)


@pytest.mark.slow
def test_names_in_a_csv_stay_text_in_a_spreadsheet_and_numbers_stay_numbers(tmp_path):
    run = make_run(tmp_path, 40, variants={"=1+1": {}, "@Ёж": {"rules": {"min_length": 4}}})
    select = "SELECT DISTINCT variant, -1.5 AS n FROM boards ORDER BY 1"
    assert invoke("sql", run, select, "--csv").stdout == "variant,n\n'=1+1,-1.5\n'@Ёж,-1.5\n"
    assert "\n'=1+1," in invoke("summary", run, "--csv").stdout
    assert "\n'=1+1,'@Ёж,score,-" in invoke("compare", run, "--csv").stdout
