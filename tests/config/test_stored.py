import hashlib
import json

import pytest

from bogglelab.config.stored import StoredVariant

stored = StoredVariant.of

WORDS = 'rules.dictionary = "words.txt"'


def test_the_stored_form_is_fixed(variant):
    found = variant(WORDS, 'boards.dice = ["AB", "QuC", "D", "E#"]', "boards.seed = 5")
    assert stored(found).to_json() == {
        "name": None,
        "swept": {},
        "boards": {
            "count": 10,
            "seed": 5,
            "rows": 2,
            "cols": 2,
            "dice": {"name": "custom", "faces": ["A B", "Qu C", "D", "E #"]},
        },
        "rules": {
            "dictionary": {
                "name": "words.txt",
                "words": 4,
                "sha256": hashlib.sha256(b"AT\nCAT\nCATS\nQUIET\n").hexdigest(),
            },
            "adjacency": "standard",
            "min_length": 3,
            "max_length": None,
            "scoring": "standard",
            "q_is_qu": True,
            "language": "en",
            "keep_letters": "",
        },
    }


@pytest.mark.parametrize(
    "line",
    [
        'boards.dice = "super-big"',
        'boards.letters = "dictionary"',
        'boards.bag = {E = 12, Th = 4, "#" = 1}',
        "rules.scoring = {3 = 1, 10 = 9}",
        'rules.language = "tr"\nrules.keep_letters = "Å"\nrules.max_length = 7',
        "sweep.rules.q_is_qu = [false]",
        'boards.file = "boards.txt"',
    ],
)
def test_a_variant_survives_json_with_its_keys_in_any_order(variant, tmp_path, line):
    (tmp_path / "boards.txt").write_text("CAT/DOG\n" * 10)
    original = variant(WORDS, line)
    data = json.loads(json.dumps(stored(original).to_json(), sort_keys=True))
    again = StoredVariant.from_json(data)
    assert again.with_words(lambda _: original.rules.dictionary) == original
    assert str(again) == f"{original.source}; {original.rules}"


def test_counts_and_names_do_not_determine_rows(variant, tmp_path):
    (tmp_path / "copy.txt").write_text("quiet\ncats\ncat\nat\n")
    a = stored(variant(WORDS))
    b = stored(variant('variants.x.rules.dictionary = "copy.txt"', overrides={"boards.count": 9}))
    assert a != b
    assert a.determining() == b.determining()
    assert StoredVariant.differences(a, b) == []


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"boards.dice": "classic"}, ["boards.dice: new → classic"]),
        ({"boards.dice.HLNNRZ": "HLNNRS"}, ["boards.dice: new (HLNNRZ) → altered new (HLNNRS)"]),
        (
            {"boards.letters": "uniform"},
            ["boards.dice: new → none", "boards.letters: none → uniform"],
        ),
        ({"boards.seed": 2, "boards.rows": 3}, ["boards.seed: none → 2", "boards.rows: 4 → 3"]),
        ({"rules.dictionary": "us"}, ["rules.dictionary: words.txt → us"]),
        ({"rules.scoring": {10: 2, 3: 1}}, ["rules.scoring: standard → {3=1, 10=2}"]),
        ({"rules.q_is_qu": False}, ["rules.q_is_qu: true → false"]),
    ],
)
def test_differences_name_the_key_and_both_values(variant, overrides, expected):
    a, b = stored(variant(WORDS)), stored(variant(WORDS, overrides=overrides))
    assert list(map(str, StoredVariant.differences(a, b))) == expected
    assert a.determining() != b.determining()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('boards.dice = ["A", "B", "C", "D"]', 'boards.dice = ["A", "B", "D", "C"]'),
        ("boards.letters = {A = 1, E = 2}", "boards.letters = {A = 1, E = 3}"),
        ("boards.letters = {A = 1}", "boards.letters = {A = 1, E = 3}"),
        ("boards.bag = {A = 8, E = 9}", "boards.bag = {A = 9, E = 8}"),
    ],
)
def test_settings_of_one_name_are_still_told_apart(variant, before, after):
    [found] = StoredVariant.differences(*(stored(variant(WORDS, x)) for x in (before, after)))
    assert found.a != found.b


def test_an_edited_word_list_is_a_difference(variant, tmp_path):
    before = stored(variant(WORDS))
    (tmp_path / "words.txt").write_text("at\ncat\ncats\nquite\n")
    [found] = StoredVariant.differences(before, stored(variant(WORDS)))
    assert found.key == "rules.dictionary"
    assert found.a != found.b
