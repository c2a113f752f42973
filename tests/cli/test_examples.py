import json
import tomllib

import pytest

import bogglelab
from bogglelab.config.run_config import load_run_config
from tests.support import ROOT

EXAMPLES = ROOT / "configs"
CONFIGS = sorted(EXAMPLES.glob("*.toml"))


def test_init_offers_exactly_the_configs_of_the_checkout(cli):
    offered = {item["name"]: item["config"] for item in json.loads(cli("init", "--json").stdout)}
    assert offered == {path.stem: path.read_text(encoding="utf-8") for path in CONFIGS}
    assert all(name in cli("init").stdout for name in offered)


def test_the_main_example_is_a_million_new_boards(cli):
    assert tomllib.loads(cli("init", "Dice").stdout) == {
        "boards": {"count": 1_000_000, "seed": 1, "dice": "new"},
        "rules": {"dictionary": "yawl"},
    }


def test_an_unknown_example_suggests_the_nearest(cli):
    result = cli("init", "anyorder")
    assert result.exit_code == 2
    assert 'Did you mean "any-order"?' in result.stderr


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_every_example_is_valid_and_repeatable(path):
    variants = load_run_config(path).variants
    assert {variant.seed for variant in variants} == {1}
    assert load_run_config(tomllib.loads(path.read_text(encoding="utf-8"))).variants == variants


def test_changing_one_face_changes_one_tile_of_a_sixth_of_the_boards():
    before, after = (
        bogglelab.tiles(bogglelab.roll(3000, config=EXAMPLES / "one-face.toml", variant=name))
        for name in ("original", "z-to-s")
    )
    changed = (before.to_numpy() != after.to_numpy()).sum(axis=1)
    assert changed.max() == 1
    assert changed.mean() == pytest.approx(1 / 6, abs=0.03)
