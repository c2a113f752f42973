import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bogglelab.results.estimates import (
    effect_size,
    mean_interval,
    moments_from_sums,
    share_interval,
    share_intervals,
    unpaired_difference,
    variance,
)
from bogglelab.results.moments import Moments

samples = st.lists(st.integers(0, 10**6), min_size=2, max_size=50).map(np.array)


def welch(baseline, other):
    return unpaired_difference(baseline, other, is_share=False)


def scores(random, size, mean=140):
    """Skewed like real scores, whose standard deviation is two thirds of their mean."""
    return random.negative_binomial(2.3, 2.3 / (2.3 + mean), size)


def covers(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


@given(samples, st.integers(0, 50))
def test_moments_of_parts_add_up_to_those_of_the_whole(values, cut):
    moments = Moments.of(values[:cut]) + Moments.of(values[cut:])
    assert moments.count == len(values)
    assert moments.mean == pytest.approx(values.mean())
    assert math.sqrt(variance(moments)) == pytest.approx(values.std(ddof=1), abs=1e-6)


def test_a_small_spread_survives_a_huge_mean():
    values = [10**15, 10**15 + 1, 10**15 + 2]
    assert variance(moments_from_sums(3, sum(values), sum(value**2 for value in values))) == 1


def test_the_interval_of_a_mean_is_students():
    values = scores(np.random.default_rng(1), 12)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(Moments.of(values)).ci95 == pytest.approx(list(expected))


def test_the_interval_of_an_unpaired_difference_is_welchs():
    random = np.random.default_rng(2)
    a, b = scores(random, 9), scores(random, 30, mean=400)
    expected = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert welch(Moments.of(a), Moments.of(b)).ci95 == pytest.approx(list(expected))


@pytest.mark.parametrize(("hits", "trials"), [(0, 4), (0, 10**6), (4, 10), (10, 10), (5, 10**9)])
def test_the_interval_of_a_share_is_wilsons(hits, trials):
    expected = stats.binomtest(hits, trials, hits / trials).proportion_ci(method="wilson")
    assert share_interval(hits, trials) == pytest.approx(
        (hits / trials, *expected), rel=1e-9, abs=0
    )


@pytest.mark.parametrize("hits", [1, 2, 3])
def test_the_near_end_at_a_few_hits_or_misses_is_poissons(hits):
    reached_one_time_in_twenty = stats.chi2.ppf(0.05, 2 * hits) / 2
    assert 1000 * share_interval(hits, 1000).low == pytest.approx(reached_one_time_in_twenty, 1e-3)
    assert share_interval(1000 - hits, 1000).high == pytest.approx(
        1 - share_interval(hits, 1000).low
    )


def test_effect_size_is_the_difference_in_pooled_standard_deviations():
    a, b = Moments.of(np.array([1, 3, 5])), Moments.of(np.array([4, 6, 8]))
    assert effect_size(3, a, b) == 1.5


def test_too_few_boards_give_no_interval():
    none, one = Moments(), Moments.of(np.array([7]))
    assert np.isnan([*mean_interval(none), *share_interval(0, 0), *welch(none, one)]).all()
    assert mean_interval(one).value == 7
    assert np.isnan([*mean_interval(one).ci95, *welch(one, one).ci95]).all()


def test_constant_columns_differ_exactly_and_have_no_effect_size():
    twos, fives = Moments.of(np.full(4, 2)), Moments.of(np.full(4, 5))
    assert welch(twos, fives) == (3, 3, 3)
    assert math.isnan(effect_size(3, twos, fives))
    assert effect_size(0, twos, twos) == 0


def test_intervals_of_means_cover_the_truth_95_times_in_100():
    trials = scores(np.random.default_rng(3), (4000, 500))
    estimates = [mean_interval(Moments.of(trial)) for trial in trials]
    assert covers(estimates, 140) == pytest.approx(0.95, abs=0.012)


def test_unpaired_intervals_cover_the_truth_95_times_in_100():
    random = np.random.default_rng(4)
    trials = zip(scores(random, (4000, 300)), scores(random, (4000, 900), mean=365), strict=True)
    estimates = [welch(Moments.of(a), Moments.of(b)) for a, b in trials]
    assert covers(estimates, 365 - 140) == pytest.approx(0.95, abs=0.012)


def test_intervals_of_shares_cover_the_truth_95_times_in_100():
    _, low, high = share_intervals(np.random.default_rng(5).binomial(20_000, 0.003, 4000), 20_000)
    assert np.mean((low <= 0.003) & (high >= 0.003)) == pytest.approx(0.95, abs=0.012)
