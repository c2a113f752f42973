import shutil

import duckdb
import pandas as pd
import polars as pl
import pyarrow.compute as pc
import pytest
from scipy import stats

import bogglelab
from bogglelab.analysis import memory
from bogglelab.errors import RunError
from bogglelab.store.damage import DamageError
from tests.analysis.making import DICE, answer, invoke, make_run, rows_of, shard_files


def assert_same_rows(ours, expected):
    pd.testing.assert_frame_equal(ours, expected.reset_index(drop=True))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("state", ["plain", "experiment"])
def test_a_finished_run_loads_quietly_as_pandas_reads_it(state, request):
    run = request.getfixturevalue(state)
    assert_same_rows(bogglelab.load(run), rows_of(run))


def test_pandas_polars_and_duckdb_read_an_experiment_directly_and_agree(experiment):
    expected = rows_of(experiment)
    assert expected.groupby(["variant", "dice"]).size().tolist() == [3000, 3000]
    assert_same_rows(pl.read_parquet(experiment / "boards").to_pandas(), expected)
    assert_same_rows(duckdb.read_parquet(f"{experiment}/boards/*").df(), expected)


def test_attrs_gain_from_the_manifest_what_the_files_cannot_carry(experiment):
    attrs, in_files = bogglelab.load(experiment, limit=1).attrs, rows_of(experiment).attrs
    assert attrs.items() > in_files.items()
    assert (attrs["count"], attrs["seed"], attrs["dictionary"]) == (3000, 1, "us")
    assert attrs["variants"] == {"dice=new": {"dice": "new"}, "dice=classic": {"dice": "classic"}}


@pytest.mark.parametrize(
    ("filters", "same_as"),
    [
        ([("score", ">=", 150), ("dice", "==", "classic")], "score >= 150 and dice == 'classic'"),
        (
            [[("score", "<", 9)], [("board_id", "in", [5, 2500])]],
            "score < 9 or board_id in (5, 2500)",
        ),
        (pc.field("word_count") > 10**6, "word_count > 1e6"),
        ([], "score >= 0"),
    ],
)
def test_filters_may_use_columns_that_are_not_loaded(experiment, filters, same_as):
    ours = bogglelab.load(experiment, columns=["words_3", "board"], filters=filters)
    assert_same_rows(ours, rows_of(experiment).query(same_as)[["words_3", "board"]])


@pytest.mark.parametrize("limit", [0, 7, 1500, 10**9])
def test_the_limit_is_per_variant_and_follows_the_filters(experiment, limit):
    ours = bogglelab.load(experiment, filters=[("score", ">", 30)], limit=limit)
    assert_same_rows(ours, rows_of(experiment).query("score > 30").groupby("variant").head(limit))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["points"]}, 'no column "points"'),
        ({"filters": [("points", ">", 1)]}, "points"),
        ({"filters": [("score", ">", "many")]}, "many"),
        ({"filters": "score > 5"}, "Give a list"),
        ({"limit": -1}, "limit is -1"),
    ],
)
def test_bad_options_are_refused(plain, options, message):
    with pytest.raises(bogglelab.InputError, match=message):
        bogglelab.load(plain, **options)


def test_an_unfinished_run_loads_with_a_warning(unfinished, empty, experiment):
    with pytest.warns(UserWarning, match="5,000 of its 6,000"):
        assert_same_rows(bogglelab.load(unfinished), rows_of(unfinished))
    with pytest.warns(UserWarning, match="0 of its 6,000"):
        assert_same_rows(bogglelab.load(empty), rows_of(experiment).head(0))


def test_kept_rows_load_with_a_warning(filtered, experiment):
    with pytest.warns(UserWarning, match=r"score 150 or more.*not a fair sample"):
        assert_same_rows(bogglelab.load(filtered), rows_of(experiment).query("score >= 150"))


def test_what_would_not_fit_is_refused_with_advice_that_works(experiment, monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 1_000_000)
    with pytest.raises(bogglelab.InputError, match=r"Loading 6,000 rows needs .*`columns=`"):
        bogglelab.load(experiment)
    with pytest.raises(bogglelab.InputError, match="just the first"):
        bogglelab.load(experiment, filters=[("score", ">=", 0)])
    with pytest.raises(bogglelab.InputError, match="`variant=`"):
        bogglelab.load_words(experiment)
    for less in ({"columns": ["score"]}, {"limit": 100}, {"filters": [("score", ">", 200)]}):
        assert len(bogglelab.load(experiment, **less))


def test_a_batch_jobs_memory_cap_is_found_above_its_own_group(tmp_path):
    (tmp_path / "cgroup").write_text("4:memory:/old\n3:cpu:/other\n0::/job/step\n")
    caps = {"job/step/memory.max": "max", "job/memory.max": "500"}
    for name, cap in (caps | {"memory/old/memory.limit_in_bytes": "700"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{cap}\n")
    assert memory._cgroup_caps(tmp_path / "cgroup", tmp_path) == [700, 500]


@pytest.mark.parametrize("damage", [lambda data: data[:900], lambda d: d[:900] + b"??" + d[902:]])
def test_a_damaged_file_is_named_and_never_read_as_numbers(experiment, tmp_path, damage):
    run = shutil.copytree(experiment, tmp_path / "run")
    file = shard_files(run)[1]
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(RunError, match=f"{file.name}.*verify --repair"):
        bogglelab.load(run)


def test_word_probabilities_match_the_words_of_the_rows(plain):
    words = bogglelab.load_words(plain).set_index("word")
    expected = rows_of(plain)["words"].explode().value_counts()
    assert words.query("boards > 0")["boards"].to_dict() == expected.to_dict()
    for word, boards in (("TOE", expected["TOE"]), ("PIZZAZZ", 0)):
        interval = stats.binomtest(boards, 3000).proportion_ci(method="wilson")
        ours = words.loc[word, ["length", "probability", "probability_low", "probability_high"]]
        assert list(ours) == pytest.approx([len(word), boards / 3000, *interval])
    assert words["length"].min() == 3


def test_words_cover_just_the_finished_boards_of_each_variant(unfinished, empty):
    totals = bogglelab.load_words(unfinished).groupby("dice")
    rows = rows_of(unfinished).groupby("dice")
    assert totals["boards"].sum().to_dict() == rows["word_count"].sum().to_dict()
    assert totals["boards_total"].max().to_dict() == {"new": 2000, "classic": 3000}
    assert bogglelab.load_words(empty, variant="dice=new")["probability"].isna().all()


def test_a_run_that_kept_no_row_loads_empty(tmp_path):
    run = make_run(tmp_path, 100, output={"keep": {"score": "9999.."}})
    with pytest.warns(UserWarning, match="kept only"):
        assert bogglelab.load(run, columns=["score"]).shape == (0, 1)


READERS = {
    "load": bogglelab.load,
    "compare": bogglelab.compare,
    "metric": lambda run: bogglelab.summary(run, metrics={"dud": "word_count < 30"}),
    "sql": lambda run: bogglelab.sql(run, "SELECT count(*) FROM boards"),
    "report": bogglelab.report,
}


@pytest.fixture(scope="module")
def with_other_words(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("uk"), 1000, rules={"dictionary": "uk"}, **DICE)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("origin", ["next shard", "other variant", "other run"])
@pytest.mark.slow
def test_no_reader_takes_one_shard_for_another(
    experiment, with_other_words, tmp_path, reader, origin
):
    run = shutil.copytree(experiment, tmp_path / "run")
    ours, theirs = shard_files(run), shard_files(with_other_words)
    source = {"next shard": ours[1], "other variant": ours[3], "other run": theirs[0]}[origin]
    shutil.copy(source, ours[0])
    with pytest.raises(DamageError, match=f"{ours[0].name}.*verify --repair"):
        READERS[reader](run)


def test_word_counts_of_another_shard_are_refused(experiment, tmp_path):
    run = shutil.copytree(experiment, tmp_path / "run")
    shutil.rmtree(run / "_sums")
    first, second, *_ = sorted(run.glob("_tallies/*.words.parquet"))
    shutil.copy(second, first)
    with pytest.raises(DamageError, match=first.name):
        bogglelab.load_words(run)


@pytest.mark.slow
def test_load_and_sql_open_what_a_search_wrote(tmp_path):
    options = ["--rows", 3, "--cols", 3, "--dictionary", "us", "--workers", 1, "--time-limit", "1s"]
    assert invoke("search", *options, "--out", tmp_path).exit_code == 0
    expected = rows_of(tmp_path)
    best = expected["score"].max()
    assert_same_rows(bogglelab.load(tmp_path), expected)
    assert bogglelab.load(tmp_path).attrs == expected.attrs != {}
    top = bogglelab.load(tmp_path, columns=["board"], filters=[("score", "==", best)], limit=1)
    assert_same_rows(top, expected.query("score == @best")[["board"]].head(1))
    assert answer("sql", tmp_path, "SELECT max(score) AS best FROM boards") == [{"best": best}]
    assert "holds a search" in invoke("summary", tmp_path).stderr
