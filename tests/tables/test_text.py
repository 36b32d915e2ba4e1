from pathlib import Path

import numpy as np
import pandas as pd

from gibench.tables import as_text
from gibench.tables.text import commonest_spellings


def test_every_kind_of_column_becomes_the_text_that_one_would_type():
    frame = pd.DataFrame(
        {
            " name ": [" Nan ", None, "Na"],
            "year": [1990.0, np.nan, 12345678901234.0],
            "share": np.array([0.25, 1, np.nan], np.float32),
            "count": pd.array([1, None, 3], "Int64"),
            "kind": pd.Categorical(["a", None, "b"]),
            "flag": [True, False, None],
            "mixed": ["x", 2.0, pd.NA],
            "image": [Path("a.jpg"), None, Path("b.jpg")],
            "day": pd.to_datetime(["2020-01-02", None, "2021-03-04"]),
            7: [None] * 3,
        },
        index=[9, 9, 4],
    )
    text = as_text(frame)
    assert text.to_dict("list") == {
        "name": ["Nan", "", "Na"],
        "year": ["1990", "", "12345678901234"],
        "share": ["0.25", "1", ""],
        "count": ["1", "", "3"],
        "kind": ["a", "", "b"],
        "flag": ["true", "false", ""],
        "mixed": ["x", "2", ""],
        "image": ["a.jpg", "", "b.jpg"],
        "day": ["2020-01-02", "", "2021-03-04"],
        "7": ["", "", ""],
    }
    assert text.index.tolist() == [0, 1, 2]
    assert frame.iloc[0, 0] == " Nan "


def test_a_named_index_becomes_a_column():
    frame = pd.DataFrame({"name": ["Ana"], "gender": ["f"]}).set_index("name")
    assert as_text(frame).to_dict("list") == {"name": ["Ana"], "gender": ["f"]}


def test_bands_and_lists_become_text():
    frame = pd.DataFrame({"age": pd.cut([5, 25], [0, 18, 99]), "tags": [["a"], None]})
    assert as_text(frame).to_dict("list") == {"age": ["(0, 18]", "(18, 99]"], "tags": ["['a']", ""]}


def test_spellings_of_one_group_take_the_commonest():
    values = ["SPAIN", "Spain", "Spain.", "Ｓｐａｉｎ", "Peru", "a", "A", "-15", "15"]
    expected = ["Spain"] * 4 + values[4:]
    assert commonest_spellings(values, [1, 9, 1, 1, 3, 1, 2, 1, 2]) == expected
