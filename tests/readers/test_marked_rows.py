"""Rows of a table that begin as a comment does."""

import pytest

from bogglelab import InputError
from bogglelab.game.alphabet import Alphabet
from tests.readers.reading import read_boards


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "log.csv").write_text(text)
        return [str(b) for some in read_boards(tmp_path / "log.csv", Alphabet()) for b in some]

    return read


@pytest.mark.parametrize("cell", ["#VALUE!", "#N/A", "#NAME?", "#DIV/0!"])
def test_a_spreadsheets_error_is_a_bad_row(read, cell):
    with pytest.raises(InputError, match="line 3"):
        read(f"board,id\nCAT/ERS,1\n{cell},2\nTEA/ERS,3\n")


@pytest.mark.parametrize("token", ["//9x", "#17"])
def test_a_mark_in_another_column_does_not_hide_a_board(read, token):
    text = f"token,board\nab+c,CAT/ERS\n{token},DOG/ERS\nzz,TEA/ERS\n"
    assert read(text) == ["CAT/ERS", "DOG/ERS", "TEA/ERS"]


def test_a_row_that_was_commented_out_is_skipped_with_a_note(read, caplog):
    text = "board,id\nCAT/ERS,1\n#DOG/ERS,2\n# plain, remark\nTEA/ERS,3\n"
    assert read(text) == ["CAT/ERS", "TEA/ERS"]
    assert "line 3: took a row that starts with # for a comment" in caplog.text
