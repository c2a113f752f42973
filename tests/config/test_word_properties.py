"""`where` and `weight`: the properties of words, and what is refused."""

import json
import math
import sys

import pandas as pd
import pytest
import simplemma
import wordfreq

import bogglelab
from bogglelab import InputError
from tests.support import config_of

BOARD = "CATS/QuIEN/ROLP/MUGE"
WORDS = {"cat", "cats", "ran", "run", "quiet", "tiles", "zyxt"}


def weights(**tag):
    [found] = config_of(dictionary=WORDS, tags={"t": tag}).rules.tags
    return dict(zip(found.words.words, found.words.millionths / 10**6, strict=True))


def chosen(where, words=WORDS, **settings):
    return config_of(dictionary=words, where=where, **settings).rules.dictionary.words


def test_zipf_is_wordfreqs_and_zero_for_a_word_that_it_lacks():
    expected = {word.upper(): wordfreq.zipf_frequency(word, "en") for word in WORDS}
    assert weights(weight="zipf") == pytest.approx(expected, abs=0.011)
    assert weights(weight="zipf")["ZYXT"] == 0


def test_spellings_that_fold_to_one_word_add_up():
    tags = {"t": {"weight": "zipf"}}
    [tag] = config_of(dictionary={"côté"}, language="fr", tags=tags).rules.tags
    uses = sum(wordfreq.word_frequency(word, "fr") for word in ("cote", "côte", "coté", "côté"))
    assert tag.words.millionths[0] / 10**6 == pytest.approx(math.log10(uses) + 9, abs=0.02)


def test_inflected_is_what_simplemma_says():
    assert chosen("inflected") == ["CATS", "RAN", "TILES"]
    words = config_of(dictionary="us").rules.dictionary.words[::97]
    expected = [word for word in words if simplemma.lemmatize(word.lower(), "en").upper() == word]
    assert chosen("not inflected", set(words)) == expected


@pytest.mark.slow
def test_an_inflection_is_known_although_folding_took_its_accents():
    assert chosen("inflected", {"élève", "élèves", "forêt", "forêts"}, language="fr") == [
        "ELEVES",
        "FORETS",
    ]


def test_a_language_that_a_package_lacks_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(wordfreq, "available_languages", lambda: {"en": "", "nb": ""})
    with pytest.raises(InputError, match='wordfreq lacks the language "da"'):
        chosen("zipf > 1", {"kat"}, language="da")


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma", None)
    with pytest.raises(InputError, match="pip install wordfreq simplemma"):
        chosen("inflected", {"sheep"}, language="nl")
    assert chosen("length == 4", {"cat", "cats"}) == ["CATS"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.csv", "word,Points\ncat,0.5\ncats,2\nCAT,0.25\n"),
        ("p.csv", "\ufeffword;points\r\ncat;0,5\r\ncats;2\r\n"),
        ("p.tsv", "# notes\nid\tword\tpoints\n1\tcat\t5e-1\n2\tcats\t2.000\n"),
        ("p.json", json.dumps([{"word": "cat", "points": 0.5}, {"word": "cats", "points": 2}])),
    ],
)
def test_a_weight_may_be_a_column_of_the_list(name, text, tmp_path):
    (file := tmp_path / name).write_bytes(text.encode())
    assert weights(words=file, weight="points") == {"CAT": 0.5, "CATS": 2}
    assert weights(words=file, weight="points * length", where="points < 1") == {"CAT": 1.5}


def test_a_dataframes_column_hides_a_built_in_name_and_serves_tags_with_no_words():
    frame = pd.DataFrame({"word": ["cat", "cats", "quiet"], "zipf": [1.5, 7.0, 3.0]})
    tags = {"easy": {"where": "zipf >= 3"}, "w": {"weight": "zipf", "top": 2}}
    found = bogglelab.solve(BOARD, dictionary=frame, tags=tags).to_json()
    assert found["tags"]["easy"] == ["CATS", "QUIET"]
    assert (found["weights"], found["w_count"], found["w_score"]) == (
        {"w": {"CATS": 7, "QUIET": 3}},
        10,
        13,
    )


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", 'line 4: the points of "cats" is missing'),
        ("n/a", 'line 4: the points of "cats" is missing'),
        ("inf", "line 4: .* not a finite number"),
        ("12k", "line 4: .* not a finite number"),
        ('"1,500"', "line 4: .* decimals or thousands"),
        ("2e9", "CATS weighs 2e.09, which is too large"),
    ],
)
def test_a_bad_cell_is_refused_with_its_line(cell, message, tmp_path):
    (file := tmp_path / "p.csv").write_text(f"word,points\ncat,1\n\ncats,{cell}\nrun,3\nran,4\n")
    with pytest.raises(InputError, match=message):
        weights(words=file, weight="points")
    assert weights(words=file, weight="length")["CATS"] == 4


@pytest.mark.parametrize(
    ("tag", "message"),
    [
        ({"weight": "zipff"}, "zipff is not .* Did you mean zipf"),
        ({"weight": "1 / (length - 4)"}, "no finite value for CATS"),
        ({"where": "length > 9"}, "none of the 7 words meets"),
        ({"where": "length"}, "is not a condition"),
        ({"weight": "__import__('os').getpid()"}, "is not allowed"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(tag, message):
    with pytest.raises(InputError, match=message):
        weights(**tag)


def test_weights_times_points_that_could_overflow_are_refused():
    with pytest.raises(InputError, match=r"too large to sum exactly\. CAT weighs"):
        bogglelab.solve(BOARD, dictionary={"cat"}, scoring={3: 10**6}, tags={"t": {"weight": 1e9}})


def test_functions_and_conditionals():
    weight = "min(length, 4) + max(0, 1, abs(-2)) + log(exp(1)) if length > 3 else sqrt(length + 6)"
    assert weights(weight=weight, words={"cat", "quiet"}) == {"CAT": 3, "QUIET": 7}
