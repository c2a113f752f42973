"""`summary --by` gives each group what a summary of just its rows would."""

import datetime

import numpy as np
import pandas as pd
import pytest

import bogglelab
from bogglelab import InputError
from bogglelab.analysis import groups, passes, repeats, value_counts
from tests.analysis.making import answer, invoke

METRICS = {"dud": "word_count < 30", "rate": "score / words_6"}
DAYS = [datetime.date(2026, 1, day) for day in (3, 1, 2)]


def run_of(log, out, **settings):
    keywords = {"dictionary": "us", "shard_size": 700, "carry": True, "metrics": METRICS}
    return bogglelab.run({}, boards=log, out=out, workers=1, progress=False, **keywords, **settings)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"board": bogglelab.roll(2000, seed=1)})
    frame["day"] = random.choice([*DAYS, None], len(frame))
    frame["player"] = random.choice(["ann", "=bo", ""], len(frame))
    frame["level"] = random.choice([0.5, -0.0, 0.0, np.nan], len(frame))
    frame["month"] = pd.PeriodIndex(random.choice(["2026-02", "2026-01"], len(frame)), freq="M")
    return run_of(frame, tmp_path_factory.mktemp("log"))


@pytest.mark.parametrize("column", ["day", "player", "level", "month", "longest_length"])
@pytest.mark.parametrize("is_frame", [False, True])
def test_each_group_is_summarised_as_its_own_rows_would_be(log, column, is_frame, monkeypatch):
    monkeypatch.setattr(passes, "_PIECE_VALUES", 6000)
    rows = bogglelab.load(log)
    asked = {"at_least": 200, "metrics": METRICS, "percentiles": True}
    found = bogglelab.summary(rows if is_frame else log, by=column, **asked)
    parts = list(rows.groupby(column, dropna=False))
    assert len(found) == len(parts)
    for (_, record), (value, part) in zip(found.iterrows(), parts, strict=True):
        assert record[column] == value or (pd.isna(record[column]) and pd.isna(value))
        assert record["score_p75"] == part["score"].quantile(0.75)
        expected = bogglelab.summary(part, **asked).iloc[0].drop("variant")
        expected = expected.drop(
            expected.filter(regex="words_[12]_").index
        )  # which a run knows are 0
        found_figures = record[expected.index].dropna().to_dict()
        assert found_figures == pytest.approx(expected.dropna().to_dict())


def test_groups_stay_exact_when_their_values_are_too_many_to_hold(log, monkeypatch):
    roomy = bogglelab.summary(log, by="player", percentiles=True, at_least=100)
    monkeypatch.setattr(value_counts, "_MOST_IN_GROUPS", 3 * 152)
    found = bogglelab.summary(log, by="player", percentiles=True, at_least=100)
    pd.testing.assert_frame_equal(found, roomy, check_dtype=False, rtol=1e-12)


def test_json_names_each_group_and_lists_its_best_boards(log, monkeypatch):
    monkeypatch.setattr(passes, "_PIECE_VALUES", 600)
    records = answer("summary", log, "--by", "day")
    assert [each["by"]["day"] for each in records] == [*map(str, sorted(DAYS)), None]
    rows = bogglelab.load(log)
    for record, (_, part) in zip(records, rows.groupby("day", dropna=False), strict=True):
        best = part.sort_values("score", ascending=False, kind="stable")[:12]
        assert record["best"] == best[list(record["best"][0])].to_dict("records")
    lines = invoke("summary", log, "--by", "day").stdout.splitlines()
    assert any(line.split()[:2] == ["(empty)", str(rows["day"].isna().sum())] for line in lines)


@pytest.mark.parametrize("sample", [1 << 18, 800])
def test_boards_count_as_repeats_only_within_their_group(tmp_path, monkeypatch, sample):
    monkeypatch.setattr(repeats, "SAMPLE_BOARDS", sample)
    boards = bogglelab.roll(200, seed=2).tolist()
    log = pd.DataFrame([(b, p, n % 2) for n, b in enumerate(boards) for p in range(10)])
    run = run_of(log.set_axis(["board", "player", "day"], axis=1), tmp_path)
    once = bogglelab.score_boards(boards, dictionary="us")
    ends = ["score_mean_low", "score_mean_high"]
    for column, rows in ("player", once), ("day", once[::2]):
        expected = bogglelab.summary(rows)[ends].iloc[0].tolist()
        assert bogglelab.summary(run, by=column)[ends].iloc[0].tolist() == pytest.approx(
            expected, rel=1e-3
        )


def test_a_column_with_too_many_values_is_refused_before_all_is_read(log, monkeypatch):
    monkeypatch.setattr(groups, "MAX_GROUPS", 100)
    monkeypatch.setattr(passes, "_PIECE_VALUES", 400)
    read, original = [], groups.Grouping._read_keys
    monkeypatch.setattr(groups.Grouping, "_read_keys", lambda *a: read.append(a) or original(*a))
    with pytest.raises(InputError, match="board has more than 100 different values"):
        bogglelab.summary(log, by="board")
    assert len(read) < 15


def test_what_cannot_be_grouped_is_refused(plain, filtered):
    with pytest.raises(InputError, match='no column "dya"'):
        bogglelab.summary(plain, by="dya")
    with pytest.raises(InputError, match="words holds lists"):
        bogglelab.summary(plain, by="words")
    with pytest.raises(InputError, match="Grouping needs every row"):
        bogglelab.summary(filtered, by="longest_length")


@pytest.mark.parametrize(
    "keys",
    [
        pd.cut([1, 2, 15, 40, 99], [0, 10, 20, 50]),
        pd.Categorical(["lo", "hi", "lo", "hi", "hi"], ["lo", "mid", "hi"], ordered=True),
        pd.array([2**60 + 1, 2**60 + 2, None, 2**60 + 1, None], "Int64"),
    ],
)
def test_groups_keep_the_values_and_the_order_that_pandas_gives_them(keys):
    frame = pd.DataFrame({"score": [1, 2, 3, 4, 5], "key": keys})
    expected = frame.groupby("key", observed=True, dropna=False)["score"].mean()
    found = bogglelab.summary(frame, by="key")
    assert found["key"].dropna().tolist() == expected.index.dropna().tolist()
    assert found["score_mean"].tolist() == expected.tolist()


def test_a_metric_that_was_only_tallied_is_left_out(tmp_path, caplog):
    config = {"metrics": {"full": "cells_used == 16", "dud": METRICS["dud"]}}
    options = {"count": 200, "dictionary": "us", "workers": 1, "progress": False}
    run = bogglelab.run(config, out=tmp_path, **options)
    assert "full" in bogglelab.summary(run)
    for asked in ({"by": "longest_length"}, {"percentiles": True}):
        found = bogglelab.summary(run, **asked)
        assert ("dud" in found, "full" in found) == (True, False)
    assert "full needs the column cells_used" in caplog.text


def test_grouping_by_a_metric_that_is_given_anew_is_refused(log):
    with pytest.raises(InputError, match="--by dud would use the run's own dud"):
        bogglelab.summary(log, by="dud", metrics={"dud": "word_count < 20"})
