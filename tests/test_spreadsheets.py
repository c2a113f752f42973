import csv
import io

import pytest

from bogglelab.spreadsheets import csv_lines


def read_back(*cells):
    [row] = csv.reader(io.StringIO("\n".join(csv_lines([cells])), newline=""))
    return row


@pytest.mark.parametrize("text", ["=1+1", "+1", "-A1", "-1+1", "@SUM(A1)", " =1", "\tx", "\r=1"])
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(text):
    assert read_back(text, 1) == ["'" + text, "1"]


def test_numbers_and_other_text_are_unchanged():
    texts = ["a=1", "-2.5", "#A/BC", 'x,"y"', "a\r=1", "a\n=1", "ЁЖ"]
    assert read_back(-3, -1e-9, None, *texts) == ["-3", "-1e-09", "", *texts]
