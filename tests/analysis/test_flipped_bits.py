"""With a bit flipped in any file of a run, a reader gives the sound answer or reports damage."""

import functools
import random
import re
import shutil
from contextlib import contextmanager

import pyarrow.parquet as pq
import pytest

import bogglelab
from bogglelab.boards.solve import solve_boards
from bogglelab.config.settings import Settings
from bogglelab.errors import RunError
from bogglelab.html_report import page
from bogglelab.store import shard_files
from tests.analysis.making import make_run

BOARD = "SERS/PATG/LINE/SERS"
WORDS = "tea eat ate net ten set sit its tie toe one not ton rat tar art sea are ear line rate"
FLIPS = 4  # in each kind of file
FILES = {
    "shard": "boards/*",
    "tally": "_tallies/*.json.gz",
    "word counts": "_tallies/*.words.parquet",
    "summed tally": "_sums/???.json.gz",
    "summed word counts": "_sums/*.words.parquet",
    "receipts": "_sums/*.receipts.json.gz",
    "word table": "words.parquet",
    "word list": "_inputs/words-*",
    "boards": "_inputs/boards-*",
    "manifest": "manifest.json",
    "revision": "_revisions/*",
}
DAMAGE = "is damaged|verify --repair|has lost its manifest"
METRIC = {"rate": "score / words_3"}


def against(run):
    settings = Settings.from_keywords(None, "min_length=3", {})
    return solve_boards(settings, BOARD, against=str(run)).to_json()


def solved_again(run):
    config = {"boards": {"file": str(run)}, "rules": {"dictionary": set(WORDS.split())}}
    again = bogglelab.run(config, out=run.parent / "again", workers=1, overwrite=True)
    return bogglelab.summary(again).to_csv()


READERS = {
    "summary": lambda run: bogglelab.summary(run, metrics=METRIC).to_csv(),
    "compare": lambda run: bogglelab.compare(run).to_csv(),
    "report": lambda run: bogglelab.report(run, run.parent / "page.html").read_text(
        encoding="utf-8"
    ),
    "sql": lambda run: bogglelab.sql(run, "FROM boards ORDER BY ALL").to_csv(),
    "sql of words": lambda run: bogglelab.sql(run, "FROM words").to_csv(),
    "load": lambda run: (rows := bogglelab.load(run)).to_csv() + repr(rows.attrs),
    "load_words": lambda run: bogglelab.load_words(run).to_csv(),
    "histogram": lambda run: bogglelab.histogram(run).to_csv(),
    "solve --against": against,
    "status": lambda run: bogglelab.status(run).boards_total,
    "--config RUN": lambda run: bogglelab.solve(BOARD, config=run).to_json(),
    "a run as the boards": solved_again,
}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    (folder / "words.txt").write_text("\n".join(WORDS.split()))
    (folder / "boards.txt").write_text("\n".join(bogglelab.roll(300, seed=1)))
    return make_run(
        folder / "run",
        boards={"file": str(folder / "boards.txt")},
        rules={"dictionary": str(folder / "words.txt")},
        output={"shard_size": 100},
        sweep={"rules.min_length": [3, 4]},
    )


@pytest.fixture
def run(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "run")


@contextmanager
def flipped(file, bit):
    original = file.read_bytes()
    data = bytearray(original)
    data[bit // 8] ^= 1 << bit % 8
    file.write_bytes(data)
    yield
    file.write_bytes(original)


def is_right_or_reports_damage(read, run, expected):
    try:
        return read(run) == expected
    except (RunError, bogglelab.InputError) as error:
        return bool(re.search(DAMAGE, str(error)))


@pytest.mark.slow
@pytest.mark.parametrize("kind", FILES)
def test_every_reader_is_right_or_reports_damage(run, kind, monkeypatch):
    # The plots and the template take most of a report's time, and read no file of the run.
    monkeypatch.setattr(page, "image", lambda *_, **__: "")
    monkeypatch.setattr(page, "_template", functools.cache(page._template))
    if kind in ("tally", "word counts"):
        shutil.rmtree(run / "_sums")  # which readers would take instead
    expected = {name: read(run) for name, read in READERS.items()}
    chance, files = random.Random(kind), sorted(run.glob(FILES[kind]))
    for file in chance.choices(files, k=FLIPS):
        bit = chance.randrange(8 * file.stat().st_size)
        with flipped(file, bit):
            for name, read in READERS.items():
                assert is_right_or_reports_damage(read, run, expected[name]), (name, file, bit)


@pytest.mark.parametrize("name", ["summary", "load"])
def test_a_flip_that_renames_a_column_is_noticed(run, name):
    file = min(run.glob(FILES["shard"]))
    bit = 8 * (file.read_bytes().index(b"words_3") + 6)
    with flipped(file, bit), pytest.raises(RunError, match="does not match its checksum"):
        READERS[name](run)


@pytest.mark.parametrize("text", [b"300]]", b"covers"])  # 300 becomes 200, where a shard ends
def test_a_sum_with_a_flip_in_its_footer_is_passed_over(run, text):
    expected, file = READERS["load_words"](run), run / "_sums" / "000.words.parquet"
    with flipped(file, 8 * file.read_bytes().index(text)):
        assert READERS["load_words"](run) == expected


def test_a_flip_in_a_manifests_count_is_noticed(run):
    file = run / "manifest.json"
    bit = 8 * (file.read_bytes().index(b'"stop": 300') + 8)
    with flipped(file, bit), pytest.raises(RunError, match=r"manifest\.json is damaged"):
        bogglelab.summary(run)


def test_sql_notices_a_flip_in_the_file_of_another_version_of_pyarrow(run, monkeypatch):
    monkeypatch.setattr(shard_files, "_THIS_WRITER", "a later version")
    file = min(run.glob(FILES["shard"]))
    boards = pq.read_metadata(file).row_group(0).column(1)
    bit = 8 * (boards.data_page_offset + boards.total_compressed_size // 2)
    with flipped(file, bit), pytest.raises(RunError, match=DAMAGE):
        READERS["sql"](run)
