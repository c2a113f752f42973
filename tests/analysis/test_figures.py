import math

import pytest

from bogglelab.render import figures
from bogglelab.results.estimates import Estimate, share_interval


@pytest.mark.parametrize(
    ("value", "margin", "text"),
    [
        (189.01234, 0.2468, "189.01 ± 0.25"),
        (-16.04321, 0.00123, "−16.0432 ± 0.0012"),
        (12345.678, 321.9, "12,346 ± 322"),
        (100, 0, "100 ± 0"),
        (7.5, math.nan, "7.5"),
        (math.nan, math.nan, "–"),
    ],
)
def test_a_figure_has_as_many_digits_as_its_margin_bears(value, margin, text):
    assert figures.plus_minus(Estimate(value, value - margin, value + margin)) == text


def test_a_rare_chance_is_given_as_odds():
    assert figures.chance(Estimate(1e-6, 1 / 5.7e6, 1 / 180e3)) == ("1 in 1M", "180,000 to 5.7M")
    assert figures.chance(share_interval(191, 1000)) == ("19.1%", "16.8 to 21.7")


def test_a_percentile_may_be_bounded_on_one_side_only():
    assert figures.bounds(Estimate(9, 7, math.nan)) == "at least 7"
    assert figures.bounds(Estimate(2, math.nan, 4)) == "at most 4"


def test_figures_in_one_chart_share_decimals_unless_that_would_hide_one():
    vague = [share_interval(500, 1000)]
    assert figures.value_and_interval(share_interval(1234, 10**4), is_share=True, among=vague) == (
        "12.3%",
        "11.7 to 13.0",
    )
    assert (
        figures.value_and_interval(share_interval(12, 10**6), is_share=True, among=vague)[0]
        == "0.0012%"
    )


def test_astronomical_odds_are_a_power_of_ten():
    assert figures.odds(1 / 2.5e17) == "1 in 2.5×10¹⁷"
