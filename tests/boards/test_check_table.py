"""`check` on a table, against the reference solver."""

import json
import random

import pandas as pd
import polars as pl
import pytest

import bogglelab
from bogglelab import InputError
from tests import reference_games
from tests.solver.games import random_mixture
from tests.support import bogglelab as command

BOARD = "CATS/QuIEN/ROLP/MUGE"


def verdict(game, board, word):
    keys = dict(game.keys)
    shortest, longest = keys.pop("min_length"), keys.pop("max_length")
    paths = reference_games.all_paths(str(board), {word}, board.bonus_text, **keys)
    if len(word) < shortest:
        return "too-short", 0
    if longest and len(word) > longest:
        return "too-long", 0
    if not paths:
        return "not-on-board", 0
    return ("", max(paths[word].values())) if word in game.words else ("not-a-word", 0)


def test_verdicts_are_those_of_the_reference(monkeypatch):
    monkeypatch.setattr("bogglelab.boards.check_table._BOARDS_IN_A_GROUP", 5)
    seen = set()
    for seed in range(20):
        game, rng = random_mixture(seed, (3, 3), (2, 4)), random.Random(seed)
        words = [*sorted(game.words), "AB", "BA", "CAB", "FED", "A1"]
        asked = [(rng.choice(list(game.boards)), rng.choice(words)) for _ in range(60)]
        table = pd.DataFrame([board.to_json() | {"word": word.lower()} for board, word in asked])
        keys = {key: value for key, value in game.keys.items() if value is not None}
        keys["scoring"] = keys["scoring"] or "none"
        found = bogglelab.check(table, dictionary=set(game.words), q_is_qu=False, **keys)
        expected = [verdict(game, board, word) for board, word in asked]
        assert list(zip(found["reason"].fillna(""), found["points"], strict=True)) == expected, seed
        assert found["valid"].equals(found["reason"].isna())
        seen |= set(found["reason"].fillna(""))
    assert seen == {"", "too-short", "too-long", "not-on-board", "not-a-word"}


def test_a_frame_of_several_shapes_keeps_its_order_index_and_own_columns():
    table = pd.DataFrame(
        {"board": [BOARD, "CA/TS", BOARD], "word": ["quiet", " Cats ", ""], "points": [7, 8, 9]},
        index=[5, 5, 1],
    )
    found = bogglelab.check(table)
    assert found.index.tolist() == [5, 5, 1]
    assert found["points"].tolist() == [2, 1, 0]
    assert found.iloc[:, :3].to_numpy().tolist() == table.to_numpy().tolist()
    assert bogglelab.check(pl.DataFrame(table.to_dict("list")))["valid"].tolist() == [1, 1, 0]
    assert bogglelab.check(table[:0]).empty


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"board": [BOARD]}, 'no column "word"'),
        ({"board": [BOARD, "C4/TS"], "word": ["cat", "cat"]}, "position 1: cannot read"),
        ({"board": [BOARD, BOARD], "word": ["cat", None]}, "position 1: its word is"),
    ],
)
def test_a_bad_table_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        bogglelab.check(pd.DataFrame(columns))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_file_gives_its_rows_and_the_exit_code_of_one_board(suffix, tmp_path):
    table = pd.DataFrame({"board": [BOARD, "NU/LL"], "player": ["a", "b"], "word": ["cat", "null"]})
    file = tmp_path / f"log.{suffix}"
    if suffix == "jsonl":
        table.to_json(file, orient="records", lines=True)
    else:
        getattr(table, f"to_{suffix}")(file, index=False)
    done = command("check", "--file", file, "--json")
    expected = table.assign(valid=True, reason=None, points=1).to_dict("records")
    assert (done.returncode, json.loads(done.stdout)) == (0, expected)
    done = command("check", "--file", file, "--min-length", 4)
    assert (done.returncode, "too-short" in done.stdout) == (1, True)
