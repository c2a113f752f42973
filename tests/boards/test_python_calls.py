import re
import subprocess
import sys
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

import bogglelab
from bogglelab import InputError
from bogglelab.boards.scorers import scorer_for
from bogglelab.game.board import Board, Shape
from bogglelab.render.grids import html_solution
from bogglelab.solver.solver import Solver
from tests import reference
from tests.support import config_of

BOARD = "CATS/QuIEN/ROLP/MUGE"
WORDS = ["ACT", "CAT", "CATS", "QUIET", "TEN", "TIE", "LENS"]


@pytest.fixture
def words(tmp_path):
    (path := tmp_path / "words.txt").write_text("\n".join(WORDS))
    return path


def test_every_path_spells_its_word_along_neighbouring_cells():
    solution, cells = bogglelab.solve(BOARD), reference.grid(BOARD)
    assert (len(solution.paths), solution.score) == (287, 579)
    for word, path in solution.paths.items():
        assert "".join(cells[cell] for cell in path) == word
        assert len(set(path)) == len(path)
        assert all(map(reference.touches, path, path[1:], ["standard"] * len(path)))


@pytest.mark.parametrize(
    "board", ["catsqienrolpmuge", "cats quien rolp muge", ["CATS", "QuIEN", "ROLP", "MUGE"]]
)
def test_a_board_may_be_typed_loosely(board):
    assert str(bogglelab.solve(board).board) == BOARD


def test_a_config_is_a_path_or_a_dict_and_keywords_beat_it(tmp_path, words):
    (path := tmp_path / "c.toml").write_text('[rules]\ndictionary = "words.txt"\nmin_length = 4')
    for config in [path, str(path), {"rules": {"dictionary": words, "min_length": 4}}]:
        assert bogglelab.solve("CA/TS", config=config).words == ["CATS"]
        assert bogglelab.solve("CA/TS", config=config, min_length=3).words == ["ACT", "CAT", "CATS"]


def test_a_configs_shape_settles_a_board_but_does_not_forbid_others():
    config = {"boards": {"rows": 2, "cols": 3, "file": "never read.txt"}}
    assert str(bogglelab.solve("catdog", config=config).board) == "CAT/DOG"
    assert str(bogglelab.solve(BOARD, config=config).board) == BOARD
    with pytest.raises(InputError):
        bogglelab.solve(BOARD, rows=2, cols=3)


def test_an_experiment_lends_the_named_variant_or_says_that_it_took_the_first(words, caplog):
    config = {"rules": {"dictionary": words}, "sweep": {"rules.min_length": [3, 4]}}
    assert bogglelab.solve("CA/TS", config=config, variant="min_length=4").words == ["CATS"]
    assert bogglelab.solve("CA/TS", config=config).score == 3
    assert "Using min_length=3, the first of 2 variants." in caplog.messages
    with pytest.raises(InputError, match='Use "min_length=3" or "min_length=4"'):
        bogglelab.solve("CA/TS", config=config, variant="other")


def test_an_unknown_keyword_suggests_the_nearest():
    with pytest.raises(InputError, match=r"Did you mean min_length\?"):
        bogglelab.solve(BOARD, minlength=4)


def test_solvers_and_word_lists_are_reused_until_the_file_changes(words):
    def setup(**more):
        return config_of(dictionary=words, **more)

    assert scorer_for(setup().rules) is scorer_for(setup().rules)
    assert setup().rules.dictionary is setup(min_length=4).rules.dictionary
    words.write_text(words.read_text().replace("ACT", "SAT"))
    assert bogglelab.solve("CA/TS", dictionary=words).words == ["CAT", "CATS", "SAT"]


def test_scored_boards_of_any_shapes_match_the_reference_in_every_column(words):
    boards = [BOARD, "CA/TS", "XX/XX", "TEN/", BOARD]
    frame = bogglelab.score_boards(iter(boards), dictionary=words, words=True)
    frame["words"] = frame["words"].map(list)
    rows = [{"board_id": n, **reference.row(board, WORDS)} for n, board in enumerate(boards)]
    pd.testing.assert_frame_equal(frame, pd.DataFrame(rows))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_series_keeps_its_index(words, dtype):
    index = pd.Index(["b", "a", "b"], name="puzzle")
    boards = pd.Series(["CA/TS", "XX/XX", "te/nx"], index, dtype)
    scored = bogglelab.score_boards(boards, dictionary=words)
    assert scored["score"].equals(pd.Series([3, 0, 1], index))
    assert scored.index.name == "puzzle"
    assert bogglelab.tiles(boards).index.equals(index)


@pytest.mark.parametrize(
    "wrap", [tuple, np.array, lambda b: pd.DataFrame({"board": b}), lambda b: b[0]]
)
def test_boards_may_come_in_any_container(wrap):
    assert bogglelab.score_boards(wrap([BOARD]))["score"].tolist() == [579]


@pytest.mark.slow
def test_more_boards_than_a_batch_stay_in_order(words):
    frame = bogglelab.score_boards(["CA/TS", "XX/XX", "TE/NX"] * 30_000, dictionary=words)
    assert frame["score"].tolist() == [3, 0, 1] * 30_000
    assert frame["board_id"].tolist() == list(range(90_000))


@pytest.mark.parametrize(
    ("last", "stored"),
    [
        ("Th?/#Qu", "Th?/#Qu"),
        ("CA/TQ", "CA/TQu"),
        ("ca/ts", "CA/TS"),
        ("CÁ/TS", None),
        ("CAT/S##", "CAT/S##"),
        ("CA/TIng", "CA/TIng"),
        ("CA/TS/", "CA/TS"),
        ("C_/TS", "C#/TS"),
        ("CA/T", None),
        ("CA/T1", None),
        ("CA/T\0", None),
        (None, None),
    ],
)
def test_an_odd_board_after_a_batch_in_stored_form_reads_as_it_does_alone(words, last, stored):
    boards = pd.Series(["x", *["CA/TS", "QuI/ET"] * 33_000, last])[1:]
    if stored is None:
        with pytest.raises(InputError, match="position 66000"):
            bogglelab.score_boards(boards, dictionary=words)
        return
    found = bogglelab.score_boards(boards, dictionary=words).tail(3).reset_index(drop=True)
    alone = bogglelab.score_boards(["CA/TS", "QuI/ET", stored], dictionary=words)
    pd.testing.assert_frame_equal(found.drop(columns="board_id"), alone.drop(columns="board_id"))


def test_no_boards_give_an_empty_frame_with_every_column():
    empty = bogglelab.score_boards(bogglelab.roll(0))
    assert len(empty) == 0
    assert empty.dtypes.equals(bogglelab.score_boards([BOARD]).dtypes)
    assert bogglelab.tiles([]).empty


@pytest.mark.parametrize(
    "boards", [["CAT/DO"], [BOARD, None], pd.Series([BOARD, None]), 7, [7], [""]]
)
@pytest.mark.parametrize("call", ["score_boards", "tiles"])
def test_what_is_not_a_board_is_refused(call, boards):
    with pytest.raises(InputError):
        getattr(bogglelab, call)(boards)


def test_tiles_are_columns_that_share_their_categories():
    frame = bogglelab.tiles(["QuA#/ÑQTh", "AAA/BBB"])
    assert list(frame.columns) == ["r0c0", "r0c1", "r0c2", "r1c0", "r1c1", "r1c2"]
    assert frame.to_numpy().tolist() == [["Qu", "A", "#", "Ñ", "Q", "Th"], list("AAABBB")]
    assert (frame["r0c0"] == frame["r0c1"]).tolist() == [False, True]
    assert all(isinstance(kind, pd.CategoricalDtype) for kind in frame.dtypes)
    with pytest.raises(InputError, match="both 2×2 and 4×4"):
        bogglelab.tiles(["AB/CD", BOARD])


def test_blanks_and_either_or_tiles_are_tiles_too():
    assert bogglelab.tiles(["?(S|I)/#Qu"]).iloc[0].tolist() == ["?", "(I|S)", "#", "Qu"]


def test_rolls_repeat_with_a_seed_and_record_the_one_they_drew():
    drawn = bogglelab.roll(5, dice="big")
    assert drawn.tolist() == bogglelab.roll(9, dice="big", seed=drawn.attrs["seed"]).tolist()[:5]
    assert drawn.tolist() != bogglelab.roll(5, dice="big").tolist()
    assert bogglelab.roll(1, letters={"Z": 1}, rows=1, cols=3).tolist() == ["ZZZ/"]
    with pytest.raises(InputError, match="count: -1"):
        bogglelab.roll(-1)


def test_a_run_folder_lends_its_settings_after_its_word_list_is_gone(tmp_path, words):
    rules = {"dictionary": words, "scoring": "length"}
    config = {"boards": {"count": 300, "bag": {"C": 4, "A": 4, "T": 4, "S": 4}}, "rules": rules}
    run = bogglelab.run(config, out=tmp_path / "run", workers=1, progress=False)
    words.unlink()
    rescored = bogglelab.score_boards(bogglelab.roll(300, config=run), config=run)
    pd.testing.assert_frame_equal(rescored, pd.read_parquet(run / "boards"))
    assert bogglelab.solve("CA/TS", config=run, min_length=4).score == 4


@pytest.mark.slow
def test_solving_a_board_imports_no_table_library_and_prints_nothing():
    code = "import bogglelab, sys; bogglelab.solve('CA/TS'); print(*sys.modules, end='')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"pandas", "pyarrow", "fsspec"} & set(done.stdout.split())
    assert (done.stderr, done.stdout.count("\n")) == ("", 0)


def test_alternating_shapes_are_solved_together_and_keep_their_order(words, monkeypatch):
    sizes, score = [], Solver.score_each

    def counting(solver, batch, **options):
        sizes.append(len(batch))
        return score(solver, batch, **options)

    monkeypatch.setattr(Solver, "score_each", counting)
    boards = ["CA/TS", "TEN/", "TI/EZ", "ZZZ/"] * 25
    frame = bogglelab.score_boards(boards, dictionary=words, words=True)
    assert sizes == [50] * 4  # once to count the words, and once to list them
    assert (list(frame["board_id"]), list(frame["board"])) == (list(range(100)), boards)
    assert list(map(list, frame["words"])) == [["ACT", "CAT", "CATS"], ["TEN"], ["TIE"], []] * 25


@pytest.mark.slow
def test_boards_of_one_shape_may_have_more_tiles_between_them_than_a_batch_holds(words):
    pairs = [first + second for first in "BDFGHJKLMNP" for second in ascii_lowercase]
    boards = [board for pair in pairs for board in (f"CAT{pair}/", "TI/EZ")]
    frame = bogglelab.score_boards(boards, dictionary=words)
    assert list(frame["board"]) == boards
    assert list(frame["longest_word"]) == ["CAT", "TIE"] * len(pairs)


def test_the_rows_do_not_depend_on_the_workers(words):
    boards = ["CA/TS", "TEN/", "TI/EZ"] * 1500
    alone = bogglelab.score_boards(boards, dictionary=words, words=True)
    shared = bogglelab.score_boards(iter(boards), dictionary=words, words=True, workers=3)
    pd.testing.assert_frame_equal(alone, shared)
    alone.loc[0, "score"] = 7  # the frame is the caller's to change
    assert alone["score"].tolist()[:4] == [7, 1, 1, 3]


def test_a_solution_shows_in_a_notebook_as_a_grid_of_escaped_tiles(words):
    solution = bogglelab.solve("CA/TS", dictionary=words, letter_values="ruzzle", bonuses="t./..")
    texts = re.findall(r">([^<]+)<", solution._repr_html_())
    assert texts == ["C", "TL", "A", "T", "S", "3 words, 43 points", "CATS 15, ACT 14, CAT 14"]
    assert "<i>" not in html_solution(Board(Shape(1, 1), ("<i>",)), {"<i>": 1}, is_hex=True)


def test_check_takes_words_one_by_one_or_together(words):
    verdicts = bogglelab.check("CA/TS", "cat", "at", "sat", dictionary=words)
    assert verdicts[["word", "valid", "points"]].to_numpy().tolist() == [
        ["CAT", True, 1],
        ["AT", False, 0],
        ["SAT", False, 0],
    ]
    assert verdicts["reason"].tolist()[1:] == ["too-short", "not-a-word"]
    assert verdicts.equals(bogglelab.check("CA/TS", iter(["cat", "at", "sat"]), dictionary=words))
    assert list(bogglelab.check("CA/TS", []).columns) == list(verdicts.columns)
    with pytest.raises(InputError, match="is not a word"):
        bogglelab.check("CA/TS", pd.Series(["cat", None]))


def test_dice_gives_the_presets_a_set_or_what_it_can_show(words):
    assert bogglelab.dice().set_index("name").loc["big", "rows"] == 5
    faces = bogglelab.dice("classic")
    assert bogglelab.roll(3, dice=faces, seed=1).equals(bogglelab.roll(3, dice="classic", seed=1))
    assert [bogglelab.dice("new", can_roll=b) for b in ("FO/RT", "FO/RK")] == [True, False]
    assert bogglelab.dice(["C", "AE", "T", "N"], words=True, dictionary=words) == [
        "ACT",
        "CAT",
        "TEN",
    ]


@pytest.mark.parametrize("keys", [{"carry": True}, {"on_bad": "skip"}])
def test_keys_that_only_a_run_honours_are_refused_and_not_ignored(keys):
    with pytest.raises(bogglelab.InputError, match="has no effect on `score_boards`"):
        bogglelab.score_boards(["CAT/DOG"], **keys)


def test_a_run_as_the_config_brings_its_columns_and_its_metrics(tmp_path):
    config = {
        "boards": {"count": 5, "seed": 1, "rows": 2, "cols": 2},
        "rules": {"dictionary": {"cat", "act"}},
        "metrics": {"double": "2 * score"},
        "output": {"columns": ["cells_used"]},
    }
    run = bogglelab.run(config, out=tmp_path / "run", workers=1)
    assert bogglelab.score_boards(["CA/TX"], config=run).cells_used.tolist() == [3]
    assert bogglelab.search(config=run, objective="double", steps=2, workers=1).score[0] == 2


def test_changing_the_result_leaves_the_given_boards_alone():
    boards = bogglelab.roll(3, seed=1)
    scored = bogglelab.score_boards(boards)
    scored.loc[0, "board"] = "changed"
    assert boards.tolist() == bogglelab.roll(3, seed=1).tolist()
