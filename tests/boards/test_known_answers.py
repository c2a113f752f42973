"""Figures from outside this project, through the public calls."""

import csv
import json
from collections import Counter

import pytest

import bogglelab
from tests.support import CASES, config_of, reference_data

ANY_ORDER = {"adjacency": "none", "min_length": 3, "max_length": 8}
FLAT = {"adjacency": "orthogonal"}

# Words and points from a plain reference solver. Dan Vanderkam proved 545, 1651 and 3625 to be
# the highest ENABLE2K scores for their shapes.
BOARDS = [
    ("FXIE/AMLO/EWBX/ASTU", {}, (99, 124), (77, 90)),
    ("FXIE/AMLO/EWBX/ASTU", FLAT, (10, 10), (7, 7)),
    ("EELA/ELPS/WEUT/KORN", {}, (264, 419), (205, 313)),
    ("EELA/ELPS/WEUT/KORN", FLAT, (40, 42), (35, 36)),
    ("EELA/ELPS/WEUT/KORN", {"scoring": "length"}, (264, 1115), None),
    ("ESOI/MEFO/ALEU/SAYE", ANY_ORDER, (997, 2165), (682, 1442)),
    ("OSER/IEFA/ARLN/CAYL", ANY_ORDER, (2659, 8440), (1996, 6255)),
    ("STR/EAE/DLP", {}, (332, 668), (267, 545)),
    ("PERS/LATE/SIND", {}, (742, 1954), (600, 1651)),
    ("PERS/LATG/SINE/TERS", {}, (1277, 4386), (1045, 3625)),
    ("BEST/LATE/PIRS/SENG", {}, (1351, 4540), None),
    ("LIGDR/MANES/IETIL/DSRAC/SEPES", {}, (2987, 13367), (2344, 10406)),
]
RULES = [json.loads(line) for line in (CASES / "rules.jsonl").read_text("utf-8").splitlines()]


def figures(board, **rules):
    """Words and points, which the single-board and the batch call must agree on."""
    solution, [row] = (
        bogglelab.solve(board, **rules),
        bogglelab.score_boards([board], **rules).itertuples(),
    )
    assert (len(solution.words), solution.score) == (row.word_count, row.score)
    return row.word_count, row.score


@pytest.mark.parametrize(("board", "rules", "expected"), [case[:3] for case in BOARDS])
def test_known_boards_with_yawl(board, rules, expected):
    assert figures(board, **rules) == expected


@pytest.mark.parametrize(("board", "rules", "expected"), [(*c[:2], c[3]) for c in BOARDS if c[3]])
@pytest.mark.slow
def test_known_boards_with_enable(board, rules, expected):
    assert figures(board, dictionary=reference_data("enable2k.txt.gz"), **rules) == expected


@pytest.mark.parametrize(("lists", "words"), [("us", 926), ("uk", 923), (["us", "uk"], 934)])
@pytest.mark.slow
def test_american_and_british_words_in_any_order(lists, words):
    assert figures("OSER/IEFA/ARLN/CAYL", dictionary=lists, **ANY_ORDER)[0] == words
    tiles, allowed = (
        Counter("OSERIEFAARLNCAYL"),
        config_of(dictionary=lists, **ANY_ORDER).rules.words,
    )
    assert sum(Counter(word) <= tiles for word in allowed.words) == words


@pytest.mark.parametrize("case", RULES, ids=lambda case: case["about"])
def test_rules_case(case, tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(case["dictionary"]), encoding="utf-8")
    rules = {"dictionary": tmp_path / "words.txt", **case["rules"]}
    solution = bogglelab.solve(case["board"], **rules)
    assert (solution.words, solution.score) == (case["words"], case["score"])
    row = bogglelab.score_boards([case["board"]], words=True, **rules).iloc[0]
    assert (list(row["words"]), row["score"]) == (case["words"], case["score"])


@pytest.mark.slow
def test_all_of_princetons_boards():
    folder = reference_data("princeton")
    with (folder / "expected.tsv").open() as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert len(cases) == 44
    for case in cases:
        words = "yawl" if case["dictionary"] == "yawl" else folder / case["dictionary"]
        found = figures((folder / case["board"]).read_text(), dictionary=words)
        assert found == (int(case["words"]), int(case["score"])), case["board"]
