"""Runs of a user's log: its own columns come back whole, and repeated boards count once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import bogglelab
from bogglelab.analysis import repeats
from tests.analysis.making import answer, invoke, make_run
from tests.support import bogglelab as command


@pytest.fixture(scope="module")
def log():
    return pd.DataFrame(
        {
            "board": list(bogglelab.roll(3, seed=1)),
            "id": pd.array([10**17 + 1, None, 10**17 + 2], "Int64"),
            "won": pd.array([True, None, False]),
            "__filename": ["a", "b", "c"],
            'time "taken"': pd.to_timedelta([1500, None, 90_000], unit="ms").as_unit("us"),
            "month": pd.PeriodIndex(["2024-03", None, "1969-12"], freq="M"),
            "at": pd.date_range("2024-03-30", periods=3, tz="Europe/Paris", unit="us"),
        }
    )


@pytest.fixture(scope="module")
def carried(log, tmp_path_factory):
    folder = tmp_path_factory.mktemp("carried")
    log.to_parquet(folder / "log.parquet")
    boards = {"file": str(folder / "log.parquet"), "carry": True}
    return make_run(folder / "run", boards=boards, output={"words": True})


def test_load_and_sql_give_each_carried_column_in_its_own_type(log, carried):
    for rows in (bogglelab.load(carried), bogglelab.sql(carried, "FROM boards")):
        pd.testing.assert_frame_equal(rows[log.columns], log)


def test_filters_take_carried_columns_in_their_own_types(carried):
    filters = [("__filename", "!=", "b"), ('time "taken"', ">", pd.Timedelta(seconds=2))]
    assert bogglelab.load(carried, columns=["id"], filters=filters)["id"].tolist() == [10**17 + 2]


def test_sql_reckons_with_durations_and_local_days(carried):
    is_slow = '"time ""taken""" > INTERVAL 1 MINUTE'
    query = f'SELECT month, day("at") AS day FROM boards WHERE {is_slow}'
    assert answer("sql", carried, query) == [{"month": "1969-12", "day": 1}]
    years = bogglelab.sql(carried, "SELECT left(month, 4) AS month FROM boards")
    assert years["month"].dropna().tolist() == ["2024", "1969"]


@pytest.mark.slow
def test_a_new_process_knows_a_period_too(carried):
    result = command("sql", carried, "SELECT max(month) AS last FROM boards", "--csv")
    assert result.stdout == "last\n2024-03\n"


def test_cells_of_words_are_lists(log, carried):
    expected = [list(bogglelab.solve(board, dictionary="us").words) for board in log["board"]]
    scored = bogglelab.score_boards(log["board"], dictionary="us", words=True)
    for rows in (bogglelab.load(carried), bogglelab.sql(carried, "FROM boards"), scored):
        assert {type(cell) for cell in rows["words"]} == {list}
        assert list(map(sorted, rows["words"])) == list(map(sorted, expected))


@pytest.fixture(scope="module")
def once_and_often(tmp_path_factory):
    """Runs of 100 boards, and of a log that has each of them 20 times."""
    folder, boards = tmp_path_factory.mktemp("repeats"), list(bogglelab.roll(100, seed=1))

    def run_of(copies, name, **output):
        (folder / f"{name}.txt").write_text("\n".join(boards * copies))
        source, sweep = {"file": str(folder / f"{name}.txt")}, {"rules.min_length": [3, 4]}
        return make_run(folder / name, boards=source, output=output, sweep=sweep)

    return run_of(1, "once"), run_of(20, "often"), run_of(20, "kept", keep="score > 100")


@pytest.mark.parametrize(
    "ask",
    [
        lambda run: bogglelab.summary(run, at_least=200, metrics={"rich": "score > 150"}),
        lambda run: bogglelab.summary(bogglelab.load(run)),
        lambda run: bogglelab.compare(run, metrics={"rate": "score / words_6"}),
        lambda run: bogglelab.load_words(run, variant="min_length=4"),
    ],
)
def test_a_log_that_repeats_its_boards_has_the_intervals_of_those_boards(once_and_often, ask):
    once, often = (ask(run).filter(regex="_(low|high)$") for run in once_and_often[:2])
    assert len(once.columns) >= 2
    pd.testing.assert_frame_equal(often, once)


def test_repeats_are_named_and_reach_kept_runs_and_percentiles(once_and_often):
    once, often, kept = once_and_often
    assert invoke("summary", once).stderr == ""
    scores = bogglelab.load(once).query("min_length == 3")["score"]
    for run in (often, kept):
        assert invoke("summary", run).stderr.count("these 2,000 as about 100 independent") == 1
        interval = answer("summary", run)[0]["score"]["ci95"]
        assert interval == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())
    solve = ["solve", "SONE/RGOM/NATL/TENT", "--variant", "min_length=3", "--against"]
    ranks = [answer(*solve, run)["against"]["ci95"] for run in (once, often)]
    assert ranks[1] == pytest.approx(ranks[0])


def test_rolled_boards_that_repeat_by_chance_are_still_independent(tmp_path):
    boards = {"count": 500, "seed": 1, "rows": 1, "cols": 3, "letters": dict.fromkeys("ATE", 1)}
    run = make_run(tmp_path, boards=boards)
    rows = bogglelab.load(run)
    expected = stats.ttest_1samp(rows["score"], 0).confidence_interval().low
    for data in (run, rows):
        assert bogglelab.summary(data)["score_mean_low"][0] == pytest.approx(expected)


@pytest.mark.parametrize("is_sorted", [True, False])
def test_a_sample_finds_the_repeats_of_a_long_log_in_any_order(is_sorted, monkeypatch):
    monkeypatch.setattr(repeats, "SAMPLE_BOARDS", 16_000)
    chance = np.random.default_rng(1)
    copies = chance.integers(1, 10, 40_000)
    boards = np.repeat(np.arange(len(copies)), copies)
    if not is_sorted:
        chance.shuffle(boards)
    blocks = [pa.chunked_array([boards[b]]) for b in repeats.sample_blocks([range(len(boards))])]
    assert sum(map(len, blocks)) <= 16_000
    truth = (copies**2).sum() / copies.sum()
    assert repeats.mean_repeats(blocks, len(boards)) == pytest.approx(truth, rel=0.05)
