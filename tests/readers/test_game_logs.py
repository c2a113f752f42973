"""Boards with ids and other columns, bad rows among them, and files that grow."""

import csv
import json
import pickle

import pandas as pd
import pyarrow as pa
import pytest

from bogglelab.config.run_config import load_run_config
from bogglelab.config.source_keys import InMemory
from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.readers.board_items import parse_boards
from bogglelab.store import board_copy
from bogglelab.store.damage import DamageError
from bogglelab.store.locations import storage_at
from tests.readers.conftest import scanned

LOG = pd.DataFrame(
    {
        "game": ["007", "8", "9"],
        "rack": ["CA/TS", "do gs", "quads"],
        "Score": [12, None, 3],
        "seconds": [1.5, 2.0, 30.25],
        "won": [True, False, True],
        "player": ["Åsa", None, "=1+1"],
    }
).astype({"Score": "Int64"})
BOARDS = ["CA/TS", "DO/GS", "QuA/DS"]


def carried(source):
    return board_copy.FileBoards(source).carried(0, source.count)


def texts(source):
    return list(map(str, board_copy.FileBoards(source).boards(0, source.count)))


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "parquet", "frame"])
def test_carried_columns_keep_their_types_and_yield_their_names(tmp_path, kind):
    path = tmp_path / f"log.{kind}"
    if kind == "jsonl":
        LOG.to_json(path, orient="records", lines=True)
    elif kind == "parquet":
        LOG.astype({"player": "category"}).to_parquet(path)
    else:
        LOG.to_csv(path, index=False, sep="\t" if kind == "tsv" else ",")
    file = InMemory(LOG) if kind == "frame" else path
    source = scanned(file, column="rack", carry=True)
    assert texts(source) == BOARDS
    assert carried(source).to_pydict() == {
        "game": ["007", "8", "9"],
        "Score_in": [12, None, 3],
        "seconds": [1.5, 2.0, 30.25],
        "won": [True, False, True],
        "player": ["Åsa", None, "=1+1"],
    }
    assert [kind for _, kind in source.carried] == ["string", "int64", "double", "bool", "string"]
    assert carried(scanned(file, column="rack", carry=["won"])).column_names == ["won"]
    with pytest.raises(InputError, match='no column "lost"'):
        scanned(file, column="rack", carry=["lost"])


def test_a_columns_type_is_that_of_the_whole_file(saved):
    text = "board,a,b,c\n" + "CA/TS,1,1,\n" * 66_000 + "DO/GS,0.5,many,7\n"
    table = carried(scanned(saved(text), carry=True))
    assert table.take([0, 66_000]).to_pydict() == {
        "a": [1, 0.5],
        "b": ["1", "many"],
        "c": [None, 7],
    }


def test_a_file_without_a_header_has_nothing_to_carry_by_name(saved):
    with pytest.raises(InputError, match=r"boards\.carry needs a table"):
        scanned(saved("CA/TS\n"), carry=["id"])


BAD = 'id,board\n1,CAT/DOG/ELK\n2,CA/TS\n3,"=A1"\n4,\n5,DO/GS\n6,DO/G5\n7,EL/KS\n8,x/yz\n'


def test_bad_rows_are_refused_or_skipped_and_listed(saved, tmp_path, caplog, monkeypatch):
    with pytest.raises(InputError, match=r'line 2: .*on_bad = "skip"'):
        scanned(saved(BAD))
    source = scanned(saved(BAD), on_bad="skip", carry=True)
    assert "skipped 5 of 8 boards" in caplog.text
    storage = storage_at(str(tmp_path / "run"))
    monkeypatch.setattr(board_copy, "_CHUNK_BYTES", 8)  # two boards
    board_copy.save_boards(storage, source)
    board_copy.save_rejected(storage, [source])
    stored = board_copy.StoredBoards(storage, pickle.loads(pickle.dumps(source)))
    assert list(map(str, stored.boards(0, 3))) == ["CA/TS", "DO/GS", "EL/KS"]
    assert stored.ids(1, 3).tolist() == [4, 6]
    assert stored.carried(1, 3).to_pydict() == {"id": [5, 7]}
    with (tmp_path / "run" / "rejected.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [(row["line"], row["text"]) for row in rows] == [
        *[("2", "CAT/DOG/ELK"), ("4", "'=A1"), ("5", ""), ("7", "DO/G5"), ("9", "x/yz")]
    ]
    assert rows[3]["reason"].startswith('"5" is not a letter')
    next((tmp_path / "run" / "_inputs").glob("*1.arrow")).write_bytes(b"other")
    with pytest.raises(DamageError):
        board_copy.StoredBoards(storage, source).check()


def test_a_file_of_only_bad_rows_is_refused(saved):
    with pytest.raises(InputError, match=r'no boards that can be read.*"CA/T"'):
        scanned(saved("CA/T\nDO/G\n"), on_bad="skip")


@pytest.mark.parametrize(
    ("later", "has_grown"),
    [
        ("1,CA/TS\n2,oops!\n3,DO/GS\n", True),
        ("1,cats\n2,oops!\n3,dogs\n4,AB/YZ\n5,no\n", True),
        ("1,CA/TS\n2,oops!\n", False),
        ("1,CA/TS\n3,DO/GS\n4,AB/YZ\n", False),
        ("1,CA/TS\n2,oops!\n9,DO/GS\n4,AB/YZ\n", False),
        ("1,CA/TS\n2,oops!\n3,DO/GZ\n4,AB/YZ\n", False),
    ],
)
def test_a_file_has_grown_only_if_its_first_rows_are_as_they_were(saved, later, has_grown):
    keys = {"on_bad": "skip", "carry": True}
    earlier = scanned(saved("id,board\n1,CA/TS\n2,oops!\n3,DO/GS\n"), **keys)
    assert scanned(saved("id,board\n" + later), **keys).starts_with(earlier) == has_grown


@pytest.mark.parametrize("wrap", [list, iter, pd.Series, pa.array])
def test_boards_in_memory_are_the_source_that_their_file_is(saved, wrap):
    assert scanned(InMemory(wrap(BOARDS * 30))) == scanned(saved("\n".join(BOARDS * 30)))


def with_values(file, **keys):
    config = {"boards": {"file": file, **keys}, "rules": {"letter_values": "ruzzle"}}
    return load_run_config(config).variants[0].source


@pytest.mark.parametrize(
    "text",
    [
        "board,bonuses\nCA/TS,d./.T\nDO/GS,\nEL/KS,tD..\n",
        "Bonuses;letters\nd./.T;cats\n;dogs\ntD..;elks\n",
        json.dumps([{"board": "CA/TS", "bonuses": "d./.T"}, {"board": "DO/GS"}])[:-1]
        + ', {"board": "EL/KS", "bonuses": "tD/.."}]',
    ],
)
def test_a_column_of_bonuses_counts_where_letters_have_values(saved, tmp_path, caplog, text):
    source, storage = with_values(saved(text)), storage_at(str(tmp_path / "run"))
    board_copy.save_boards(storage, source)
    boards = board_copy.StoredBoards(storage, source).boards(0, 3)
    assert [board.bonus_text for board in boards] == ["d./.T", "../..", "tD/.."]
    assert source.digest != with_values(saved(text.replace(".T", "T."))).digest
    assert not scanned(saved(text)).has_bonuses
    assert "letter_values" in caplog.text
    with pytest.raises(InputError, match="has its own"):
        with_values(saved(text), bonuses={"DL": 1})


@pytest.mark.parametrize("bonuses", ["d./.", "x./..", "d/...", "12"])
def test_bad_bonuses_are_refused_at_their_board(bonuses):
    with pytest.raises(InputError, match=r"position 1: .*bonuses"):
        list(parse_boards(["CA/TS", "DO/GS"], Alphabet(), bonuses=["....", bonuses]))


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize("bad", ["oops", "catsqienrolpmug", "catsqienrolpmu9e", "n/a"])
@pytest.mark.parametrize(("head", "row"), [("id,rack,who\n", "g1,{},Al\n"), ("", "{}\n")])
def test_a_bad_row_anywhere_leaves_the_rest_as_they_are(saved, head, row, bad, position):
    boards = ["catsqienrolpmuge"] * 3
    boards.insert(position, bad)
    source = scanned(saved(head + "".join(map(row.format, boards))), on_bad="skip")
    assert texts(source) == ["CATS/QuIEN/ROLP/MUGE"] * 3
    assert board_copy.FileBoards(source).ids(0, 3).tolist() == sorted({0, 1, 2, 3} - {position})
