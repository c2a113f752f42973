import numpy as np
import pytest

import bogglelab
from bogglelab.analysis import letter_values
from bogglelab.analysis.run_variants import variants_of
from bogglelab.game.board import Boards, Shape
from bogglelab.game.topology import Topology
from bogglelab.render.names import sample_coverage
from tests.analysis.making import make_run, rows_of

CELLS = {
    "corner": ["r0c0", "r0c3", "r3c0", "r3c3"],
    "edge": ["r0c1", "r0c2", "r1c0", "r1c3", "r2c0", "r2c3", "r3c1", "r3c2"],
    "inner": ["r1c1", "r1c2", "r2c1", "r2c2"],
}


def values_of(run):
    return letter_values.measure_letters(variants_of(run)[0])


@pytest.mark.parametrize("tile", ["E", "Qu", "S"])
def test_the_worth_of_a_tile_is_what_pandas_computes(plain, tile):
    rows, values = rows_of(plain), values_of(plain)
    ours = values.means[tile]
    is_tile = bogglelab.tiles(rows["board"]).astype(str) == tile
    for case, chosen in (("with", is_tile.any(axis=1)), ("without", ~is_tile.any(axis=1))):
        scores = rows["score"][chosen]
        expected = [scores.mean(), scores.mean() + 1.959964 * scores.sem()]
        assert [ours[case].value, ours[case].high] == pytest.approx(expected)
    for case, cells in CELLS.items():
        expected = np.average(rows["score"], weights=is_tile[cells].sum(axis=1))
        assert ours[case].value == pytest.approx(expected)
    assert values.boards == 3000


def test_intervals_allow_for_a_tile_that_lies_in_several_cells_of_one_board():
    random = np.random.default_rng(1)
    covered, square = [], Topology(Shape(4, 4))
    for _ in range(1000):
        boards = Boards(square.shape, ("A", "B"), random.integers(0, 2, (300, 16), np.uint8))
        sums = letter_values._sums(boards, random.normal(100, 30, 300), square.cell_classes)
        edge = letter_values._means(sums[:, :, 0], 0)["edge"]
        covered.append(edge.low <= 100 <= edge.high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


@pytest.mark.slow
def test_a_sample_says_so_and_is_fair_even_from_a_sorted_file(plain, tmp_path, monkeypatch):
    (tmp_path / "sorted.txt").write_text("\n".join(rows_of(plain).sort_values("score")["board"]))
    run = make_run(tmp_path / "run", boards={"file": str(tmp_path / "sorted.txt")})
    truth = values_of(plain).means["E"]["with"].value
    monkeypatch.setattr(letter_values, "SAMPLE_CELLS", 16 * 800)
    for sampled in (plain, run):
        values = values_of(sampled)
        ours = values.means["E"]["with"]
        assert sample_coverage(values) == "a sample of 800 of the 3,000 boards"
        assert ours.low < truth < ours.high


def test_kept_rows_or_a_handful_of_boards_are_refused(filtered, tmp_path):
    with pytest.raises(bogglelab.InputError, match="fair sample"):
        values_of(filtered)
    with pytest.raises(bogglelab.InputError, match="too few boards"):
        values_of(make_run(tmp_path, 5))


def test_a_wrapped_board_has_no_corners_and_the_holes_of_a_layout_are_no_tile(tmp_path):
    boards = {"count": 300, "seed": 1, "letters": "dictionary", "layout": "#../.../..#"}
    means = values_of(make_run(tmp_path, boards=boards, rules={"wrap": True})).means
    assert list(means["E"]) == ["with", "without", "inner"]
    assert "#" not in means
