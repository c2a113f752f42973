"""The keys of other games: layouts, bonuses, points, tags and metrics."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

from bogglelab import InputError
from bogglelab.config.export import to_config
from bogglelab.config.run_config import load_run_config
from bogglelab.config.stored import StoredVariant
from bogglelab.game.board import Board, Shape
from bogglelab.game.sources import BonusCounts
from bogglelab.solver.solver import Solver

WORDS = 'rules.dictionary = "words.txt"'
VALUES = 'rules.letter_values = "ruzzle"'
UNIFORM = 'boards.letters = "uniform"'


@pytest.mark.parametrize(
    "written",
    ['"#.E/Qu.(I|S)"', '"#.e/qu.(s|i)"', '["# . E", "Q . (I|S)"]', '"""\n#.E\nQu.(I|S)\n"""'],
)
def test_a_layout_sets_the_shape_and_what_stays_put(variant, written):
    source = variant(WORDS, f"boards.layout = {written}").source
    assert (source.shape, source.open_cells) == ((2, 3), (1, 4))
    assert source.fixed == ((0, "#"), (2, "E"), (3, "Qu"), (5, "(I|S)"))


def test_letter_values_switch_off_points_by_length_unless_they_are_asked_for(variant):
    assert set(variant(WORDS, VALUES, 'boards.dice = "big"').rules.points) == {0}
    points = variant(WORDS, VALUES, 'rules.scoring = "ruzzle"').rules.points
    assert points[4:11] == (0, 5, 10, 15, 20, 25, 25)


def test_word_hunt_gives_its_published_points(variant):
    points = variant(WORDS, 'rules.scoring = "word-hunt"').rules.points
    assert points[3:11] == (100, 400, 800, 1400, 1800, 2200, 2600, 3000)


@pytest.mark.parametrize(
    ("values", "tile", "spelled", "expected"),
    [
        ('"ruzzle"', "Qu", "QU", 12),
        ('"scramble"', "Qu", "QU", 10),
        ('"ruzzle"', "(I|Z)", "Z", 10),
        ('"ruzzle"', "?", "Z", 0),
        ('{a = 1, q = 7, u = 2, "?" = 3, "(u|a)" = 20}', "Qu", "QU", 9),
        ('{a = 1, q = 7, u = 2, "?" = 3, "(u|a)" = 20}', "?", "Q", 3),
        ('{a = 1, q = 7, u = 2, "?" = 3, "(u|a)" = 20}', "(A|U)", "A", 20),
    ],
)
def test_a_tile_is_worth_its_own_entry_or_else_its_letters(
    variant, values, tile, spelled, expected
):
    rules = variant(WORDS, "boards.letters = {A = 1}", f"rules.letter_values = {values}").rules
    assert rules.tile_value(tile, spelled) == expected


def test_multipliers_are_exact_and_a_words_points_are_rounded_down_once(variant):
    table = "rules.length_multiplier = {3 = 1.15, 5 = 2}"
    rules = variant(WORDS, table, UNIFORM, VALUES, overrides={"rules.letter_values.T": 95}).rules
    cat = Board(Shape(1, 3), tuple("CAT"))
    assert rules.multipliers[2:7] == (1, Fraction(23, 20), Fraction(23, 20), 2, 2)
    assert Solver(rules).solve(cat).points["CAT"] == 115  # floats make 114.99…
    assert (
        Solver(rules).solve(replace(cat, bonuses=(2, 3, 4))).points["CAT"] == 745
    )  # (12 + 1 + 95) × 6 × 1.15


def test_a_tag_takes_any_form_of_list_and_its_options_can_be_set_alone(load):
    text = f"""
        boards.count = 1
        {WORDS}
        tags.short = "words.txt"
        tags.rude = {{words = ["words.txt", "rude"], unlisted = true}}
        variants.a = {{}}
        variants.b.tags.short.unlisted = true
        sweep."tags.rude.unlisted" = [false]
    """
    settings = load(text)
    found = [[(tag.name, tag.unlisted) for tag in v.rules.tags] for v in settings.variants]
    assert found == [[("rude", False), ("short", False)], [("rude", False), ("short", True)]]
    assert settings.variants[0].swept == {"tags_rude_unlisted": False}
    names = [column.name for column in settings.columns]
    assert names[-4:] == ["rude_count", "rude_score", "short_count", "short_score"]


def test_swept_bonuses_are_labelled_apart_from_each_boards_own(load):
    settings = load(
        f'boards.count = 1\n{WORDS}\n{VALUES}\nsweep."boards.bonuses" = ["none", {{tw = 2}}]'
    )
    assert [v.swept for v in settings.variants] == [
        {"bonuses_setting": x} for x in ("none", "TW:2")
    ]
    assert [v.source.random_bonuses for v in settings.variants] == [None, BonusCounts(TW=2)]
    assert "bonuses" in [column.name for column in settings.columns]


NEW = [
    f'{UNIFORM}\nboards.layout = "donut"',
    'boards.layout = "Th./.(I|S)"',
    f'{VALUES}\nboards.bonuses = "..d./T.../...D/.t.."',
    f"{VALUES}\nboards.bonuses = {{DL = 2, TW = 1}}",
    'rules.adjacency = "hex"',
    'rules.adjacency = [["r0c1", "r0c0"], ["R1C1", "r0c0"]]',
    "rules.wrap = true",
    'rules.scoring = "word-hunt"',
    "boards.bag = {A = 9, E = 9}\nrules.letter_values = {A = 1, E = 2}",
    f"{VALUES}\nrules.length_multiplier = {{5 = 1.50, 6 = 20}}",
    'boards.letters = {A = 1, "?" = 1}',
    'boards.dice = ["A(I|S)"]',
    'tags.short = {words = "words.txt", unlisted = true}',
]


@pytest.mark.parametrize("lines", NEW)
def test_a_setting_added_since_format_1_is_stored_whole_and_tells_runs_apart(variant, lines):
    found, plain = variant(WORDS, lines), StoredVariant.of(variant(WORDS))
    stored = StoredVariant.from_json(json.loads(json.dumps(StoredVariant.of(found).to_json())))
    assert stored.with_words(lambda _: found.rules.dictionary) == found

    differences = plain.differences(stored)
    assert differences
    assert all(difference.a != difference.b for difference in differences)


@pytest.mark.parametrize("lines", NEW)
def test_a_stored_runs_settings_give_the_same_game_again(variant, lines):
    found = variant(WORDS, lines)
    assert load_run_config(to_config(found, {})).variants == (found,)


def test_a_new_key_at_its_default_changes_nothing_that_is_stored(variant):
    defaults = [
        "rules.wrap = false",
        'rules.letter_values = "none"',
        'boards.layout = "..../..../..../...."',
    ]
    stored = [StoredVariant.of(variant(WORDS, *lines)).to_json() for lines in ([], defaults)]
    assert stored[0] == stored[1]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('boards.layout = "donut"', "needs 20 dice, but there are only 16"),
        ('boards.layout = "dount"', 'Did you mean "donut"'),
        ('boards.layout = ".../.."', "row 2 has 2 cells"),
        ('boards.layout = "..1"', '"1" is not a letter'),
        ('boards.layout = "../.."\nboards.rows = 3', "it is 2×2"),
        ("boards.bonuses = {DL = 1}", "Set rules.letter_values"),
        (f"{VALUES}\nboards.bonuses = {{DL = 17}}", "17 bonuses do not fit in 16 cells"),
        (f"{VALUES}\nboards.bonuses = {{QL = 1}}", '"QL" is no bonus'),
        (f'{VALUES}\nboards.bonuses = "..d/T.."', "do not fit a 4×4 board"),
        (f'{VALUES}\nboards.bonuses = "x./.."\nboards.layout = "../.."', "'x' is no bonus"),
        (f'{VALUES}\nboards.bonuses = "d./.."\nboards.layout = "#./.."', "r0c0 has a bonus, but"),
        ("rules.letter_values = {A = 1}", "no value for the tile B"),
        ('rules.letter_values = "scramble"\nrules.q_is_qu = false\n' + UNIFORM, "for the tile Q"),
        ("rules.length_multiplier = {5 = 2}", "Set rules.letter_values"),
        (f"{VALUES}\nrules.length_multiplier = {{5 = -1}}", "is not from 0 to 1,000"),
        ('rules.wrap = true\nrules.adjacency = "none"', "mean nothing in any-order play"),
        ('rules.wrap = true\nrules.adjacency = "hex"\nboards.rows = 3', "even number of rows"),
        ('rules.adjacency = [["r0c0", "r0c0"]]', "pair 1 is not two different cells"),
        ('rules.adjacency = [["r0c0", "r4c0"]]', "r4c0, which a 4×4 board lacks"),
        ('tags.word = "us"', "already a column word_count"),
        ('tags.a = "us"\ntags.A = "uk"', "already a column a_count"),
        ('tags."my tag" = "us"', "cannot name a tag"),
        ("tags.a = {unlisted = true}", "the tag has no words"),
        ('tags.a = {words = "us", tpo = 5}', 'Did you mean "top"'),
        ('variants.a = {}\nvariants.b.tags.x = "us"', "only one has the tag x"),
        ('output.columns = ["cell_used"]', 'Did you mean "cells_used"'),
        ('output.keep = "rude_count == 0"', "rude_count is not a column of numbers"),
        ('output.keep = "score + 1"', "neither a condition"),
        ('metrics.score = "word_count"', "already a column score"),
        ('metrics.a = "score"\nmetrics.a_low = "score"', "already a column a_low"),
        ('variants.a.metrics.x = "score"', r"the same for a whole run. Set it in \[metrics\]"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(load, lines, message):
    with pytest.raises(InputError, match=message):
        load(f"boards.count = 1\n{WORDS}\n{lines}")
