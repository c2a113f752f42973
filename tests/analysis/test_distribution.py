import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bogglelab.results.distribution import Distribution


def distribution(values):
    return Distribution(*np.unique(np.array(values, np.int64), return_counts=True))


@given(st.lists(st.integers(0, 20) | st.integers(0, 10**12), min_size=2), st.floats(0.001, 0.999))
def test_a_histogram_gives_what_pandas_computes_from_the_values(values, share):
    ours, column = distribution(values), pd.Series(values)
    assert ours.moments.mean == pytest.approx(column.mean())
    assert ours.std == pytest.approx(column.std(), abs=1e-3)
    assert (ours.min, ours.max) == (column.min(), column.max())
    assert ours.quantile(share).value == pytest.approx(column.quantile(share), abs=1e-3)
    assert ours.at_least(10) == (column >= 10).sum()


@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
@pytest.mark.parametrize("boards", [1, 7, 400, 20_000])
def test_the_interval_of_a_quantile_is_scipys(boards, share):
    values = np.random.default_rng(boards).integers(0, 10**6, boards)
    expected = stats.quantile_test(values, p=share).confidence_interval()
    ours = distribution(values).quantile(share)
    assert ours.ci95 == pytest.approx(list(expected), nan_ok=True)


def test_intervals_of_quantiles_cover_the_truth_95_times_in_100():
    trials = np.random.default_rng(1).integers(0, 10**9, (1500, 500))
    estimates = [distribution(trial).quantile(0.9) for trial in trials]
    covered = np.mean([low <= 0.9e9 <= high for _, low, high in estimates])
    assert covered == pytest.approx(0.95, abs=0.02)


def test_the_largest_run_overflows_nothing():
    huge = Distribution(np.array([0, 10**16]), np.array([5 * 10**12, 5 * 10**12]))
    assert huge.moments.mean == 5e15
    assert huge.std == pytest.approx(5e15)
    assert huge.quantile(0.5)[1:] == (0, 1e16)
    assert huge.quantile(0.75) == (1e16, 1e16, 1e16)


def test_no_boards_give_no_statistics():
    empty = distribution([])
    assert (empty.boards, empty.min, empty.max, empty.at_least(0)) == (0, None, None, 0)
    assert math.isnan(empty.moments.mean)
    assert math.isnan(empty.quantile(0.5).value)


def test_very_many_distinct_values_give_what_pandas_computes():
    column = pd.Series(np.random.default_rng(2).integers(10**12, 10**12 + 10**7, 80_000))
    ours = distribution(column)
    assert [ours.moments.mean, ours.std] == pytest.approx([column.mean(), column.std()], rel=1e-10)
