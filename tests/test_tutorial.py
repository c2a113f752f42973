"""Follows docs/tutorial.md block by block, and holds it to the output that it shows."""

import doctest
import re
import shlex
import tomllib
from pathlib import Path

import pytest
from matplotlib import pyplot

from tests.support import ROOT, bogglelab

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")


def follow_console(block):
    for command, shown in re.findall(r"^\$ bogglelab (.*)\n([^$]*)", block, re.MULTILINE):
        result = bogglelab(*shlex.split(command))
        assert result.returncode == 0, result.stderr
        _, is_cut, end = shown.rpartition("…")
        assert not shown or result.stdout == shown or (is_cut and result.stdout.endswith(end))


def follow_session(block, names):
    session = doctest.DocTestParser().get_doctest(block, names, "tutorial", None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE, verbose=False)
    assert not runner.run(session, clear_globs=False).failed
    names.update(session.globs)


@pytest.mark.slow
def test_the_tutorial_leads_from_its_question_to_the_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    follow = {
        "toml": Path("duds.toml").write_text,
        "console": follow_console,
        "pycon": lambda block: follow_session(block, names),
        "python": lambda block: exec(block, names),
    }
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL):
        follow[language](block)
    pyplot.close("all")
    published = pyplot.imread(ROOT / "docs" / "images" / "duds.png")
    assert pyplot.imread("duds.png").shape[:2] == published.shape[:2]
    assert tomllib.loads(bogglelab("init", "duds").stdout) == tomllib.loads(
        Path("duds.toml").read_text()
    )
    page = re.sub("<[^>]*>", "", Path("outputs/duds/report.html").read_text(encoding="utf-8"))
    duds, long = re.findall(r"[\d.]+%", TUTORIAL.partition("win on both counts")[2])[:2]
    text = " ".join(page.split())
    assert f"on dud is french dice, with the fewest boards with under 30 words: {duds}" in text
    assert f"french dice, with the most boards with a word of 9 or more letters: {long}" in text
