"""The recipes of docs/architecture.md, carried out on a copy of the source."""

import itertools
import json
import os
import re
import shutil
from collections import Counter
from functools import cache

import pandas as pd
import pytest

from tests import reference
from tests.support import ROOT, bogglelab

pytestmark = pytest.mark.slow

STORED = ROOT / "tests/store/format_1"
STORED_WORDS = (STORED / "words.txt").read_text().split()

# Each recipe maps a file to its edits. An edit is a text that is there, and what takes its place.
TOPOLOGY = {
    "game/topology.py": [
        ('    "none": None,', '"bishop": (((-1, -1), (-1, 1), (1, -1), (1, 1)),), "none": None,')
    ]
}
COLUMN = {
    "results/columns.py": [
        (
            '    Column("score"',
            'Column("surplus", lambda s: s.scores.score - s.scores.word_count), Column("score"',
        )
    ]
}
DECLARE_RULE = {
    "game/rules.py": [("    wrap: bool", "    corner_ends: bool = True\n    wrap: bool")],
    "config/rule_keys.py": [("WRAP = ", 'ENDS = Key("rules.corner_ends", values.flag)\nWRAP = ')],
    "config/keywords.py": [("    wrap: bool", "    corner_ends: bool\n    wrap: bool")],
}
OBEY_RULE = {
    "solver/walk/walker.py": [
        ("WALK_RULES = _SHORTCUT_RULES", 'WALK_RULES = _SHORTCUT_RULES | {"corner_ends"}'),
        ("first_move.astype(np.int32))", "first_move.astype(np.int32), np.ones(cells, np.bool_))"),
        (
            "        finds = self._room(",
            "        cols = boards.shape.cols\n"
            "        piles.may_end[[0, cols - 1, -cols, -1]] = self._rules.corner_ends\n"
            "        finds = self._room(",
        ),
    ],
    "solver/walk/depth_first.py": [
        ("\n\nclass Finds(", "    may_end: NDArray[np.bool_]\n\n\nclass Finds("),
        (
            "            node = nodes[frames[depth].node]",
            "            if not piles.may_end[frames[depth].cell]:\n"
            "                continue\n"
            "            node = nodes[frames[depth].node]",
        ),
    ],
}


def later_version(folder, recipes):
    """Edit a copy of the source, and return a function that runs its command."""
    package = shutil.copytree(ROOT / "pipeline/bogglelab", folder / "bogglelab")
    for name, edits in recipes.items():
        text = (package / name).read_text(encoding="utf-8")
        for old, new in edits:
            assert text.count(old) == 1
            text = text.replace(old, new)
        (package / name).write_text(text, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return lambda *arguments, **options: bogglelab(*arguments, env=environment, **options)


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    """A version with another topology and column, and a rule against ending in a corner."""
    recipes = TOPOLOGY | COLUMN | DECLARE_RULE | OBEY_RULE
    return later_version(tmp_path_factory.mktemp("later"), recipes)


def succeeds(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def refuses_the_rule(done):
    return done.returncode == 2 and "does not support rules.corner_ends" in done.stderr


@pytest.mark.parametrize(
    ("heading", "recipe"),
    [("A topology", TOPOLOGY), ("A column", COLUMN), ("A rule", DECLARE_RULE | OBEY_RULE)],
)
def test_the_page_names_exactly_the_files_that_a_recipe_edits(heading, recipe):
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    steps = page.split(f"### {heading}\n")[1].split("\n#")[0]
    assert set(re.findall(r"`([\w/]+\.py)`", steps)) == set(recipe)


def run_flags(folder, count):
    return ["run", STORED / "finished.toml", "--out", folder, "--workers", 1, "--count", count]


def test_an_old_folder_verifies_and_extends_with_the_columns_that_it_had(later, tmp_path):
    folder = shutil.copytree(STORED / "finished", tmp_path / "old")
    before = pd.read_parquet(folder / "boards")
    succeeds(later(*run_flags(folder, 200)))
    succeeds(later("verify", folder))
    after = pd.read_parquet(folder / "boards")
    pd.testing.assert_frame_equal(after[:120], before)
    expected = [reference.row(board, STORED_WORDS)["score"] for board in after.board]
    assert after.score.tolist() == expected
    assert len(after) == 200
    succeeds(bogglelab("verify", folder))


def test_an_old_folder_refuses_the_new_rule(later, tmp_path):
    folder = shutil.copytree(STORED / "finished", tmp_path / "old")
    done = later(*run_flags(folder, 200), "--set", "rules.corner_ends=false")
    assert done.returncode == 2
    assert "rules.corner_ends: true → false" in done.stderr


def test_a_new_run_has_the_topology_and_the_column(later, tmp_path, monkeypatch):
    folder = tmp_path / "new"
    succeeds(later(*run_flags(folder, 30_000), "--adjacency", "bishop"))  # enough for the sieve
    succeeds(later("verify", folder))  # which is the walk

    monkeypatch.setattr(
        reference, "touches", lambda a, b, _: abs(a[0] - b[0]) == abs(a[1] - b[1]) == 1
    )
    for row in pd.read_parquet(folder / "boards").nlargest(20, "score").itertuples():
        expected = reference.row(row.board, STORED_WORDS)
        assert row.score == expected["score"] > 0
        assert row.surplus == row.score - expected["word_count"]

    done = bogglelab("summary", folder)
    assert done.returncode == 2
    assert "upgrade bogglelab" in done.stderr


# A game so small that every roll can be solved. Its board has four corners and two other cells.
DICE = ["AE", "AE", "TS", "TS", "TA", "ES"]
WORDS = ["ATE", "EAT", "EATS", "SAT", "SEA", "SEAT", "SET", "TEA", "TEAS", "TEST", "TASTE"]
CORNERS = {(0, 0), (0, 2), (1, 0), (1, 2)}
BOARD = "TEA/STE"


@cache
def words_on(board):
    """List the words that have a path which ends outside the corners."""
    cells = reference.grid(board)
    return sorted(
        word
        for word in WORDS
        if any(
            tile == word[-1] and reference.holds(cells, word[-2::-1], path=(cell,))
            for cell, tile in cells.items()
            if cell not in CORNERS
        )
    )


def score_of(board):
    return sum(map(reference.points, words_on(board)))


def score_shares(dice):
    """Work out the probability of each score, from every roll of the dice."""
    orders = itertools.permutations(dice)
    rolls = Counter("".join(faces) for order in orders for faces in itertools.product(*order))
    shares = Counter()
    for tiles, count in rolls.items():
        shares[score_of(f"{tiles[:3]}/{tiles[3:]}")] += count / rolls.total()
    return shares


def mean_score(dice):
    return sum(score * share for score, share in score_shares(dice).items())


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """The config of that game, with the rule that no word ends in a corner."""
    folder = tmp_path_factory.mktemp("game")
    (folder / "words.txt").write_text("\n".join(WORDS))
    (folder / "game.toml").write_text(
        f"[boards]\ncount = 100_000\nseed = 1\nrows = 2\ncols = 3\ndice = {json.dumps(DICE)}\n"
        '[rules]\ndictionary = "words.txt"\ncorner_ends = false\n'
    )
    return folder / "game.toml"


@pytest.fixture
def answer(later, game):
    return lambda *arguments, **options: json.loads(
        later(*arguments, "--config", game, "--json", **options).stdout
    )


def test_the_rule_matters_in_this_game():
    assert [] < words_on(BOARD) != reference.find_words(BOARD, WORDS)


def test_a_run_and_its_answers_obey_the_rule(later, game, tmp_path):
    succeeds(later("run", game, "--out", tmp_path / "run", "--workers", 1))
    rows = pd.read_parquet(tmp_path / "run/boards")
    assert rows.score.tolist() == list(map(score_of, rows.board))
    succeeds(later("verify", tmp_path / "run"))
    assert "corner_ends = false" in succeeds(later("summary", tmp_path / "run"))
    succeeds(later("report", tmp_path / "run"))
    done = bogglelab("summary", tmp_path / "run")
    assert (done.returncode, "upgrade bogglelab" in done.stderr) == (2, True)


def test_solve_check_and_play_obey_the_rule(answer):
    assert answer("solve", BOARD)["words"] == words_on(BOARD)
    verdicts = answer("check", BOARD, *WORDS)
    assert sorted(each["word"] for each in verdicts if each["valid"]) == words_on(BOARD)
    assert answer("play", "--board", BOARD, input="\n".join(WORDS))["score"] == score_of(BOARD)


def test_faces_obeys_the_rule(answer):
    found = {(each["die"], each["face"]): each for each in answer("faces", "--boards", "200k")}
    expected = mean_score([*DICE[:4], "TT", "ES"]) - mean_score(DICE)
    assert found["TA", "T"]["difference"] == pytest.approx(expected, abs=0.03)


def test_design_obeys_the_rule(answer):
    found = answer("design", "--maximize", "score", "--changes", 1)
    assert found["before"]["mean"] == pytest.approx(mean_score(DICE), abs=0.02)
    assert found["after"]["mean"] == pytest.approx(mean_score(found["dice"]), abs=0.02)


def test_rarity_obeys_the_rule(answer):
    expected = sum(share for score, share in score_shares(DICE).items() if score >= 6)
    found = answer("rarity", "score >= 6", "--precision", "5%")
    assert found["probability"] == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("command", [["odds", "TEA"], ["search"], ["prove"], ["dice", "--words"]])
def test_what_reasons_about_paths_refuses_the_rule(later, game, command):
    assert refuses_the_rule(later(*command, "--config", game))


def test_a_rule_that_is_only_declared_is_refused_and_not_ignored(game, tmp_path):
    half_done = later_version(tmp_path, DECLARE_RULE)
    assert refuses_the_rule(half_done("run", game, "--out", tmp_path / "run"))
    for command in [
        ["solve", BOARD],
        ["check", BOARD, "TEA"],
        ["play", "--board", BOARD],
        ["faces"],
        ["rarity", "score >= 6"],
        ["design", "--maximize", "score"],
    ]:
        assert refuses_the_rule(half_done(*command, "--config", game, input="")), command
