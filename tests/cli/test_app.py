import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bogglelab import InputError, __version__
from bogglelab.cli import output
from bogglelab.messages import command_line
from bogglelab.parallel import time_limit_seconds
from bogglelab.render.terminal import text_table
from tests.support import COMMAND, bogglelab, missing, posix_only

ENDLESS = [*COMMAND, "arrangements", "ABCD/EFGH/IJKL/MNOP", "--max-length", "16"]


def test_the_version_is_printed():
    assert bogglelab("--version").stdout == f"bogglelab {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "rich", "fsspec"}),
        (["solve", "CA/TS"], {"pandas", "pyarrow", "fsspec", "rich"}),
        (["dice", "new"], {"numba", "pandas"}),
    ],
)
@pytest.mark.slow
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not unwanted & imported


@posix_only("signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.slow
def test_a_signal_ends_a_command_quietly_with_128_plus_its_number(name):
    number = getattr(signal, name)
    with subprocess.Popen(
        ENDLESS,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # even under nohup
    ) as process:
        process.stdout.read(1)
        process.send_signal(number)
        _, errors = process.communicate(timeout=30)
    assert (process.returncode, errors) == (128 + number, b"")


@pytest.mark.slow
@posix_only("sh")
def test_closed_standard_streams_do_no_harm():
    command = ["sh", "-c", '"$@" <&- >&-', "sh", *COMMAND, "play", "--board", "CA/TS"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0
    assert "Traceback" not in done.stderr


@pytest.mark.slow
@posix_only("/dev/full")
def test_a_full_disk_is_one_message_and_exit_code_1():
    full = Path("/dev/full")
    with full.open("w") if full.exists() else missing(str(full)) as disk:
        done = subprocess.run([*COMMAND, "dice"], stdout=disk, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: No space left on device.\n")


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("8h", 28_800),
        ("90", 90),
        ("0.5s", 0.5),
        ("1h30m", 5_400),
        ("2 Days", 172_800),
        ("3min", 180),
        ("8:00:30", 28_830),
        ("1-12:00:00", 129_600),
    ],
)
def test_a_duration_is_read_in_seconds(text, seconds):
    assert time_limit_seconds(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "-5s", "soon", "5ms", "1:30", "1h30", "nan", "1.2.3"])
def test_a_doubtful_duration_is_refused(text):
    with pytest.raises(InputError, match="time limit: "):
        time_limit_seconds(text)


def test_json_has_null_for_what_is_not_a_number(capsys):
    output.print_json({"mean": float("nan"), "ci95": [1.5, float("inf")]})
    assert json.loads(capsys.readouterr().out) == {"mean": None, "ci95": [1.5, None]}


def test_a_table_puts_text_to_the_left_and_figures_to_the_right():
    assert text_table(["name", "n"], [("[b]a", 1234), ("longer", 5)]).splitlines() == [
        "name        n",
        "[b]a    1,234",
        "longer      5",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("form", ["--plain", "--json"])
def test_data_leaves_as_utf8_whatever_the_locale(form):
    command = [*COMMAND, "roll", "--set", "rules.language=ru", "--set", 'boards.letters={"Ж"=1}']
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    done = subprocess.run([*command, form], capture_output=True, env=legacy, check=True)
    assert "ЖЖЖЖ/ЖЖЖЖ" in done.stdout.decode("utf-8")


def test_errors_leave_as_utf8_whatever_the_locale():
    done = bogglelab("init", "Жé", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Жé" in done.stderr


@pytest.mark.parametrize(
    ("platform", "filename", "code"), [("win32", None, 141), ("win32", "a?", 1), ("linux", None, 1)]
)
def test_einval_is_a_closed_pipe_only_on_windows(cli, monkeypatch, platform, filename, code):
    def fail(*_, **__):
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument", filename)

    monkeypatch.setattr(output, "print_json", fail)
    assert cli("dice", "new", "--json").exit_code == code


def test_this_systems_shell_reads_a_suggested_command_as_it_was_meant():
    words = ["my run", "score>=5", "a&b", "Jo's", "C:\\my runs\\", 'a "b"', "dice=new,rows=5", ""]
    program = "import json, sys; print(json.dumps(sys.argv[1:]))"
    command = command_line(sys.executable, "-c", program, *words)
    assert json.loads(subprocess.check_output(command, shell=True)) == words


def test_a_command_for_windows_has_double_quotes_where_it_needs_any(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line("run", r"C:\runs\a", "my run", "a&b") == r'run C:\runs\a "my run" "a&b"'
