"""A resolved variant goes back to a config that resolves to the same variant."""

import tomllib

import pytest

from bogglelab.config.export import to_config, to_toml
from bogglelab.config.run_config import load_run_config

SETTINGS = [
    'boards.dice = "super-big"',
    'boards.dice = "czech"',
    'boards.dice = [["Ing"], ["Ers", "(I|S)"]]\nboards.rows = 2\nboards.cols = 1',
    'boards.letters = {A = 1.5, Qu = 2, "?" = 1}\nboards.layout = "Th./.#"',
    'boards.bag = {E = 12, Th = 4, "#" = 1}\nboards.rows = 2\nboards.cols = 8',
    'rules.letter_values = "ruzzle"\nboards.bonuses = {DL = 2, TW = 1}',
    'rules.letter_values = "ruzzle"\nboards.bonuses = "..d./T.../...D/.t.."',
    'rules.letter_values = "ruzzle"\nrules.length_multiplier = {5 = 1.50, 6 = 20}',
    'rules.adjacency = [["r0c1", "r0c0"]]\nrules.scoring = {3 = 1, 10 = 9}',
    'rules.adjacency = "hex"\nrules.wrap = true\nrules.min_length = 2\nrules.max_length = 7',
    'rules.language = "tr"\nrules.keep_letters = "Å"\nrules.q_is_qu = false',
    'rules.spell = {"Ö" = "OE"}',
    'tags.short = {words = "words.txt", unlisted = true}',
]


def variant_of(config):
    (variant,) = load_run_config(config, {"output.dir": "unused"}).variants
    return variant


@pytest.mark.parametrize("lines", SETTINGS)
def test_every_setting_comes_back(lines, tmp_path, monkeypatch):
    def save(stored):
        (tmp_path / "saved.txt").write_text(stored.words.text)
        return "saved.txt"

    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("cat\nact\ntea\n")
    original = variant_of(
        tomllib.loads(f'boards.count = 9\nboards.seed = 1\nrules.dictionary = "words.txt"\n{lines}')
    )
    assert variant_of(to_config(original, {})) == original
    assert variant_of(tomllib.loads(to_toml(original, {}, save))) == original
