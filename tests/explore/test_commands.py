"""The four commands, their JSON, and Ctrl-C."""

import json
import os
import signal
import subprocess

import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

import bogglelab
from bogglelab.cli.app import build_app
from bogglelab.plot import dice_faces
from tests.support import COMMAND

DICE = ["AZX", "TTZ", "ESX", "RZE"]


@pytest.fixture
def game(word_file):
    return ["--dice", json.dumps(DICE), "--dictionary", word_file("AERST", 4), "--seed", "1"]


def cli(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def as_json(*arguments):
    return json.loads(cli(*arguments, "--json").stdout)


def test_odds_of_a_possible_and_an_impossible_word(game):
    tear, tart = as_json("odds", "tear", "tart", *game)
    assert tear["ci95"][0] < 2 / 81 < tear["ci95"][1]  # one face of each die: A, T, E and R
    assert (tear["word"], "reason" in tear) == ("TEAR", False)
    assert (tart["probability"], tart["ci95"]) == (0, [0, 0])
    assert "impossible: no roll shows T + T" in cli("odds", "tart", *game).stdout


def test_all_odds_go_to_a_file_and_not_to_the_screen(game, tmp_path):
    done = cli("odds", "--all", "--out", tmp_path / "odds.csv", *game)
    assert done.stdout == ""
    assert "\nTEAR,0.02" in (tmp_path / "odds.csv").read_text()


def test_rarity_takes_a_metric_of_the_config_by_name(game, tmp_path):
    (tmp_path / "game.toml").write_text('[metrics]\nrich = "word_count >= 3"')
    found = as_json("rarity", "rich", "--config", tmp_path / "game.toml", *game)
    assert found["curve"][0] == {"value": 0, "probability": 1, "ci95": pytest.approx([1, 1], 0.01)}
    assert found["curve"][-1] == {"value": 3} | {k: found[k] for k in ("probability", "ci95")}
    assert found["boards_solved"] > 1000
    text = cli("rarity", "word_count >= 3", *game).stdout
    assert text.startswith(f"word_count ≥ 3: {found['probability']:.1%}, or 1 in ")


def test_rarity_of_what_was_never_found_is_null_with_an_upper_bound(game):
    found = as_json("rarity", "longest_length >= 5", *game)
    assert (found["probability"], found["settled"], found["ci95"][0]) == (None, False, 0)
    assert 0 < found["ci95"][1] < 1e-4
    assert "none found (95% upper bound" in cli("rarity", "longest_length >= 5", *game).stdout


@pytest.mark.slow
def test_faces_as_a_table_json_and_a_plot(game, tmp_path):
    records = as_json("faces", "--boards", "20k", *game)
    assert [r["face"] for r in records if r["die"] == "TTZ"] == ["T", "Z"]
    assert set(records[0]) == {"die", "face", "difference", "ci95"}
    text = cli("faces", "--boards", "20k", "--plot", tmp_path / "faces.svg", *game).stdout
    assert [line.split()[1] for line in text.splitlines() if line.startswith("TTZ")] == ["T", "Z"]
    assert "<svg" in (tmp_path / "faces.svg").read_text(encoding="utf-8")


def test_the_plot_puts_each_face_at_its_value(word_file):
    table = bogglelab.faces(boards=5000, dice=DICE, dictionary=word_file("AERST", 4), seed=1)
    ax = dice_faces.faces(table, ax=Figure().subplots())
    dice = [label.get_text() for label in ax.get_yticklabels()]
    drawn = {(dice[text.xy[1]], text.get_text(), text.xy[0]) for text in ax.texts}
    assert drawn == set(zip(table.die, table.face, table.difference, strict=True))


@pytest.mark.slow
def test_design_prints_its_changes_and_fails_if_a_hold_is_missed(game, monkeypatch):
    monkeypatch.setattr("bogglelab.explore.design.local_search._SAMPLES", (256,))
    monkeypatch.setattr("bogglelab.explore.design.design.FRESH_BOARDS", 1 << 16)
    asked = ["design", "--maximize", "score", "--changes", 1, *game]
    found = as_json(*asked)
    assert set(found["changes"][0]) == {"die", "from", "to"}
    assert found["before"]["ci95"][1] < found["after"]["ci95"][0] < found["after"]["mean"]
    assert found["score"] == {"before": found["before"], "after": found["after"]}
    assert (found["left_out"]["after"]["mean"], found["timed_out"]) == (0, False)
    assert found["vanished"] == sorted(set("".join(DICE)) - set("".join(found["dice"])))
    text = cli(*asked).stdout
    assert " ".join(found["dice"]) in text
    assert "Letters that vanish: " in text
    assert "leaves out: none.\nTime did not run out." in text
    assert cli(*asked, "--hold", "score: 90..99").exit_code == 1


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize(
    ("arguments", "sign_of_work"),
    [
        (["odds", "tear", "--precision", "0.01%"], "1 word"),
        (["rarity", "score >= 30", "--precision", "0.01%"], "score ≥"),
        (["faces", "--boards", "1T"], "boards"),
        (["design", "--maximize", "score", "--rows", 5, "--cols", 5], "averages"),
    ],
    ids=lambda value: value[0],
)
def test_ctrl_c_gives_the_answer_so_far(arguments, sign_of_work, word_file):
    game = ["--letters", "{A=1, E=1, R=1, S=1, T=1, Z=9}", "--dictionary", word_file("AERST", 6)]
    command = [*COMMAND, *map(str, arguments), *game, "--json", "--seed", "1", "--workers", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        notes = (note for note in process.stderr if sign_of_work in note)
        next(note for note in notes if "  0 of" not in note and " nan" not in note)
        process.send_signal(signal.SIGINT)
        out, notes = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in notes
    assert "ci95" in out
