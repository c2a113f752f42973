import json

import pytest

import bogglelab
from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.editions import EDITIONS
from bogglelab.readers.dice_files import parse_dice, read_dice
from tests.support import CASES

ENGLISH = Alphabet()
FOUR = ["A E I O S T", "B C D L N R", "H I M N Qu U", "A A E E G N"]
TYPED = ["AEIOST", "BCDLNR", "HIMNQU", "AAEEGN"]


def spaced(dice):
    return [" ".join(die) for die in dice]


def read(path):
    return spaced(read_dice(path, ENGLISH))


def each(template, head="", tail=""):
    lines = (
        template.format(n=n, D=d, d=d.lower(), C=d.title(), cells=",".join(d))
        for n, d in enumerate(TYPED, 1)
    )
    return head + "\n".join(lines) + "\n" + tail


@pytest.mark.parametrize("path", sorted((CASES / "dice").iterdir()), ids=lambda p: p.name)
def test_every_case_is_the_four_dice(path):
    assert read(path) == FOUR


FORMS = {
    "capitalised": each("{C}"),
    "only the first capitalised": each("{d}").capitalize(),
    "qu spelled out": each("{d}").replace("qu", "quu"),
    "on one line": " ".join(TYPED),
    "wrapped": "AEIOST, BCDLNR, HIMNQuU,\nAAEEGN\n",
    "quoted": each('"{D}",'),
    "numbered": each("{n}. {D}"),
    "labelled": each("Die {n}: {cells}"),
    "bullets": each("- {D}"),
    "slashes between faces": each("{cells}").replace(",", "/"),
    "a title": each("{D}", "My own dice\n"),
    "a title of one word": each("{d}", "Anniversary\n"),
    "a title as wide as a die": each("{D}", "Boggle\n\n"),
    "a title with a year": each("{D}", "BOGGLE 1987\n"),
    "a count": each("{D}", "4\n"),
    "a lone heading": each("{d}", "faces\n"),
    "excel": each("{cells},", "sep=,\nOld set,,,\n,,,\n", ",,,\n"),
    "headings": each("{n},{cells}", "die,face1,face2,face3,face4,face5,face6\n"),
    "pandas": each("{n},{cells}", ",0,1,2,3,4,5\n"),
    "a named column": each("{n},{D},worn", "id,faces,notes\n"),
    "a column called dice": each("{D},worn", "dice,notes\n"),
    "comments": each("{D}", "# my set\n#dice\n#tests\n#HIMNQU\n", "# a b c\n"),
    "remarks": each("{D}  # the usual"),
    "code fence": each("{D}", "```\n", "```\n"),
    "json strings": json.dumps(TYPED),
    "json under a key": json.dumps({"name": "mine", "dice": TYPED}),
    "json by number": json.dumps(dict(enumerate(TYPED))),
    "json records": json.dumps([{"id": 1, "faces": list(die)} for die in TYPED]),
}


@pytest.mark.parametrize("form", FORMS)
def test_real_forms_give_exactly_their_dice(saved, form):
    assert read(saved(FORMS[form])) == FOUR


@pytest.mark.parametrize("name", EDITIONS)
@pytest.mark.parametrize("between", ["\n", " "])
def test_editions_read_as_they_are_printed(saved, name, between):
    edition = EDITIONS[name]
    path = saved(between.join(edition.faces.split()))
    assert read_dice(path, Alphabet("es", q_is_qu=False)) == edition.dice


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (["himnqu"], ["H I M N Qu U"]),
        (["abjmoqu"], ["A B J M O Qu"]),
        (["abc", "dequ"], ["A B C", "D E Qu"]),
        (["a", "qu"], ["A", "Qu"]),
        (["Qu", "Th", "AB", "Abc"], ["Qu", "Th", "A B", "Abc"]),
        (["AnErHeInQuTh", "Eio###"], ["An Er He In Qu Th", "E I O # # #"]),
        (["an er he", ["ing", "é"]], ["An Er He", "Ing E"]),
    ],
)
def test_qu_is_one_face_only_where_it_must_be(items, expected):
    assert spaced(parse_dice(items, ENGLISH)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("###EIO\nAAEEGN\n", ["# # # E I O", "A A E E G N"]),
        ("# my set\n# # A\nB C D\n", ["# # A", "B C D"]),
        ("# ours\n#A\n#B\n", ["# A", "# B"]),
    ],
)
def test_a_line_that_starts_with_a_blocked_face_is_a_die(saved, text, expected):
    assert read(saved(text)) == expected


def test_a_first_die_of_long_faces_is_no_title(saved):
    assert read(saved("AN ER HE IN QU TH\nA A E E G N\n")) == ["An Er He In Qu Th", FOUR[3]]


def test_dice_may_differ_in_faces_but_a_file_of_them_brings_a_warning(saved, caplog):
    assert read(saved("abc\naeiost\nz\n")) == ["A B C", "A E I O S T", "Z"]
    assert "from 1 to 6 faces" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# none\n", "no dice"),
        ("[]", "no dice"),
        ("die,faces\n", "no dice"),
        ("die,faces\n1,Not known yet\n2,BCDLNR\n3,AEIOST\n", "line 2"),
        ("AE1OST\nBCDLNR\n", 'line 1: .*"AE1OST": "1" is not a letter'),
        ("A E I O S T\nB C 0 L N R\n", 'line 2.*"0" is not a letter'),
        ("a,e,,o\nb,c,d,l\n", "line 1.*cell is empty"),
        (each("{D}", tail="from the attic\n"), "line 5.*comment"),
        (each("{D}", "Boggle\n"), "line 1.*title"),
        (each("{D} 2"), "line 1"),
        ("AEIOST x2\nBCDLNR\nAAEEGN\n", "line 1"),
        (each("{D},worn"), "line 1"),
        ("die1,die2\na,b\nc,d\n", "in columns"),
        ('[["A", 1]]', "die 1"),
        ('{"name": "mine"}', "die 1"),
        ("AB\n" * 400_000, "limit for a dice file is 1 MB"),
        ("\n".join(map(chr, range(0x4E00, 0x4F00))), "limit is 255"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_dice_files_are_refused_at_the_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


@pytest.mark.parametrize("items", [[], [""], [[]], [3], [["A", ""]], [["thing"]]])
def test_bad_lists_of_dice_are_refused(items):
    with pytest.raises(InputError, match=r"no dice|Die 1"):
        parse_dice(items, ENGLISH)


def test_a_die_whose_one_face_is_a_long_tile_reads_back_as_it_is_written():
    written = bogglelab.dice([["Ing"], ["Ers"], ["A", "Th"]])
    assert parse_dice(written, ENGLISH) == (("Ing",), ("Ers",), ("A", "Th"))
