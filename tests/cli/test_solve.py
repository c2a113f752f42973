import json
import shlex

import pandas as pd
import pytest

import bogglelab
from tests.support import bogglelab as process
from tests.support import posix_only

BOARD = "CATS/QuIEN/ROLP/MUGE"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "few.txt").write_text("at\nact\ncat\ncats\ncast\n")
    (tmp_path / "boards.txt").write_text("CA/TS\nXX/XX\nCAT/XXX\n")
    return tmp_path


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    config = {
        "boards": {"count": 500, "seed": 3},
        "rules": {"dictionary": "us"},
        "sweep": {"rules.min_length": [3, 5]},
    }
    return bogglelab.run(
        config, out=tmp_path_factory.mktemp("runs") / "e", workers=1, progress=False
    )


def test_solve_shows_the_grid_the_words_the_score_and_the_rules(cli):
    assert cli("solve", "ca", "ts", "--dictionary", "few.txt").stdout == (
        "C  A\nT  S\n\n"
        " 3 letters  ACT CAT\n 4 letters  CAST CATS\n\n"
        "4 words, 4 points (few.txt words, 3+ letters, standard adjacency, standard scoring)\n"
    )


def test_json_is_one_object_and_plain_is_only_its_words(cli):
    found = json.loads(cli("solve", BOARD.lower(), "--json").stdout)
    assert list(found)[:4] == ["board", "word_count", "score", "words"]
    assert (found["board"], found["word_count"], found["score"]) == (BOARD, 287, 579)
    assert cli("solve", BOARD, "--plain").stdout.split("\n") == [*sorted(found["words"]), ""]
    assert cli("solve", "XX/XX", "--plain").stdout == ""


def test_paths_are_rows_and_columns_from_zero(cli):
    arguments = ["solve", "XXC/XTA", "--dictionary", "few.txt", "--paths"]
    assert "CAT        1  r0c2 r1c2 r1c1" in cli(*arguments).stdout
    assert json.loads(cli(*arguments, "--json").stdout)["paths"]["CAT"] == [[0, 2], [1, 2], [1, 1]]


@pytest.mark.parametrize(
    ("options", "score"),
    [
        (["--adjacency", "Orthogonal"], 2),
        (["--min-length", 2], 5),
        (["--max-length", 3], 2),
        (["--scoring", "length"], 14),
        (["--scoring", "{3=1, 4=10}"], 22),
        (["--dice", "big"], 2),
        (["--dictionary", "us"], 8),
        (["--set", "rules.min_length=4", "--set", "rules.scoring=length"], 8),
        (["--set", "rules.scoring.4=5"], 12),
    ],
)
def test_short_forms_and_set_change_the_rules(cli, options, score):
    result = cli("solve", "CA/TS", "--dictionary", "few.txt", "--json", *options)
    assert json.loads(result.stdout)["score"] == score


def test_a_file_gives_an_array_or_lines_in_order(cli, folder):
    arguments = ["solve", "--dictionary", "few.txt", "--file"]
    records = json.loads(cli(*arguments, "boards.txt", "--json").stdout)
    assert [(r["board"], r["words"]) for r in records] == [
        ("CA/TS", ["ACT", "CAST", "CAT", "CATS"]),
        ("XX/XX", []),
        ("CAT/XXX", ["CAT"]),
    ]
    piped = cli(*arguments, "-", "--jsonl", input=(folder / "boards.txt").read_text())
    assert list(map(json.loads, piped.stdout.splitlines())) == records


@pytest.mark.slow
@posix_only("/dev/stdin")
def test_a_pipe_can_be_named_as_the_file():
    done = process("solve", "--file", "/dev/stdin", "--json", input="cats\nqien\nrolp\nmuge\n")
    assert [record["score"] for record in json.loads(done.stdout)] == [579]


def test_against_uses_the_runs_rules_and_counts_the_boards_below(cli, experiment):
    rows = pd.read_parquet(experiment / "boards").query("min_length == 5")
    board, score = rows.iloc[7][["board", "score"]]
    arguments = ["solve", board, "--against", experiment, "--variant", "min_length=5"]
    found = json.loads(cli(*arguments, "--json").stdout)
    assert found["score"] == score
    assert found["percentile"] == pytest.approx(100 * (rows["score"] < score).mean())
    assert "of 500 boards" in cli(*arguments).stdout


@pytest.mark.slow
def test_a_board_beyond_the_run_points_to_a_rarity_command_that_works(cli, experiment):
    options = ["--against", experiment, "--variant", "min_length=3"]
    assert "rarity" not in cli("solve", "XXXX/XCAT/XXXX/XXXX", *options).stderr
    done = cli("solve", "PERS/LATG/SINE/TERS", *options, "--json")
    command = shlex.split(done.stderr.rpartition("bogglelab ")[2])
    assert command[:2] == ["rarity", f"score >= {json.loads(done.stdout)['score']}"]
    command[1] = "score >= 100"  # quick to settle
    assert 0 < json.loads(cli(*command, "--workers", 1, "--json").stdout)["probability"] < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([BOARD, "--min-length", 4], "uses the run's rules"),
        (["CA/TS"], "no percentile among the 4×4"),
    ],
)
def test_a_percentile_among_unlike_boards_is_refused(cli, experiment, arguments, message):
    result = cli("solve", *arguments, "--against", experiment)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_check_gives_each_reason_and_exits_with_1(cli):
    words = ["cat", "at", "casts", "dog", "tas"]
    arguments = ["check", "CA/TS", *words, "--dictionary", "few.txt", "--max-length", 4]
    result = cli(*arguments, "--json")
    good, *bad = json.loads(result.stdout)
    assert result.exit_code == 1
    path = [[0, 0], [0, 1], [1, 0]]
    assert good == {"word": "CAT", "valid": True, "reason": None, "points": 1, "path": path}
    assert [v["reason"] for v in bad] == ["too-short", "too-long", "not-on-board", "not-a-word"]
    assert {(v["valid"], v["points"], v["path"]) for v in bad} == {(False, 0, None)}
    assert "TAS    no   not a word in few.txt" in cli(*arguments).stdout


def test_check_exits_with_0_when_every_word_counts(cli):
    result = cli("check", "CA/FE", "Café", "face")
    assert (result.exit_code, result.stdout.split()[:2]) == (0, ["CAFE", "yes"])


def test_a_word_cannot_send_codes_to_the_terminal(cli):
    assert "\x1b" not in cli("check", "CA/TS", "\x1b[2Jcat").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give either a board"),
        (["CA/TS", "--file", "boards.txt"], "Give either a board"),
        (["CAT/DO"], "CAT/DO"),
        (["--file", "gone.txt"], "there is no file gone.txt"),
        (["--file", "-"], "standard input"),
        (["CA/TS", "--json", "--plain"], "--json and --plain"),
        (["CA/TS", "--set", "rules.min_lenght=4"], "Did you mean rules.min_length?"),
        (["CA/TS", "--set", "nothing"], "KEY=VALUE"),
        (["CA/TS", "--min-length", "x"], 'rules.min_length: "x" is not a number'),
        (["CA/TS", "--config", "gone.toml"], "gone.toml"),
        (["CA/TS", "--config", "."], "run"),
        (["CA/TS", "--against", "gone"], "gone"),
        (["CA/TS", "--against", "boards.txt"], "boards.txt"),
    ],
)
def test_bad_input_gets_one_message_and_exit_code_2(cli, arguments, message):
    result = cli("solve", *arguments, input="CA/TS\nC1/TS\n")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
