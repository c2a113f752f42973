import contextlib
import datetime
import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bogglelab import InputError
from bogglelab.config.document import parse_value
from bogglelab.config.keys import KEYS
from bogglelab.config.run_config import load_run_config
from bogglelab.config.stored import StoredVariant

REFUSALS = {
    "boards.cuont = 1": "Did you mean boards.count?",
    "boards.Seed = 1": "Did you mean boards.seed?",
    "boards.columns = 1": "Did you mean boards.cols?",
    "rules.seed = 1": "Did you mean boards.seed?",
    "seed = 1": "Did you mean boards.seed?",
    "rules.min-length = 1": "Did you mean rules.min_length?",
    "[rule]\nmin_length = 1": "Did you mean the table [rules]?",
    "[ouput]": "Did you mean the table [output]?",
    "output.zzz = 1": "[output] takes dir, shard_size, keep, words, columns.",
    "rules = 3": "rules must be a table",
    "boards.seed = -1": "boards.seed: -1 is too small",
    "boards.seed = 9223372036854775808": "the limit is 9,223,372,036,854,775,807",
    "boards.seed = true": "boards.seed: true is not a number",
    "boards.seed = 1.5": "not a whole number",
    "boards.seed = nan": "not a number",
    "boards.seed = 100.000": "For thousands, use 100000.",
    'boards.seed = "1,5"': "not a number",
    'boards.dice = "clasic"': 'Did you mean "classic"?',
    'boards.dice = "gone/dice.txt"': f"gone{os.sep}dice.txt. Check the path.",
    'boards.dice = ["AB", "CD"]': "a 4×4 board needs 16 dice, but there are only 2",
    'boards.dice = ["A1"]': '"1" is not a letter',
    "boards.dice = []": "an empty list is not a preset",
    "boards.rows = 5": "a 5×4 board needs 20 dice",
    'boards.dice = "new"\nboards.letters = "uniform"': "at most one of dice, letters, bag and file",
    'boards.letters = "even"': '"uniform", "dictionary", or a table',
    "boards.letters = {A = -1}": "boards.letters: A: -1 is not a weight",
    "boards.letters = {A = inf}": "not a number",
    "boards.letters = {A = 0}": "no tile is above 0",
    "boards.letters = {Q = 1, Qu = 2}": "given twice",
    "boards.letters = {ABCDE = 1}": "at most 4 letters",
    '"boards.letters.E" = 14': "no table in which to change E",
    '"boards.dice.ZZZZZZ" = "AAAAAA"': "no die ZZZZZZ",
    'boards.letters = "uniform"\nboards.rows = 101\nboards.cols = 100': "the limit is 10,000",
    "boards.bag = {E = 15}": "needs 16 tiles, but the bag holds 15",
    "boards.bag = {E = 1e6, A = 1}": "the limit is 1,000,000",
    'boards.file = "gone.txt"': "boards.file: there is no file",
    'rules.dictionary = "yawll"': 'Did you mean "yawl"?',
    "rules.dictionary = []": "the list is empty",
    'rules.dictionary = "words.txt"\nrules.exclude = "words.txt"': "every word",
    'rules.adjacency = "orthoganal"': 'Did you mean "orthogonal"?',
    "rules.min_length = 0": "use 1 or more",
    "rules.max_length = 2": "less than rules.min_length (3)",
    "rules.scoring = {long = 1}": '"long" is not a number',
    'rules.scoring = {3 = 1, "03" = 2}': "3 is given twice",
    "rules.q_is_qu = 1": "not true or false",
    'rules.language = "xx"': "is not a choice",
    'rules.keep_letters = "Å1"': "not only letters",
    'output.keep = {scor = "1.."}': "Did you mean score?",
    'output.keep = {score = "9..1"}': 'Did you mean "1..9"?',
    "output.shard_size = 0": "use 1 or more",
    "boards.dice = new": "line 2: `boards.dice = new` is not valid TOML. Put the value in quotes.",
    "boards.dice = “new”": "Use straight quotes",
    "boards.seed = 1,000": "Write thousands as 1_000_000.",
    "rules.q_is_qu = False": "in small letters",
    "boards.count = 2": "Give each key and each table once.",
    r'rules.dictionary = "C:\Users\words.txt"': "single quotes",
    r'rules.dictionary = "lists\new.txt"': "single quotes",
    "```": "Markdown",
    "seed: 1": "a config is TOML",
    "x = " + "[" * 5000: "too deeply nested",
    "x = " + "9" * 5000: "too large",
    "#" * 2**20: "1 MB",
}


@pytest.mark.parametrize("text", REFUSALS, ids=lambda text: text[:50])
def test_a_mistake_gets_one_line_that_names_the_file_and_the_fix(load, text):
    with pytest.raises(InputError) as refusal:
        load(f"boards.count = 1\n{text}")
    message = str(refusal.value)
    assert REFUSALS[text] in message
    assert "study.toml" in message
    assert "\n" not in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "boards.count is missing"),
        ("boards.count = -5", "boards.count: -5 is too small"),
        ("boards.count = 1.1e13", "the limit is 10,000,000,000,000"),
        ("boards.count = 1e999999", "the limit is 10,000,000,000,000"),
        ("boards.count = 1e13\nsweep.boards.seed = [1, 2]", "add up to 20,000,000,000,000"),
        ("boards.count = 1_000_001\noutput.shard_size = 1", "1,000,001 files"),
    ],
)
def test_the_size_of_a_run_is_bounded(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_too_many_distinct_tiles_are_refused():
    tiles = {a + b: 1 for a in "ABCDEFGHIJKLMNOP" for b in "abcdefghijklmnop"}
    with pytest.raises(InputError, match="256 distinct tiles; the limit is 255"):
        load_run_config({"boards": {"count": 1, "letters": tiles}})


@pytest.mark.parametrize("config", ["gone.toml", ".", "", "a\0b", "x" * 5000, 5, ["a.toml"]])
def test_a_config_that_is_no_file_is_refused(config):
    with pytest.raises(InputError, match="config"):
        load_run_config(config)


def test_a_set_value_is_toml_or_else_text():
    assert parse_value('["us", "uk"]') == ["us", "uk"]
    assert parse_value("5e6") == 5_000_000
    for text in ["us", "2024-01-31", "100..200", "1\nother = 2", "", "my words.txt"]:
        assert parse_value(text) == text


WORDS = ["new", "uniform", "none", "E", "Qu", "#", "AB", "3", "1..", "score", "~", ".", "es", "1k"]
texts = st.sampled_from(WORDS) | st.text(max_size=6).filter(lambda text: "/" not in text)
scalars = st.one_of(
    texts, st.integers(-2, 20), st.integers(), st.floats(), st.booleans(), st.none(),
    st.decimals(), st.binary(max_size=3), st.just(datetime.date(2020, 1, 1)),
)  # fmt: skip
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(texts | st.integers(), inner, max_size=3)
    ),
    max_leaves=6,
)
keys = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "", "sweep.", "variants.a.", "variants."]),
    st.sampled_from([*KEYS, "boards", "sweep", "variants", ""]),
    st.just("") | texts.map(".{}".format),
)
PIECES = [*KEYS, *WORDS, "[sweep]\n", "[variants.a]\n", " = ", "\n", *"\"'[]{},.=\\", "1e9", "-"]
lines = st.builds("{} = {}\n".format, keys, st.sampled_from(["1", '"new"', "{E = 2}", "[3, 4]"]))
fuzz = settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])


@fuzz
@given(st.dictionaries(keys, values, max_size=3))
def test_any_values_give_settings_or_an_input_error(load, overrides):
    with contextlib.suppress(InputError):
        found = load('boards.count = 1\nrules.dictionary = "words.txt"', overrides)
        assert all(variant.count > 0 and variant.source.tiles for variant in found.variants)


PLAUSIBLE = {
    "boards.dice": ["big", ["A"], ["Q", "ß#", "İı", ["Th", "é"]], "words.txt"],
    "boards.dice.AAEEGN": ["Q", "", ["É"], "1"],
    "boards.letters": ["uniform", "dictionary", {"ß": 1, "q": 1e-100}, {"#": 1}],
    "boards.letters.Q": [0, 1e100],
    "boards.bag": [{"Q": 1}, {"i": 9, "I": 9}],
    "boards.bag.Qu": [0, 16],
    "boards.rows": [1, 2, 10_000],
    "boards.cols": [1, 2],
    "rules.language": ["tr", "ru", "de"],
    "rules.keep_letters": ["ß", "ŉǆ", "字", "é"],
    "rules.q_is_qu": [False],
    "rules.scoring.1": [0, 10**9],
    "rules.max_length": [1, 3, "none"],
}
plausible = st.sampled_from([(key, v) for key, choices in PLAUSIBLE.items() for v in choices])


@fuzz
@given(st.lists(plausible, max_size=3), st.lists(plausible, max_size=2))
def test_any_mix_of_settings_is_refused_or_can_be_stored(load, base, swept):
    overrides = dict(base) | {f"sweep.{key}": [value] for key, value in swept}
    with contextlib.suppress(InputError):
        [found] = load('boards.count = 1\nrules.dictionary = "words.txt"', overrides).variants
        stored = StoredVariant.of(found)
        assert StoredVariant.from_json(json.loads(json.dumps(stored.to_json()))) == stored


@fuzz
@given(st.lists(lines | st.sampled_from(PIECES) | texts, max_size=8).map("".join))
def test_any_text_gives_settings_or_an_input_error(load, text):
    with contextlib.suppress(InputError):
        found = load(text, {"boards.count": 1, "rules.dictionary": "us"})
        assert all(variant.count == 1 for variant in found.variants)
