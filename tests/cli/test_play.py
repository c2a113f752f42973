import json
import os
import signal
import subprocess

import pytest

from tests.runner.runs import process
from tests.support import COMMAND, bogglelab, posix_only

BOARD = "CATS/QuIEN/ROLP/MUGE"


def test_a_game_counts_each_word_once_and_explains_refusals(cli):
    result = cli(
        "play", "--board", BOARD, input="cat\nCAT\n\nat\nzebra\ntiq\ncait\nquiet loricates\n"
    )
    lines = result.stdout.splitlines()
    assert result.exit_code == 0
    assert "Qu I  E  N" in lines
    assert {"CAT: already found", "ZEBRA: not on the board", "CAIT: not a word in yawl"} < set(
        lines
    )
    assert "AT: too short: a word has at least 3 letters" in lines
    assert "Score: 14" in lines
    missed = result.stdout.partition("Best words missed:")[2].split()
    assert missed[:2] == ["ACQUITES", "11"]
    assert "LORICATES" not in missed


def test_with_json_only_the_result_is_on_standard_output(cli):
    result = json.loads(cli("play", "--seed", 1, "--json", input=b"\xff\xfe\n").stdout)
    assert result["board"] == cli("roll", "--seed", 1, "--plain").stdout.strip()
    assert (result["score"], result["words"]) == (0, [])


@posix_only("a pseudo-terminal")
@pytest.mark.parametrize(("ending", "code"), [("time", 0), ("interrupt", 130), ("end of input", 0)])
@pytest.mark.slow
def test_a_game_at_a_terminal_ends_with_its_score(ending, code):
    keyboard, terminal = os.openpty()
    command = [
        *COMMAND,
        "play",
        "--board",
        BOARD,
        "--time-limit",
        "1s" if ending == "time" else "9m",
    ]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE, text=True) as game:
        os.write(keyboard, b"quiet\n")
        assert any(line.startswith("QUIET: +2") for line in game.stdout)
        if ending == "interrupt":
            game.send_signal(signal.SIGINT)
        elif ending == "end of input":
            os.write(keyboard, b"\x04")
        assert game.wait(30) == code
        rest = game.stdout.read()
    os.close(keyboard)
    os.close(terminal)
    assert "Score: 2" in rest
    assert ("Time is up." in rest) == (ending == "time")


def test_time_runs_out_while_the_player_types_nothing():
    command = [*COMMAND, "play", "--board", BOARD, "--dictionary", "us", "--time-limit", "0.2s"]
    with process(command, stdin=subprocess.PIPE) as game:
        assert game.wait(300) == 0
        assert "Time is up." in game.stdout.read()
        assert "Error" not in game.stderr.read()


def test_piped_words_are_read_as_utf8_whatever_the_locale():
    arguments = ["play", "--board", "CA/FE", "--dictionary", "us", "--json"]
    done = bogglelab(*arguments, input="café\n", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert json.loads(done.stdout)["words"] == ["CAFE"]
