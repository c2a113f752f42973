"""What an editor and a type checker know of the public functions."""

import inspect
import re
import subprocess
import sys
import typing
from types import SimpleNamespace

import pandas as pd
import pytest

from bogglelab.config.keys import KEYS
from bogglelab.config.keywords import FilePath, RunKeywords
from bogglelab.explore.design.design import Design
from bogglelab.readers.dataframes import ArrowData
from tests.api.public import FUNCTIONS
from tests.support import ROOT

PROGRAM = """\
import bogglelab

score: int = bogglelab.solve("CAT/DOG", dictionary="us", min_length=3).score
bogglelab.run("dice.toml", count="1M", time_limit="8h", tags={"common": "words.txt"})
is_sound: bool = bogglelab.verify("outputs/dice").sound
bogglelab.solve("CAT/DOG", dictonary="us")  # wrong
bogglelab.solve("CAT/DOG", min_length="three")  # wrong
bogglelab.faces(count=1000)  # wrong
bogglelab.summery("outputs/dice")  # wrong
words: int = bogglelab.solve("CAT/DOG").words  # wrong
"""


@pytest.mark.slow
def test_a_type_checker_rejects_the_mistakes_in_a_users_program_and_nothing_else(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    rejected = set(map(int, re.findall(r"program\.py:(\d+): error", done.stdout)))
    lines = enumerate(PROGRAM.splitlines(), 1)
    assert rejected == {number for number, line in lines if line.endswith("# wrong")}, done.stdout


def test_every_key_of_a_config_is_a_typed_keyword():
    keywords = {key.field for name, key in KEYS.items() if name != "output.dir"}
    assert set(typing.get_type_hints(RunKeywords)) == keywords


def mentions_any(annotation):
    if typing.is_typeddict(annotation):
        return any(map(mentions_any, typing.get_type_hints(annotation).values()))
    return annotation is typing.Any or any(map(mentions_any, typing.get_args(annotation)))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_public_parameter_or_result_is_any(name):
    named_in_quotes = {
        "pd": SimpleNamespace(DataFrame=pd.DataFrame, Series=list),  # only its stubs are generic
        "Design": Design,
        "ArrowData": ArrowData,
        "FilePath": FilePath,
    }
    annotations = typing.get_type_hints(FUNCTIONS[name], localns=named_in_quotes)
    assert set(annotations) == {*inspect.signature(FUNCTIONS[name]).parameters, "return"}
    assert [key for key, annotation in annotations.items() if mentions_any(annotation)] == []
