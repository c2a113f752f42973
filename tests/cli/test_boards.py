import json
import subprocess
from itertools import permutations

import pytest

import bogglelab
from tests.support import COMMAND

SIXTEEN = "ESOI/MEFO/ALEU/SAYE"


def test_rolled_board_n_is_board_n_of_the_run(cli, tmp_path):
    config = {"boards": {"count": 20, "dice": "super-big"}, "rules": {"dictionary": "us"}}
    run = bogglelab.run(config, out=tmp_path / "run", workers=1, progress=False)
    rows = bogglelab.load(run, columns=["board_id", "board"]).to_dict("records")
    assert json.loads(cli("roll", "--config", run, "--count", 20, "--json").stdout) == rows
    assert json.loads(cli("roll", "--config", run, "--start", 19, "--jsonl").stdout) == rows[19]
    assert len(cli("roll", "--config", run, "--dice", "new").stdout.split()) == 16


def test_rolled_grids_read_back_as_the_same_boards(cli):
    arguments = ["roll", "--count", 30, "--seed", 1, "--dice", "super-big"]
    solved = cli("solve", "--file", "-", "--json", input=cli(*arguments).stdout)
    assert [r["board"] for r in json.loads(solved.stdout)] == cli(
        *arguments, "--plain"
    ).stdout.split()


def test_a_drawn_seed_is_told_and_repeats_the_roll(cli):
    first = cli("roll")
    assert cli("roll", "--seed", first.stderr.split()[1].rstrip(".")).stdout == first.stdout
    assert len(first.stdout.split()) == 16


@pytest.mark.parametrize(
    "arguments", [["--count", 0], ["--rows", 5], ["--dice", "new", "--letters", "uniform"]]
)
def test_a_roll_that_cannot_be_made_prints_nothing(cli, arguments):
    result = cli("roll", "--json", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ([], [3_360, 43_680, 524_160, 5_765_760, 57_657_600, 518_918_400]),
        (["--distinct"], [829, 6_841, 52_635, 375_885, 2_477_790, 14_977_620]),
    ],
)
@pytest.mark.slow
def test_the_known_totals_match_the_formula_and_the_listing(cli, options, counts):
    totals = cli("arrangements", SIXTEEN, "--max-length", 8, "--totals", "--json", *options)
    assert json.loads(totals.stdout) == {
        **dict(zip("345678", counts, strict=True)),
        "total": sum(counts),
    }
    listed = cli("arrangements", SIXTEEN, "--max-length", 5, *options).stdout.split()
    assert len(listed) == sum(counts[:3])


def test_four_tiles_have_24_arrangements_of_three(cli):
    listed = cli("arrangements", "AB/CD", "--max-length", 3).stdout.split()
    assert len(listed) == len(set(listed)) == 24


def test_tiles_to_arrange_need_not_fill_a_square(cli):
    listed = cli("arrangements", "aab", "--max-length", 3, "--distinct").stdout
    assert listed == "AAB\nABA\nBAA\n"


def test_arrangements_are_of_whole_tiles_and_leave_out_blocked_cells(cli):
    arguments = ["arrangements", "QuA#/ABB", "--min-length", 1, "--max-length", 9, "--json"]
    expected = ["".join(p) for n in range(1, 6) for p in permutations(["Qu", *"AABB"], n)]
    assert sorted(json.loads(cli(*arguments).stdout)) == sorted(expected)
    assert sorted(json.loads(cli(*arguments, "--distinct").stdout)) == sorted(set(expected))
    assert json.loads(cli(*arguments, "--distinct", "--totals").stdout)["total"] == len(
        set(expected)
    )


@pytest.mark.parametrize("options", [[], ["--min-length", 5, "--max-length", 4]])
def test_arrangements_need_sensible_lengths(cli, options):
    result = cli("arrangements", SIXTEEN, *options)
    assert result.exit_code == 2
    assert "--max-length" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["arrangements", SIXTEEN, "--min-length", "16", "--max-length", "16"],
        [
            "arrangements",
            SIXTEEN,
            "--min-length",
            "16",
            "--max-length",
            "16",
            "--distinct",
            "--json",
        ],
        ["roll", "--count", "1e12", "--seed", "1", "--jsonl"],
    ],
)
def test_an_endless_listing_streams_and_ends_quietly_when_its_reader_leaves(arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *arguments], **pipes) as process:
        assert len(process.stdout.read(100_000)) == 100_000
        process.stdout.close()
        assert process.wait(60) == 0
        assert b"Error" not in process.stderr.read()
