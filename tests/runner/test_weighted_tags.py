"""The columns of weighted tags, in a run and in every command that takes a column."""

import math
import os
import tomllib

import pandas as pd
import pytest

import bogglelab
from tests.explore.exact import exact_values
from tests.support import bogglelab as command

CASUAL = {"weight": "1 / (1 + exp(2 + 0.5 * length - zipf))"}
CONFIG = {
    "boards": {"count": 3000, "seed": 1},
    "rules": {"dictionary": "us"},
    "tags": {"casual": CASUAL, "long": {"where": "length >= 6"}},
    "metrics": {"share": "casual_count / word_count"},
}
SMALL = {
    "rows": 2,
    "cols": 2,
    "letters": {"A": 2, "T": 2, "E": 2, "S": 1},
    "dictionary": {"ate", "eat", "sat", "seat", "teas"},
    "tags": {"w": {"weight": "length / 10"}},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return bogglelab.run(CONFIG, out=tmp_path_factory.mktemp("weighted"), workers=1, progress=False)


def test_rows_hold_the_sums_of_each_words_weight(run):
    import wordfreq

    def chance(word):
        return 1 / (1 + math.exp(2 + 0.5 * len(word) - wordfreq.zipf_frequency(word, "en")))

    rows = bogglelab.load(run)
    assert rows.dtypes[["casual_count", "long_count"]].tolist() == ["float64", "int64"]
    for row in rows.head(5).itertuples():
        found = bogglelab.solve(row.board, config=run)
        expected = sum(chance(word) * points for word, points in found.points.items())
        assert row.casual_score == pytest.approx(expected, rel=0.002)
        assert found.to_json()["casual_score"] == row.casual_score
    scored = bogglelab.score_boards(rows["board"], config=run)
    pd.testing.assert_series_equal(scored["casual_score"], rows["casual_score"], check_exact=True)


@pytest.mark.slow
def test_a_run_is_the_same_and_extends_without_the_extra_on_other_workers_and_vectors(
    run, tmp_path
):
    for package in ("wordfreq", "simplemma"):
        (tmp_path / f"{package}.py").write_text("raise ImportError")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": path, "BOGGLELAB_SIMD": "portable"}
    out = bogglelab.run(CONFIG, count=700, shard_size=500, out=tmp_path / "run", workers=1)
    for arguments in (["run", out, "--count", 3000, "--workers", 2], ["verify", out]):
        done = command(*arguments, env=environment)
        assert done.returncode == 0, done.stderr
    pd.testing.assert_frame_equal(bogglelab.load(out), bogglelab.load(run), check_exact=True)


def test_means_are_tallied_for_every_board_even_under_keep(run, tmp_path):
    rows = bogglelab.load(run)
    kept = bogglelab.run(CONFIG, keep="casual_count > 20.5", out=tmp_path, workers=1)
    assert len(bogglelab.load(kept)) == (rows["casual_count"] > 20.5).sum() > 0
    for folder in (run, kept):
        found = bogglelab.summary(folder).iloc[0]
        assert found["casual_score_mean"] == pytest.approx(rows["casual_score"].mean())
        assert found["share"] == pytest.approx((rows["casual_count"] / rows["word_count"]).mean())


@pytest.mark.slow
def test_a_sweep_of_weights_is_compared_and_reported(tmp_path):
    config = {
        "boards": {"count": 500, "seed": 1},
        "rules": {"dictionary": "us"},
        "tags": {"w": "us"},
        "sweep": {"tags.w.weight": ["none", "0.5"]},
    }
    run = bogglelab.run(config, out=tmp_path, workers=1)
    found = bogglelab.compare(run, metrics="w_count").set_index("metric")["difference"]
    assert found["w_count"] == pytest.approx(-bogglelab.load(run)["word_count"].mean() / 2)
    assert "weighted by 0.5" in bogglelab.report(run, metrics="w_count").read_text(encoding="utf-8")
    assert "w_score" in command("summary", run).stdout


@pytest.mark.slow
def test_rarity_takes_a_threshold_between_whole_numbers():
    is_met, chances = exact_values("word_count > 2", **SMALL | {"tags": {}})
    found = bogglelab.rarity("w_count > 0.7", precision="3%", seed=1, workers=1, **SMALL)
    assert found["probability"].iloc[-1] == pytest.approx(is_met @ chances, rel=0.06)
    values, chances = exact_values("word_count", **SMALL | {"tags": {}})
    found = bogglelab.rarity("w_count > 0.1", precision="3%", seed=1, workers=1, **SMALL)
    assert found["probability"].iloc[-1] == pytest.approx(chances[values > 0].sum(), rel=0.06)


@pytest.mark.slow
def test_search_faces_and_design_use_the_weights(tmp_path):
    best = bogglelab.search(objective="w_count", top=1, steps=5, seed=1, **SMALL)
    assert best["w_count"].tolist() == [1.7]
    halves = SMALL | {"tags": {"w": {"weight": 0.5}}}
    plain, weighted = (
        bogglelab.faces(metric, boards=5000, seed=1, **halves)["difference"]
        for metric in ("word_count", "w_count")
    )
    assert weighted.tolist() == pytest.approx((plain / 2).tolist())
    out = tmp_path / "design.toml"
    bogglelab.design(maximize="w_count", changes=0, out=out, seed=1, **SMALL)
    assert tomllib.loads(out.read_text(encoding="utf-8"))["tags"]["w"]["weight"] == "weight"
    assert bogglelab.solve("SE/AT", config=out).to_json()["w_count"] == 1.7
