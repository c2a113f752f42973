"""The examples in the pages on configs, commands and Python are true."""

import re
import shlex
import tomllib

import pytest

from bogglelab.config.keys import KEYS
from bogglelab.config.run_config import load_run_config
from tests.support import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_configs_are_valid():
    configs = ({"boards": {"count": 1}} | tomllib.loads(t) for t in blocks("config.md", "toml"))
    loaded = list(map(load_run_config, configs))
    assert [len(settings.variants) for settings in loaded] == [1, 1, 8]
    assert "no-diagonals,dice=new,min_length=3" in [variant.name for variant in loaded[2].variants]


def test_every_key_and_every_command_is_described(cli):
    assert [key for key in KEYS.values() if f"`{key.field}`" not in page("config.md")] == []
    listing = cli("--help").stdout.partition("Commands:")[2]
    commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert "solve" in commands
    assert [name for name in commands if f"`{name}" not in page("commands.md")] == []


@pytest.mark.parametrize("block", blocks("commands.md", "console"), ids=lambda b: b.split()[2])
def test_a_command_prints_what_the_page_shows(cli, block):
    command, _, shown = block.partition("\n")
    assert cli(*shlex.split(command)[2:]).stdout == shown


@pytest.mark.slow
def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("python.md", "python")), names := {})
    assert len(names["rows"]) == 20_000


@pytest.mark.slow
def test_the_page_on_players_recovers_the_curve_of_its_simulated_log():
    exec("\n".join(blocks("players.md", "python")), names := {})
    assert [names[factor] for factor in "abc"] == pytest.approx([-2, -0.5, 1], abs=0.25)
    assert len(names["tomorrow"]) == 7
