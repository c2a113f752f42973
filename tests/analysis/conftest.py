import pytest

from tests.analysis.making import DICE, make_run, unfinished_copy


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("plain"), output={"words": True})


@pytest.fixture(scope="session")
def experiment(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("experiment"), **DICE)


@pytest.fixture(scope="session")
def filtered(tmp_path_factory):
    """The boards of `experiment`, of which only the good ones have rows."""
    keep = {"keep": {"score": "150.."}}
    return make_run(tmp_path_factory.mktemp("filtered"), output=keep, **DICE)


@pytest.fixture(scope="session")
def unfinished(experiment, tmp_path_factory):
    """`experiment` without the second thousand of its first variant."""
    return unfinished_copy(experiment, tmp_path_factory.mktemp("unfinished") / "run", [1])


@pytest.fixture(scope="session")
def empty(experiment, tmp_path_factory):
    return unfinished_copy(experiment, tmp_path_factory.mktemp("empty") / "run", slice(None))


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    """An experiment with bonuses, a tag, every optional column and a metric."""
    return make_run(
        tmp_path_factory.mktemp("game"),
        boards={"count": 300, "seed": 1, "bonuses": {"DL": 2, "TW": 1}},
        rules={"letter_values": "ruzzle"},
        output={"columns": ["cells_used", "best_points"]},
        tags={"british": "uk"},
        metrics={"easy": "british_count / words_5"},
        **DICE,
    )
