import numpy as np
import pytest

from bogglelab import InputError
from bogglelab.config import word_keys as words_module
from bogglelab.config.run_config import load_run_config

BASE = 'boards.count = 10\nboards.seed = 1\nrules.dictionary = "words.txt"\n'


@pytest.fixture
def variants(load):
    return lambda text, overrides=None: {v.name: v for v in load(BASE + text, overrides).variants}


@pytest.mark.parametrize(
    "sweep",
    [
        '[sweep]\n"boards.dice" = ["new", "Classic"]\n"rules.min_length" = [3, 4]',
        '[sweep]\nboards.dice = ["new", "classic"]\nrules.min_length = [3, 4]',
        '[sweep.boards]\ndice = ["new", "classic"]\n[sweep.rules]\nmin_length = [3.0, "4"]',
    ],
)
def test_a_sweep_is_every_combination(variants, sweep):
    found = variants(sweep)
    assert list(found) == [f"dice={d},min_length={n}" for d in ("new", "classic") for n in (3, 4)]
    last = found["dice=classic,min_length=4"]
    assert (last.source.name, last.rules.min_length, last.seed) == ("classic", 4, 1)
    assert last.swept == {"dice": "classic", "min_length": 4}


def test_the_base_is_a_variant_only_if_an_empty_one_asks_for_it(variants):
    flat = '[variants.flat]\nrules.adjacency = "orthogonal"\n'
    assert list(variants(flat)) == ["flat"]
    found = variants('[variants."v1.0"]\n' + flat)
    assert {name: v.rules.adjacency for name, v in found.items()} == {
        "v1.0": "standard",
        "flat": "orthogonal",
    }


def test_empty_tables_make_no_experiment(load):
    assert not load(BASE + "[sweep]\n[variants]\n[output]").is_experiment


def test_each_named_variant_is_swept(variants):
    found = variants(
        '[variants.a]\n[variants.b]\nboards.dice = "big"\n[sweep]\nboards.seed = [1, 2]'
    )
    assert list(found) == ["a,seed=1", "a,seed=2", "b,seed=1", "b,seed=2"]
    assert [v.rules.min_length for v in found.values()] == [3, 3, 4, 4]


@pytest.mark.parametrize(
    ("lines", "weights"),
    [
        ("[variants.x]\nboards.letters.E = 14", {"A": 1, "E": 14}),
        ('[variants.x]\n"boards.letters.E" = 14', {"A": 1, "E": 14}),
        ("[variants.x]\nboards.letters.E = 14\nboards.letters.Z = 3", {"A": 1, "E": 14, "Z": 3}),
        ("[variants.x.boards]\nletters.E = 14", {"A": 1, "E": 14}),
        ("[variants]\nx = {boards.letters.E = 14}", {"A": 1, "E": 14}),
        ("[variants.x]\nboards.letters = {E = 14}", {"E": 14}),
        ("[variants.x]\nboards.seed = 2\nboards.letters = {E = 14}", {"E": 14}),
        ("[variants.x.boards.letters]\nE = 14", {"E": 14}),
    ],
)
def test_a_variants_table_replaces_the_bases_but_a_deeper_key_edits_it(variants, lines, weights):
    found = variants("boards.letters = {A = 1, E = 2}\n" + lines)
    assert dict(found["x"].source.weights) == weights


@pytest.mark.parametrize(
    ("line", "column", "expected"),
    [
        ("boards.letters.E = [12, 14.5]", "letters_E", [12.0, 14.5]),
        ('boards.count = [5, "1k", 1e4]', "count", [5, 1000, 10_000]),
        ("rules.q_is_qu = [true, false]", "q_is_qu", [True, False]),
        ('rules.max_length = [8, "none"]', "max_length", [8, 255]),
        ('rules.scoring = ["length", {3 = 1, 5 = 2}]', "scoring", ["length", "3:1 5:2"]),
        ('rules.dictionary = ["US", ["us", "words.txt"]]', "dictionary", ["us", "us+words.txt"]),
        ('rules.exclude = [[], "uk"]', "exclude", ["none", "uk"]),
    ],
)
def test_a_swept_column_has_one_type(variants, tmp_path, line, column, expected):
    (tmp_path / "words.txt").write_text("cat\nzzz\n")
    found = variants(f'boards.letters = "uniform"\n[sweep]\n{line}')
    labels = [variant.swept[column] for variant in found.values()]
    assert [(type(x), x) for x in labels] == [(type(x), x) for x in expected]


def test_long_values_get_short_names_that_survive_a_longer_sweep(variants):
    one, two = (str([faces] * 16) for faces in ("ABCDEF", "ABCDEG"))
    [short] = variants(f"[sweep]\nboards.dice = [{one}]")
    other, same = variants(f"[sweep]\nboards.dice = [{two}, {one}]")
    assert short == same != other
    assert len(short) < 30


def test_an_override_pins_a_swept_key_and_can_extend_a_sweep(variants):
    sweep = "[sweep]\nrules.min_length = [3, 4]\nboards.seed = [1, 2]"
    assert list(variants(sweep, {"boards.seed": 7})) == [
        "min_length=3,seed=7",
        "min_length=4,seed=7",
    ]
    for key in ["sweep.rules.min_length", 'sweep."rules.min_length"']:
        assert list(variants(sweep, {key: [3, 4, 5]}))[-1] == "min_length=5,seed=2"


def test_an_overriding_count_reaches_every_variant_but_other_settings_stay_theirs(variants, caplog):
    text = "[variants.a]\n[variants.b]\nboards.count = 99\nrules.min_length = 5"
    found = variants(text, {"boards.count": 3, "rules.min_length": 4})
    assert [(v.count, v.rules.min_length) for v in found.values()] == [(3, 4), (3, 5)]
    assert "Variant b keeps its own rules.min_length." in caplog.messages


def test_an_override_that_a_sweep_would_undo_is_refused(variants):
    with pytest.raises(InputError, match=r"boards\.letters has no effect"):
        variants('[sweep]\nboards.dice = ["new", "big"]', {"boards.letters": "uniform"})


def test_each_word_list_is_read_once(variants, monkeypatch):
    read, names = words_module.read_word_list, []

    def counting(name, *arguments, **options):
        names.append(getattr(name, "name", name))
        return read(name, *arguments, **options)

    monkeypatch.setattr(words_module, "read_word_list", counting)
    found = variants("""
        [sweep]
        rules.q_is_qu = [true, false]
        rules.min_length = [3, 4]
        rules.dictionary = ["words.txt", "us", ["us", "words.txt"]]
    """)
    assert len(found) == 12
    assert names == ["words.txt", "us"]


def test_a_thousand_variants_are_allowed(variants):
    assert len(variants(f"[sweep]\nboards.seed = {list(range(1000))}")) == 1000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[variants.a]\n[variants.b]\nboards.rows = 9", "variant b: boards.dice: a 9×4 board"),
        ("[variants.a]\nrules.min_lenght = 4", "variant a: unknown key"),
        ('[sweep]\nrules.dictionary = ["us", "gone.txt"]', "variant dictionary=gone.txt: rules"),
        ("[sweep]\nrules.min_lenght = [4]", "Did you mean rules.min_length"),
        ("[sweep]\nmin_length = [4]", "Did you mean rules.min_length"),
        ("[sweep]\nrules.min_length = 4", "needs a list of the values to try"),
        ("[sweep]\nrules.min_length = []", "needs a list of the values to try"),
        ("[sweep]\nrules.min_length = [3, 0]", "0 is too small"),
        ('[sweep]\nboards.dice = ["new", "NEW"]', "lists new twice"),
        ('[sweep]\nboards.dice = ["new"]\nboards.letters = ["uniform"]', "at most one of"),
        ('[sweep]\nboards.seed = [1]\n"boards.seed" = [2]', "given twice"),
        ("[sweep]\noutput.words = [true, false]", "the same for a whole run"),
        ('[variants.a]\noutput.dir = "x"', "the same for a whole run"),
        ("[variants.a]\nboards.seed = 1\n[sweep]\nboards.seed = [2]", "sweeping boards.seed would"),
        ("[[variants]]\nname = 1", "such as [variants.NAME]"),
        ('[variants.""]', "cannot be a name"),
        (f"[sweep]\nboards.seed = {list(range(501))}\nboards.rows = [3, 4]", "1,002 variants"),
        ("".join(f"[variants.v{n}]\n" for n in range(1001)), "the limit is 1,000"),
    ],
    ids=lambda text: text[:40],
)
def test_one_bad_variant_refuses_the_whole_experiment(variants, text, message):
    with pytest.raises(InputError) as refusal:
        variants(text)
    assert message in str(refusal.value)


def test_a_dict_may_sweep_an_array():
    config = {"boards": {"count": 1}, "sweep": {"rules.min_length": np.arange(3, 5)}}
    found = load_run_config(config).variants
    assert [variant.swept for variant in found] == [{"min_length": 3}, {"min_length": 4}]


def test_a_dict_changes_one_die_with_nested_tables():
    variants = {"base": {}, "more-s": {"boards": {"dice": {"HLNNRZ": "HLNNRS"}}}}
    base, changed = load_run_config({"boards": {"count": 1}, "variants": variants}).variants
    assert changed.source.dice == (*base.source.dice[:-1], tuple("HLNNRS"))
