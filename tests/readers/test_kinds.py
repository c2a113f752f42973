"""Small files of kinds that real ones take, with answers that a plain solver worked out."""

import json

import pytest

import bogglelab
from bogglelab import InputError
from tests.runner.runs import invoke
from tests.support import CASES

KINDS = CASES / "kinds"


def solved(name, *options):
    return json.loads(invoke("solve", "--file", KINDS / name, "--json", *options).stdout)


def test_phrases_in_a_list_of_blocked_words_are_skipped():
    found = bogglelab.solve("BRAT/DOLH/UTAI/GOSR", exclude=KINDS / "phrase-blocklist.txt")
    assert (found.word_count, found.score) == (270, 395)
    tags = {"blocked": {"words": KINDS / "phrase-blocklist.txt", "unlisted": True}}
    assert list(bogglelab.solve("HOT/AIR", tags=tags).tags["blocked"]) == []


def test_the_dictionarys_format_does_not_reach_other_lists():
    game = {"dictionary": KINDS / "format-leak.txt", "dictionary_format": "words"}
    board, blocked = "GOLD/RATO/SHOL/ETDE", KINDS / "format-leak.block.txt"
    found = bogglelab.solve(board, exclude=blocked, **game)
    assert found.words == ["GOAT", "HOT", "HOTS", "OLD", "RAT"]
    split = bogglelab.solve(board, exclude={"words": blocked, "format": "words"}, **game)
    assert split.words == ["GOAT", "HOTS"]


def test_a_tag_has_its_own_column(saved):
    tags = {"french": {"words": saved("en,fr\ncat,chat\nact,acte\n"), "column": "fr"}}
    assert list(bogglelab.solve("CH/AT", tags=tags).tags["french"]) == ["CHAT"]


def test_hebrews_final_forms_are_its_plain_letters():
    board, words = "שלו/מחמ/כלש", KINDS / "final-letters.txt"
    assert bogglelab.solve(board, dictionary=words, language="he").word_count == 4
    with pytest.raises(InputError, match=r'rules\.language \(perhaps "he"\)'):
        bogglelab.solve(board, dictionary=words)


def test_boards_under_keys_and_rows_with_spaces_in_json():
    found = solved("keyed-boards.json", "--set", "boards.column=board")
    assert [(x["board"], x["score"]) for x in found] == [("MAO/TER/SNI", 247), ("PLU/AES/DTR", 343)]
    (found,) = solved("spaces-in-json.json")
    assert (found["board"], found["score"]) == ("ST#NE/PALER/#IRD#/MONAS/TU#EK", 1372)


def test_lines_of_inflections_among_lone_words_are_read():
    words = bogglelab.solve("EATS/NERI/TONA/DRSL", dictionary=KINDS / "lemma-lines.txt").words
    assert len(words) == 10
    assert {"ATE", "EATEN", "TORE", "TORN"} <= set(words)


def test_a_list_with_arrows_is_refused_with_a_cure_that_works():
    board, words = "EATS/NERI/TONA/DRSL", KINDS / "lemma-arrow.txt"
    with pytest.raises(InputError, match='dictionary_format to "words"'):
        bogglelab.solve(board, dictionary=words)
    assert bogglelab.solve(board, dictionary=words, dictionary_format="words").word_count == 11


@pytest.mark.parametrize("cure", [{"dictionary_format": "first-column"}, {"dictionary_column": 1}])
def test_words_with_marks_for_parts_of_speech_are_refused_with_cures_that_work(cure):
    board, words = "EATS/NERI/TONA/DRSL", KINDS / "pos-mark.txt"
    with pytest.raises(InputError, match=r'"first-column".*dictionary_column'):
        bogglelab.solve(board, dictionary=words)
    found = bogglelab.solve(board, dictionary=words, **cure).words
    assert found == ["ANT", "EAT", "NEAT", "TEA", "TEN", "TONE"]


def test_the_words_of_a_json_record_are_under_its_key_words():
    found = bogglelab.solve("DAT/ERS/BOE", dictionary=KINDS / "json-fields.json").words
    assert found == ["BORE", "DARE", "RATS", "ROBE", "STARE"]


def test_a_tile_with_a_tilde_needs_a_language():
    refusal = invoke("solve", "--file", KINDS / "tile-merge.json")
    assert (refusal.exit_code, "rules.language" in refusal.stderr) == (2, True)
    spanish = "--set", "rules.language=es", "--dictionary", "yawl"
    assert solved("tile-merge.json", *spanish)[0]["board"] == "PIÑ/ETA/SOR"


@pytest.mark.parametrize(
    "name",
    [
        "star-blank.txt",
        "paren-tile.txt",
        "md-bold.md",
        "tuple-rows.txt",
        "dot-hole.txt",
        "affix-tile.txt",
    ],
)
def test_another_notation_gets_a_message_that_shows_ours(name):
    refusal = invoke("solve", "--file", KINDS / name)
    assert refusal.exit_code == 2
    assert '"?" for a blank, "#" for a hole' in refusal.stderr
    assert "CA?/#ThE" in refusal.stderr
