"""Small real runs, in the states that an answer has to cope with."""

import json
import shutil

import pandas as pd
from typer.testing import CliRunner

import bogglelab
from bogglelab.cli.app import build_app

DICE = {"sweep": {"boards.dice": ["new", "classic"]}}
QUESTION = {"dud": "word_count < 30", "long": "longest_length >= 9"}
HOSTILE_FOLDER = "it's [new] a=b *"
HOSTILE_NAMES = ["<script>alert(1)</script>", "_$x^$ & 'y'; DROP TABLE boards; -- {{ 7*7 }}"]


def make_run(out, count=3000, seed=1, *, boards=None, rules=None, output=None, **experiment):
    config = {
        "boards": {"count": count, "seed": seed} if boards is None else boards,
        "rules": {"dictionary": "us", **(rules or {})},
        "output": {"shard_size": 1000, **(output or {})},
        **experiment,
    }
    return bogglelab.run(config, out=out, workers=1, progress=False)


def make_hostile_run(parent):
    first, second = HOSTILE_NAMES
    variants = {first: {}, second: {"rules": {"min_length": 4}}}
    return make_run(parent / HOSTILE_FOLDER, 500, variants=variants)


def shard_files(run):
    return sorted((run / "boards").iterdir())


def unfinished_copy(run, out, missing):
    """As if the shards at those positions had not been solved yet."""
    shutil.copytree(run, out)
    for file in pd.Series(shard_files(out)).iloc[missing]:
        file.unlink()
    (out / "words.parquet").unlink()
    return out


def rows_of(run):
    return pd.read_parquet(run / "boards")


def invoke(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def answer(*arguments):
    """What a command prints with --json, which must be strict JSON."""
    result = invoke(*arguments, "--json")
    assert result.exit_code == 0, result.stderr

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(result.stdout, parse_constant=refuse)
