"""`run --until-best` and `--until-precise`."""

import json
import random
import re
import shutil

import pandas as pd
import pytest
from scipy import stats

import bogglelab
from bogglelab import InputError
from bogglelab.runner import job, races
from bogglelab.store.local import LocalStorage
from tests.runner.runs import assert_same, invoke, manifest, snapshot

FIRST_LOOK = 500
POINTS = {"points": {"value": "score", "better": "higher"}}
# `near` loses only the very few words of 10 letters, and `far` all those of 5 or more.
VARIANTS = {"far": {"rules.max_length": 4}, "near": {"rules.max_length": 9}, "best": {}}
TWINS = {"far": VARIANTS["far"], "a": {}, "b": {}}


@pytest.fixture(autouse=True)
def early_looks(monkeypatch):
    monkeypatch.setattr(races, "FIRST_LOOK", FIRST_LOOK)


def race(out, variants=VARIANTS, count="1T", **options):
    config = {"rules": {"dictionary": "us"}, "metrics": POINTS, "variants": variants}
    options = {"until_best": "points", "seed": 1, "workers": 1, **options}
    return bogglelab.run(config, out=out, count=count, progress=False, **options)


def counts(folder):
    return {each["name"]: each["boards"]["count"] for each in manifest(folder)["variants"]}


def assert_same_race(folder, expected):
    assert_same(folder, expected)
    ours, theirs = manifest(folder), manifest(expected)
    assert ours | {"created": None} == theirs | {"created": None}


@pytest.fixture(scope="module")
def decided(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(races, "FIRST_LOOK", FIRST_LOOK)
        return race(tmp_path_factory.mktemp("decided"))


def test_a_race_stops_each_loser_at_the_first_look_that_rules_it_out(decided):
    scores = pd.read_parquet(decided / "boards").pivot(
        index="board_id", columns="variant", values="score"
    )

    def is_beaten(look):
        first = scores[: FIRST_LOOK << look]
        tail = 0.05 / 6 * 5 / ((look + 5) * (look + 6))
        return stats.ttest_rel(first["best"], first["near"], alternative="greater").pvalue < tail

    looks = manifest(decided)["until"]["looks"]
    last = FIRST_LOOK << looks - 1
    assert counts(decided) == {"far": FIRST_LOOK, "near": last, "best": last}
    assert looks > 1
    assert is_beaten(looks - 1)
    assert not any(map(is_beaten, range(looks - 1)))


def test_a_decided_race_is_a_complete_run_with_its_losers_marked(decided):
    status = json.loads(invoke("status", decided, "--json", "--require-complete").stdout)
    assert status["until"] == {"decided": True, "best": "best", "contenders": ["best"]}
    assert status["state"] == "complete"
    assert bogglelab.verify(decided).sound
    assert bogglelab.summary(decided)["stopped_early"].tolist() == [True, True, False]
    compared = bogglelab.compare(decided, baseline="best").query("metric == 'points'")
    assert compared["variant_boards"].tolist() == [FIRST_LOOK, counts(decided)["near"]]
    assert compared["paired"].all()
    for command in ("status", "summary", "compare"):
        result = invoke(command, decided)
        assert "stopped early" in result.stdout
        assert "unfinished" not in result.stdout + result.stderr


@pytest.mark.slow
def test_the_report_gives_the_races_own_answer(decided, tmp_path):
    def answer(run):
        page = bogglelab.report(run, tmp_path / "page.html").read_text(encoding="utf-8")
        return " ".join(re.sub("<[^>]*>", "", page.partition('<div class="answer">')[2]).split())

    assert answer(decided).startswith("The best on points is best, with the highest mean")
    assert re.search(r"best\d.* near&nbsp;†.* far&nbsp;†", answer(decided))
    # At this count one fixed test would tell the two apart, and the race could not.
    tie = race(tmp_path / "tie", count=counts(decided)["best"] * 5 // 8)
    assert bogglelab.compare(tie, baseline="near").iloc[-1]["difference_low"] > 0
    assert re.match(
        r"On points, best \(.*?\) and near \(.*?\) cannot yet be told apart", answer(tie)
    )


def test_running_a_decided_race_again_changes_nothing(decided, out):
    def files():
        return {name: file for name, file in snapshot(out).items() if name.suffix != ".log"}

    shutil.copytree(decided, out)
    before = files()
    race(out)
    result = invoke("run", out)
    assert (result.exit_code, result.stdout.count("Decided: the best on points is best")) == (0, 1)
    assert files() == before


def test_a_dry_run_counts_only_the_variants_that_are_still_running(decided, out):
    def boards_left(folder, *options):
        found = json.loads(invoke("run", folder, "--dry-run", "--json", *options).stdout)
        return found["boards_total"] - found["boards_done"]

    assert boards_left(decided) == 0
    race(out, TWINS, count=1500)
    assert boards_left(out, "--count", 2000) == 2 * 500


def test_a_summary_puts_the_losers_last_only_on_the_metric_of_the_race(decided):
    def order(metric):
        table = invoke("summary", decided, "--metric", "few=-score").stdout
        ranking = re.split(rf"\nvariant +{metric}\b", table)[1]
        return re.findall(r"^(far|near|best)", ranking, re.MULTILINE)[:3]

    assert order("points") == ["best", "near", "far"]
    assert order("few")[0] == "far"


def test_a_race_keeps_its_shard_size_when_it_resumes_from_its_folder(tmp_path, out, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # noqa: PT012
        patch.setattr(job, "look_at", lambda *_: 1 / 0)
        race(out, TWINS, count=2000, shard_size=250)
    invoke("run", out, "--workers", "1")
    assert_same_race(out, race(tmp_path / "alone", TWINS, count=2000, shard_size=250))


@pytest.mark.slow
def test_the_report_names_no_winner_while_a_contender_has_no_value(out):
    variants = {"none": {"rules.max_length": 3}, "far": {"rules.min_length": 4}, "best": {}}
    metrics = {"m": {"value": "word_count / words_4", "better": "higher"}}
    config = {"rules": {"dictionary": "us"}, "metrics": metrics, "variants": variants}
    bogglelab.run(config, out=out, count=1000, until_best="m", seed=1, workers=1, progress=False)
    page = bogglelab.report(out).read_text(encoding="utf-8")
    assert "nothing is decided" in page
    assert "The best on m" not in page


def test_equal_variants_stay_tied_and_a_higher_count_goes_on(out):
    race(out, TWINS, count=1500)
    assert counts(out) == {"far": 500, "a": 1500, "b": 1500}
    result = invoke("run", out, "--until-best", "points", "--count", "4000", "--json")
    assert result.exit_code == 3
    assert json.loads(result.stdout)["until"] == {
        "decided": False,
        "best": None,
        "contenders": ["a", "b"],
    }
    assert json.loads(result.stdout)["state"] == "complete"
    assert [each["stop"] for each in manifest(out)["variants"][1]["segments"]] == [
        500,
        1000,
        1500,
        3000,
        4000,
    ]
    assert counts(out)["far"] == 500


def test_a_count_without_a_rule_extends_every_variant(decided, out):
    shutil.copytree(decided, out)
    most = counts(decided)["best"]
    bogglelab.run(out, count=most, workers=1, progress=False)
    assert set(counts(out).values()) == {most}
    assert bogglelab.status(out).until is None


def test_a_pilot_can_become_a_race_and_a_new_variant_meets_the_winner(out):
    race(out, {"far": VARIANTS["far"], "near": VARIANTS["near"]}, count=700, until_best=None)
    race(out, {"far": VARIANTS["far"], "near": VARIANTS["near"]})
    assert (counts(out), bogglelab.status(out).until.best) == ({"far": 700, "near": 700}, "near")
    assert bogglelab.status(race(out)).until.best == "best"


def test_a_race_that_fails_at_random_writes_ends_the_same(decided, out, monkeypatch):
    chance, writing, failures = random.Random(1), LocalStorage._arriving, 0

    def arriving(storage, name):
        if not name.startswith("_live") and chance.random() < 0.08:
            raise KeyboardInterrupt
        return writing(storage, name)

    monkeypatch.setattr(LocalStorage, "_arriving", arriving)
    while not (out / "words.parquet").exists():
        try:
            race(out)
        except KeyboardInterrupt:
            failures += 1
    assert failures >= 3
    assert_same_race(out, decided)


def test_a_race_that_dies_between_looks_is_unfinished_and_resumes_from_its_folder(
    decided, out, monkeypatch
):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # noqa: PT012
        patch.setattr(job, "look_at", lambda *_: 1 / 0)
        race(out)
    assert bogglelab.status(out).state == "stopped"
    assert "unfinished" in invoke("summary", out).stderr
    result = invoke("run", out, "--workers", "1")
    assert re.search(r"At 500 boards: 2 of 3 left \(best; near\), gap \S+ to \S+", result.stderr)
    assert "will not fit" in result.stderr
    assert_same_race(out, decided)


@pytest.mark.slow
def test_workers_and_time_limits_do_not_change_a_race(decided, tmp_path):
    assert_same_race(race(tmp_path / "two", workers=2), decided)
    limited = race(tmp_path / "limited", time_limit=0.001)
    assert not bogglelab.status(limited).until.decided
    assert_same_race(race(limited), decided)


def test_with_keep_a_race_is_unpaired_and_so_takes_longer(decided, out):
    race(out, count=counts(decided)["best"], keep="score > 500")
    assert bogglelab.status(out).until.contenders == ["best", "near"]


def test_each_variant_stops_at_the_first_look_where_it_is_precise(out):
    variants = {"common": {"rules.min_length": 5}, "rare": {}, "never": {"rules.max_length": 3}}
    metric = "word_count < 20 and longest_length > 3"
    race(out, variants, count=16_000, until_best=None, until_precise=f"{metric}=10%")
    assert bogglelab.status(out).until.contenders == ["never"]
    for name, rows in pd.read_parquet(out / "boards").groupby("variant"):
        hits = rows.eval(metric)

        def is_precise(boards, hits=hits):
            found = stats.binomtest(int(hits[:boards].sum()), boards)
            low, high = found.proportion_ci(0.975, method="wilson")
            return (high - low) / 2 <= 0.1 * found.statistic

        assert is_precise(len(rows)) == (name != "never")
        assert len(rows) == FIRST_LOOK or not is_precise(len(rows) // 2)
    assert counts(out)["common"] < counts(out)["rare"]


def test_a_lone_variant_gets_its_precision_with_keep(out):
    race(out, {}, until_best=None, until_precise={"score / word_count": 0.005}, keep="score > 900")
    result = invoke("run", out)
    assert result.exit_code == 0
    assert "Decided: score / word_count is known to within 0.5%" in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"until_best": "pionts"}, "Did you mean points"),
        ({"until_best": "score"}, "score has no `better`"),
        ({"variants": {}}, "only one variant"),
        ({"until_precise": "score=1%"}, "one rule"),
        *(
            ({"until_best": None, "until_precise": text}, "is not a share above 0")
            for text in ("score=0", "score=-1%", "score=5", "score=nan", "score=")
        ),
        ({"until_best": None, "until_precise": "score"}, "is not METRIC=SHARE"),
        ({"until_best": None, "until_precise": "score >= 1"}, "is not METRIC=SHARE"),
        ({"boards": ["CATS/DOGS"], "count": 1}, "first rows of a file may be no fair sample"),
    ],
)
def test_a_bad_rule_is_refused_before_anything_is_written(out, options, message):
    with pytest.raises(InputError, match=message):
        race(out, **options)
    assert not out.exists()


def test_a_race_cannot_be_a_job_array_or_shrink_a_plan(decided, out):
    assert "each look needs every part's boards" in invoke("run", decided, "--part", "0/2").stderr
    race(out, count=600, until_best=None)
    next((out / "boards").iterdir()).unlink()
    with pytest.raises(InputError, match="a plan cannot shrink"):
        race(out)


def test_a_higher_count_for_an_undecided_folder_keeps_its_rule(out):
    race(out, TWINS, count=FIRST_LOOK)
    bogglelab.run(out, count=4 * FIRST_LOOK, progress=False)
    assert list(counts(out).values()) == [FIRST_LOOK, 4 * FIRST_LOOK, 4 * FIRST_LOOK]


def test_a_race_says_when_a_metric_has_too_few_values(out):
    race(out, {}, count=FIRST_LOOK, until_best=None, until_precise="score > 9000=1%")
    result = invoke("run", out, "--count", 4 * FIRST_LOOK, "--workers", 1)
    assert result.exit_code == 3
    for said in (result.stdout, result.stderr):
        assert "0 of the 100 boards that are needed" in said
