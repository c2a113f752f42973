"""Which solver does the work when the choice is automatic."""

from collections import Counter

import pytest

from bogglelab.generate.roller import Roller
from bogglelab.solver.solver import Solver
from tests.support import config_of


def boards_by_solver(monkeypatch, count, **settings):
    setup, done = config_of(**settings), Counter()

    def count_boards(name):
        method = getattr(Solver, f"_{name}_some")

        def counting(*arguments):
            before = arguments[-2].done
            method(*arguments)
            done[name] += arguments[-2].done - before

        monkeypatch.setattr(Solver, f"_{name}_some", counting)

    count_boards("walk")
    count_boards("sieve")
    Solver(setup.rules).score(Roller(setup.source, 1).boards(0, count))
    return done


def test_a_few_boards_are_walked_rather_than_wait_for_a_sieve(monkeypatch):
    assert boards_by_solver(monkeypatch, 500) == {"walk": 500}


@pytest.mark.parametrize("settings", [{}, {"dice": "master"}, {"letters": "uniform"}])
@pytest.mark.slow
def test_a_full_batch_is_sieved(monkeypatch, settings):
    assert boards_by_solver(monkeypatch, 65_536, **settings)["sieve"] > 65_500


@pytest.mark.slow
def test_boards_of_two_repeated_tiles_go_back_to_the_walk(monkeypatch, tmp_path):
    (tmp_path / "words.txt").write_text("esses\nsesses\nsees\n")
    settings = {"letters": {"E": 1, "S": 1}, "rows": 8, "cols": 8}
    done = boards_by_solver(monkeypatch, 20_000, dictionary=tmp_path / "words.txt", **settings)
    assert done["walk"] > 19_000
