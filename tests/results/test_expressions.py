import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bogglelab import InputError
from bogglelab.results.conditions import Condition, Range
from bogglelab.results.expressions import Expression

COLUMNS = {"a": np.array([0, 0, 1, 2, 5, 30]), "b": np.array([0, 3, 0, 2, 7, 4])}


def combined(parts):
    binary = ["+", "-", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!="]
    return st.one_of(
        st.builds(
            lambda x, op, y: [f"({x[n]} {op} {y[n]})" for n in (0, 1)],
            parts,
            st.sampled_from(binary),
            parts,
        ),
        st.builds(
            lambda op, x: [f"({op} {x[n]})" for n in (0, 1)],
            st.sampled_from(["not", "-", "+"]),
            parts,
        ),
        st.builds(
            lambda x, y, z: [f"({x[n]} < {y[n]} <= {z[n]})" for n in (0, 1)], parts, parts, parts
        ),
        st.builds(
            lambda x, op, y: [f"({x[0]} {op} {y[0]})", f"bool({x[1]} {op} {y[1]})"],
            parts,
            st.sampled_from(["and", "or"]),
            parts,
        ),
    )


# Each is a metric, and the same in Python, where `and` and `or` do not give 0 or 1 by themselves.
leaves = st.sampled_from(["a", "b", "0", "2", "0.5", "True"]).map(lambda text: [text, text])
expressions = st.recursive(leaves, combined, max_leaves=8)


@settings(max_examples=300)
@given(expressions)
def test_a_metric_is_what_python_makes_of_it_board_by_board(texts):
    def by_python(a, b):
        try:
            return float(eval(texts[1], {"a": a, "b": b}))
        except ZeroDivisionError:
            return math.nan

    expected = list(map(by_python, COLUMNS["a"].tolist(), COLUMNS["b"].tolist()))
    found = Expression.parse(texts[0]).evaluate(COLUMNS.get, 6).astype(float)
    assert found.tolist() == pytest.approx(expected, nan_ok=True)


def test_large_numbers_do_not_wrap_round_and_what_is_infinite_is_left_out():
    assert Expression.parse("a ** 20").evaluate(COLUMNS.get, 6)[-1] == pytest.approx(30.0**20)
    assert np.isnan(Expression.parse("a ** 120").evaluate(COLUMNS.get, 6)).tolist()[-2:] == [0, 1]
    assert np.isnan(Expression.parse("9 ** 9 ** 9 ** 9").evaluate(COLUMNS.get, 6)).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("score > 1 and word_cuont < 30", "character 15: word_cuont .* Did you mean word_count?"),
        ("score = 3", "character 7: .* Write == to compare"),
        ("score <", "character 8: this cannot be read"),
        ("1 + __import__('os').getcwd()", "character 5: .* is not allowed"),
        ("(score > 1) & (score < 3)", "is not allowed. Use .* and, or, not"),
        ("score == 'x'", "character 10: `'x'` is not allowed"),
        ("score in (1, 2)", "is not allowed"),
        ("(" * 240 + "1" + ")" * 240, "cannot be read"),
        ("1+" * 300 + "1", "at most 500 characters"),
        ("", "give an expression"),
    ],
)
def test_a_mistake_gets_its_place_and_a_cure(text, message):
    with pytest.raises(InputError, match=message):
        Expression.parse(text).check_columns(["score", "word_count"])


@pytest.mark.parametrize("text", ["1+" * 249 + "1", "-" * 499 + "1", "not " * 124 + "1"])
def test_the_longest_expressions_are_computed_or_refused(text):
    try:
        assert Expression.parse(text).evaluate(COLUMNS.get, 1)[0] == eval(text)
    except InputError as error:
        assert "cannot be read" in str(error)  # noqa: PT017 (either outcome is right)


def test_spacing_and_needless_brackets_make_no_other_metric():
    assert Expression.parse("(a<30)") == Expression.parse("a <\n 30") != Expression.parse("a < 31")


def test_a_board_on_which_a_condition_has_no_value_is_not_kept():
    keep = Condition((Range("a", None, 5),), (Expression.parse("a / b < 1"),))
    assert keep.mask(COLUMNS.get, 6).tolist() == [False, True, False, False, True, False]


def test_conditions_that_must_all_hold_are_shown_with_the_brackets_that_they_need():
    keep = Condition((), (Expression.parse("a > 5 or a < 2"), Expression.parse("b > 3")))
    assert str(keep) == "(a > 5 or a < 2) and b > 3"
