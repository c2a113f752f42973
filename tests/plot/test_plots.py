"""What each plot draws, read back from its axes and held against pandas."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import bogglelab
from bogglelab import plot
from tests.analysis.making import DICE, HOSTILE_NAMES, make_hostile_run, make_run, rows_of

PLOTS = [getattr(plot, name) for name in plot.__all__]
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("plotted"), **DICE)


@pytest.fixture(scope="module")
def classic(run):
    return rows_of(run).query("dice == 'classic'")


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
def test_boards_with_no_words_can_still_be_plotted(function, tmp_path, ax):
    run = make_run(
        tmp_path, boards={"count": 40, "letters": {"J": 1}}, sweep={"boards.seed": [1, 2]}
    )
    assert not rows_of(run)["word_count"].any()
    assert draw(function, run, "seed=1", ax=ax).has_data()


def test_bad_arguments_are_refused_before_a_figure_opens(run):
    for attempt, message in [
        (lambda: plot.tail(run, "points"), '"word_count"'),
        (lambda: plot.differences(run, metric="points"), '"word_count"'),
        (lambda: plot.distribution(run, variants=["old"]), '"dice=classic"'),
        (lambda: plot.letter_values(run), '"dice=classic"'),
    ]:
        with pytest.raises(bogglelab.InputError, match=message):
            attempt()
    assert not pyplot.get_fignums()
