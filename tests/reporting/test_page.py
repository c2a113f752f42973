"""The report as its reader meets it, in Chromium."""

import functools
import shutil

import pytest
from playwright.sync_api import sync_playwright

import bogglelab
from bogglelab.analysis import letters
from tests.analysis.making import (
    DICE,
    HOSTILE_FOLDER,
    HOSTILE_NAMES,
    answer,
    invoke,
    make_hostile_run,
    make_run,
    rows_of,
    unfinished_copy,
)
from tests.support import system_program

PHONE, DESKTOP = 360, 1280
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
TWELVE = {
    "boards.dice": ["new", "classic"],
    "rules.adjacency": ["standard", "orthogonal", "none"],
    "rules.min_length": [3, 4],
}
ODD = {
    "W" * 150: {"boards": {"dice": "super-big"}},
    "wide 日本語": {"boards": {"letters": "uniform", "rows": 1, "cols": 60}},
    "wordless": {"boards": {"letters": {"J": 1}}},
}
RUNS = {
    "one": lambda folder: make_run(folder),
    "two": lambda folder: make_run(folder, **DICE),
    "twelve": lambda folder: make_run(folder, 200, sweep=TWELVE),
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
    """Opens a run's report and unfolds it. Any complaint, dialog or request fails the test."""
    page, events, opened = browser.new_page(), [], []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: events.append(request.url))

    def open_report(run, width=DESKTOP):
        opened.append((run / "report.html").as_uri())
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(opened[-1])
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        return page

    yield open_report
    page.close()
    assert events == opened


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("name", RUNS)
def test_the_page_is_whole_offline_and_fits_the_screen(reported, read, name, width):
    page = read(reported(name), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    scales = page.evaluate(
        "[...document.images].map(i => i.naturalWidth && i.width / i.naturalWidth)"
    )
    assert len(scales) >= 5
    assert min(scales) > 0.75
    assert not {"nan", "None", "inf"} & set(page.inner_text("body").split())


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


def test_an_experiment_leads_with_the_difference(reported, read):
    run = reported("two")
    new, classic = rows_of(run).groupby("dice", sort=False)["score"].mean()
    sentence = read(run).inner_text(".answer")
    assert f"dice=classic scores {new - classic:.1f} ±" in sentence
    assert sentence.endswith("points less than dice=new.")
    assert "4×4 new or classic dice; us words, 3+ letters" in read(run).inner_text("header")


def test_a_difference_within_its_interval_is_not_called_one(tmp_path, read):
    run = make_run(tmp_path, 100, sweep={"boards.seed": [1, 2]})
    low, high = answer("compare", run)[0]["ci95"]
    assert low < 0 < high
    invoke("report", run)
    assert "do not tell seed=2 from seed=1" in read(run).inner_text(".answer")


def test_hostile_names_are_only_text(reported, read):
    page = read(reported("hostile"))
    assert page.inner_text("h1") == HOSTILE_FOLDER
    assert page.locator("#answer tbody th").all_inner_texts() == HOSTILE_NAMES
    assert page.locator("script").count() == 0


def test_past_twelve_variants_the_tables_still_list_them_all(tmp_path, read):
    run = make_run(tmp_path, 20, sweep={"boards.seed": list(range(14))})
    invoke("report", run, "--baseline", "seed=13")
    page = read(run)
    counts = [page.locator(s).count() for s in ("#answer tbody tr", "#differences tbody tr")]
    assert counts == [14, 13]
    dots = page.locator(".variant .dot").all()
    assert len({dot.get_attribute("style") for dot in dots}) == len(dots) == 12
    assert page.inner_text(".variant summary") == "seed=13"
    assert "plots and details show the 12" in page.inner_text("#answer")


def test_an_unfinished_run_and_a_sample_say_what_they_cover(reported, read, tmp_path, monkeypatch):
    monkeypatch.setattr(letters, "SAMPLE_CELLS", 16 * 500)
    run = unfinished_copy(reported("two"), tmp_path / "run", [2, 3, 4, 5])
    invoke("report", run)
    text = " ".join(read(run).inner_text("body").split())
    assert "covers the 2,000 of its 6,000 boards" in text
    assert "0 of 3,000 boards (unfinished)" in text
    assert "a sample of 500 of the 2,000 boards" in text


def test_a_filtered_run_shows_nothing_that_its_rows_would_bias(reported, read, tmp_path):
    run = make_run(tmp_path, output={"keep": {"score": "150.."}}, **DICE)
    invoke("report", run)
    means = read(reported("two")).inner_text("#answer table")
    page = read(run)
    assert page.inner_text("#answer table") == means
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
