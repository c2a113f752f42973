"""What each plot draws, read back from its axes and held against pandas."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import bogglelab
from bogglelab import plot
from tests.analysis.making import DICE, HOSTILE_NAMES, make_hostile_run, make_run, rows_of

PLOTS = [getattr(plot, name) for name in plot.__all__ if name != "faces"]
pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.slow]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("plotted"), **DICE)


@pytest.fixture(scope="module")
def classic(run):
    return rows_of(run).query("dice == 'classic'")


@pytest.fixture(scope="module")
def wordless(tmp_path_factory):
    boards = {"count": 40, "letters": {"J": 1}}
    return make_run(tmp_path_factory.mktemp("none"), boards=boards, sweep={"boards.seed": [1, 2]})


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


def draw(function, run, variant, **options):
    if function in (plot.letter_values, plot.letter_positions):
        options["variant"] = variant
    ax = function(run, **options)
    ax.figure.savefig(io.BytesIO(), format="png")
    return ax


def words_on(ax):
    return " ".join(" ".join(text.get_text() for text in ax.texts).split())


@pytest.mark.parametrize("function", PLOTS)
def test_a_plot_takes_and_returns_axes_and_names_the_words_and_rules(function, run, ax):
    assert draw(function, run, "dice=new", ax=ax) is ax
    assert ax.has_data()
    assert "us words, 3+ letters, standard adjacency, standard scoring" in words_on(ax)
    assert "3,000" in words_on(ax)


def test_without_axes_a_plot_opens_its_own_figure(run):
    first, second = plot.tail(run), plot.tail(run)
    assert first.figure is not second.figure
    for opened in (first, second):
        pyplot.close(opened.figure)


def test_the_histogram_is_numpys(run, classic, ax):
    plot.distribution(run, "word_count", variants="dice=classic", ax=ax)
    heights, edges, _ = ax.patches[0].get_data()
    counts, _ = np.histogram(classic["word_count"], edges)
    assert heights * np.diff(edges) == pytest.approx(counts / len(classic))
    assert counts.sum() > 0.997 * len(classic)


def test_scores_that_come_in_tens_leave_no_empty_bars_between_them(tmp_path, ax):
    plot.distribution(make_run(tmp_path, rules={"scoring": {"3": 10}, "min_length": 6}), ax=ax)
    heights, edges, _ = ax.patches[0].get_data()
    assert not (np.diff(edges) % 10).any()
    assert heights[:6].all()


def test_the_tail_is_the_share_of_boards_that_reach_each_score(run, classic, ax):
    scores, shares = plot.tail(run, ax=ax).lines[1].get_data()
    assert shares == pytest.approx([(classic["score"] >= score).mean() for score in scores])
    assert (scores[-1], ax.get_yscale()) == (classic["score"].max(), "log")


def test_variants_far_apart_share_a_log_axis(tmp_path, ax):
    run = make_run(tmp_path, 300, sweep={"rules.adjacency": ["orthogonal", "none"]})
    assert draw(plot.distribution, run, None, ax=ax).get_xscale() == "symlog"


def test_words_by_length_are_the_means_of_the_length_columns(run, classic, ax):
    means = plot.words_by_length(run, ax=ax).lines[1].get_ydata()
    assert np.nan_to_num(means) == pytest.approx(list(classic.filter(regex="^words_").mean()))


def test_differences_show_the_interval_that_compare_gives(run, ax):
    interval, dot = plot.differences(run, metric="word_count", ax=ax).lines
    expected = bogglelab.compare(run).iloc[1]
    assert list(interval.get_xdata()) == [expected["difference_low"], expected["difference_high"]]
    assert dot.get_xdata() == expected["difference"]


def test_each_tile_is_drawn_at_the_mean_score_of_its_boards(run, classic, ax):
    plot.letter_values(run, variant="dice=classic", ax=ax)
    tiles = [label.get_text() for label in ax.get_yticklabels()]
    expected = [classic["score"][classic["board"].str.contains(tile)].mean() for tile in tiles]
    assert ax.lines[0].get_xdata() == pytest.approx(expected)
    assert len(tiles) == 26


@pytest.mark.parametrize("function", [plot.distribution, plot.differences])
def test_hostile_names_are_drawn_as_they_are_written(function, tmp_path, ax):
    svg = io.StringIO()
    with pyplot.rc_context({"svg.fonttype": "none"}):
        function(make_hostile_run(tmp_path), ax=ax).figure.savefig(svg, format="svg")
    drawn = "".join(ElementTree.fromstring(svg.getvalue()).itertext())
    assert HOSTILE_NAMES[0] in drawn
    assert "_$x^$ & 'y'" in drawn


@pytest.mark.parametrize("function", PLOTS)
def test_boards_with_no_words_can_still_be_plotted(function, wordless, ax):
    assert not rows_of(wordless)["word_count"].any()
    assert draw(function, wordless, "seed=1", ax=ax).has_data()


def test_bad_arguments_are_refused_before_a_figure_opens(run):
    for attempt, message in [
        (lambda: plot.tail(run, "points"), "Use word_count"),
        (lambda: plot.differences(run, metric="points"), "Use word_count"),
        (lambda: plot.distribution(run, variants=["old"]), '"dice=classic"'),
        (lambda: plot.metric(run, "dudd", metrics={"dud": "score < 9"}), "mean dud"),
        (lambda: plot.tail(run, rarity=1e-9), "bogglelab.rarity"),
        (lambda: plot.words_by_length(rows_of(run)[["score"]]), "words_1"),
        (lambda: plot.letter_values(rows_of(run)[["score"]]), '"board"'),
        (lambda: plot.letter_values(run), '"dice=classic"'),
    ]:
        with pytest.raises(bogglelab.InputError, match=message):
            attempt()
    assert not pyplot.get_fignums()


def drawn(ax):
    lines = [np.ravel(line.get_xydata()) for line in ax.lines]
    return np.concatenate([*lines, *(patch.get_path().vertices.ravel() for patch in ax.patches)])


@pytest.mark.parametrize("function", PLOTS)
def test_a_dataframe_is_drawn_as_its_run_is(function, run):
    options = {"variant": "dice=new"} if function.__name__.startswith("letter") else {}
    of_run, of_frame = (
        function(data, ax=Figure().add_subplot(), **options) for data in (run, bogglelab.load(run))
    )
    assert drawn(of_frame) == pytest.approx(drawn(of_run), nan_ok=True)
    assert "us words, 3+ letters" in words_on(of_frame)


def test_a_column_of_fractions_with_gaps_has_a_histogram_and_a_tail(classic, ax):
    frame = classic.assign(per=classic["score"] / classic["words_6"].where(classic["words_6"] > 0))
    heights, edges, _ = plot.distribution(frame, "per", ax=ax).patches[0].get_data()
    known = frame["per"].dropna()
    assert (len(heights), heights.sum()) == (50, pytest.approx(0.998, abs=0.002))
    assert heights == pytest.approx(np.histogram(known, edges)[0] / len(known))
    values, shares = plot.tail(frame, "per", ax=Figure().add_subplot()).lines[0].get_data()
    assert shares == pytest.approx([(frame["per"].dropna() >= value).mean() for value in values])


def swept(**values):
    """Rows of a sweep, in which a variant's mean score is the product of its values."""
    rows = pd.MultiIndex.from_product([*values.values(), [-1, 1]], names=[*values, "noise"])
    rows = rows.to_frame(index=False)
    names = [",".join(f"{key}={row[key]}" for key in values) for _, row in rows.iterrows()]
    return rows.assign(variant=names, score=rows[[*values]].prod(axis=1) + rows["noise"])


def test_named_choices_are_ranked_dots_with_readable_labels(run, ax):
    plot.metric(run, "word_count < 30", ax=ax)
    shares = rows_of(run).eval("word_count < 30").groupby(rows_of(run)["dice"]).mean().sort_values()
    assert list(ax.lines[0].get_xdata()) == pytest.approx(list(shares))
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        f"{d} dice" for d in shares.index
    ]
    assert ax.get_xlabel() == "Boards with under 30 words"


def test_a_swept_number_is_a_line(ax):
    plot.metric(swept(min_length=[5, 3, 4]), ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[3, 3], [4, 4], [5, 5]]
    assert ax.get_xlabel() == "Minimum length"


@pytest.mark.parametrize("size", [3, 30])
def test_two_swept_keys_are_a_grid_of_every_variant(size, ax):
    draw(plot.metric, swept(cols=[1, 2], rows=range(1, size + 1)), None, ax=ax)
    assert ax.collections[0].get_array().tolist() == [[row, 2 * row] for row in range(1, size + 1)]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Columns", "Rows")


def test_the_difference_of_a_share_is_in_percentage_points(run, ax):
    metrics = {"dud": "word_count < 30"}
    plot.differences(run, metric="dud", metrics=metrics, ax=ax)
    expected = bogglelab.compare(run, metrics=metrics)["difference"].iloc[-1]
    assert ax.lines[1].get_xdata() == expected
    assert ax.get_yticklabels()[0].get_text().startswith(f"{100 * expected:+.1f}% ±")


def test_a_rarity_curve_carries_the_tail_on_past_the_best_board(run, classic, ax):
    options = {"dice": "classic", "dictionary": "us", "seed": 1, "workers": 1, "precision": "90%"}
    curve = bogglelab.rarity("score >= 560", **options)
    _, sampled, dashed = plot.tail(run, rarity=curve, ax=ax).lines
    assert dashed.get_xydata()[-1].tolist() == [560, curve["probability"].iloc[-1]]
    assert dashed.get_color() == sampled.get_color()
    assert ax.get_ylim()[0] < curve["probability"].min() < 1 / len(classic) / 10
    elsewhere = plot.tail(run, variants="dice=new", rarity=curve, ax=Figure().add_subplot())
    assert "estimated by rarity for 4×4 classic dice" in words_on(elsewhere)
    with pytest.raises(bogglelab.InputError, match='"word_count >= …"'):
        plot.tail(run, "word_count", rarity=curve, ax=ax)
