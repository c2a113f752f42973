import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bogglelab
from bogglelab.analysis import passes
from bogglelab.analysis.compare import compare_with
from bogglelab.analysis.run_variants import open_variants
from bogglelab.parallel import ThreadPool
from bogglelab.results.metrics import Metric
from tests.analysis.making import answer, invoke, make_run, rows_of, unfinished_copy

ONE_FACE = {"original": {}, "changed": {"boards.dice.HLNNRZ": "HLNNRS"}}


def both(run, metric="score"):
    table = rows_of(run).pivot(index="board_id", columns="variant", values=metric)
    return table["dice=new"], table["dice=classic"]


def paired_interval(baseline, variant):
    return stats.ttest_1samp((variant - baseline).dropna(), 0).confidence_interval()


def welch_interval(baseline, variant):
    return stats.ttest_ind(variant, baseline, equal_var=False).confidence_interval()


def test_variants_with_one_seed_are_compared_in_pairs(experiment):
    for record, metric in zip(answer("compare", experiment), ["score", "word_count"], strict=True):
        new, classic = both(experiment, metric)
        difference = classic.mean() - new.mean()
        assert record == record | {
            "baseline": "dice=new",
            "variant": "dice=classic",
            "metric": metric,
            "paired": True,
            "difference": pytest.approx(difference),
            "ci95": pytest.approx(paired_interval(new, classic)),
            "effect_size": pytest.approx(difference / np.sqrt((new.var() + classic.var()) / 2)),
            "changes": {"boards.dice": ["new", "classic"]},
        }


def test_runs_with_different_seeds_are_compared_by_welchs_method(plain, tmp_path):
    other = make_run(tmp_path, 700, seed=2, rules={"min_length": 4})
    score = bogglelab.compare(plain, other).iloc[0]
    expected = welch_interval(rows_of(plain)["score"], rows_of(other)["score"])
    assert (score["baseline"], score["variant"], score["paired"]) == (str(plain), str(other), False)
    assert [score["difference_low"], score["difference_high"]] == pytest.approx(expected)
    text = invoke("compare", plain, other).stdout
    for change in ("seed: 1 → 2", "min_length: 3 → 4", "count: 3,000 → 700"):
        assert change in text


@pytest.mark.slow
def test_runs_are_paired_across_different_shard_sizes_counts_and_gaps(plain, tmp_path, caplog):
    whole = make_run(tmp_path / "a", 3500, rules={"min_length": 4}, output={"shard_size": 450})
    other = unfinished_copy(whole, tmp_path / "b", [0, 4])
    ours, theirs = (rows_of(run).set_index("board_id")["score"] for run in (plain, other))
    score = answer("compare", plain, other)[0]
    assert (score["paired"], score["variant_boards"]) == (True, 2100)
    assert score["ci95"] == pytest.approx(paired_interval(ours, theirs))
    assert "only the 2,100 boards that both have finished" in caplog.text


def test_a_filtered_run_falls_back_to_unpaired_and_says_so(experiment, filtered):
    score = answer("compare", filtered)[0]
    assert not score["paired"]
    assert score["ci95"] == pytest.approx(welch_interval(*both(experiment)))
    for said in (score["note"], invoke("compare", filtered).stderr):
        assert "score 150 or more" in said
        assert "only approximate" in said


def test_variants_with_no_finished_board_in_common_are_unpaired(experiment, tmp_path):
    run = unfinished_copy(experiment, tmp_path / "run", [0, 4, 5])
    score = answer("compare", run)[0]
    assert not score["paired"]
    assert score["ci95"] == pytest.approx(welch_interval(*(side.dropna() for side in both(run))))


@pytest.mark.slow
def test_boards_from_one_file_are_paired_and_those_from_two_are_not(tmp_path):
    for name, seed in (("a", 1), ("b", 2)):
        (tmp_path / f"{name}.txt").write_text("\n".join(bogglelab.roll(50, seed=seed)))
    variants = {
        "first": {},
        "same file": {"rules": {"min_length": 4}},
        "other file": {"boards": {"file": str(tmp_path / "b.txt")}},
    }
    run = make_run(tmp_path / "run", boards={"file": str(tmp_path / "a.txt")}, variants=variants)
    paired = bogglelab.compare(run).set_index("variant")["paired"].to_dict()
    assert paired == {"same file": True, "other file": False}


@pytest.mark.slow
def test_pairing_resolves_one_face_far_more_sharply_than_two_seeds(tmp_path):
    reseeded = {"boards.seed": 2, **ONE_FACE["changed"]}
    run = make_run(tmp_path, 3000, variants={**ONE_FACE, "reseeded": reseeded})
    scores = bogglelab.compare(run).query("metric == 'score'")
    paired, unpaired = scores["difference_high"] - scores["difference_low"]
    assert paired < unpaired / 3


def test_a_difference_that_no_board_showed_has_room_for_the_long_words_that_it_missed(tmp_path):
    """A word of 12 letters or more scores 11, and one board in 1,000 might have it unseen."""
    run = make_run(tmp_path, 1000, variants={"to 11": {"rules.max_length": 11}, "any": {}})
    plain, _, own = answer("compare", run, "--metric", "points=score + 0")
    assert plain["difference"] == 0
    assert plain["ci95"] == pytest.approx(own["ci95"])
    assert 3 * 11 / 1000 < plain["ci95"][1] < 1


def test_threads_keep_to_a_slurm_allocation(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "2")
    sizes = []
    monkeypatch.setattr(passes, "ThreadPool", lambda size: sizes.append(size) or ThreadPool(size))
    assert list(passes.each_piece(len, [range(3)] * 9, "Counting")) == [3] * 9
    assert sizes == [2]


def test_the_baseline_may_be_any_variant_or_run(experiment, plain):
    forward, backward = (
        answer("compare", experiment, "--baseline", name)[0]
        for name in ("dice=new", "dice=classic")
    )
    assert backward["variant"] == "dice=new"
    assert backward["difference"] == -forward["difference"]
    across = bogglelab.compare(experiment, plain, baseline=plain.name).query("metric == 'score'")
    assert list(across["variant"]) == [f"{experiment}:dice=new", f"{experiment}:dice=classic"]
    assert list(across["difference"]) == [0, forward["difference"]]


def test_a_variant_with_no_boards_yet_has_no_difference(experiment, tmp_path):
    started = unfinished_copy(experiment, tmp_path / "run", [3, 4, 5])
    records = answer("compare", experiment, started)
    assert [record["difference"] is None for record in records] == [False] * 4 + [True] * 2
    assert "no finished boards" in records[-1]["note"]
    assert "nan" not in invoke("compare", experiment, started).stdout
    assert "nothing to compare yet" in invoke("compare", started).stderr


@pytest.mark.parametrize(
    ("state", "options", "message"),
    [
        ("plain", [], "nothing to compare"),
        ("empty", [], "no finished boards"),
        ("experiment", ["--baseline", "old"], 'Name one of: "dice=new", "dice=classic"'),
    ],
)
def test_what_cannot_be_compared_is_refused(state, options, message, request):
    result = invoke("compare", request.getfixturevalue(state), *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_pieces_smaller_than_a_shard_pair_the_same_boards(experiment, monkeypatch, caplog):
    expected = bogglelab.compare(experiment)
    monkeypatch.setattr(passes, "_PIECE_VALUES", 2 * 170)
    monkeypatch.setattr("bogglelab.progress.QUIET_SECONDS", 0)
    with caplog.at_level("INFO"):
        pd.testing.assert_frame_equal(bogglelab.compare(experiment), expected)
    assert "Pairing boards with those of dice=new: " in caplog.text


def test_csv_holds_the_functions_table(experiment):
    printed = pd.read_csv(io.StringIO(invoke("compare", experiment, "--csv").stdout))
    printed["changes"] = printed["changes"].map(json.loads)
    expected = bogglelab.compare(experiment)
    assert printed.pop("note").isna().all()
    pd.testing.assert_frame_equal(printed, expected.drop(columns="note"))


@pytest.mark.slow
def test_paired_and_unpaired_intervals_cover_the_truth_95_times_in_100(tmp_path):
    """A board of two cells, each A or T, holds AT and TA if its cells differ: 2 points, or none."""
    (tmp_path / "words.txt").write_text("at\nta\n")
    trials, truth = 400, 2 * (2 * 0.2 * 0.8) - 2 * (2 * 0.5 * 0.5)
    run = make_run(
        tmp_path / "run",
        boards={"count": 300 * trials, "rows": 1, "cols": 2, "seed": 1},
        rules={"dictionary": str(tmp_path / "words.txt"), "min_length": 2},
        output={"shard_size": 300 * trials},
        variants={
            "even": {"boards": {"letters": {"A": 1, "T": 1}}},
            "uneven": {"boards": {"letters": {"A": 1, "T": 4}}},
        },
    )
    rows = bogglelab.load(run, columns=["board_id", "score"])
    rows.attrs = {"seed": 1}
    parts = open_variants(rows.assign(variant=rows.index // 300))
    even, uneven, score = parts[:trials], parts[trials:], Metric.of_column("score")
    for others, is_paired in ((uneven, True), (uneven[1:] + uneven[:1], False)):
        found = [compare_with(a, [b], [score])[0] for a, b in zip(even, others, strict=True)]
        assert {bool(comparison.pairs) for comparison in found} == {is_paired}
        low, high = np.transpose([comparison.difference(score).ci95 for comparison in found])
        assert np.mean((low <= truth) & (truth <= high)) == pytest.approx(0.95, abs=0.03)
