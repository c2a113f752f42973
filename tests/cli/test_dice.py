import json

import pytest


def test_the_presets_are_listed_with_their_rules(cli):
    presets = {preset["name"]: preset for preset in json.loads(cli("dice", "--json").stdout)}
    assert list(presets)[:6] == ["new", "classic", "big", "master", "super-big", "french"]
    assert [len(presets[name]["dice"]) for name in ("czech", "italian", "spanish")] == [16, 25, 25]
    assert (presets["super-big"]["rows"], presets["super-big"]["min_length"]) == (6, 4)
    assert "HIMNQuU" in presets["new"]["dice"]
    assert "Big Boggle, 1979" in cli("dice").stdout


def test_a_printed_set_reads_back_as_a_file_of_dice(cli, tmp_path):
    (tmp_path / "mine.txt").write_text(cli("dice", "Super-Big").stdout)
    mine, preset = (cli("dice", name, "--json") for name in (tmp_path / "mine.txt", "super-big"))
    assert json.loads(mine.stdout) == {
        "name": "mine.txt",
        "dice": json.loads(preset.stdout)["dice"],
    }


@pytest.mark.parametrize(
    ("board", "code", "said"),
    [
        ("AB/QuD", 0, "Yes"),
        ("AB/", 0, "Yes"),
        ("AA/BD", 1, "3 cells need A or B, and only 2 dice have one"),
        ("AB/CZ", 1, "no die has Z"),
        ("ABC/DAB", 1, "it has 6 cells"),
    ],
)
def test_can_roll_answers_by_exit_code_and_says_why_not(cli, board, code, said):
    arguments = ["dice", "--dice", '["AB", "A", "CQu", "D"]', "--can-roll", board]
    result = cli(*arguments)
    assert result.exit_code == code
    assert said in result.stdout
    assert json.loads(cli(*arguments, "--json").stdout)["can_roll"] == (code == 0)


def test_words_are_those_that_the_dice_can_spell(cli, tmp_path):
    (tmp_path / "few.txt").write_text("at\nfork\nquit\nqat\ncat\n")  # F and K share one die
    arguments = ["dice", "new", "--words", "--dictionary", tmp_path / "few.txt"]
    assert cli(*arguments).stdout == "CAT\nQUIT\n"
    assert json.loads(cli(*arguments, "--min-length", 4, "--json").stdout) == ["QUIT"]


@pytest.mark.parametrize("arguments", [["nwe"], ["--letters", "uniform"], ["new", "--dice", "big"]])
def test_unknown_or_absent_dice_are_bad_input(cli, arguments):
    result = cli("dice", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
