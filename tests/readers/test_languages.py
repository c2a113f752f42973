"""Alphabets, code pages, and warnings where the words, the language and the dice do not fit."""

from pathlib import Path

import pytest

import bogglelab
from bogglelab.config.run_config import load_run_config
from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.languages import LANGUAGES
from bogglelab.readers.word_lists import read_word_list
from tests.support import missing

# By language: Debian's package and file, and some words of the list as they must be folded.
DEBIAN = {
    "en": ("wamerican", "american-english", "café CAFE"),
    "fr": ("wfrench", "french", "garçon GARCON été ETE"),
    "de": ("wngerman", "ngerman", "Straße STRASSE Äpfel ÄPFEL"),
    "es": ("wspanish", "spanish", "año AÑO pingüino PINGUINO"),
    "nl": ("wdutch", "dutch", "ruïne RUINE"),
    "it": ("witalian", "italian", "città CITTA"),
    "pt": ("wportuguese", "portuguese", "coração CORACAO"),
    "ca": ("wcatalan", "catalan", "col·legi COLLEGI"),
    "sv": ("wswedish", "swedish", "båt BÅT idé IDE"),
    "da": ("wdanish", "danish", "æble ÆBLE øl ØL"),
    "no": ("wnorwegian", "bokmaal", "blåbær BLÅBÆR"),
    "pl": ("wpolish", "polish", "łąka ŁĄKA źródło ŹRÓDŁO"),
    "uk": ("wukrainian", "ukrainian", "ґанок ҐАНОК їжак ЇЖАК"),
}


def sample_of(language):
    """Some 3,000 entries from all over Debian's list."""
    package, name, _ = DEBIAN[language]
    if not (path := Path("/usr/share/dict", name)).exists():
        missing(package)
    with path.open("rb") as file:
        starts = range(0, size := path.stat().st_size - 200, size // 3000)
        lines = [file.read(200).split(b"\n")[1] for start in starts if file.seek(start) >= 0]
    return b"\n".join(lines).decode("latin-1" if language in ("sv", "no") else "utf-8").split("\n")


@pytest.mark.slow
@pytest.mark.parametrize("language", DEBIAN)
def test_debians_lists_fit_their_alphabets_in_each_code_page(saved, caplog, language):
    alphabet, known = Alphabet(language), DEBIAN[language][2].split()
    entries = sample_of(language) + known[::2]
    words = read_word_list(saved("\n".join(entries)), alphabet).words
    assert set(known[1::2]) <= set(words)
    assert set("".join(words)) <= set(alphabet.letters)
    assert len(set(alphabet.letters) - set("".join(words))) <= 4  # such as Q, V and X in Polish
    assert not caplog.text
    for encoding in LANGUAGES[language].encodings[:3]:
        for text in "\n".join(entries), "\n".join(entries).upper():
            data = text.encode(encoding, "ignore")
            guessed = read_word_list(saved(data), alphabet)
            assert guessed == read_word_list(saved(data.decode(encoding)), alphabet), encoding


@pytest.mark.parametrize(
    ("language", "text", "folded"),
    [
        ("fi", "hääyö šakki", "HÄÄYÖ SAKKI"),
        ("cs", "příliš žluťoučký kůň úpěl ďábelské ódy", "PŘÍLIŠ ŽLUŤOUČKÝ KŮŇ ÚPĚL ĎÁBELSKÉ ÓDY"),
        ("el", "λόγος προϊόν καΐκι θάλασσα νερό", "ΛΟΓΟΣ ΠΡΟΙΟΝ ΚΑΙΚΙ ΘΑΛΑΣΣΑ ΝΕΡΟ"),
    ],
)
def test_languages_without_a_debian_list(saved, language, text, folded):
    for encoding in "utf-8", LANGUAGES[language].encodings[0]:
        words = read_word_list(saved(text.encode(encoding)), Alphabet(language)).words
        assert words == sorted(folded.split())


def variant(**keys):
    boards = {"count": 1} | {k: keys.pop(k) for k in ("dice", "letters") if k in keys}
    return load_run_config({"boards": boards, "rules": keys}).variants[0]


@pytest.mark.parametrize("keys", [{"dice": "french"}, {"language": "fr"}, {"dice": "italian"}])
def test_another_languages_game_has_english_words_only_on_purpose(keys):
    assert "CAT" in variant(**keys, dictionary="yawl").rules.words
    assert len(bogglelab.roll(1, **keys)) == 1
    with pytest.raises(InputError, match=r"words are English\. Set rules\.dictionary"):
        variant(**keys)


@pytest.mark.slow
@pytest.mark.parametrize("language", sorted(set(DEBIAN) - {"en", "nl"}))  # Dutch has few accents
def test_debians_lists_are_refused_with_no_language(saved, language):
    with pytest.raises(InputError, match=r"rules\.language"):
        variant(dictionary=saved("\n".join(sample_of(language))))


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_polish_with_no_language_is_refused(saved, encoding):
    with pytest.raises(InputError, match=r"rules\.language"):
        variant(dictionary=saved("żaba\nkot\ndom\n".encode(encoding)))


def test_loan_words_in_an_english_list_lose_their_accents(saved):
    words = variant(dictionary=saved("café\nnaïve\npiñata\ncat\n")).rules.words.words
    assert words == ["CAFE", "CAT", "NAIVE", "PINATA"]


@pytest.mark.parametrize("words", [{"łąka", "żaba", "kot"}, {"кот", "дом"}])
def test_a_list_that_does_not_fit_its_language_is_refused(words):
    with pytest.raises(InputError, match=r"rules\.language.*rules\.encoding.*rules\.spell"):
        variant(dictionary=words, language="fr")


@pytest.mark.parametrize(
    "keys", [{"dice": ["ÑA"] * 16}, {"letters": {"Ñ": 1}}, {"layout": "Ñ./.."}, {"bag": {"Ñ": 16}}]
)
def test_a_tile_loses_its_accent_only_on_purpose(keys):
    with pytest.raises(InputError, match=r"Ñ would become N\. Set rules\.language"):
        bogglelab.roll(1, **keys)
    assert "N" in "".join(bogglelab.roll(9, language="en", seed=1, **keys))


def test_letters_that_no_die_has_bring_a_warning_until_they_are_spelled_out(caplog):
    words = {"Bär", "schön", "Haus", "Tür"}
    spelled = variant(dictionary=words, language="de", spell={"ä": "AE", "Ö": "oe", "Ü": "UE"})
    assert spelled.rules.dictionary.words == ["BAER", "HAUS", "SCHOEN", "TUER"]
    assert not caplog.text
    variant(dictionary=words, language="de")
    assert "No die has Ä, Ö or Ü, so 75% of the words can never appear" in caplog.text


def test_tiles_that_no_word_has_bring_a_warning(caplog):
    variant(letters="uniform", language="sv", dictionary="us")
    assert "No word has the letters Ä, Å, Ö" in caplog.text


def test_preset_dice_bring_the_alphabet_that_they_need(caplog):
    spanish, czech = (
        variant(dice="spanish", dictionary={"año"}),
        variant(dice="czech", dictionary={"kůň"}),
    )
    assert ("Ñ" in spanish.source.tiles, spanish.rules.dictionary.words) == (True, ["AÑO"])
    assert ("Ch" in czech.source.tiles, czech.rules.dictionary.words) == (True, ["KUN"])
    assert not caplog.text
    variant(dice="czech", dictionary={"kůň"}, language="cs")
    assert "No die has Ň or Ů" in caplog.text


@pytest.mark.parametrize(
    "keys",
    [
        {"spell": {"AE": "Ä"}},
        {"spell": {"Ä": "A1"}},
        {"spell": {"Ä": "Ö", "Ö": "OE"}},
        {"encoding": "klingon"},
        {"encoding": "hex"},
    ],
)
def test_bad_spellings_and_encodings_are_refused_by_key(keys):
    with pytest.raises(InputError, match=f"rules.{next(iter(keys))}"):
        variant(**keys)
