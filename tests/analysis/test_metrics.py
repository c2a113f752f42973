"""A user's own shares and means, held against pandas, and their intervals against the truth."""

import shutil
from functools import partial

import numpy as np
import pytest
from scipy import stats

import bogglelab
from bogglelab.results.estimates import paired_difference, unpaired_difference
from bogglelab.results.expressions import Expression
from bogglelab.results.metrics import Metric
from bogglelab.results.moments import Moments
from tests.analysis.making import DICE, QUESTION, answer, invoke, make_run, rows_of, shard_files
from tests.support import ROOT

METRICS = {
    "dud": "word_count < 30",
    "rich": "longest_length >= 7 and not score < 100",
    "per": "score / words_6",
    "spare": "2 * words_4 - score",
}
OPTIONS = [part for name, text in METRICS.items() for part in ("--metric", f"{name}={text}")]
KEEP = {"keep": "score >= 150"}


def with_metrics(rows):
    values = {name: rows.eval(text).astype(float) for name, text in METRICS.items()}
    return rows.assign(**values).replace(np.inf, np.nan)


def metric(text):
    return Metric("m", Expression.parse(text))


@pytest.mark.parametrize("state", ["experiment", "unfinished"])
def test_a_summary_gives_what_pandas_computes(state, request):
    run = request.getfixturevalue(state)
    groups = with_metrics(rows_of(run)).groupby("variant", sort=False)
    table = bogglelab.summary(run, metrics=METRICS).set_index("variant")
    for summary, (variant, rows) in zip(answer("summary", run, *OPTIONS), groups, strict=True):
        for name in METRICS:
            values = rows[name].dropna()
            interval = stats.ttest_1samp(values, 0).confidence_interval()
            if name in ("dud", "rich"):
                test = stats.binomtest(int(values.sum()), len(values))
                interval = test.proportion_ci(method="wilson")
            mean, ci95 = pytest.approx(values.mean()), pytest.approx(interval)
            assert summary["metrics"][name] == {"mean": mean, "ci95": ci95, "boards": len(values)}
            value, *ends = table.loc[variant, [name, f"{name}_low", f"{name}_high"]]
            assert (value, ends) == (mean, ci95)


def test_a_comparison_gives_the_difference_of_the_means_with_the_jackknifes_error(experiment):
    rows = with_metrics(rows_of(experiment)).set_index(["dice", "board_id"])[list(METRICS)]
    records = answer("compare", experiment, *OPTIONS)
    assert [record["metric"] for record in records] == ["score", "word_count", *METRICS]

    def means_without_each_board(values):
        return (values.sum() - values.fillna(0)) / (values.count() - values.notna())

    for record in records[2:]:
        new, classic = (rows.loc[dice][record["metric"]] for dice in ("new", "classic"))
        counts = record["baseline_boards"], record["variant_boards"]
        assert (record["paired"], counts) == (True, (new.count(), classic.count()))
        assert record["difference"] == pytest.approx(classic.mean() - new.mean())
        jackknife = means_without_each_board(classic) - means_without_each_board(new)
        error = np.sqrt((len(new) - 1) * jackknife.var(ddof=0))
        assert record["ci95"][1] - record["difference"] == pytest.approx(1.961 * error, rel=0.002)


def test_runs_that_define_a_metric_differently_are_refused_until_it_is_settled(tmp_path):
    runs = [make_run(tmp_path / f"{n}", 200, metrics={"dud": f"score < {n}"}) for n in (30, 60)]
    for options in ([], ["--metric", "dud"], ["--metric", "other=score < 9"]):
        result = invoke("compare", *runs, *options)
        assert (result.exit_code, result.stdout) == (2, "")
        assert f"`score < 30` in {runs[0]}, but `score < 60` in {runs[1]}" in result.stderr
    assert answer("compare", *runs, "--metric", "dud=score < 60")[2]["difference"] == 0
    assert bogglelab.compare(*runs, metrics={"dud": "score < 9"})["metric"][2] == "dud"


def test_at_least_has_the_interval_of_the_equal_metric_even_at_one_hit(plain):
    best = rows_of(plain)["score"].max()
    (found,) = answer("summary", plain, "--at-least", best, "--metric", f"top=score >= {best}")
    assert found["at_least"]["boards"] == 1
    assert found["at_least"]["ci95"] == found["metrics"]["top"]["ci95"]
    assert found["at_least"]["ci95"][0] == pytest.approx(-np.log(0.95) / 3000, rel=1e-3)


@pytest.mark.slow
def test_tags_whose_names_python_would_normalise_work_in_metrics_and_reports(tmp_path):
    tags = {"nº": "uk", "µ": "us", "no": {"words": "us", "unlisted": True}}
    run = make_run(tmp_path, 50, tags=tags, metrics={"both": "nº_count + µ_count"})
    rows, found = rows_of(run), bogglelab.summary(run, metrics={"one": "2*nº_score"}).iloc[0]
    assert found["both"] == pytest.approx((rows["nº_count"] + rows["µ_count"]).mean())
    assert found["one"] == pytest.approx(2 * rows["nº_score"].mean())
    assert "<th>µ_count</th>" in bogglelab.report(run).read_text(encoding="utf-8")


def test_the_text_gives_shares_as_percentages_and_counts_the_boards_left_out(experiment):
    rows = with_metrics(rows_of(experiment))
    new, classic = rows.groupby("dice", sort=False)["dud"].mean()
    summary, left_out = invoke("summary", experiment, *OPTIONS).stdout, rows[:3000]["per"].isna()
    assert f"{new:.1%}" in summary
    assert f"score / words_6, leaving out {left_out.sum()} boards" in summary
    assert f"{classic - new:+.1%}" in invoke("compare", experiment, *OPTIONS).stdout


def test_a_configs_metrics_need_no_row_and_one_that_is_given_replaces_its_namesake(game, tmp_path):
    rows = rows_of(game).query("dice == 'new' and words_5 > 0")
    mean = bogglelab.summary(game, metrics={"easy": "words_3"})["easy"][0]
    assert mean == pytest.approx(rows_of(game).query("dice == 'new'")["words_3"].mean())
    run = shutil.copytree(game, tmp_path / "run")
    for file in shard_files(run):
        file.write_bytes(b"")
    ours = answer("summary", run)[0]["metrics"]["easy"]
    assert ours["mean"] == pytest.approx((rows["british_count"] / rows["words_5"]).mean())
    assert ours["boards"] == len(rows)


@pytest.mark.slow
def test_a_metric_that_was_added_midway_covers_every_board(experiment, tmp_path):
    make_run(tmp_path, 1000, **DICE)
    make_run(tmp_path, 3000, metrics=QUESTION, **DICE)
    expected = bogglelab.summary(experiment, metrics=QUESTION)
    assert list(bogglelab.summary(tmp_path)["dud"]) == list(expected["dud"])


@pytest.mark.slow
def test_kept_rows_answer_only_with_what_was_tallied_for_every_board(experiment, tmp_path):
    make_run(tmp_path, 1000, output=KEEP, metrics={"dud": QUESTION["dud"]}, **DICE)
    run = make_run(tmp_path, 3000, output=KEEP, metrics=QUESTION, **DICE)
    expected = answer("summary", experiment, "--metric", "dud=word_count<30")
    assert answer("summary", run) == expected
    assert "long was not tallied for every board" in invoke("summary", run).stderr
    new, classic = (each["metrics"]["dud"]["mean"] for each in expected)
    dud = answer("compare", run)[2]
    assert (dud["paired"], dud["difference"]) == (False, pytest.approx(classic - new))
    for command in ("summary", "compare", "report"):
        result = invoke(command, run, "--metric", "poor=score < 9")
        assert (result.exit_code, result.stdout) == (2, "")
        assert "kept only the rows with score >= 150, which are no fair sample" in result.stderr


@pytest.mark.slow
def test_a_metric_over_a_column_that_is_not_stored_is_compared_unpaired(tmp_path):
    run = make_run(tmp_path, 200, metrics={"full": "cells_used == 16"}, **DICE)
    full = answer("compare", run)[2]
    assert (full["metric"], full["paired"]) == ("full", False)
    assert "cells_used" in full["note"]


def test_a_run_of_the_first_release_takes_new_metrics():
    run = ROOT / "tests" / "store" / "format_1" / "finished"
    mean = bogglelab.summary(run, metrics={"few": "word_count < 3"})["few"][0]
    assert mean == (rows_of(run)["word_count"] < 3).mean() > 0


def test_a_run_with_no_boards_yet_has_no_mean(empty):
    found = answer("summary", empty, *OPTIONS)[0]["metrics"]
    assert found["dud"] == found["per"] == {"mean": None, "ci95": [None, None], "boards": 0}


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("dud=word_cont < 30", "Did you mean word_count?"),
        ("dud=score + len(board)", "at character 9"),
        ("dice=score > 1", "already a column dice"),
        ("score_p50=score > 1", "column score_p50"),
        ("dud=", "give an expression"),
    ],
)
def test_a_mistake_is_named(experiment, option, message):
    result = invoke("summary", experiment, "--csv", "--metric", option)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def share_of(hits, boards):
    return Moments(boards, hits, hits * (boards - hits) / boards, hits)


def coverage(estimate_of, expected_hits, truth):
    """Sum, over the likely counts of two rare events, the chances of an interval that holds."""
    counts = [
        np.arange(*stats.poisson.interval(1 - 1e-5, mean) + np.array([0, 1])).astype(int)
        for mean in expected_hits
    ]
    chances = np.outer(*map(stats.poisson.pmf, counts, expected_hits))
    found = np.array([[estimate_of(int(a), int(b)) for b in counts[1]] for a in counts[0]])
    return chances[(found[..., 1] <= truth) & (truth <= found[..., 2])].sum()


RARE = [0.02, 0.17, 0.5, 1, 2.9, 4.5, 10, 40]  # expected hits. Wilson's covers 84% at 0.17
BOARDS = 10**6


@pytest.mark.parametrize("hits", RARE)
def test_the_interval_of_a_rare_share_or_mean_covers(hits):
    def scaled(k, _):
        return metric("7 * words_9").mean(
            Moments(BOARDS, 7 * k, 49 * share_of(k, BOARDS).scatter, k)
        )

    condition = metric("score > 9")
    assert (
        coverage(lambda k, _: condition.mean(share_of(k, BOARDS)), (hits, 0), hits / BOARDS) > 0.92
    )
    # With no hit, nothing tells how large one would be.
    unseen = stats.poisson.pmf(0, hits) * (7 * hits > 2.77)
    assert coverage(scaled, (hits, 0), 7 * hits / BOARDS) + unseen > 0.92


@pytest.mark.parametrize("gains", RARE)
@pytest.mark.parametrize("losses", [0, 0.5, 6])
def test_the_interval_of_a_rare_difference_covers_paired_or_not(gains, losses):
    truth = (gains - losses) / BOARDS

    def paired(a, b):
        return paired_difference(
            Moments(BOARDS, a - b, a + b - (a - b) ** 2 / BOARDS, a + b), is_share=True
        )

    def unpaired(a, b):
        return unpaired_difference(share_of(b, BOARDS), share_of(a, BOARDS), is_share=True)

    assert coverage(paired, (gains, losses), truth) > 0.92
    assert coverage(unpaired, (gains, losses), truth) > 0.92


@pytest.mark.slow
def test_intervals_cover_what_real_boards_give(tmp_path):
    """Samples of 500 are drawn from a run, whose own means are then the truth."""
    texts = [*METRICS.values(), "longest_length >= 10", "words_9", "words_9 * score"]
    run = make_run(tmp_path, 40_000, output={"shard_size": 40_000}, **DICE)
    sides = [{c: rows[c].to_numpy() for c in rows} for _, rows in rows_of(run).groupby("dice")]
    samples = np.random.default_rng(1).integers(0, 40_000, (600, 500))
    for each in map(metric, texts):
        a, b = (each.values(side.get, 40_000).astype(float) for side in sides)
        for values, estimate in (
            (a, each.mean),
            (b - a, partial(paired_difference, is_share=each.is_share)),
        ):
            _, low, high = np.transpose([estimate(Moments.of(values[at])) for at in samples])
            covered = np.mean((low <= np.nanmean(values)) & (np.nanmean(values) <= high))
            assert covered > 0.91, each.expression
            assert covered < 0.98 or np.count_nonzero(values) < 40_000 / 20, each.expression
