"""Every public function explains its arguments and its result, and its example runs."""

import doctest
import inspect
import re

import matplotlib
import pytest
from matplotlib import pyplot

import bogglelab
from tests.api.public import FUNCTIONS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A working folder with the run that the examples ask about."""
    folder = tmp_path_factory.mktemp("examples")
    config = {"boards": {"count": 10_000, "seed": 1}, "sweep": {"boards.dice": ["classic", "new"]}}
    bogglelab.run(config, out=folder / "outputs/pilot", workers=1, progress=False)
    return folder


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_docstring_explains_each_argument_and_the_result(name):
    text = inspect.getdoc(FUNCTIONS[name])
    arguments = text.split("Args:\n")[1].split("Returns:\n")[0]
    explained = re.findall(r"(?m)^    (\w+): ", arguments)
    assert sorted(explained) == sorted(inspect.signature(FUNCTIONS[name]).parameters)
    assert "Returns:\n" in text


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_gives_what_it_shows(name, folder, monkeypatch):
    monkeypatch.chdir(folder)
    matplotlib.use("Agg")
    text = inspect.getdoc(FUNCTIONS[name])
    example = doctest.DocTestParser().get_doctest(text, {"bogglelab": bogglelab}, name, None, 0)
    report = []
    results = doctest.DocTestRunner().run(example, out=report.append)
    pyplot.close("all")
    assert results.attempted
    assert not results.failed, "".join(report)
