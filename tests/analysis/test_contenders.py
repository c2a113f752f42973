"""Which variants may be the best, allowing for how many there are."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bogglelab.analysis.compare import compare_with
from bogglelab.analysis.contenders import Contest, contest_tail
from bogglelab.analysis.looks import error_share, take_look
from bogglelab.analysis.run_variants import open_variants
from bogglelab.results.estimates import share_interval
from bogglelab.results.metrics import Metric
from bogglelab.results.stopping_rule import StoppingRule
from tests.analysis.making import make_run

SCORE = Metric.of_column("score")


def variants_of(scores, seeds):
    """Variants with those scores. Those with one seed are paired."""
    frames = [pd.DataFrame({"board_id": range(len(each)), "score": each}) for each in scores]
    for frame, seed in zip(frames, seeds, strict=True):
        frame.attrs["seed"] = seed
    return open_variants(*frames)


def positions(variants, highest, metrics_judged=1):
    tail = contest_tail(len(variants), 1 / metrics_judged)
    return sorted(map(variants.index, Contest(variants, SCORE).contenders(tail, highest=highest)))


def test_a_leader_that_beats_its_twin_is_still_level_with_other_seeds():
    noise = np.random.default_rng(1).integers(100, 300, (3, 400))
    scores = [each + gain for each in noise for gain in (-90, 0, 1)]
    variants = variants_of(scores, np.repeat([1, 2, 3], 3).tolist())
    assert positions(variants, highest=True) == [2, 5, 8]
    assert positions(variants, highest=False) == [0, 3, 6]


@pytest.mark.parametrize(("others", "metrics"), [(1, 1), (1, 3), (5, 1)])
@pytest.mark.parametrize("margin", [0.99, 1.01])
def test_a_lead_must_pass_bonferronis_bound_for_every_pair_and_metric(others, metrics, margin):
    noise = np.random.default_rng(2).normal(100, 10, 200)
    pairs = (others + 1) * others
    needed = stats.t.isf(0.05 / pairs / metrics, 398) * noise.std(ddof=1) * np.sqrt(2 / 200)
    variants = variants_of([noise + margin * needed, *[noise] * others], range(others + 1))
    expected = [0] if margin > 1 else list(range(others + 1))
    assert positions(variants, highest=True, metrics_judged=metrics) == expected


def test_a_smaller_tail_gives_the_interval_of_that_level():
    a, b = np.random.default_rng(3).normal(100, 10, (2, 12))
    baseline, variant = variants_of([a, b], [1, 1])
    found = compare_with(baseline, [variant], [SCORE])[0].difference(SCORE, 0.0005)
    assert found.ci95 == pytest.approx(stats.ttest_rel(b, a).confidence_interval(0.999))
    wilson = stats.binomtest(20, 90).proportion_ci(0.999, method="wilson")
    assert share_interval(20, 90, 0.0005).ci95 == pytest.approx(wilson)
    assert stats.poisson.sf(1, 90 * share_interval(2, 90, 0.0005).low) == pytest.approx(0.001)


def test_a_variant_with_fewer_boards_is_ranked_by_those_that_it_shares(tmp_path):
    shorter = make_run(tmp_path / "a", 100, seed=4, rules={"max_length": 8})
    variants = open_variants(shorter, make_run(tmp_path / "b", 3000, seed=4))
    assert variants[0].mean(SCORE).value > variants[1].mean(SCORE).value  # by luck
    assert Contest(variants, SCORE).ranked(highest=True) == variants[::-1]


def test_the_looks_of_a_race_spend_all_the_error_and_no_more():
    assert 0.999 < sum(map(error_share, range(10_000))) < 1


@pytest.mark.parametrize(("look", "margin"), [(0, 0.99), (0, 1.01), (9, 0.99), (9, 1.01)])
def test_a_later_look_needs_a_clearer_lead(look, margin):
    noise = np.random.default_rng(2).normal(100, 10, 200)
    tail = 0.05 / (3 * 2) * 5 / ((look + 5) * (look + 6))
    needed = stats.t.isf(tail, 398) * noise.std(ddof=1) * np.sqrt(2 / 200)
    variants = variants_of([noise, noise - margin * needed], [1, 2])
    rule = StoppingRule(Metric("points", SCORE.expression, "lower"))
    found = take_look(rule, variants, entered=3, look=look).contenders
    assert found == (variants[1:] if margin > 1 else variants[::-1])


@pytest.mark.parametrize(("hits", "is_precise"), [(0, False), (99, False), (100, True)])
def test_a_metric_with_few_hits_is_never_precise(hits, is_precise):
    variants = variants_of([np.arange(10_000) < hits], [1])
    rule = StoppingRule(Metric.parse("score > 0", ["score"], {}), precision=0.9)
    assert take_look(rule, variants, 1, 0).contenders == ([] if is_precise else variants)


def test_a_variant_with_hardly_any_values_is_not_ruled_out():
    variants = variants_of([np.arange(500), [1e6] * 99 + [np.nan], [np.nan] * 100], [1, 2, 3])
    rule = StoppingRule(Metric("points", SCORE.expression, "lower"))
    assert take_look(rule, variants, 3, 0).contenders == variants


def test_paired_variants_with_opposite_results_are_not_judged_as_if_independent():
    noise = np.random.default_rng(1).normal(0, 10, 400)
    noise -= noise.mean()
    lead = 2.3 * np.sqrt(2) * noise.std() / 20  # 2.3 standard errors, were they independent
    scores = [100 + noise, 100 + lead - noise]
    assert positions(variants_of(scores, [1, 2]), highest=True) == [1]
    assert positions(variants_of(scores, [1, 1]), highest=True) == [0, 1]
