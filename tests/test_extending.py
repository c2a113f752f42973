"""The recipes of docs/architecture.md, carried out on a copy of the source."""

import json
import os
import shutil

import pandas as pd
import pytest

from tests import reference
from tests.support import ROOT, bogglelab

pytestmark = pytest.mark.slow

STORED = ROOT / "tests/store/format_1"
WORDS = (STORED / "words.txt").read_text().split()

# In each file: a line that is there, and what goes before it.
TOPOLOGY = {
    "game/topology.py": [
        ('    "none": None,', '"bishop": (((-1, -1), (-1, 1), (1, -1), (1, 1)),),')
    ]
}
COLUMN = {
    "results/columns.py": [
        ('    Column("score"', 'Column("surplus", lambda s: s.scores.score - s.scores.word_count),')
    ]
}
RULE = {
    "settings/rules.py": [("WRAP = ", 'EXTRA = Key("rules.extra_points", _length)')],
    "game/rules.py": [
        ("    wrap: bool", "    extra_points: int = 0"),
        (
            "        return by_length(table, 0)",
            "        table = {n: points + self.extra_points for n, points in table.items()}",
        ),
    ],
}


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    """The command of a later version, which has another topology, column and rule."""
    folder = tmp_path_factory.mktemp("later")
    package = shutil.copytree(ROOT / "pipeline/bogglelab", folder / "bogglelab")
    for name, edits in (TOPOLOGY | COLUMN | RULE).items():
        text = (package / name).read_text(encoding="utf-8")
        for anchor, addition in edits:
            assert text.count(anchor) == 1
            text = text.replace(anchor, f"{addition}\n{anchor}")
        (package / name).write_text(text, encoding="utf-8")
    return lambda *arguments: bogglelab(*arguments, env=os.environ | {"PYTHONPATH": str(folder)})


def succeeds(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_flags(folder, count):
    return ["run", STORED / "finished.toml", "--out", folder, "--workers", 1, "--count", count]


def test_an_old_folder_verifies_and_extends_with_the_columns_that_it_had(later, tmp_path):
    folder = shutil.copytree(STORED / "finished", tmp_path / "old")
    before = pd.read_parquet(folder / "boards")
    succeeds(later(*run_flags(folder, 200)))
    succeeds(later("verify", folder))
    after = pd.read_parquet(folder / "boards")
    pd.testing.assert_frame_equal(after[:120], before)
    assert after.score.tolist() == [reference.row(board, WORDS)["score"] for board in after.board]
    assert len(after) == 200
    assert json.loads((folder / "manifest.json").read_text())["format"] == 1
    succeeds(bogglelab("verify", folder))


def test_an_old_folder_refuses_the_new_rule(later, tmp_path):
    folder = shutil.copytree(STORED / "finished", tmp_path / "old")
    done = later(*run_flags(folder, 200), "--set", "rules.extra_points=2")
    assert done.returncode == 2
    assert "rules.extra_points: 0 → 2" in done.stderr


def test_a_new_run_plays_by_all_three_and_this_version_refuses_it(later, tmp_path, monkeypatch):
    folder, flags = tmp_path / "new", ["--adjacency", "bishop", "--set", "rules.extra_points=2"]
    succeeds(later(*run_flags(folder, 30_000), *flags))  # enough for the sieve
    succeeds(later("verify", folder))  # which is the walk

    monkeypatch.setattr(
        reference, "touches", lambda a, b, _: abs(a[0] - b[0]) == abs(a[1] - b[1]) == 1
    )
    rows = pd.read_parquet(folder / "boards")
    for row in rows.nlargest(20, "score").itertuples():
        expected = reference.row(row.board, WORDS)
        assert row.score == expected["score"] + 2 * expected["word_count"] > 0
        assert row.surplus == row.score - expected["word_count"]

    assert json.loads((folder / "manifest.json").read_text())["format"] > 1
    done = bogglelab("summary", folder)
    assert done.returncode == 2
    assert "upgrade bogglelab" in done.stderr
