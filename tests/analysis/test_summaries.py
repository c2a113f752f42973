import io
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from scipy import stats

import bogglelab
from bogglelab.analysis.percentiles import ScoreRank
from bogglelab.render.board_answers import rank_text
from tests.analysis.making import answer, invoke, make_run, rows_of
from tests.support import ROOT


@pytest.mark.parametrize("state", ["experiment", "unfinished"])
def test_the_command_gives_what_pandas_computes_from_the_rows(state, request):
    run = request.getfixturevalue(state)
    groups = rows_of(run).groupby("variant", sort=False)
    for summary, (name, rows) in zip(answer("summary", run), groups, strict=True):
        assert (summary["variant"], summary["boards"]) == (name, len(rows))
        for metric in ("score", "word_count"):
            ours, column = summary[metric], rows[metric]
            expected = column.agg(["mean", "std", "min", "max"]).to_dict()
            assert {key: ours[key] for key in expected} == pytest.approx(expected, rel=1e-12)
            assert ours["ci95"] == pytest.approx(stats.ttest_1samp(column, 0).confidence_interval())
            assert "0.5" in ours["quantiles"]
            for level, value in ours["quantiles"].items():
                assert value == pytest.approx(column.quantile(float(level)))
        means = rows.filter(regex="^words_").mean()
        assert list(summary["by_length"].values()) == pytest.approx(list(means))
        fives = stats.ttest_1samp(rows["words_5"], 0).confidence_interval()
        assert summary["by_length_ci95"]["5"] == pytest.approx(fives)
        best = rows.nlargest(len(summary["best"]), "score")[list(summary["best"][0])]
        assert summary["best"] == best.to_dict("records")


def test_the_function_gives_what_pandas_computes_from_the_rows(experiment):
    ours = bogglelab.summary(experiment, at_least=100).set_index("dice")
    expected = rows_of(experiment).groupby("dice", sort=False)
    expected = expected.agg(
        boards=("score", "size"),
        score_mean=("score", "mean"),
        score_p50=("score", "median"),
        word_count_std=("word_count", "std"),
        word_count_max=("word_count", "max"),
        words_4_mean=("words_4", "mean"),
        at_least_share=("score", lambda scores: (scores >= 100).mean()),
    )
    pd.testing.assert_frame_equal(ours[expected.columns], expected)


@pytest.mark.parametrize("column", ["score", "word_count", "longest_length", "words_7"])
def test_a_histogram_counts_every_value_of_every_variant(experiment, column):
    keys = ["variant", "dice", column]
    ours = bogglelab.histogram(experiment, column).set_index(keys)["boards"]
    assert ours.to_dict() == rows_of(experiment).groupby(keys).size().to_dict()


def test_an_unknown_histogram_is_refused_with_the_choices(plain):
    with pytest.raises(bogglelab.InputError, match=r'"points".*Use word_count'):
        bogglelab.histogram(plain, "points")


def test_a_filtered_run_is_summarised_over_every_board(experiment, filtered):
    assert answer("summary", filtered) == answer("summary", experiment)


def test_a_moved_folder_is_summarised_without_its_word_list_or_a_readable_row(tmp_path):
    (tmp_path / "mine.txt").write_text("tea\neat\ntoe\n")
    run = make_run(tmp_path / "run", 500, rules={"dictionary": str(tmp_path / "mine.txt")})
    scores = rows_of(run)["score"]
    (tmp_path / "mine.txt").unlink()
    moved = shutil.move(run, tmp_path / "moved")
    for file in (moved / "boards").iterdir():
        file.write_bytes(b"")
    assert answer("summary", moved)[0]["score"]["mean"] == pytest.approx(scores.mean())
    assert bogglelab.load_words(moved)["boards"].sum() == scores.sum() > 0


def test_the_text_names_the_rules_and_what_an_unfinished_run_covers(unfinished):
    result = invoke("summary", unfinished)
    assert "dice=new: 2,000 of 3,000 boards (unfinished)" in result.stdout
    assert "4×4 classic dice; us words, 3+ letters" in result.stdout
    assert "covers 5,000 of its 6,000 boards" in result.stderr


def test_a_run_with_no_boards_yet_has_no_figures(empty):
    summary, _ = answer("summary", empty, "--at-least", 1)
    assert (summary["boards"], summary["best"]) == (0, [])
    assert summary["score"]["mean"] is summary["score"]["max"] is None
    assert summary["at_least"]["ci95"] == [None, None]
    assert "0 of 3,000 boards" in invoke("summary", empty, "--at-least", 1).stdout
    assert bogglelab.summary(empty)["score_mean"].isna().all()
    assert bogglelab.histogram(empty).empty


def test_one_board_has_a_mean_and_no_interval(tmp_path):
    run = make_run(tmp_path, 1)
    (summary,) = answer("summary", run)
    assert summary["variant"] is None
    assert summary["score"]["mean"] == rows_of(run)["score"].item()
    assert summary["score"]["ci95"] == [None, None]
    assert "nan" not in invoke("summary", run).stdout


@pytest.mark.parametrize("score", [0, 200, 10**18])
def test_the_rate_of_a_score_has_wilsons_interval_even_at_zero_hits(plain, score):
    hits = sum(value >= score for value in rows_of(plain)["score"].tolist())
    expected = stats.binomtest(hits, 3000).proportion_ci(method="wilson")
    rate = answer("summary", plain, "--at-least", score)[0]["at_least"]
    assert (rate["boards"], rate["share"]) == (hits, hits / 3000)
    assert rate["ci95"] == pytest.approx(expected)
    assert f"or more: {hits:,} boards" in invoke("summary", plain, "--at-least", score).stdout


def test_a_percentile_is_the_share_of_boards_that_score_less(experiment):
    scores = rows_of(experiment).query("dice == 'classic'")["score"]
    asked = ["solve", "CATS/QuIEN/ROLP/MUGE", "--against", experiment, "--variant", "dice=classic"]
    found = answer(*asked)
    expected = stats.percentileofscore(scores, found["score"], kind="strict")
    assert found["percentile"] == pytest.approx(expected)
    assert found["against"]["ci95"][0] < found["percentile"] < found["against"]["ci95"][1]
    assert "of 3,000 boards" in invoke(*asked).stdout


def test_a_percentile_needs_a_variant_that_has_boards(empty):
    done = invoke("solve", "CATS/QuIEN/ROLP/MUGE", "--against", empty, "--variant", "dice=new")
    assert done.exit_code == 2
    assert "no finished boards" in done.stderr


@pytest.mark.parametrize("command", [["summary"], ["compare"], ["report"], ["sql", "SELECT 1"]])
def test_a_folder_that_is_no_run_is_bad_input(tmp_path, command):
    result = invoke(command[0], tmp_path, *command[1:])
    assert (result.exit_code, result.stdout) == (2, "")
    assert str(tmp_path) in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_answers_do_not_import_the_solver(experiment):
    script = (
        "import sys, bogglelab as b, bogglelab.html_report.page as page\n"
        "for ask in (b.summary, b.load, b.load_words, b.compare): ask(sys.argv[1])\n"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, experiment], check=True)


@pytest.mark.parametrize(
    ("at_least", "sentence"),
    [
        (0, "It beats every one of 2,000 boards (95% interval 99.808 to 100%)."),
        (1000, "It beats 50.0% of 2,000 boards (95% interval 47.8 to 52.2%)."),
        (2000, "It beats none of 2,000 boards (95% interval 0 to 0.192%)."),
    ],
)
def test_a_percentile_reads_sensibly_at_both_ends(at_least, sentence):
    assert rank_text(ScoreRank(2000, at_least)) == sentence


@pytest.mark.parametrize("written", ["1e3", "1,000", "1k"])
def test_a_score_to_reach_is_written_like_any_other_number(plain, written):
    assert answer("summary", plain, "--at-least", written)[0]["at_least"]["score"] == 1000


def test_a_score_to_reach_that_is_no_number_is_refused(plain):
    with pytest.raises(bogglelab.InputError, match='at_least: "many" is not a number'):
        bogglelab.summary(plain, at_least="many")


def test_csv_holds_the_functions_table(experiment):
    printed = invoke("summary", experiment, "--at-least", 100, "--csv").stdout
    expected = bogglelab.summary(experiment, at_least=100)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), expected)


@pytest.mark.parametrize("column", ["cells_used", "best_points", "british_count", "british_score"])
def test_the_columns_of_other_games_are_summarised_and_counted(game, column):
    rows = rows_of(game).query("dice == 'new'")[column]
    ours = answer("summary", game)[0][column]
    assert [ours["mean"], ours["max"]] == pytest.approx([rows.mean(), rows.max()])
    assert bogglelab.summary(game)[f"{column}_p50"][0] == rows.median()
    counts = bogglelab.histogram(game, column).query("dice == 'new'").set_index(column)["boards"]
    assert counts.to_dict() == rows.value_counts().to_dict()
    assert column in invoke("summary", game).stdout


def test_the_best_board_comes_with_its_bonuses(game):
    best = rows_of(game).query("dice == 'new'").nlargest(1, "score").iloc[0]
    assert answer("summary", game)[0]["best"][0]["bonuses"] == best["bonuses"]
    assert f"{best['board']} with bonuses {best['bonuses']}" in invoke("summary", game).stdout


def test_a_first_release_run_gives_a_histogram_that_it_never_tallied():
    stored = ROOT / "tests" / "store" / "format_1"
    counts = bogglelab.histogram(stored / "finished", "words_3").set_index("words_3")["boards"]
    assert counts.to_dict() == rows_of(stored / "finished")["words_3"].value_counts().to_dict()
    with pytest.raises(bogglelab.InputError, match="no fair sample"):
        bogglelab.histogram(stored / "from-file", "words_3")


def test_a_length_that_the_rules_forbid_has_exactly_no_words_and_an_unseen_one_may_have(tmp_path):
    config = {"boards": {"count": 100, "seed": 1}, "rules": {"max_length": 9}}
    (row,) = bogglelab.summary(bogglelab.run(config, out=tmp_path, rows=2, cols=2)).itertuples()
    assert (row.words_2_mean_high, row.words_10_plus_mean_high) == (0, 0)
    assert row.words_9_mean == 0 < row.words_9_mean_high
