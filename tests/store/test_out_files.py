"""No `--out` harms a file that the user needs."""

import shutil
from pathlib import Path

import pytest

from bogglelab.errors import RunError
from bogglelab.store.out_files import FileKind, OutFile
from tests.runner.runs import invoke, snapshot
from tests.support import posix_only

STORED = Path(__file__).with_name("format_1")
DESIGN = ["design", "--maximize", "score", "--changes", 0, "--seed", 1, "--workers", 1]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with two runs, a config, word lists and dice."""
    monkeypatch.chdir(tmp_path)
    for name in ("run", "other"):
        shutil.copytree(STORED / "finished", name)
    Path("c.toml").write_text('rules.dictionary = "freq.csv"\n')
    Path("freq.csv").write_text("word,count\ncat,3\nact,2\n")
    Path("game.words.txt").write_text("cat 3\nact 2\n")
    Path("mine.txt").write_text("CA\nAT\nTC\nAC\n")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["report", "run", "--out", "c.toml"], "replaces only"),
        (["report", "run", "--out", "other/manifest.json"], "a run's own files"),
        (["report", "run", "--out", "run/boards/page.html"], "a run's own files"),
        (["odds", "--all", "--dictionary", "freq.csv", "--out", "freq.csv"], "is an input"),
        (["odds", "--all", "--config", "c.toml", "--out", "run/../freq.csv"], "is an input"),
        (["odds", "cat", "--config", "run", "--out", "run/words.parquet"], "a run's own files"),
        ([*DESIGN, "--dice", "mine.txt", "--out", "mine.txt"], "is an input"),
        ([*DESIGN, "--config", "c.toml", "--out", "c.toml"], "is an input"),
        ([*DESIGN, "--out", "freq.csv"], "replaces only"),
        (["faces", "--plot", "c.toml"], "ends in"),
    ],
)
def test_a_harmful_out_is_refused_and_nothing_changes(folder, command, cause):
    before = snapshot(folder)
    result = invoke(*command)
    assert (result.exit_code, snapshot(folder)) == (2, before)
    assert cause in result.stderr


@posix_only("symbolic links")
def test_a_link_to_an_input_is_refused_too():
    Path("link.csv").symlink_to("freq.csv")
    result = invoke("odds", "--all", "--dictionary", "freq.csv", "--out", "link.csv")
    assert (result.exit_code, "is an input" in result.stderr) == (2, True)


def test_design_replaces_no_word_list_beside_its_config(folder):
    before = snapshot(folder)
    game = ["--dice", "mine.txt", "--dictionary", "game.words.txt"]
    assert invoke(*DESIGN, *game, "--out", "game.toml").exit_code == 0
    assert before.items() < snapshot(folder).items()
    assert invoke("solve", "CA/TS", "--config", "game.toml", "--plain").stdout == "ACT\nCAT\n"


def test_a_write_that_fails_leaves_the_old_file_whole_and_no_other(folder, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before = snapshot(folder)
    monkeypatch.setattr("bogglelab.store.local._sync", full_disk)
    with pytest.raises(RunError, match="No space left"):
        OutFile("freq.csv", FileKind((".csv",))).write(b"new")
    assert snapshot(folder) == before
