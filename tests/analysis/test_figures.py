import math

import pytest

from bogglelab.analysis import figures
from bogglelab.analysis.estimates import Estimate, share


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
    assert figures.chance(share(1, 10**6)) == ("1 in 1M", "180,000 to 5.7M")
    assert figures.chance(share(191, 1000)) == ("19.1%", "16.8 to 21.7")


def test_a_percentile_may_be_bounded_on_one_side_only():
    assert figures.bounds(Estimate(9, 7, math.nan)) == "at least 7"
    assert figures.bounds(Estimate(2, math.nan, 4)) == "at most 4"
