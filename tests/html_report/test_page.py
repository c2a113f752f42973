"""The report as its reader meets it, in Chromium."""

import functools
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest
from playwright.sync_api import sync_playwright

import bogglelab
from bogglelab.analysis import letter_values
from bogglelab.html_report.images import image
from tests.analysis.making import (
    DICE,
    HOSTILE_FOLDER,
    HOSTILE_NAMES,
    QUESTION,
    answer,
    invoke,
    make_hostile_run,
    make_run,
    rows_of,
    unfinished_copy,
)
from tests.support import system_program

pytestmark = pytest.mark.slow

PHONE, DESKTOP = 360, 1280
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
FIFTEEN = {"boards.dice": ["new", "classic", "french"], "rules.min_length": [3, 4, 5, 6, 7]}
MANY = {"boards.letters.E": list(range(1, 21)), "boards.letters.S": [1, 2, 3]}
SIX_METRICS = QUESTION | {f"over {n}": f"score > {n} or words_3 == 1" for n in (9, 19, 29, 39)}
HONEYCOMB = {"letters": "dictionary", "layout": "#../.../..#", "bonuses": {"DL": 1, "TW": 2}}
ODD = {
    "W" * 150: {"boards": {"dice": "super-big"}},
    "wide 日本語": {"boards": {"letters": "uniform", "rows": 1, "cols": 60}},
    "wordless": {"boards": {"letters": {"J": 1}}},
}
RUNS = {
    "one": lambda folder: make_run(folder),
    "two": lambda folder: make_run(folder, **DICE),
    "fifteen": lambda folder: make_run(
        folder, output={"shard_size": 3000}, sweep=FIFTEEN, metrics=QUESTION
    ),
    "many": lambda folder: make_run(
        folder,
        boards={"count": 40, "seed": 1, "letters": "uniform"},
        sweep=MANY,
        metrics=SIX_METRICS,
    ),
    "game": lambda folder: make_run(
        folder,
        boards={"count": 200, "seed": 1, **HONEYCOMB},
        rules={"adjacency": "hex", "letter_values": "ruzzle"},
        output={"columns": ["cells_used"]},
        metrics={"full": "cells_used == 7", "never": "score / words_1"},
    ),
    "hostile": make_hostile_run,
    "odd": lambda folder: make_run(folder, 60, variants=ODD),
    "one board": lambda folder: make_run(folder, 1),
}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """Gives the run of that name, with its report written."""

    @functools.cache
    def build(name):
        run = RUNS[name](tmp_path_factory.mktemp("run"))
        assert invoke("report", run).stdout == f"{run}/report.html\n"
        return run

    return build


@pytest.fixture(scope="module")
def browser():
    chromium = system_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def read(browser):
    """Opens a run's report and may unfold it. Any complaint, dialog or request fails the test."""
    page, events, opened = browser.new_page(), [], []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: events.append(request.url))

    def open_report(run, width=DESKTOP, *, unfolded=True):
        opened.append((run / "report.html").as_uri())
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(opened[-1])
        if unfolded:
            page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        return page

    yield open_report
    page.close()
    assert events == opened


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", RUNS)
def test_the_page_is_whole_offline_and_fits_a_phone_and_a_desktop(reported, read, name):
    page = read(reported(name))
    for width in (DESKTOP, PHONE):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        scales = page.evaluate("[...document.images].map(i => i.width / i.naturalWidth || 0)")
        assert len(scales) >= 5
        assert min(scales) > 0.75
    assert not re.search(r"\b(nan|None|inf)\b", page.text_content("body"))


@pytest.mark.parametrize("name", ["one", "two", "fifteen", "many", "game", "odd"])
def test_the_summary_prints_on_two_pages(reported, read, name):
    printed = read(reported(name), unfolded=False).pdf(format="Letter")
    assert 1 <= len(re.findall(rb"/Type /Page\b", printed)) <= 2


def test_the_first_screen_answers_the_question_as_pandas_would(reported, read):
    run = reported("fifteen")
    rows, page = rows_of(run), read(run, unfolded=False)
    titles = rows["dice"] + " dice, " + rows["min_length"].astype(str) + "+ letters"
    duds = rows.eval(QUESTION["dud"]).groupby(titles).mean()
    long = rows.eval(QUESTION["long"]).groupby(rows["dice"]).mean()
    first, second = page.locator(".answer p").all_inner_texts()
    assert page.inner_text("h1") == "The effect of the dice and minimum length"
    assert first.startswith("Boards with under 30 words are commonest with")
    assert f"rarest with {duds.idxmin()} ({duds.min():.1%}" in first
    commonest = second.partition("9 or more letters are commonest with ")[2].partition(")")[0]
    assert commonest.startswith(long.idxmax())
    assert commonest.endswith(f"{long.max():.2%}")
    assert "letters" not in commonest  # the minimum length has no say in it
    chart = page.locator("#answer .chart").first
    shown = dict(
        zip(*(chart.locator(s).all_inner_texts() for s in (".name", ".row b")), strict=True)
    )
    assert shown == duds.map("{:.1%}".format).to_dict()
    assert duds[list(shown)].is_monotonic_decreasing
    box = chart.bounding_box()
    assert box["y"] + box["height"] < 800
    assert page.locator("#sweep img").count() == 2


def test_the_answer_comes_first_and_is_what_pandas_computes(reported, read):
    run = reported("one")
    rows, page = rows_of(run), read(run)
    mean, margin = rows["score"].mean(), 1.9608 * rows["score"].sem()
    assert f"A board scores {mean:.1f} ± {margin:.1f} points" in page.inner_text(".answer")
    assert "4×4 new dice; us words, 3+ letters" in page.inner_text("header")
    best = rows.loc[rows["score"].idxmax()]
    assert "".join(page.inner_text(".grid").split()) == best["board"].replace("/", "")
    counts = bogglelab.load_words(run).set_index("word")["boards"]
    for table, boards in zip(page.locator(".words tbody").all(), (counts.max(), 1), strict=True):
        word, shown = table.inner_text().split()[:2]
        assert counts[word] == int(shown) == boards
    assert "HIMNQuU" in page.inner_text("#settings")


def test_the_least_common_words_have_their_true_odds_and_those_of_a_file_have_none(
    reported, read, tmp_path
):
    rows = read(reported("one")).locator(".words tbody").last.inner_text()
    shown = re.findall(r"(\w+)\s+1\s+1 in ([\d,.]+)(M?)", rows)
    truth = bogglelab.odds([word for word, _, _ in shown], dictionary="us", seed=2, workers=1)
    quoted = [1 / float(n.replace(",", "") + "e6" * len(suffix)) for _, n, suffix in shown]
    assert len(quoted) == 10
    assert quoted == pytest.approx(list(truth["probability"]), rel=0.25)
    assert max(quoted) < 1 / 3000 / 3
    (tmp_path / "boards.txt").write_text("\n".join(rows_of(reported("one"))["board"][:50]))
    run = make_run(tmp_path / "run", boards={"file": str(tmp_path / "boards.txt")})
    bogglelab.report(run)
    assert "Chance" not in read(run).locator(".words").last.inner_text()


def test_an_experiment_leads_with_the_difference(reported, read):
    run = reported("two")
    new, classic = rows_of(run).groupby("dice", sort=False)["score"].mean()
    page = read(run)
    sentence = page.inner_text(".answer p")
    assert sentence.startswith(f"The mean score is {new - classic:.1f} ±")
    assert sentence.endswith(
        f"lower with classic dice ({classic:.1f}) than with new dice ({new:.1f})."
    )
    assert "4×4 new or classic dice; us words, 3+ letters" in page.inner_text("header")


def test_a_gap_within_its_interval_is_not_called_a_difference(tmp_path, read):
    variants = {"a": {}, "b": {"boards.seed": 2}, "c": {"rules.min_length": 6}}
    run = make_run(tmp_path, 100, variants=variants)
    low, high = answer("compare", run)[0]["ci95"]
    assert low < 0 < high
    metrics = {"points": "score", "longest": "longest_length * (longest_length > 5)", "one": "1"}
    bogglelab.report(run, metrics=metrics)
    points, longest, one = read(run).locator(".answer p").all_inner_texts()
    assert re.search(r"highest with [ab] \(.*\) or [ab] \(.*\), and lowest with c", points)
    assert longest.endswith("a gap that chance could explain.")
    assert one == "The mean of one is 1, in every variant."


def test_the_answer_names_every_seed_of_the_best_setting_and_never_just_one(tmp_path, read):
    sweep = {"boards.seed": [1, 2, 3, 4], "rules.max_length": [4, 9, 10]}
    run = make_run(tmp_path, boards={"count": 300}, sweep=sweep)
    bogglelab.report(run)
    page = read(run)
    sentence = page.inner_text(".answer p")
    assert "and lowest with up to 4 letters (" in sentence
    highest = sentence.partition(", and lowest")[0]
    assert re.search(r"highest with up to (9 or 10|10 or 9|10) letters \(", highest)


def test_contenders_that_share_no_setting_are_all_listed(tmp_path, read):
    variants = {name: {"boards.seed": seed} for seed, name in enumerate("abcde")}
    run = make_run(tmp_path, 100, variants=variants | {"poor": {"rules.min_length": 7}})
    bogglelab.report(run)
    page = read(run)
    assert re.search(r"with one of 5 variants .*lowest with poor", page.inner_text(".answer p"))
    named = page.locator(".contenders").first.locator(".name").all_inner_texts()
    assert sorted(named) == list("abcde")


def test_images_drawn_in_several_threads_leave_matplotlibs_settings_alone():
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))

    def draw_first(_ax):
        first_began.set()
        second_began.wait(0.5)  # which comes only if the two may overlap

    def draw_second(_ax):
        second_began.set()
        first_ended.wait(30)

    with matplotlib.rc_context({"font.size": 31}), ThreadPoolExecutor(2) as threads:
        first = threads.submit(image, draw_first)
        first_began.wait(30)
        second = threads.submit(image, draw_second)
        first.result()
        first_ended.set()
        second.result()
        assert matplotlib.rcParams["font.size"] == 31


def test_hostile_names_are_only_text(reported, read, tmp_path):
    run = shutil.copytree(reported("hostile"), tmp_path / HOSTILE_FOLDER)
    first, second = HOSTILE_NAMES
    assert (
        bogglelab.report(run, title=first, metrics={second: "score % 2 == 0"})
        == run / "report.html"
    )
    page = read(run)
    assert page.inner_text("h1") == page.title() == first
    assert HOSTILE_FOLDER in page.inner_text("footer")
    assert sorted(page.locator("#answer .row .name").all_inner_texts()) == HOSTILE_NAMES
    assert second in page.inner_text("#answer figcaption")
    assert page.locator("script").count() == 0


def test_no_variant_is_left_out_of_a_comparison_and_the_winner_has_its_details(reported, read):
    run = reported("many")
    page = read(run, unfolded=False)
    chart = page.locator("#answer .chart").first
    assert (chart.locator(".row").count(), chart.locator(".row:visible").count()) == (60, 6)
    assert page.locator("#differences .chart").first.locator(".row").count() == 59
    detailed = page.locator(".variant summary .dot").all()
    assert len({dot.get_attribute("style") for dot in detailed}) == len(detailed)
    assert chart.locator(".name").last.text_content() in [dot.text_content() for dot in detailed]


def test_a_board_is_drawn_with_its_bonuses_holes_and_hexagons(reported, read):
    run = reported("game")
    best, page = rows_of(run).nlargest(1, "score").iloc[0], read(run)
    cells = page.locator(".grid").first.locator("span").all()
    names = {".": None, "d": "DL", "T": "TW"}
    assert "".join(cell.inner_text() or "#" for cell in cells) == best["board"].replace("/", "")
    bonuses = [names[sign] for sign in best["bonuses"].replace("/", "")]
    assert [cell.get_attribute("data-bonus") for cell in cells] == bonuses
    left, right, between = (cells[at].bounding_box()["x"] for at in (1, 2, 4))
    assert between == pytest.approx((left + right) / 2, abs=1)
    full = (rows_of(run)["cells_used"] == 7).mean()
    assert page.locator(".answer p").all_inner_texts() == [
        f"{full:.1%} of boards have 7 cells in use.",
        "No board has a value for never.",
    ]
    assert f"{rows_of(run)['cells_used'].mean():.2f}" in page.inner_text("#columns")


def test_an_unfinished_run_and_a_sample_say_what_they_cover(reported, read, tmp_path, monkeypatch):
    monkeypatch.setattr(letter_values, "SAMPLE_CELLS", 16 * 500)
    run = unfinished_copy(reported("two"), tmp_path / "run", [2, 3, 4, 5])
    monkeypatch.setattr("bogglelab.progress.QUIET_SECONDS", 0)
    assert "Writing the report: " in invoke("report", run).stderr
    text = " ".join(read(run).inner_text("body").split())
    assert "covers the 2,000 of its 6,000 boards" in text
    assert "Of its variants, 1 had none" in text
    assert "a sample of 500 of the 2,000 boards" in text


def test_a_filtered_run_shows_nothing_that_its_rows_would_bias(reported, read, tmp_path):
    run = make_run(tmp_path, output={"keep": {"score": "150.."}}, **DICE)
    invoke("report", run)
    means = read(reported("two")).inner_text("#answer .chart")
    page = read(run)
    assert page.inner_text("#answer .chart") == means
    assert str(tmp_path) not in page.content()
    assert "only approximate" in page.inner_text("#differences")
    assert "needs a fair sample of rows" in page.inner_text("#variants")


def test_a_run_with_no_boards_gets_a_message_and_no_page(reported, tmp_path):
    run = unfinished_copy(reported("one"), tmp_path / "run", slice(None))
    result = invoke("report", run, "--out", tmp_path / "page.html")
    assert result.exit_code == 2
    assert "no finished boards" in result.stderr
    assert not (tmp_path / "page.html").exists()


def test_out_writes_one_file_and_the_same_page(reported, tmp_path):
    run, out = reported("one"), tmp_path / "new" / "page.html"
    assert answer("report", run, "--out", out) == {"report": str(out)}
    assert list(out.parent.iterdir()) == [out]
    assert out.read_bytes() == (run / "report.html").read_bytes()


@pytest.mark.parametrize("name", ["", "manifest.json", "boards/page.html"])
def test_out_cannot_harm_the_run(reported, tmp_path, name):
    run = shutil.copytree(reported("one"), tmp_path / "run")
    assert invoke("report", run, "--out", run / name).exit_code == 2
    assert len(bogglelab.load(run)) == len(rows_of(run)) == 3000
