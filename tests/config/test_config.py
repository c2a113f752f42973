from pathlib import Path

import numpy as np
import pytest

from bogglelab import InputError
from bogglelab.config.run_config import load_run_config
from bogglelab.game.sources import Bag, Letters
from bogglelab.results.conditions import Condition, Range


def test_a_count_is_all_that_a_config_needs(load):
    settings = load("[boards]\ncount = 5")
    [only] = settings.variants
    assert (str(only.source), only.count, only.seed, only.name) == ("4×4 new dice", 5, None, None)
    assert str(only.rules) == "yawl words, 3+ letters, standard adjacency, standard scoring"
    assert len(only.rules.dictionary) == 264_061
    assert Path(settings.out) == Path("outputs/study")
    assert (settings.shard_size, bool(settings.keep), settings.words) == (None, False, False)


@pytest.mark.parametrize(
    "written",
    [
        "1_000_000",
        "1e6",
        '"1M"',
        '"1,000,000"',
        '"1 000 000"',
        '"1000k"',
        '"0.001B"',
        '"1 million"',
    ],
)
def test_a_million_is_read_however_it_is_written(load, written):
    assert load(f"boards.count = {written}").variants[0].count == 1_000_000


def test_the_largest_seed_keeps_every_digit(variant):
    assert variant("boards.seed = 9223372036854775807").seed == 2**63 - 1
    assert variant('boards.seed = "9223372036854775807"').seed == 2**63 - 1
    assert variant("boards.seed = 0").seed == 0


@pytest.mark.parametrize(
    ("preset", "side", "min_length", "scoring"),
    [
        ("new", 4, 3, "standard"),
        ("Classic", 4, 3, "standard"),
        ("BIG", 5, 4, "standard"),
        ("master", 5, 4, "standard"),
        ("super-big", 6, 4, "super-big"),
        ("french", 4, 3, "standard"),
    ],
)
def test_a_preset_brings_its_editions_rules(variant, preset, side, min_length, scoring):
    found = variant(f'boards.dice = "{preset}"', 'rules.dictionary = "yawl"')
    assert found.source.shape == (side, side)
    assert (found.rules.min_length, found.rules.scoring) == (min_length, scoring)


def test_rules_that_are_set_beat_the_editions(variant):
    rules = variant(
        'boards.dice = "super-big"', "rules.min_length = 3", 'rules.scoring="Length"'
    ).rules
    assert (rules.min_length, rules.scoring) == (3, "length")


def test_a_lone_q_on_a_die_is_qu_unless_the_rules_say_not(variant):
    assert "Qu" in variant('boards.dice = "french"', 'rules.dictionary = "us"').source.tiles
    french = 'boards.dice = "french"', 'rules.dictionary = "us"'
    assert "Qu" not in variant(*french, "rules.q_is_qu = false").source.tiles


def test_listed_dice_fill_a_square_and_may_differ_in_faces(variant):
    source = variant('boards.dice = ["AB", "HIMNQuU", ["Th", "E"], "C#"]').source
    assert source.shape == (2, 2)
    assert source.dice == (("A", "B"), (*"HIMN", "Qu", "U"), ("Th", "E"), ("C", "#"))


def test_spare_dice_are_allowed(variant):
    source = variant("boards.rows = 3", "boards.cols = 2").source
    assert (source.shape, len(source.dice)) == ((3, 2), 16)


def test_uniform_letters_are_the_languages_alphabet(variant):
    source = variant(
        'boards.letters = "uniform"', 'rules.language = "ES"', 'rules.dictionary = "us"'
    ).source
    assert set(source.tiles) == {*"ABCDEFGHIJKLMNÑOPRSTUVWXYZ", "Qu"}
    assert {weight for _, weight in source.weights} == {1}


def test_dictionary_letters_follow_the_word_lists_frequencies(variant):
    source = variant('boards.letters = "dictionary"', 'rules.dictionary = "words.txt"').source
    counts = {"A": 3, "C": 2, "E": 1, "I": 1, "Qu": 1, "S": 1, "T": 4, "U": 1}
    assert dict(source.weights) == pytest.approx({t: 100 * n / 14 for t, n in counts.items()})


def test_weights_and_bags_drop_zeros_and_ignore_order_and_case(variant):
    letters = variant('boards.letters = {qu = 0.5, E = 12, C = 0, "#" = 1}').source
    assert letters == Letters((4, 4), (("#", 1.0), ("E", 12.0), ("Qu", 0.5)))
    assert variant("boards.bag = {Z = 1, e = 15}").source == Bag((4, 4), (("E", 15), ("Z", 1)))


def test_a_board_file_gives_its_own_count_and_shape(load, tmp_path):
    (tmp_path / "boards.txt").write_text("CAT/DOG\nAAA/BBB\nXYZ/XYZ\n")
    [whole] = load('boards.file = "boards.txt"\nboards.seed = 4').variants
    assert (whole.count, whole.source.shape, whole.seed) == (3, (2, 3), None)
    assert load('boards.file = "boards.txt"\nboards.count = 2').variants[0].count == 2
    with pytest.raises(InputError, match=r"count is 4, but boards\.txt holds only 3"):
        load('boards.file = "boards.txt"\nboards.count = 4')


def test_word_lists_unite_and_exclusions_are_taken_out(variant, tmp_path):
    (tmp_path / "more.txt").write_text("dog\ncat\n")
    (tmp_path / "rude.txt").write_text("Cats\nemu\n")
    rules = variant(
        'rules.dictionary = ["words.txt", "more.txt"]', 'rules.exclude = "rude.txt"'
    ).rules
    assert rules.dictionary.words == ["AT", "CAT", "DOG", "QUIET"]
    assert rules.dictionary_name == "words.txt+more.txt without rude.txt"


def test_the_reading_settings_reach_the_word_list(variant, tmp_path):
    (tmp_path / "mixed.txt").write_text("räv\nOslo\ncat\ndog\n", encoding="utf-8")
    lines = ['rules.dictionary = "mixed.txt"', 'rules.keep_letters = "åäö"']
    assert variant(*lines).rules.dictionary.words == ["CAT", "DOG", "RÄV"]
    assert "OSLO" in variant(*lines, "rules.proper_nouns = true").rules.dictionary
    (tmp_path / "pairs.txt").write_text("cat dog\nemu fox\n")
    lines = ['rules.dictionary = "pairs.txt"', 'rules.dictionary_format = "first-column"']
    assert variant(*lines).rules.dictionary.words == ["CAT", "EMU"]


def test_a_scoring_entry_holds_up_to_the_next(variant):
    points = variant("rules.scoring = {8 = 11, 3 = 1, 10 = 0, 5 = 2}").rules.points
    assert points[2:12] == (0, 1, 1, 2, 2, 2, 11, 11, 0, 0)


def test_inputs_are_relative_to_the_config_but_overrides_to_the_current_folder(
    load, tmp_path, monkeypatch
):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "words.txt").write_text("dog\n")
    monkeypatch.chdir(elsewhere)
    text = 'boards.count = 1\nrules.dictionary = "words.txt"\noutput.dir = "here"'
    assert "CAT" in load(text).variants[0].rules.dictionary
    assert load(text).out == "here"
    assert load(text, {"rules.dictionary": "words.txt"}).variants[0].rules.words.words == ["DOG"]


def test_a_tilde_is_the_home_folder_everywhere(load, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    load('boards.count = 1\nrules.dictionary = "~/words.txt"\noutput.dir = "~/out"')
    settings = load_run_config("~/study.toml")
    assert Path(settings.out) == tmp_path / "out"
    assert "QUIET" in settings.variants[0].rules.dictionary


def test_a_windows_path_finds_its_file(variant, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists" / "few.txt").write_text("emu\n")
    assert variant(r"rules.dictionary = 'lists\few.txt'").rules.words.words == ["EMU"]


def test_output_settings_are_read(load):
    settings = load("""
        boards.count = 10
        [output]
        dir = "s3://bucket/run"
        shard_size = "2k"
        words = true
        keep = {word_count = "80..150", score = "1000..", words_10_plus = 2, words_3 = "..5"}
    """)
    assert (settings.out, settings.shard_size, settings.words) == ("s3://bucket/run", 2000, True)
    assert settings.keep.ranges == (
        Range("score", 1000, None),
        Range("word_count", 80, 150),
        Range("words_10_plus", 2, 2),
        Range("words_3", None, 5),
    )


def test_a_config_pasted_from_a_web_page_is_read(load):
    assert load('boards.count\xa0=\xa05\noutput.dir =\xa0"a\xa0b"').out == "a\xa0b"


def test_a_range_is_read_from_the_command_line():
    def parse_range(text):
        [only] = Condition.parse(text).resolved(["score", "longest_length"], {}).ranges
        return only

    assert parse_range("score=100..200") == Range("score", 100, 200)
    assert parse_range("longest_length = 8..") == Range("longest_length", 8, None)
    for bad in ["score", "score=..", "score=9..1", "score=1-5", "board=1..2", "score=1...5"]:
        with pytest.raises(InputError):
            parse_range(bad)


def test_an_overriding_source_replaces_the_configs(variant):
    found = variant('boards.dice = "big"', overrides={"boards.letters": "uniform"})
    assert (str(found.source), found.rules.min_length) == ("4×4 uniform letters", 3)
    found = variant("boards.letters = {A = 1, E = 2}", overrides={"boards.letters": {"Z": 1}})
    assert found.source.tiles == ("Z",)


def test_a_deeper_key_changes_only_that_entry(variant):
    table = variant("boards.letters = {A = 1, E = 2}", overrides={"boards.letters.e": 14})
    assert table.source.weights == (("A", 1), ("E", 14))
    preset = variant('boards.letters = "uniform"', overrides={"boards.letters.E": 14})
    assert sorted(weight for _, weight in preset.source.weights) == [1] * 25 + [14]
    assert variant(overrides={"rules.scoring.8": 20}).rules.points[6:10] == (3, 5, 20, 20)


def test_a_replaced_die_keeps_its_place_and_the_editions_rules(variant):
    before = variant('boards.dice = "big"').source.dice
    after = variant('boards.dice = "big"', overrides={"boards.dice.SRFAAA": "AAAFRT"})
    assert after.source.dice == (tuple("AAAFRT"), *before[1:])
    assert after.rules.min_length == 4


def test_a_dict_may_hold_python_values(tmp_path):
    (tmp_path / "few.txt").write_text("emu\n")
    rules = {"dictionary": tmp_path / "few.txt", "scoring": {3: np.int8(2)}, "max_length": None}
    settings = load_run_config({"boards": {"count": np.float64(1e3), "seed": None}, "rules": rules})
    [only] = settings.variants
    assert (only.count, only.seed, only.rules.scoring, settings.out) == (
        1000,
        None,
        {3: 2},
        None,
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows_is_read(tmp_path, encoding):
    text = '[boards]\r\ncount = 7\r\n[rules]\r\nkeep_letters = "ÅÄÖ"\r\ndictionary = "us"\r\n'
    (tmp_path / "c.toml").write_bytes(text.encode(encoding))
    [only] = load_run_config(tmp_path / "c.toml").variants
    assert (only.count, only.rules.alphabet.keep_letters) == (7, "ÅÄÖ")
