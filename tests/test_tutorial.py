"""Follows docs/tutorial.md block by block, and holds it to the output that it shows."""

import doctest
import re
import shlex
from pathlib import Path

from matplotlib import pyplot

from tests.support import ROOT, bogglelab

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")


def follow_console(block):
    for command, shown in re.findall(r"^\$ bogglelab (.*)\n([^$]*)", block, re.MULTILINE):
        result = bogglelab(*shlex.split(command))
        assert result.returncode == 0, result.stderr
        assert not shown or result.stdout == shown


def follow_session(block, names):
    session = doctest.DocTestParser().get_doctest(block, names, "tutorial", None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE, verbose=False)
    assert not runner.run(session, clear_globs=False).failed
    names.update(session.globs)


def test_the_tutorial_leads_from_its_config_to_its_plot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    follow = {
        "toml": Path("new-vs-classic.toml").write_text,
        "console": follow_console,
        "pycon": lambda block: follow_session(block, names),
        "python": lambda block: exec(block, names),
    }
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL):
        follow[language](block)
    pyplot.close("all")
    published = pyplot.imread(ROOT / "docs" / "images" / "new-vs-classic.png")
    assert pyplot.imread("new-vs-classic.png").shape[:2] == published.shape[:2]
    assert Path("outputs/new-vs-classic/report.html").exists()
