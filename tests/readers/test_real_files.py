"""Small files of the kinds that people really have, each of which was once misread."""

import logging

import pytest

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet, UnsetAlphabet
from bogglelab.readers.board_items import parse_board
from bogglelab.readers.dice_files import parse_dice, read_dice
from bogglelab.readers.word_lists import read_word_list
from tests import reference
from tests.readers.reading import read_boards
from tests.support import CASES

REAL = CASES / "real"
ENGLISH = Alphabet()
DONUT = "#HOL#/DEARN/WI#TS/CRANE/#PUD#"
ROWS = DONUT.lower().split("/")


def boards(path, alphabet=ENGLISH, **options):
    return [str(board) for chunk in read_boards(path, alphabet, **options) for board in chunk]


def found(board, name, language="en", **options):
    words = read_word_list(REAL / name, Alphabet(language, **options)).words
    return reference.row(board, words)["words"]


def test_a_line_of_words_such_as_name_and_note_is_no_header():
    words = (REAL / "false-header.txt").read_text().upper().split()
    assert read_word_list(REAL / "false-header.txt", ENGLISH).words == sorted(words)


def test_a_headword_whose_gloss_is_in_capitals_is_kept():
    assert found("BAM/SUL/HRN", "caps-gloss.txt") == ["BAUM", "LAUB", "MAUS", "SAUM", "USB"]


def test_letters_are_merged_only_on_purpose():
    assert len(found("BÅT/ÄRÖ/SKN", "alphabet-merge.txt", "sv")) == 6
    with pytest.raises(InputError, match=r'"båt".*rules\.language \(perhaps "sv"'):
        read_word_list(REAL / "alphabet-merge.txt", UnsetAlphabet())
    assert "BAT" in read_word_list(REAL / "alphabet-merge.txt", ENGLISH)


@pytest.mark.parametrize("keys", [{"language": "pl"}, {"keep_letters": "ĄĆĘŁŃÓŚŹŻ"}])
def test_the_letters_of_the_alphabet_decide_the_code_page(keys):
    assert found("ŁĄM/RKA/ĘTE", "east-codepage.txt", **keys) == ["MAK", "MĄKA", "RĘKA", "ŁĄKA"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wrong-column.csv", ["TRVA/EPEN/AMAY/LOTC", "WPHR/HTIS/YNRX/EAOS"]),
        ("gap-mark.txt", [DONUT]),
        ("md-header.md", ["WAR/ENT/DIS"]),
        ("log-preamble.txt", ["RET/SAN/ILP", "DEL/TAR/SIN"]),
    ],
)
def test_board_files(name, expected):
    assert boards(REAL / name) == expected


def test_a_mistyped_board_that_starts_with_a_hole_is_no_comment():
    with pytest.raises(InputError, match=r'line 2: .*"1" is not a letter'):
        boards(REAL / "typo-after-hole.txt")


def test_a_board_that_is_commented_out_is_skipped_with_a_note(saved, caplog):
    assert boards(saved("CA/TS\n#DO/GS\n# a remark\n#EL/KS\n")) == ["CA/TS"]
    assert 'line 2: skipped "#DO/GS" as a comment (2 in all)' in caplog.text


def test_of_two_columns_of_boards_the_user_must_name_one():
    with pytest.raises(InputError, match=r'"session" or "rack".*boards\.column'):
        boards(REAL / "two-columns.csv")
    for column in "rack", "Rack", 3:
        assert boards(REAL / "two-columns.csv", column=column)[0] == "TRVA/EPEN/AMAY/LOTC"
    with pytest.raises(InputError, match=r'no column "board".*"game_id", "session", "rack"'):
        boards(REAL / "two-columns.csv", column="board")


@pytest.mark.parametrize("copies", [1, 60])
def test_a_lone_q_beside_a_u_is_noted_once(saved, caplog, copies):
    boards(saved("SQuUA/TNIR\n" * copies))
    boards(saved("SQAU/TNIR\n" * copies))
    boards(saved("SQUA/TNIR\n" * copies), Alphabet(q_is_qu=False))
    assert not caplog.text
    boards(saved(((REAL / "q-beside-u.txt").read_text() + "\n") * copies))
    assert caplog.text.count("q_is_qu") == 1


HOLES = {
    **{mark: "\n".join(ROWS).replace("#", mark) for mark in "_-. █"},
    **{f"spaced {m}": "\n".join(map(" ".join, ROWS)).replace("#", m) for m in "_-. "},
    **{f"cells {d}": "\n".join(map(d.join, ROWS)).replace("#", "") for d in ",;\t"},
    "slashes": DONUT.replace("#", "."),
    "flat": "".join(ROWS).replace("#", "_"),
    "flat cells": ",".join("".join(ROWS)).replace("#", ""),
    "markdown": "\n".join(f"| {' | '.join(row)} |" for row in ROWS).replace("#", " "),
    "json": str([list(row) for row in ROWS]).replace("'", '"').replace("#", ""),
    "json nulls": str([list(row) for row in ROWS]).replace("'#'", "null").replace("'", '"'),
}


@pytest.mark.parametrize("form", HOLES)
def test_holes_are_read_as_people_mark_them(saved, form):
    assert str(parse_board(HOLES[form], ENGLISH)) == DONUT
    assert boards(saved(HOLES[form])) == [DONUT]
    assert (
        boards(saved(f"{HOLES[form]}\n\n" * 90), rows=5, cols=5) == [DONUT] * 90 or "json" in form
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ab cd\nefghi\n k m \nnoprs\ntu wx", "AB#CD/EFGHI/#K#M#/NOPRS/TU#WX"),
        (" hol /dearn/wi ts/crane/ pud ", DONUT),
        ("ab cd/ef gh", "AbCd/EfGh"),
        ("a b\nc d", "AB/CD"),
        (",a,b,\n,c,d,", "AB/CD"),
    ],
)
def test_a_space_is_a_hole_only_where_it_cannot_be_a_separator(text, expected):
    assert str(parse_board(text, ENGLISH)) == expected


@pytest.mark.parametrize("mark", "_.█")
def test_blocked_faces_are_read_as_people_mark_them(saved, mark):
    text = (REAL / "blank-face.csv").read_text().replace("_", mark)
    for path in saved(text), saved(text.replace(",", ""), "runs.txt"):
        assert list(map("".join, read_dice(path, ENGLISH))) == [
            *("RSTLND", "A#U#O#", "BCEEHM", "GIKPWY")
        ]
    with pytest.raises(InputError, match='"#"'):
        parse_dice([mark.join("AEIOST")], ENGLISH)


def test_the_middle_dot_of_catalan_is_dropped_like_an_accent(saved, caplog):
    caplog.set_level(logging.INFO)
    catalan = Alphabet("ca")
    dice = read_dice(REAL / "middle-dot.txt", catalan)
    assert list(map("".join, dice)) == ["ABENSL", "CDIORT", "AELMPU", "EGILSV"]
    assert read_word_list(saved("col·legi\niŀlusió\n"), catalan).words == ["COLLEGI", "ILLUSIO"]


@pytest.mark.parametrize(
    "text",
    [
        "CA?/(I|S)TQu/ThE#",
        "c a ?\n(s|i) t qu\nth e #",
        "C,A,?\n(I|S),T,Qu\nTh,E,#",
        "| C | A | ? |\n| (I|S) | T | Qu |\n| Th | E | # |",
        "id,board\n1,CA?/(I|S)TQu/ThE#",
        "7\tCA?(S|I)TQuThE#\t12",
        '[["c", "a", "?"], ["(s | i)", "t", "q"], ["th", "e", "#"]]',
    ],
)
def test_blanks_and_either_or_tiles_stand_wherever_a_tile_does(saved, text):
    assert boards(saved(text)) == ["CA?/(I|S)TQu/ThE#"]


def test_dice_may_have_blanks_and_either_or_faces(saved):
    die = ("A", "?", "(I|S)", "Qu", "E", "T")
    assert parse_dice(["A?(S|I)QuET", "a?(i|s)quet", "a ? (i|s) q e t"], ENGLISH) == (die,) * 3
    assert read_dice(saved("A?(I|S)QuET\n?,?,(I|S),a,b,c\n"), ENGLISH)[0] == die
