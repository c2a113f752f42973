"""A metric has one meaning wherever a column can be used. pandas supplies the expected values."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import bogglelab
from bogglelab import InputError
from bogglelab.analysis import passes, value_counts
from tests.analysis.making import DICE, answer, invoke, make_run, rows_of

# With such long words many boards have none, and so no rate.
RULES = {"min_length": 6}
METRICS = {
    "rich": {"value": "rate > 4", "better": "higher"},
    "rate": "score / word_count",
    "long": "words_7 + words_8",
}


def with_metrics(rows):
    rate = (rows["score"] / rows["word_count"]).where(rows["word_count"] > 0)
    rich = (rate > 4).astype(float).where(rate.notna())
    return rows.assign(rate=rate, rich=rich, long=rows["words_7"] + rows["words_8"])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("metrics"), rules=RULES, metrics=METRICS, **DICE)


@pytest.fixture(scope="module")
def rows(run):
    found = with_metrics(rows_of(run))
    assert 0.02 < found["rate"].isna().mean() < 0.9
    return found


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(value_counts, "MOST_VALUES", 160)
    monkeypatch.setattr(passes, "_PIECE_VALUES", 1400)


def test_a_metric_of_a_metric_has_no_value_where_that_has_none(run, rows):
    for record, (_, own) in zip(
        answer("summary", run), rows.groupby("dice", sort=False), strict=True
    ):
        assert record["metrics"]["rich"]["boards"] == own["rich"].count()
        assert record["metrics"]["rich"]["mean"] == pytest.approx(own["rich"].mean())


def test_a_new_value_changes_the_metrics_that_use_it_and_keeps_better(run, rows):
    found = bogglelab.summary(run, metrics=["rate=score / 10"])
    expected = (rows["score"] > 40).groupby(rows["dice"], sort=False).mean()
    assert found["rich"].tolist() == pytest.approx(expected.tolist())
    compared = bogglelab.compare(run, metrics="rich=rate > 5").set_index("metric")
    assert compared.loc["rich", "better"] == "higher"


def test_load_gives_a_metric_only_when_it_is_named(run, rows):
    assert not {"rate", "rich"} & set(bogglelab.load(run))
    found = bogglelab.load(run, columns=["rich", "board", "rate"])
    assert list(found) == ["rich", "board", "rate"]
    np.testing.assert_array_equal(found["rate"], rows["rate"])
    np.testing.assert_array_equal(found["rich"].astype("Float64").astype(float), rows["rich"])


@pytest.mark.parametrize("truth", [True, 1])
def test_a_filter_on_a_metric_leaves_out_boards_with_no_value(run, rows, truth):
    found = bogglelab.load(run, columns=["board"], filters=[("rich", "!=", truth)])
    assert found["board"].tolist() == rows.query("rich == 0")["board"].tolist()


def test_sql_has_a_metric_that_the_query_names(run, rows):
    found = bogglelab.sql(run, 'SELECT Rate, b."rich" FROM boards b')
    np.testing.assert_array_equal(found.astype(float), rows[["rate", "rich"]])
    query = "SELECT avg(rich) AS rich, count(*) FILTER (WHERE NOT rich) AS poor FROM boards"
    assert bogglelab.sql(run, query).iloc[0].tolist() == pytest.approx(
        [rows["rich"].mean(), (rows["rich"] == 0).sum()]
    )


def test_sql_leaves_a_querys_own_names_and_texts_alone(run, rows):
    plain = bogglelab.sql(run, "SELECT * FROM boards WHERE board != 'rate' LIMIT 1 -- rich")
    assert list(plain) == list(rows_of(run))
    query = "SELECT score > 9 AS rich, count(*) AS n FROM boards GROUP BY rich ORDER BY rich"
    assert bogglelab.sql(run, query)["n"][1] == (rows["score"] > 9).sum()
    query = "SELECT count(*) FROM (SELECT score * 2 rate FROM boards WHERE rate > 300)"
    assert bogglelab.sql(run, query).iloc[0, 0] == (rows["score"] > 150).sum()
    query = "SELECT rate FROM boards, (SELECT 7 rate) LIMIT 1"
    assert bogglelab.sql(run, query)["rate"][0] == 7


@pytest.mark.parametrize(
    "query",
    [
        "CREATE TABLE t AS SELECT 1; CREATE TABLE u AS SELECT rich FROM boards; FROM u",
        "SELECT rich FROM (SELECT * FROM boards)",
        "SELECT b.RICH FROM boards b JOIN (SELECT 0 rich UNION SELECT 1) USING (rich)",
        "SELECT sum(rich) rich FROM boards GROUP BY dice HAVING sum(rich) > 0 ORDER BY max(rate)",
    ],
)
def test_sql_finds_a_metric_wherever_it_is_named(run, rows, query):
    assert bogglelab.sql(run, query).iloc[:, 0].sum() == rows["rich"].sum()


@pytest.mark.parametrize(
    ("keep", "query"),
    [
        ("not rich", "rich == 0"),
        ("rate=4.25..", "rate >= 4.25"),
        ("score=..99.5", "score < 100"),
        ({"rate": "4..5"}, "4 <= rate <= 5"),
        ("long=2..", "long >= 2"),
    ],
)
def test_keep_takes_a_metric_in_every_form(tmp_path, rows, keep, query):
    run = make_run(tmp_path, 1000, rules=RULES, metrics=METRICS, output={"keep": keep})
    expected = rows.query(f"dice == 'new' and board_id < 1000 and {query}")
    assert pd.read_parquet(run / "kept")["board"].tolist() == expected["board"].tolist()
    assert bogglelab.verify(run).sound
    for refused in (
        lambda: bogglelab.histogram(run, "rate"),
        lambda: bogglelab.summary(run, percentiles=True),
    ):
        with pytest.raises(InputError, match="needs every row"):
            refused()


def test_a_metric_of_whole_numbers_is_counted_by_value(run, rows):
    found = bogglelab.histogram(run, "long").groupby("long")["boards"].sum()
    assert found.to_dict() == rows["long"].value_counts().to_dict()


@pytest.mark.parametrize("bins", [None, 7])
@pytest.mark.parametrize("is_rounded", [False, True])
def test_other_numbers_are_counted_in_bins_that_variants_share(
    run, rows, bins, is_rounded, request
):
    if is_rounded:
        request.getfixturevalue("little_memory")
    edges = np.histogram_bin_edges(rows["rate"].dropna(), bins or 50)
    for dice, found in bogglelab.histogram(run, "rate", bins=bins).groupby("dice"):
        expected = np.histogram(rows[rows["dice"] == dice]["rate"].dropna(), edges)[0]
        assert found["boards"].tolist() == expected.tolist()
        assert found["bin_start"].tolist() == pytest.approx(edges[:-1])


def test_percentiles_of_a_metric_come_only_on_request(run, rows):
    assert "rate_p50" not in bogglelab.summary(run)
    rate = rows.query("dice == 'new'")["rate"]
    found = answer("summary", run, "--percentiles")[0]["metrics"]["rate"]
    assert (found["std"], found["max"]) == pytest.approx((rate.std(), rate.max()))
    for level, value in found["quantiles"].items():
        assert value == pytest.approx(rate.quantile(float(level)), rel=1e-14)
    assert f"{rate.quantile(0.75):.4g}" in invoke("summary", run, "--percentiles").stdout


@pytest.mark.parametrize("seed", range(4))
def test_percentiles_stay_exact_when_the_values_are_too_many_to_hold(
    little_memory, seed, monkeypatch
):
    random = np.random.default_rng(seed)
    values = [random.normal(size=2500), 1e9 + random.random(2500) * 1e-3, np.zeros(700), [np.nan]]
    frame = pd.DataFrame({"score": random.permutation(np.concatenate(values))})
    found = bogglelab.summary(frame, at_least=1).iloc[0]
    score = frame["score"].dropna()
    assert (found["score_min"], found["score_max"]) == (score.min(), score.max())
    assert found["at_least_boards"] == (score >= 1).sum()
    assert found["score_p5"] == pytest.approx(score.quantile(0.05), rel=1e-14)
    monkeypatch.setattr(value_counts, "MOST_VALUES", 10_000)
    roomy = bogglelab.summary(frame, at_least=1).iloc[0]
    pd.testing.assert_series_equal(
        found.filter(like="_p"), roomy.filter(like="_p"), check_exact=True
    )
    assert found["score_std"] == pytest.approx(score.std())


def test_plots_take_a_metric(run, rows):
    ax = bogglelab.plot.distribution(run, "rate", variants="dice=new", bins=10)
    shares, edges, _ = ax.patches[0].get_data()
    rate = rows.query("dice == 'new'")["rate"].dropna()
    assert shares == pytest.approx(np.histogram(rate, edges)[0] / len(rate))
    assert (len(shares), ax.get_xlabel()) == (10, "rate")
    assert (
        bogglelab.plot.tail(run, "rate", variants="dice=new").lines[0].get_xdata()[-1] == rate.max()
    )
    pyplot.close("all")


def test_a_metric_of_a_column_that_was_not_stored_has_a_mean_but_no_rows(tmp_path):
    run = make_run(tmp_path, 200, metrics={"full": "cells_used == 16"})
    assert 0 < bogglelab.summary(run)["full"][0] < 1
    for refused in (
        lambda: bogglelab.load(run, columns=["full"]),
        lambda: bogglelab.sql(run, "SELECT full_.full FROM boards full_"),
        lambda: bogglelab.histogram(run, "full"),
    ):
        with pytest.raises(InputError, match="needs the column cells_used"):
            refused()


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ({"a": "b + 1", "b": "c", "c": "a * 2"}, "circle: a uses b, which uses c, which uses a"),
        ({"a": "a + 1"}, "circle: a uses a"),
        ({"a": "rat > 1", "rate": "score"}, "rat is not a column.*Did you mean rate"),
        ({"score": "score + 1"}, "already a column score"),
        ({"a": {"better": "lower"}}, "metrics.a: it has no value"),
        ({"a": {"value": "score", "better": "less"}}, '"lower" or "higher"'),
        ({"a": {"value": "score", "best": "lower"}}, '"best" is not a key of a metric'),
        ({"m0": "score", **{f"m{n + 1}": f"m{n} + m{n}" for n in range(60)}}, "written out"),
    ],
)
def test_a_bad_metric_is_refused_before_anything_is_written(tmp_path, metrics, message):
    with pytest.raises(InputError, match=message):
        make_run(tmp_path / "run", metrics=metrics)
    assert not (tmp_path / "run").exists()


def test_set_changes_one_half_of_a_stored_metric(tmp_path):
    run = make_run(tmp_path, 200, metrics={"dud": "word_count < 30"}, **DICE)
    assert invoke("run", run, "--set", "metrics.dud.better=lower").exit_code == 0
    assert invoke("run", run, "--set", "metrics.dud=word_count < 20").exit_code == 0
    found = bogglelab.compare(run).set_index("metric").loc["dud"]
    shares = (rows_of(run)["word_count"] < 20).groupby(rows_of(run)["dice"]).mean()
    assert found["better"] == "lower"
    assert found["difference"] == pytest.approx(shares["classic"] - shares["new"])


@pytest.mark.parametrize("name", ["variant", "dice", "boards"])
def test_a_histogram_refuses_a_name_that_it_uses_itself(run, name):
    with pytest.raises(InputError, match=f'its own column "{name}"'):
        bogglelab.histogram(run, f"{name}=score / 2")
