import json
import signal
import subprocess
from functools import cache
from itertools import combinations, product

import pandas as pd
import pytest

import bogglelab
from bogglelab import InputError
from bogglelab.explore.search.shortlist import Shortlist
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.editions import EDITIONS
from bogglelab.readers.word_lists import read_word_list
from tests import reference, support
from tests.explore.search.plain import forms, most_shown

TILES = ["A", "E", "S", "Th"]
SMALL = {"letters": dict.fromkeys(TILES, 1), "rows": 2, "cols": 3, "dictionary": "us", "seed": 1}


@cache
def us_words(letters=None):
    words = read_word_list("us", Alphabet()).words
    return [word for word in words if letters is None or set(word) <= set(letters)]


def tiles_of(board):
    return [tile.capitalize() for tile in reference.grid(board).values()]


@cache
def every_small_board(adjacency="standard"):
    """The reference solver's row for each 2×3 board, once for all its forms."""
    firsts = {min(forms(tiles, (2, 3), adjacency)) for tiles in product(TILES, repeat=6)}
    boards = ["".join(tiles[:3]) + "/" + "".join(tiles[3:]) for tiles in sorted(firsts)]
    return [reference.row(board, us_words("AESTH"), adjacency=adjacency) for board in boards]


@pytest.mark.parametrize("objective", ["score", "word_count"])
@pytest.mark.parametrize("adjacency", ["standard", "orthogonal", "none"])
@pytest.mark.slow
def test_the_true_best_boards_are_found(objective, adjacency):
    found = bogglelab.search(steps=40, objective=objective, adjacency=adjacency, **SMALL)
    rows = {row["board"]: row for row in every_small_board(adjacency)}
    best = sorted((row[objective] for row in rows.values()), reverse=True)[:10]
    assert found[objective].tolist() == best
    assert found["board"].is_unique
    assert found["score"].tolist() == [rows[board]["score"] for board in found["board"]]


@pytest.mark.slow
def test_the_true_best_is_found_under_every_constraint_at_once(tmp_path):
    (tmp_path / "bad.txt").write_text("tease\nease\n")
    dice = [["A", "E"], ["A", "S"], ["E", "Th"], ["S"], ["S", "Th"], ["E", "S"], ["A"]]
    allowed = [
        row["score"]
        for row in every_small_board()
        if "SEA" in row["words"]
        and "EASE" not in row["words"]
        and most_shown(dice, tiles_of(row["board"])) == 6
    ]
    settings = {**SMALL, "dice": dice}
    del settings["letters"]
    found = bogglelab.search(
        steps=60, top=3, rollable=True, require="sea", forbid=tmp_path / "bad.txt", **settings
    )
    assert found["score"].tolist() == sorted(allowed, reverse=True)[:3]
    assert max(allowed) < max(row["score"] for row in every_small_board())


@pytest.mark.slow
def test_the_proven_best_3x3_board_is_found():
    enable = support.reference_data("enable2k.txt.gz")
    found = bogglelab.search(rows=3, cols=3, dictionary=enable, seed=1, steps=60, top=1)
    assert found["score"].tolist() == [545]
    assert tuple(tiles_of(found["board"][0])) in forms(list("STREAEDLP"), (3, 3))


@pytest.mark.slow
def test_the_best_placement_of_a_word_that_fills_the_board_is_found():
    """It is the best of the word's 68,115 placements."""
    found = bogglelab.search(require="decentralisation", seed=1, steps=400, top=1)
    assert found["score"].tolist() == [2235]
    assert tuple(tiles_of(found["board"][0])) in forms(list("DENORACITELTNISA"), (4, 4))


@pytest.mark.slow
def test_vanderkams_best_board_with_a_16_letter_word_is_found():
    enable = support.reference_data("enable2k.txt.gz")
    found = bogglelab.search(require="charitablenesses", dictionary=enable, seed=1, steps=150)
    assert found["score"][0] == 2149


@pytest.mark.slow
def test_a_word_is_laid_anew_without_moving_fixed_tiles():
    found = bogglelab.search(
        require="stream", layout="..R./#...", dictionary="us", steps=20, seed=1
    )
    for board in found["board"]:
        assert (board[2], board[5]) == ("R", "#")
        assert reference.holds(reference.grid(board), "STREAM", "standard")


@pytest.mark.slow
def test_the_best_boards_that_the_config_keeps_are_found():
    config = {"output": {"keep": "word_count <= 6"}}
    found = bogglelab.search(config=config, steps=60, top=5, **SMALL)
    allowed = [row["score"] for row in every_small_board() if row["word_count"] <= 6]
    assert found["score"].tolist() == sorted(allowed, reverse=True)[:5]
    varied = bogglelab.search(config=config, keep="score >= 5", steps=20, **SMALL)
    assert len(varied)
    assert varied.eval("word_count <= 6 and score >= 5").all()


@pytest.mark.parametrize("keep", [(), {"score": "300..310"}])
@pytest.mark.slow
def test_the_result_does_not_depend_on_the_workers(keep):
    request = {"rows": 3, "cols": 4, "dictionary": "us", "steps": 35, "top": 40, "keep": keep}
    alone = bogglelab.search(seed=4, workers=1, **request)
    pd.testing.assert_frame_equal(alone, bogglelab.search(seed=4, workers=3, **request))
    assert not alone.equals(bogglelab.search(seed=5, workers=1, **request))


@pytest.mark.slow
def test_a_year_of_puzzles_meets_every_constraint(tmp_path):
    forbidden = ["TEN", "HELL", "OX", "RATS"]
    (tmp_path / "forbidden.txt").write_text("\n".join(forbidden))
    done = support.bogglelab(
        *["search", "--dictionary", "us", "--rollable", "--top", 365, "--seed", 1, "--json"],
        *["--keep", "word_count=80..150", "--keep", "longest_length=8.."],
        *["--forbid", "forbidden.txt", "--out", "puzzles"],
        cwd=tmp_path,
    )
    puzzles = json.loads(done.stdout)
    assert (done.returncode, len(puzzles)) == (0, 365)
    for puzzle in puzzles:
        assert 80 <= len(puzzle["words"]) <= 150
        assert max(map(len, puzzle["words"])) >= 8
        assert not reference.find_words(puzzle["board"], forbidden, min_length=1)
        assert most_shown(EDITIONS["new"].dice, tiles_of(puzzle["board"])) == 16
    assert puzzles[0]["words"] == reference.find_words(puzzles[0]["board"], us_words())
    stored = pd.read_parquet(tmp_path / "puzzles" / "boards")
    assert stored["board"].tolist() == [puzzle["board"] for puzzle in puzzles]
    pd.testing.assert_frame_equal(stored, bogglelab.score_boards(stored["board"], dictionary="us"))


@pytest.mark.parametrize("adjacency", ["standard", "none"])
@pytest.mark.slow
def test_kept_boards_differ_in_half_their_cells(adjacency):
    found = bogglelab.search(keep="score=1..", top=100, steps=5, adjacency=adjacency, **SMALL)
    assert 2 <= len(found) < 100
    for one, other in combinations(map(tiles_of, found["board"]), 2):
        if adjacency == "none":
            assert sum(min(one.count(tile), other.count(tile)) for tile in TILES) <= 3
        else:
            assert all(sum(map(str.__eq__, form, other)) <= 3 for form in forms(one, (2, 3)))


@pytest.mark.parametrize(
    ("words", "settings"),
    [
        (["inconsequentially"], {}),
        (["birthday", "Zoë"], {"rollable": True}),
        (["antidisestablishmentarian"], {"rows": 5, "cols": 5, "adjacency": "orthogonal"}),
        (["thin", "there"], {"dice": "super-big", "rollable": True}),
        (["año"], {"language": "es", "rows": 2, "cols": 2}),
        (["quartz"], {"rows": 9, "cols": 9, "workers": 1}),
    ],
)
@pytest.mark.slow
def test_every_board_holds_the_required_words(words, settings):
    found = bogglelab.search(require=words, steps=8, top=3, seed=1, dictionary="us", **settings)
    assert len(found)
    for board, word in product(found["board"], words):
        cells = reference.grid(board)
        word = word.upper().replace("Ë", "E")
        assert reference.holds(cells, word, settings.get("adjacency", "standard"))


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ({"require": "kayak", "rollable": True}, "cannot spell KAYAK: too few of them carry K"),
        ({"require": ["fig", "kin"], "rollable": True}, "cannot spell FIG and KIN at once"),
        ({"require": "qat"}, "QAT cannot be spelled.*q_is_qu"),
        ({"require": "house", "rows": 2, "cols": 2}, "HOUSE does not fit: it needs 5 tiles"),
        ({"require": ["cat", "dog"], "rows": 2, "cols": 2}, "do not fit together"),
        ({"require": ["cat", "act"], "rows": 1, "cols": 3}, "no way to fit ACT and CAT"),
        ({"require": "shell", "forbid": "bad.txt"}, "holds HELL, which is forbidden"),
        ({"require": "ice cream"}, "is not a word"),
        ({"forbid": "missing.txt"}, "no file missing.txt"),
        ({"keep": "longest_length=11..", "rows": 1, "cols": 5}, "longest_length is at most 10"),
        ({"keep": "words_2=1.."}, "words_2 is at most 0"),
        ({"keep": "scroe=1..2"}, "Did you mean score"),
        ({"rollable": True, "rows": 5, "cols": 5}, "needs 25 dice"),
        ({"objective": "length"}, "objective"),
        ({"objective": "board_id"}, "not a column of numbers"),
        ({"keep": "score"}, "neither a condition"),
        ({"keep": "cells_used=21..", "layout": "donut"}, "cells_used is at most 20"),
        ({"require": "cat", "layout": "..#.."}, "no way to fit CAT on a 1×5 board of this layout"),
        ({"layout": "CA/T#"}, "no cell to fill"),
        ({"bonuses": {"DL": 1}}, "letter_values"),
        ({"adjacency": "hex", "wrap": True, "rows": 3}, "even number of rows"),
        ({"top": 0}, "top"),
        ({"time_limit": "soon"}, "time limit"),
        ({"out": "."}, "holds something else"),
    ],
)
def test_an_impossible_request_is_refused_with_the_reason(request_, reason, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.txt").write_text("hell\n")
    with pytest.raises(InputError, match=reason):
        bogglelab.search(**{"out": "found", "dictionary": "us", **request_})
    assert [path.name for path in tmp_path.iterdir()] == ["bad.txt"]


@pytest.mark.slow
def test_an_earlier_search_is_replaced_only_when_asked(tmp_path):
    first = bogglelab.search(steps=1, top=2, out=tmp_path, **SMALL)
    with pytest.raises(InputError, match="earlier search"):
        bogglelab.search(steps=1, top=3, out=tmp_path, **SMALL)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path), first)
    second = bogglelab.search(steps=1, top=3, out=tmp_path, overwrite=True, **SMALL)
    pd.testing.assert_frame_equal(bogglelab.load(tmp_path), second)
    assert bogglelab.sql(tmp_path, "SELECT count(*) AS n FROM boards")["n"].item() == 3


def test_a_board_that_the_walk_does_not_confirm_is_never_returned(monkeypatch):
    offer = Shortlist.offer

    def miscounted(shortlist, found, is_late):
        found.value[:] += 1
        offer(shortlist, found, is_late)

    monkeypatch.setattr(Shortlist, "offer", miscounted)
    with pytest.raises(RuntimeError, match="disagree"):
        bogglelab.search(steps=1, **SMALL)


@pytest.mark.slow
def test_finding_nothing_exits_with_1():
    arguments = ["--rows", 2, "--cols", 2, "--keep", "score=500..", "--steps", 3, "--json"]
    done = support.bogglelab("search", "--dictionary", "us", *arguments)
    assert (done.returncode, json.loads(done.stdout)) == (1, [])
    assert "Found no board" in done.stderr


@pytest.mark.slow
@support.posix_only("signals")
def test_ctrl_c_prints_the_best_so_far():
    command = [*support.COMMAND, "search", "--time-limit", "5m", "--dictionary", "us", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        shown = next(line for line in process.stderr if "best so far" in line)
        process.send_signal(signal.SIGINT)
        out, notes = process.communicate(timeout=60)
    scores = [board["score"] for board in json.loads(out)]
    assert (process.returncode, len(scores)) == (130, 10)
    assert scores[0] == max(scores) >= int(shown.split()[-1].replace(",", ""))
    assert "Traceback" not in notes


@pytest.mark.slow
def test_a_file_of_boards_lends_its_shape_and_adds_its_tiles(tmp_path):
    (boards := tmp_path / "boards.txt").write_text("ThZZ/\n")
    (words := tmp_path / "words.txt").write_text("them\n")
    config = {"boards": {"file": boards}, "rules": {"dictionary": words}}
    run = bogglelab.run(config, out=tmp_path / "run", workers=1, progress=False)
    for settings in (config, run):
        found = bogglelab.search(config=settings, steps=5, seed=1, top=1, require="them")
        assert found["board"].item() in ("ThEM/", "METh/")
    with pytest.raises(InputError, match="cannot be rolled"):
        bogglelab.search(config=config, steps=5, rollable=True)


@pytest.mark.slow
@pytest.mark.parametrize("keep", ["word_count <= 6", {"word_count": "..6"}])
def test_a_run_folders_keep_holds_as_its_configs_does(keep, tmp_path):
    config = {"boards": {"count": 10, "seed": 1}, "rules": {"dictionary": "us"}}
    run = bogglelab.run(config, keep=keep, out=tmp_path, workers=1)
    assert 0 < bogglelab.search(config=run, steps=5)["word_count"].max() <= 6
