"""`compare --fail-if-worse`."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bogglelab
from bogglelab import InputError
from tests.analysis.making import DICE, invoke, make_run, rows_of, unfinished_copy

DUD = {"dud": {"value": "word_count < 30", "better": "lower"}}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("gate"), metrics=DUD, **DICE)


def test_the_gate_names_what_got_worse_and_by_how_much(run):
    duds = (rows_of(run)["word_count"] < 30).groupby(rows_of(run)["dice"]).mean()
    result = invoke("compare", run, "--fail-if-worse", "--json")
    assert result.exit_code == 1
    gap = 100 * (duds["classic"] - duds["new"])
    assert (
        f"dice=classic differs from dice=new by +{gap:.1f} percentage points on dud"
        in result.stderr
    )
    assert [each["metric"] for each in json.loads(result.stdout) if each["worse"]] == ["dud"]
    with pytest.raises(RuntimeError, match=r"dice=classic .* on dud"):
        bogglelab.compare(run, fail_if_worse=True)


def test_an_improvement_passes_and_a_plain_comparison_never_fails(run):
    result = invoke("compare", run, "--fail-if-worse", "--baseline", "dice=classic")
    assert result.exit_code == 0
    assert "Nothing is clearly worse than dice=classic on dud" in result.stderr
    assert invoke("compare", run).exit_code == 0


@pytest.mark.parametrize(("others", "metrics"), [(1, 1), (3, 1), (2, 20)])
@pytest.mark.parametrize("better", ["lower", "higher"])
@pytest.mark.parametrize("margin", [0.99, 1.01])
def test_the_error_is_shared_among_variants_and_metrics(others, metrics, better, margin):
    noise = np.random.default_rng(2).normal(100, 10, 200)
    needed = (
        stats.t.isf(0.05 / max(others * metrics, 2), 398) * noise.std(ddof=1) * np.sqrt(2 / 200)
    )
    shift = margin * needed if better == "lower" else -margin * needed
    frames = [pd.DataFrame({"score": each}) for each in [*[noise] * others, noise + shift]]
    given = {f"m{n}": {"value": "score", "better": better} for n in range(metrics)}
    assert bogglelab.compare(*frames, metrics=given)["worse"].sum() == (
        metrics if margin > 1 else 0
    )


def test_last_nights_run_need_not_have_better(tmp_path):
    old = make_run(tmp_path / "old", metrics={"dud": "word_count < 30"})
    new = make_run(tmp_path / "new", rules={"min_length": 4}, metrics=DUD)
    assert invoke("compare", old, new, "--fail-if-worse").exit_code == 1
    bogglelab.run(old, metrics={"dud": {"better": "higher"}}, progress=False)
    with pytest.raises(InputError, match=r"lower is better in .*new, but higher in .*old"):
        bogglelab.compare(old, new)


def test_a_gate_that_could_not_fail_is_refused(experiment, filtered, run, tmp_path):
    assert "no metric has `better`" in invoke("compare", experiment, "--fail-if-worse").stderr
    with pytest.raises(InputError, match="dud was not tallied"):
        bogglelab.compare(run, filtered, fail_if_worse=True)
    partial = unfinished_copy(run, tmp_path / "partial", [3, 4, 5])
    result = invoke("compare", run, partial, "--fail-if-worse")
    assert result.exit_code == 2
    assert "nothing to compare yet" in result.stderr
    result = invoke("compare", run, partial, "--fail-if-worse", "--baseline", f"{run}:dice=new")
    assert result.exit_code == 2
    assert "cannot be judged" in result.stderr


def test_a_gate_between_experiments_compares_namesakes(run, tmp_path):
    same = invoke("compare", run, shutil.copytree(run, tmp_path / "same"), "--fail-if-worse")
    assert same.exit_code == 0
    assert same.stdout.count("the baseline") == 2
    stricter = make_run(tmp_path / "strict", metrics=DUD, rules={"min_length": 4}, **DICE)
    worse = invoke("compare", run, stricter, "--fail-if-worse")
    assert re.findall(r"dice=(\w+) differs from \S+dice=(\w+)", worse.stderr) == [
        ("new", "new"),
        ("classic", "classic"),
    ]
    other = make_run(tmp_path / "other", sweep={"boards.dice": ["new", "french"]})
    with pytest.raises(InputError, match=r"no variant to compare \S+french with"):
        bogglelab.compare(run, other, fail_if_worse=True)
    with pytest.raises(InputError, match="no variant to compare"):
        bogglelab.compare(run, make_run(tmp_path / "plain"), fail_if_worse=True)
