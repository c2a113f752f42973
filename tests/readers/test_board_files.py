import gzip
import hashlib
import json
import random
import re
import tracemalloc
from contextlib import suppress

import pandas as pd
import pytest

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Shape
from bogglelab.readers.word_lists import read_word_list
from tests import reference
from tests.readers.conftest import scanned
from tests.readers.reading import read_boards
from tests.support import CASES, reference_data

ENGLISH = Alphabet()
TWO = ["CATS/QuIEN/ROLP/MUGE", "PERS/LATG/SINE/TERS"]
ROWS = [["cats", "qien", "rolp", "muge"], ["pers", "latg", "sine", "ters"]]


def read(path, **shape):
    return [str(board) for chunk in read_boards(path, ENGLISH, **shape) for board in chunk]


def each(template, head="", tail=""):
    lines = [
        template.format(
            n=n + 1,
            stored=TWO[n],
            flat="".join(rows),
            spaced=" ".join(rows),
            cells=",".join("".join(rows)),
            grid="\n".join(rows),
            tiles="\n".join(map(" ".join, rows)),
        )
        for n, rows in enumerate(ROWS)
    ]
    return head + "\n".join(lines) + "\n" + tail


@pytest.mark.parametrize("path", sorted((CASES / "boards").iterdir()), ids=lambda p: p.name)
def test_every_case_is_the_one_board(path):
    assert read(path) == TWO[:1]


def test_the_board_of_the_cases_has_its_known_score():
    row = reference.row(TWO[0], read_word_list("yawl", ENGLISH).words)
    assert (row["word_count"], row["score"]) == (287, 579)


FORMS = {
    "stored": each("{stored}"),
    "flat": each("{flat}"),
    "flat with gaps": each("{flat}\n"),
    "rows": each("{spaced}"),
    "cells": each("{cells}"),
    "cells with headings": each(
        "{n},{cells},300", "id," + ",".join(f"c{n}" for n in range(16)) + ",score\n"
    ),
    "scores after": each("{flat}: {n}00"),
    "scores before": each("{n}00 {spaced}"),
    "scores in words": each("{stored} ({n}00 points)"),
    "some scores": each("{stored}").replace("TERS", "TERS 3625"),
    "numbered": each("{n}. {stored}"),
    "notes after": each("{stored} the best so far"),
    "remarks": each("{flat}", tail="# the end\n").replace("muge", "muge # first try"),
    "names before": each("Anna,{flat},{n}"),
    "names after rows": each("{spaced},Anna"),
    "a title over a table with no header": each("Anna,{flat},{n}", "Title of it\n\n"),
    "lettered ids": each("b{n}\t{stored}"),
    "a lone heading": each("{stored}", "board\n"),
    "a lone heading over flat boards": each("{flat}", "Boards\n"),
    "an unknown header": each("{n},{flat},good", "number,layout,verdict\n"),
    "excel": each("{n};{stored};ok", "sep=;\nGame log;;\n;;\nId;Board ;Notes\n", ";;\nTotal;;3\n"),
    "two board columns": each("{n},AB/CD,{stored}", "id,parent,board\n"),
    "joined csv files": each("id,board\n{n},{stored}"),
    "a note of several lines": each('{stored},"one\ntwo"', "board,notes\n"),
    "a grid in a cell": each('{n},"{grid}"', "id,board\n"),
    "comments": each("{stored}", "# my boards\n#CATS/QuIEN/ROLP/MUGE\n"),
    "markdown": each("| {n} | {stored} |", "| id | board |\n|--|--|\n"),
    "code fence": each("{stored}", "```\n", "```\n"),
    "grids": each("{grid}\n"),
    "grids of tiles": each("{tiles}\n\n"),
    "grids with counts and scores": each("{grid}\n287 579\n"),
    "a column for each row": each("{n},{spaced}", "id,row1,row2,row3,row4\n").replace(" ", ","),
    "a title in lower case": each("{flat}", "boggle boards\n"),
    "grids with rules": each("{grid}\n----"),
    "grids with labels": each("Game {n}\n{grid}\nScore: 300"),
    "grids with comments": each("# game {n}\n{grid}\n"),
    "grids with a title": each("{grid}\n", "Sunday games\n\n"),
    "grids with a title like a row": each("{grid}\n", "Best\n\n"),
    "grids in boxes": each("+-+-+\n{tiles}\n+-+-+\n").replace(" ", " | "),
    "grids with sizes": each("4 4\n{tiles}"),
    "sizes over flat boards": each("4x4\n{flat}", "# two\n"),
    "json strings": json.dumps(TWO),
    "json flat": json.dumps(["".join(rows) for rows in ROWS], indent=1),
    "json rows": json.dumps(ROWS),
    "json grids": json.dumps([[list(row) for row in rows] for rows in ROWS]),
    "json records": json.dumps([{"score": 1, "board": rows} for rows in ROWS]),
    "json under a key": json.dumps({"boards": TWO}),
    "json lines": each('{{"board_id": {n}, "board": "{stored}"}}'),
    "json lines of lists": "\n".join(map(json.dumps, ROWS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_real_forms_give_exactly_their_boards(saved, form):
    assert read(saved(FORMS[form])) == TWO
    assert read(saved(FORMS[form]), rows=4, cols=4) == TWO


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pers\nlate\nsind\n", ["PERS/LATE/SIND"]),
        ("ca\nts\n\nstr\neae\ndlp\n", ["CA/TS", "STR/EAE/DLP"]),
        ("cats\n\nqien\n\nrolp\n\nmuge\n", TWO[:1]),
        ("c,a,t,s\nqu,i,e,n\n,,,\nr,o,l,p\nm,u,g,e\n", TWO[:1]),
        (",0,1,2,3\n0,c,a,t,s\n1,q,i,e,n\n2,r,o,l,p\n3,m,u,g,e\n", TWO[:1]),
        ("Values,,,\nc,a,t,s\nqu,i,e,n\nr,o,l,p\nm,u,g,e\n", TWO[:1]),
        ("grid\nqien\nrolp\nmuge\n", ["GRID/QuIEN/ROLP/MUGE"]),
        ("grid,qien,rolp,muge\n", ["GRID/QuIEN/ROLP/MUGE"]),
        ("Cats\nqien\nrolp\nmuge\n", TWO[:1]),
        ("# note\n#at\nc#t\n###\n#end\n", ["#AT/C#T/###"]),
        ("# my own set\n# A T S\nQ I E N\n", ["#ATS/QuIEN"]),
        ("#note\n#ATS/QuIEN\n##/##\n", ["#ATS/QuIEN", "##/##"]),
        ("# all blocked\n#A\n#B\n", ["#A/#B"]),
        ("c\na\nt\n", ["C/A/T"]),
        ("CAT/\nDOG/\n", ["CAT/", "DOG/"]),
        ("cats\n", ["CA/TS"]),
        ("streaedlp\n" * 20, ["STR/EAE/DLP"] * 20),
        ("catsqienrolpmuge\n" * 4, TWO[:1] * 4),
        ("CATS/QIEN/ROLP/MUGE\nPers Latg Sine Ters\n", TWO),
        ('["c", "a", "t", "s"]', ["CA/TS"]),
        ('["cats", "qien", "rolp", "muge"]', TWO[:1]),
    ],
)
def test_rows_are_told_from_boards_titles_and_comments(saved, text, expected):
    assert read(saved(text)) == expected
    if len(set(map(len, expected))) == 1:
        assert [str(b) for part in scanned(saved(text)).batches() for b in part.boards] == expected


@pytest.mark.parametrize(
    ("line", "lines", "one", "many"),
    [
        ("streaedlp", 4, (4, 9), (3, 3)),
        ("catsqienrolpmuge", 16, (16, 16), (4, 4)),
        ("cats", 8, (8, 4), (4, 4)),
        ("perslatesind", 3, (3, 12), (3, 4)),
    ],
)
def test_where_two_readings_fit_rows_and_cols_settle_it(saved, line, lines, one, many):
    path = saved(f"{line}\n" * lines)
    with pytest.raises(InputError, match=r"could be.*rows and cols"):
        read(path)
    for rows, cols in one, many:
        found = scanned(path, rows=rows, cols=cols)
        assert (found.shape, found.count) == ((rows, cols), len(line) * lines // (rows * cols))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no boards"),
        ("# nothing yet\n", "no boards"),
        ("id,board\n", "no boards"),
        (each("{stored}").replace("MUGE", "MUG"), "line 1.*row 4 has 3"),
        (each("{flat}").replace("muge", "mug"), "line 1.*15 tiles"),
        (each("{flat}").replace("muge", "m"), "line 1.*13 tiles"),
        (each("{spaced}").replace("rolp", "rol"), "line 1.*row 3 has 3"),
        (each("{flat}").replace("latg", "la7g"), 'line 2.*"7" is not a letter'),
        (each("{grid}\n").replace("cats", "cat"), "line 1.*row 1 has 3"),
        (each("{grid}\n").replace("cats", "ca1s"), 'line 1.*"1" is not a letter'),
        (each("{grid}\n").replace("latg", "latg\n"), "line 6.*blank line"),
        (each("{n},{stored}", "id,board\n", "3,\n"), "line 4"),
        (each("{n},{stored},ok").replace("MUGE", "MU"), "line 1"),
        (each("{stored}", tail="Thanks for playing\n"), "line 3"),
        ("4 4\nc a t s\nq i e n\n", "line 1.*4×4"),
        ("c,a,,t,s\nd,o,,g,s\n", 'hole as "#"'),
        ("- cat\n- dog\n- elk\n", "line 1"),
        ("c-a-t\nd-o-g\ne-l-k\n", 'hole as "#"'),
        ("cats.\nqien.\nrolp.\nmuge.\n", 'hole as "#"'),
        ("#AT\nQIEN\nROLP\nMUGE\n", "line 1.*row 1 has 3"),
        ("CATS/ROLP/MUGE/TINE\n#ATS/ROLP/MUGE/TIN\n", "line 2"),
        ("CATS/ROLP/MUGE/TINE\n#ATS/ROLPMUGE/T1N3\n", "line 2"),
        ("catsqienrolpmuge\n#atsqienro1pmuge\n", "line 2"),
        ("board,score\nCA/TS,1\n#A/T5,2\n", "line 3"),
        ('board,note\nCA/TS,"one\ntwo"\nCA/T,three\n', "line 4"),
        ('["CA/TS",\n"DO/G"]', "item 2"),
        ('["CA/TS",\n"DO/GS"', "line 2: this is not valid JSON"),
        ('[{"score": 3, "id": 1}]', "boards.column"),
        ("a\n" * 20_000, "10,000 cells"),
        ("a" * 300_000, "10,000 cells"),
    ],
    ids=lambda value: value[:20],
)
def test_a_slip_is_refused_at_its_line_and_never_skipped(saved, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


def test_a_first_row_that_may_be_a_heading_is_refused_until_rows_is_set(saved):
    path = saved("A,B,C,D\nc,a,t,s\nq,i,e,n\nr,o,l,p\nm,u,g,e\n")
    with pytest.raises(InputError, match='"A,B,C,D" could be a row, or a heading'):
        read(path)
    assert read(path, rows=5) == ["ABCD/" + TWO[0]]
    assert read(saved("tone\ncats\nqien\nrolp\nmuge\n")) == ["TONE/" + TWO[0]]


def test_princetons_files_give_the_grids_that_they_declare():
    paths = sorted(reference_data("princeton").glob("board*.txt"))
    assert len(paths) > 40
    for path in paths:
        rows, cols, *tiles = path.read_text().split()
        [[board]] = read_boards(path, ENGLISH)
        assert board.shape == (int(rows), int(cols))
        assert list(board.tiles) == ["Qu" if tile == "Q" else tile for tile in tiles]


def random_boards(count):
    choose = random.Random(1).choices
    rows = ["".join(choose(["A", "E", "Qu", "Th", "S", "#"], k=4)) for _ in range(500)]
    return ["/".join(choose(rows, k=4)) for _ in range(count)]


@pytest.mark.slow
def test_the_digest_is_of_the_boards_whatever_file_holds_them(saved, tmp_path):
    boards = [*random_boards(70_000), "ZZZZ/ZZZZ/ZZZZ/ZZZZ"]
    pd.DataFrame({"board": boards}).to_parquet(tmp_path / "b.parquet", row_group_size=9_000)
    paths = [saved("\n".join(boards)), saved(json.dumps(boards), "b.json"), tmp_path / "b.parquet"]
    [found] = {scanned(path) for path in paths}
    assert (found.count, found.tiles) == (70_001, ("#", "A", "E", "Qu", "S", "Th", "Z"))
    assert read(paths[0]) == boards


def test_the_digest_that_runs_store_never_changes(saved):
    expected = hashlib.sha256(bytes([0, 1, 2, 1, 1, 3, 0, 0]) + b"2 2 T A Qu #").hexdigest()
    assert scanned(saved("TA/QuA\nA#/TT")).digest == expected


def test_other_boards_have_another_digest(saved):
    texts = ["AB/CD\nAB/CE", "AB/CE\nAB/CD", "BA/CD\nBA/CE", "ABCD/\nABCE/", "AB/CD"]
    assert len({scanned(saved(text)).digest for text in texts}) == len(texts)


def test_a_run_takes_one_shape_and_255_tiles(saved):
    with pytest.raises(InputError, match=r"line 3: .* is 1×2, .* one shape, here 2×2"):
        scanned(saved("CA/TS\nDO/GS\nAT/\n"))
    with pytest.raises(InputError, match="limit is 255"):
        scanned(saved("".join(f"{chr(0x4E00 + n)}/\n" for n in range(256))))


@pytest.mark.slow
@pytest.mark.parametrize(("head", "item"), [("", "{}\n"), ("[", '"{}",')])
def test_the_first_boards_come_without_reading_the_whole_file(saved, head, item):
    part = gzip.compress(item.format(TWO[0]).encode() * 500_000)
    path = saved(gzip.compress(head.encode()) + part * 100)  # a gigabyte, unpacked
    tracemalloc.start()
    first = next(read_boards(path, ENGLISH))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert str(next(iter(first))) == TWO[0]
    assert peak < 100 << 20


@pytest.mark.parametrize("part", ["boards", "kept"])
def test_a_run_folder_gives_its_rows_in_order_and_as_stored(tmp_path, part):
    (tmp_path / "manifest.json").write_text("{}")
    pd.DataFrame({"word": ["CATS"]}).to_parquet(tmp_path / "words.parquet")
    (tmp_path / part).mkdir()
    for name, boards in ("2", ["Ers/Tion"]), ("0", ["Ing/Ers"]), ("1", []):
        rows = pd.DataFrame({"board": pd.Series(boards, dtype="str")})
        rows.assign(board_id=0, longest_word="").to_parquet(tmp_path / part / f"{name}.parquet")
    assert read(tmp_path) == read(tmp_path / part) == ["Ing/Ers", "Ers/Tion"]


@pytest.mark.parametrize(
    "columns",
    [{"layout": TWO}, {"id": [1, 2], "Grid": ROWS}, {"board": pd.Categorical(TWO), "n": [1, 2]}],
)
def test_parquet_from_elsewhere_needs_only_a_column_of_boards(tmp_path, columns):
    pd.DataFrame(columns, index=[5, 3]).to_parquet(tmp_path / "no-extension")
    assert read(tmp_path / "no-extension") == TWO


def test_bad_parquet_is_refused_by_name(tmp_path, saved):
    with pytest.raises(InputError, match="no Parquet files"):
        read(tmp_path)
    path = tmp_path / "b.parquet"
    pd.DataFrame({"word": ["CATS"], "boards": [1]}).to_parquet(path)
    with pytest.raises(InputError, match=r"b\.parquet"):
        read(path)
    pd.DataFrame({"board": [TWO[0], None]}).to_parquet(path)
    with pytest.raises(InputError, match="row 2"):
        read(path)
    with pytest.raises(InputError, match=r"Cannot read .* as Parquet"):
        read(saved(path.read_bytes()[:-20]))


WRITERS = {
    "stored": str,
    "flat": lambda board: "".join(board.tiles),
    "spaced rows": lambda board: str(board).replace("/", " "),
    "scored": lambda board: f"{board}: 12",
    "table": lambda board: f"{board},12,good",
    "grid": lambda board: str(board).replace("/", "\n") + "\n",
    "csv grid": lambda board: "\n".join(map(",".join, board.rows())) + "\n",
    "sized grid": lambda board: "4 4\n" + "\n".join(map(" ".join, board.rows())),
}


@pytest.mark.parametrize("form", WRITERS)
def test_random_boards_with_blocks_and_long_tiles_survive_each_way_of_writing(saved, form):
    choose = random.Random(form).choices
    for count in [1, 2, 3, 5] * 12:
        tiles = [choose(["A", "E", "S", "T", "U", "Qu", "Th", "#"], k=16) for _ in range(count)]
        boards = [Board(Shape(4, 4), tuple(cells)) for cells in tiles]
        text = "\n".join(map(WRITERS[form], boards))
        assert read(saved(text)) == list(map(str, boards)), text


@pytest.mark.parametrize("form", FORMS)
def test_no_lost_letter_goes_unnoticed(saved, form, caplog):
    text = FORMS[form]
    for letter in re.finditer(r"(?i)c(?=\W{0,4}a\W{0,4}t\W{0,4}s)|u(?=\W{0,4}g\W{0,4}e)", text):
        is_comment = text[: letter.start()].rpartition("\n")[2].startswith("#")
        if not is_comment:
            caplog.clear()
            with suppress(InputError):
                read(saved(text[: letter.start()] + text[letter.end() :]))
                assert "as holes" in caplog.text  # an emptied cell
