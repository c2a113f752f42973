import numpy as np
import pytest

from bogglelab.boards.roll import RolledBoards
from bogglelab.explore.search.symmetry import Symmetry, packed
from bogglelab.game.topology import Topology
from tests.explore.search.plain import forms, orders
from tests.support import config_of


def check_forms(settings, all_forms, **rules):
    setup = config_of(**{"letters": {"A": 1, "B": 1}, "seed": 1, **settings})
    cells = packed(next(RolledBoards(setup, range(300)).batches()).boards)
    symmetry = Symmetry(Topology(setup.source.shape, **rules), setup.source)
    firsts = [min(all_forms(board)) for board in cells.tolist()]
    assert list(map(tuple, symmetry.canonical(cells).tolist())) == firsts
    keys = symmetry.keys(cells).tolist()
    assert len(set(keys)) == len(set(firsts)) == len(set(zip(keys, firsts, strict=True)))


@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (1, 4), (3, 3)])
@pytest.mark.parametrize("adjacency", ["standard", "none"])
def test_boards_share_a_key_exactly_when_one_is_a_form_of_the_other(shape, adjacency):
    settings = {"rows": shape[0], "cols": shape[1]}
    check_forms(settings, lambda board: forms(board, shape, adjacency), adjacency=adjacency)


@pytest.mark.parametrize(
    ("layout", "bonuses", "rules", "count"),
    [
        (".../...", None, {"adjacency": "hex"}, 2),
        ("#../.../#..", None, {"adjacency": "hex"}, 12),
        (".../...", None, {"adjacency": "orthogonal", "wrap": True}, 12),
        (".A./...", None, {"adjacency": "orthogonal"}, 2),
        (".../...", "d../..d", {"adjacency": "orthogonal"}, 2),
        (".../...", "d../..t", {"adjacency": "orthogonal"}, 1),
        (".../...", {"DL": 1, "TW": 1}, {"adjacency": "orthogonal"}, 4),
        ("A../..#", "..d/d..", {"adjacency": "none"}, 4),
        (".../...", {"DL": 2}, {"adjacency": "none"}, 720),
        ("../..", None, {"adjacency": (("r0c0", "r0c1"), ("r0c0", "r1c0"), ("r0c0", "r1c1"))}, 6),
    ],
)
def test_forms_keep_the_topology_the_layout_and_the_bonuses(layout, bonuses, rules, count):
    found = orders(layout, bonuses if isinstance(bonuses, str) else None, **rules)
    assert len(found) == count
    settings = {"layout": layout, "bonuses": bonuses}
    check_forms(settings, lambda board: map(tuple, np.array(board)[found].tolist()), **rules)
