import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibench.errors import InputError
from gibench.tables import read_numbers, read_years


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["0.5", "1e-2", ""], [0.5, 0.01, np.nan]),
        (["0,125", "1,000", ",5"], [0.125, 1, 0.5]),
        (["85%", "12,5\u00a0%", "100 %"], [0.85, 0.125, 1]),
        (["−3", "０.５", "n/a", "NA", "-"], [-3, 0.5, np.nan, np.nan, np.nan]),
        ([0.25, None], [0.25, np.nan]),
    ],
)
def test_numbers_are_read_as_people_write_them(typed, expected):
    np.testing.assert_array_equal(read_numbers(pd.Series(typed), "p"), expected)


@pytest.mark.parametrize(
    ("value", "problem"),
    [("high", "not a number"), ("inf", "not a number"), ("1,234", "decimals or thousands")],
)
def test_a_doubtful_number_is_refused_with_its_row(value, problem):
    with pytest.raises(InputError, match=f"data row 2, the column 'p' has '{value}'.*{problem}"):
        read_numbers(pd.Series(["0.5", value], index=[7, 3]), "the column 'p'")


@given(st.lists(st.floats(0, 1), min_size=1), st.sampled_from(".,"))
def test_a_probability_survives_either_decimal_mark(numbers, mark):
    typed = pd.Series([repr(number).replace(".", mark) for number in numbers])
    assert read_numbers(typed, "p").tolist() == numbers


def test_a_year_is_taken_from_a_number_or_a_date():
    typed = pd.Series(["1990", "1990.0", "1990-05-01", "1.5.1990", "05/01/1990", "", "0", "n/a"])
    np.testing.assert_array_equal(read_years(typed, "born"), [1990] * 5 + [np.nan] * 3)


@pytest.mark.parametrize("value", ["90", "32994", "1.990", "1990s", "9999"])
def test_what_may_not_be_a_year_is_refused(value):
    with pytest.raises(InputError, match=f"data row 1, born has '{value}'"):
        read_years(pd.Series([value]), "born")
