import pickle
import sys

import pytest

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.languages import LANGUAGES


@pytest.mark.parametrize(
    ("language", "text", "folded"),
    [
        ("en", "café Cafe\u0301 naïve", "CAFE CAFE NAIVE"),
        ("en", "año Straße smørrebrød ﬁn Łódź", "ANO STRASSE SMORREBROD FIN LODZ"),
        ("en", "can't x-ray mp3", "CAN'T X-RAY MP3"),
        ("fr", "cœur garçon ex æquo", "COEUR GARCON EX AEQUO"),
        ("de", "Maß MAẞ schön scho\u0308n Café", "MASS MASS SCHÖN SCHÖN CAFE"),
        ("es", "año an\u0303o pingüino canción", "AÑO AÑO PINGUINO CANCION"),
        ("tr", "kır kir KIR KİR kâğıt millî", "KIR KİR KIR KİR KAĞIT MİLLİ"),
        ("ru", "мой мои\u0306 ёж за\u0301мок", "МОЙ МОЙ ЕЖ ЗАМОК"),
    ],
)
def test_each_language_keeps_its_own_letters_and_folds_the_rest(language, text, folded):
    assert Alphabet(language).fold(text) == folded


@pytest.mark.parametrize("kept", ["ÅÄÖ", "åäö", "A\u030aÄÖ", "Å, Ä, Ö"])
def test_kept_letters_join_the_alphabet_however_they_are_typed(kept):
    swedish = Alphabet(keep_letters=kept)
    assert swedish.letters[25:] == "ZÅÄÖ"
    assert swedish.fold("smörgås idé") == "SMÖRGÅS IDE"


def test_sharp_s_can_be_kept():
    alphabet = Alphabet("de", keep_letters="ß")
    assert (alphabet.fold("Maß"), alphabet.tile("ß")) == ("MAẞ", "ẞ")


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "tr", "el"])
def test_folding_any_letter_twice_changes_nothing(language):
    alphabet = Alphabet(language)
    letters = filter(str.isalpha, map(chr, range(sys.maxunicode + 1)))
    once = alphabet.fold(" ".join(letters))
    assert alphabet.fold(once).split() == once.split()


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_keeps_its_letters_and_its_code_pages_hold_them(language):
    alphabet = Alphabet(language)
    assert alphabet.fold(alphabet.letters) == alphabet.letters
    assert alphabet.letters.encode(alphabet.encodings[0])


@pytest.mark.parametrize(
    ("alphabet", "text", "tile"),
    [
        (Alphabet(), "q", "Qu"),
        (Alphabet(q_is_qu=False), "q", "Q"),
        (Alphabet(q_is_qu=False), "QU", "Qu"),
        (Alphabet(), "TION", "Tion"),
        (Alphabet(), "#", "#"),
        (Alphabet("de"), "ß", "Ss"),
        (Alphabet("tr"), "KI", "Kı"),
        (Alphabet("tr"), "ki", "Ki"),
    ],
)
def test_a_tile_has_one_spelling(alphabet, text, tile):
    assert alphabet.tile(text) == alphabet.tile(tile) == tile


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("A1", '"1" is not'),
        ("\x1b", r"\\x1b"),
        ("thing", "4 letters"),
        ("日本", "capital"),
    ],
)
def test_what_is_no_tile_is_refused_with_the_reason(text, message):
    with pytest.raises(ValueError, match=message):
        Alphabet().tile(text)


def test_an_alphabet_that_has_been_used_can_be_sent_to_a_worker():
    alphabet = Alphabet("es", "Ç", q_is_qu=False)
    alphabet.fold("año")
    assert pickle.loads(pickle.dumps(alphabet)) == alphabet


@pytest.mark.parametrize(
    ("text", "tile", "spellings"),
    [
        ("(s|i)", "(I|S)", ("I", "S")),
        ("(TH | q)", "(Qu|Th)", ("QU", "TH")),
        ("(é|E)", "E", ("E",)),
        ("?", "?", tuple("ABCDEFGHIJKLMNOPQRSTUVWXYZ")),
        ("#", "#", ()),
    ],
)
def test_a_tile_has_one_stored_form_and_knows_what_it_may_spell(text, tile, spellings):
    assert Alphabet().tile(text) == Alphabet().tile(tile) == tile
    assert Alphabet().spellings(tile) == spellings


@pytest.mark.parametrize("text", ["(I|)", "(I|#)", "(I|?)", "I|S", "(A|B|C|D|E|F|G|H|I)", "??"])
def test_an_either_or_tile_holds_a_few_choices_of_letters(text):
    with pytest.raises(ValueError, match=r"empty|not a letter|at most"):
        Alphabet().tile(text)


def test_letters_spelled_another_way_leave_the_alphabet():
    german = Alphabet("de", spell=(("ä", "ae"), ("W", "V")))
    assert german.fold("Bär wo schön") == "BAER VO SCHÖN"
    assert german.fold("wo") == "VO"
    assert german.tile("Ä") == "Ae"
    assert german.letters == "ABCDEFGHIJKLMNOPQRSTUVXYZÖÜ"
    assert pickle.loads(pickle.dumps(german)) == german
