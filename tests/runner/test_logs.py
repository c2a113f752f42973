"""A game's log goes through a run with every cell whole, and every line accounted for."""

import csv
import io
import json
import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bogglelab
from bogglelab import InputError
from tests.runner.runs import assert_same, shards, table

BOARD = "CATS/QuIEN/ROLP/MUGE"


@pytest.fixture
def run_log(word_list, tmp_path):
    """Run a log, given as its text, its path or a DataFrame, and return the run folder."""

    def run(log, out="run", **keys):
        if isinstance(log, str | bytes):
            data, log = log.encode() if isinstance(log, str) else log, tmp_path / "log"
            log.write_bytes(data)
        keys |= {"boards": log} if isinstance(log, pd.DataFrame) else {"file": log}
        keys = {"carry": True, "on_bad": "skip", "dictionary": word_list, "workers": 1} | keys
        return bogglelab.run({}, out=tmp_path / out, progress=False, **keys)

    return run


def column(folder, name="x"):
    return table(folder / "boards")[name].to_pylist()


def rejected(folder):
    with (folder / "rejected.csv").open(encoding="utf-8", newline="") as file:
        return {int(row["line"]): row["text"] for row in csv.DictReader(file)}


def csv_of(cells, delimiter=","):
    return f"board{delimiter}x\n" + "".join(f"{BOARD}{delimiter}{cell}\n" for cell in cells)


LONG_ID = "123456789012345678"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([LONG_ID, "", "123456789012345679"], [int(LONG_ID), None, int(LONG_ID) + 1]),
        ([LONG_ID, "1.5"], [LONG_ID, "1.5"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["3", "3.0"], [3.0, 3.0]),
        (["1.10", "2.25", "3.00"], [1.1, 2.25, 3.0]),
        (["0.30000000000000004", "1e-07"], [0.1 + 0.2, 1e-7]),
        (["0.1234567890123456789", "1"], ["0.1234567890123456789", "1"]),
        (["1e999", "1"], ["1e999", "1"]),
        (["4", "n/a", "NA"], [4, None, None]),
        (["NA", "DE"], ["NA", "DE"]),
        (["NA", "NA"], ["NA", "NA"]),
        (["true", "NA"], ["true", "NA"]),
        (['" a "', '"b\r\nc"', '"d\n\ne"'], [" a ", "b\r\nc", "d\n\ne"]),
        (['"' + "line\n" * 22 + '"', "b"], ["line\n" * 22, "b"]),
        (['"' + "a" * 140_000 + '"', "b"], ["a" * 140_000, "b"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_type_never_rounds_a_cell_or_merges_two(run_log, cells, expected):
    found = column(run_log(csv_of(cells)))
    assert (found, list(map(type, found))) == (expected, list(map(type, expected)))


def test_a_decimal_comma_is_a_number_among_semicolons(run_log):
    assert column(run_log(csv_of(["12,5", "3"], ";"))) == [12.5, 3]


@pytest.mark.slow
@pytest.mark.parametrize("line", [f"{BOARD},%s", f'{{"board": "{BOARD}", "x": %s}}'])
def test_a_fraction_after_many_long_ids_does_not_round_them(run_log, line):
    cells = [*map(str, range(int(LONG_ID), int(LONG_ID) + 66_000)), "1.5"]
    header = "" if "{" in line else "board,x\n"
    assert column(run_log(header + "".join(line % cell + "\n" for cell in cells))) == cells


def test_spaces_that_pad_every_cell_are_no_part_of_them(run_log):
    text = f'board , x\n{BOARD} , Ann \n{BOARD} , " Bo "\n'
    assert column(run_log(text)) == ["Ann", " Bo "]


def test_a_row_with_a_cell_too_many_is_rejected(run_log):
    folder = run_log(f"board,x,y\n{BOARD},Ann,1\n{BOARD},Smith, Bo,2\n{BOARD},Cy,3\n")
    assert (column(folder, "y"), list(rejected(folder))) == ([1, 3], [3])


def test_a_separator_at_the_end_of_every_line_adds_no_column(run_log):
    rows = table(run_log(f"board,x,\n{BOARD},1,\n{BOARD},2,\n") / "boards")
    assert rows.column_names[-2:] == ["words_10_plus", "x"]


def test_a_quote_that_is_never_closed_swallows_no_row(run_log):
    cells = ['"oops', "b", "c", "d", '5" disk', "f"]
    assert column(run_log(csv_of(cells))) == cells


def test_a_cell_that_holds_boards_gets_a_note(run_log, caplog):
    assert len(column(run_log(csv_of(['"oops', "b", "c", "d", 'inch"', "f"])))) == 2
    assert "line 2: a quoted cell runs over lines that hold boards" in caplog.text


@pytest.mark.parametrize(
    ("text", "ids", "lines"),
    [
        (f"ERROR timeout\n{BOARD}\n12345\n# note\n\n{BOARD}\n", [0, 1], [1, 3, 4]),
        ("Catsqienrolpmuge\n\ncatsqienrolpmuge\ncatsqienrolpmuge\n", [0, 1, 2], []),
        (f"Report\nx,board\n//a,{BOARD}\n// note\n# 1,{BOARD}\n", [0, 1], [1, 4]),
        (f'{{"boa\n{{"board": "{BOARD}"}}\n{{"board": "{BOARD}"}}\n{{"board\n', [1, 2], [1, 4]),
    ],
)
def test_every_line_is_a_row_or_is_listed(run_log, text, ids, lines):
    folder = run_log(text)
    assert column(folder, "board_id") == ids
    assert (list(rejected(folder)) if (folder / "rejected.csv").exists() else []) == lines


@pytest.mark.slow
def test_a_board_with_too_many_paths_is_listed(run_log):
    endless, plain = "/".join(["?????"] * 5), "CATSE/TONER/STAIN/NOTES/HONES"
    game = {"dictionary": "us", "letter_values": "ruzzle", "columns": ["cells_used"]}
    folder = run_log(f"{plain}\n{endless}\n{plain}\n", **game)
    assert (column(folder, "board_id"), rejected(folder)) == ([0, 2], {2: endless})


@pytest.mark.slow
def test_the_rarer_shape_is_not_kept_for_coming_first(run_log):
    with pytest.raises(InputError, match=r"starts with 3×3 boards, but has more that are 4×4"):
        run_log("CAT/DOG/ELK\n" * 70_000 + f"{BOARD}\n" * 80_000)


def test_a_late_json_key_a_partition_and_a_named_index_are_carried(run_log, tmp_path):
    records = [{"board": BOARD}] * 450 + [{"board": BOARD, "x": 7}]
    assert column(run_log("\n".join(map(json.dumps, records)), "json"))[-2:] == [None, 7]
    frame = pd.DataFrame({"board": [BOARD] * 2, "x": [5, 6]})
    frame.to_parquet(tmp_path / "hive", partition_cols=["x"])
    assert column(run_log(tmp_path / "hive", "partitioned")) == [5, 6]
    assert column(run_log(frame.set_index("x"), "indexed")) == [5, 6]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([{}, {}], ["{}", "{}"]),
        ([{"a": 1}, {"b": 2}], ['{"a": 1}', '{"b": 2}']),
        ([{"a": 1}, {"a": 2}], [{"a": 1}, {"a": 2}]),
        ([1.5, True], ["1.5", "true"]),
        (["\ud800", "a"], ["\\ud800", "a"]),
    ],
)
def test_awkward_json_values_are_carried(run_log, values, expected):
    lines = (json.dumps({"board": BOARD, "x": value}) + "\n" for value in values)
    assert column(run_log("".join(lines))) == expected


def test_bins_are_carried_as_their_labels(run_log):
    frame = pd.DataFrame({"board": [BOARD] * 2, "x": pd.cut([1, 7], [0, 5, 10])})
    assert column(run_log(frame)) == ["(0, 5]", "(5, 10]"]


def test_an_oversized_json_value_is_refused_by_the_limit(run_log, monkeypatch):
    monkeypatch.setattr("bogglelab.readers.json_values._LARGEST_VALUE", 1 << 20)
    with pytest.raises(InputError, match="the limit for one JSON value is 1 MB"):
        run_log(json.dumps({"boards": [BOARD] * 200_000}))


def test_a_half_written_last_row_is_mended_and_earlier_shards_stay(run_log):
    folder = run_log(csv_of([7, 8, 1]).rstrip(), shard_size=2)
    first = shards(folder)[0].stat()
    run_log(csv_of([7, 8, 135, 9]), shard_size=2)
    assert column(folder) == [7, 8, 135, 9]
    assert shards(folder)[0].stat().st_mtime_ns == first.st_mtime_ns
    assert bogglelab.verify(folder).sound


def test_a_log_extends_when_a_column_gains_a_type(run_log):
    run_log(csv_of(["", ""]))
    assert column(run_log(csv_of(["", "", 5]))) == [None, None, 5]
    assert column(run_log(csv_of(["", "", 5, "many"]))) == [None, None, "5", "many"]


@pytest.mark.parametrize(
    ("later", "keys", "cause"),
    [
        (csv_of([9, 2, 0.5]), {}, "row 4 of log makes the column x double"),
        (csv_of([1, 2, 0.5]), {"carry": False}, "other settings"),
        (csv_of([1, 2, 0.5]), {"min_length": 4}, "rules.min_length"),
    ],
)
def test_any_other_change_is_refused_and_the_rows_stay(run_log, later, keys, cause):
    folder = run_log(csv_of([1, 2]))
    with pytest.raises(InputError, match=cause):
        run_log(later, **keys)
    assert column(folder) == [1, 2]


NOTES = [
    "plain",
    " spaced ",
    'say "hi"',
    "two\nlines",
    "a\r\nb",
    "a;b,c",
    "# 1",
    "//x",
    "Åsa",
    None,
]


def awkward_log(rng):
    start = datetime(2031, 3, 30, tzinfo=ZoneInfo("Europe/Paris"))
    return [
        {
            "note": "first" if not number else rng.choice(NOTES),
            "board": "/".join("".join(rng.choices("AENOST", k=3)) for _ in range(3)),
            "id": rng.choice([None, rng.randrange(10**17, 10**18)]) if number else 10**17,
            "when": start + timedelta(minutes=rng.randrange(600)),
            "seconds": rng.choice([None, rng.randrange(999) / 4, rng.random()]) if number else 0.5,
        }
        for number in range(12)
    ]


def as_json_lines(rows):
    return "".join(json.dumps(row, default=str, ensure_ascii=False) + "\n" for row in rows)


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_european_csv(rows):
    def with_comma(number):
        return None if number is None else str(number).replace(".", ",")

    return as_csv([row | {"seconds": with_comma(row["seconds"])} for row in rows], ";")


@pytest.mark.parametrize("seed", range(3))
def test_every_cell_of_a_parquet_log_comes_back_whole(run_log, tmp_path, seed):
    rows = awkward_log(random.Random(seed))
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "log.parquet", row_group_size=5)
    folder = run_log(tmp_path / "log.parquet")
    assert table(folder / "boards").select(list(rows[0])).to_pylist() == rows
    assert bogglelab.verify(folder).sound


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("write", [as_csv, as_european_csv, as_json_lines])
def test_every_cell_of_a_log_that_was_cut_at_any_byte_comes_back_whole(run_log, write, seed):
    rng = random.Random(seed)
    rows = awkward_log(rng)
    data, first_row = write(rows).encode(), write(rows[:1]).encode()
    for cut in sorted(rng.sample(range(len(first_row), len(data)), 4)):
        run_log(data[:cut], shard_size=3)
    folder = run_log(data, shard_size=3)
    expected = [row | {"when": str(row["when"])} for row in rows]
    assert table(folder / "boards").select(list(rows[0])).to_pylist() == expected
    assert_same(folder, run_log(data, "fresh"))
    assert bogglelab.verify(folder).sound
    assert not (folder / "rejected.csv").exists()
