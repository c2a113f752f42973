"""The commands for boards at hand, under the rules of other games."""

import csv
import io
import json

import pandas as pd
import pytest

import bogglelab
from tests import reference_games

WORDS = ["ACT", "CAST", "CAT", "CATS", "SAT", "SCAT", "TACT"]
VALUES = {"A": 1, "C": 3, "S": 2, "T": 5}
CONFIG = """
[rules]
dictionary = "words.txt"
adjacency = "hex"
letter_values = {A = 1, C = 3, S = 2, T = 5}
[tags]
pet = {words = "pets.txt", unlisted = true}
"""
BOARD, BONUSES, GAME = "CA#/T?S", "d../.T.", ["--config", "game.toml"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("\n".join(WORDS))
    (tmp_path / "pets.txt").write_text("cat\nrat\n")
    (tmp_path / "game.toml").write_text(CONFIG)
    return tmp_path


def expected(board=BOARD, bonuses=BONUSES):
    rules = {"adjacency": "hex", "scoring": {}, "letter_values": VALUES}
    return reference_games.solve(
        board, WORDS, bonuses, tags={"pet": (["CAT", "RAT"], True)}, **rules
    )


def test_json_has_points_tags_and_hints(cli):
    found = json.loads(cli("solve", BOARD, *GAME, "--bonuses", BONUSES, "--json").stdout)
    right = expected()
    assert found.pop("bonuses") == BONUSES
    assert found.pop("tags") == {"pet": ["CAT", "RAT"]}
    assert found.pop("cell_words") == {
        f"r{row}c{col}": {"uses": uses, "starts": starts}
        for (row, col), (uses, starts) in right["cell_words"].items()
    }
    assert {"points", "cells_used", "best_word", "pet_count", "pet_score"} < found.keys()
    assert found == {name: right[name] for name in found}


def test_the_grid_shows_bonuses_holes_hexagons_and_hints(cli):
    shown = cli("solve", BOARD, *GAME, "--bonuses", BONUSES, "--hints").stdout
    right = expected()
    assert shown.startswith("C:DL  A     #\n   T     ?:TW  S\n")
    hints = [f"{starts}/{uses}" for uses, starts in right["cell_words"].values()]
    assert shown.split("use it:")[1].split()[:6] == hints
    assert f"pet: 2 words, {right['pet_score']} points\n  CAT RAT" in shown
    assert f"The best is {right['best_word']}, for {right['best_points']} points." in shown


def test_check_and_play_score_a_word_on_its_best_path(cli):
    right, options = expected(), [*GAME, "--bonuses", BONUSES, "--json"]
    cat, rat = json.loads(cli("check", BOARD, "cat", "rat", *options).stdout)
    assert (cat["points"], cat["tags"]) == (right["points"]["CAT"], ["pet"])
    assert tuple(map(tuple, cat["path"])) in right["paths"]["CAT"]
    assert (rat["valid"], rat["tags"]) == (False, ["pet"])
    game = json.loads(cli("play", "--board", BOARD, *options, input="cat\n").stdout)
    assert (game["score"], game["bonuses"]) == (cat["points"], BONUSES)


def test_a_file_gives_csv_with_a_runs_columns_and_the_words(cli):
    boards = [BOARD, "SAT/ACT", "SSS/SSS"]
    options = [*GAME, "--bonuses", BONUSES, "--set", "output.columns=cells_used", "--csv"]
    done = cli("solve", "--file", "-", *options, input="\n".join(boards))
    for number, row in enumerate(csv.DictReader(io.StringIO(done.stdout))):
        right = expected(boards[number]) | {"board_id": number, "bonuses": BONUSES}
        right |= {"words": " ".join(right["words"]), "longest_word": right["longest_word"] or ""}
        assert row == {name: str(right[name]) for name in {*row, "cells_used", "pet_count"}}
    assert number == 2


def test_a_table_brings_its_own_bonuses_from_a_file_or_a_frame(cli):
    log = pd.DataFrame({"board": ["SS/SS"] * 2, "today": [BOARD, "SAT/AC(S|T)"]}, index=[7, 3])
    log["Bonuses"] = [BONUSES, None]
    scores = [expected()["score"], expected("SAT/AC(S|T)", None)["score"]]
    frame = bogglelab.score_boards(log, config="game.toml", column="today", columns=["best_word"])
    assert frame["score"].to_dict() == dict(zip([7, 3], scores, strict=True))
    assert (frame["bonuses"][7], frame["best_word"][7]) == (BONUSES, expected()["best_word"])
    with pytest.raises(bogglelab.InputError, match="their own bonuses"):
        bogglelab.score_boards(log, config="game.toml", column="today", bonuses=BONUSES)

    log.to_csv("log.csv")
    done = cli("solve", "--file", "log.csv", *GAME, "--set", "boards.column=today", "--json")
    assert [record["score"] for record in json.loads(done.stdout)] == scores


def test_rolled_bonuses_are_those_of_the_run_and_a_percentile_needs_some(cli, folder):
    boards = "[boards]\ncount = 30\nseed = 2\nbag = {A = 3, C = 3, T = 3}\nlayout = '..#/.S.'\n"
    (folder / "game.toml").write_text(boards + "bonuses = {DL = 1, TW = 1}" + CONFIG)
    run = bogglelab.run("game.toml", out=folder / "run", workers=1, progress=False)
    rows = bogglelab.load(run)
    rolled = json.loads(cli("roll", *GAME, "--count", 30, "--json").stdout)
    assert rolled == rows[["board_id", "board", "bonuses"]].to_dict("records")
    scored = bogglelab.score_boards(bogglelab.roll(30, config=run), config=run)
    assert scored.equals(rows)

    board, bonuses, score = rows.iloc[0][["board", "bonuses", "score"]]
    assert "none count here" in cli("solve", board, *GAME).stderr
    assert "Give --bonuses" in cli("solve", board, "--against", run).stderr
    ranked = json.loads(
        cli("solve", board, "--against", run, "--bonuses", bonuses, "--json").stdout
    )
    assert ranked["percentile"] == pytest.approx(100 * (rows["score"] < score).mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--bonuses", BONUSES], "Set rules.letter_values"),
        ([*GAME, "--bonuses", "d./.."], "do not fit a 2×3 board"),
        ([*GAME, "--bonuses", "x../..."], "is no bonus"),
        ([*GAME, "--bonuses", "{DL=1}"], "for random boards"),
        (["--csv", "--paths"], "do not go together"),
    ],
)
def test_what_has_no_meaning_is_refused(cli, options, message):
    result = cli("solve", BOARD, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_layouts_cells_use_no_die(cli):
    dice = ["dice", "--dice", '["C", "AS"]', "--set", "boards.layout=.T/#."]
    assert cli(*dice, "--can-roll", "CT/#A").exit_code == 0
    assert "does not have the layout" in cli(*dice, "--can-roll", "TC/#A").stdout
    assert cli(*dice, "--words", "--dictionary", "words.txt").stdout.split() == ["ACT", "CAT"]
