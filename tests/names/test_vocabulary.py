import pandas as pd
import pytest

from gibench.names.vocabulary import Vocabulary

KNOWN = ["Anaïs", "Rene", "René", "Renée", "DeShawn", "Søren", "Hélène", "Helène"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Anais", "Anaïs"),
        ("Soren", "Søren"),
        ("Deshawn", "DeShawn"),
        ("Rene", "Rene"),
        ("René", "René"),
        ("RENÉ", "René"),
        ("Helene", "Helène"),
        ("Anáis", "Anáis"),
        ("Zork", "Zork"),
        ("", ""),
    ],
)
@pytest.mark.parametrize("known", [KNOWN, KNOWN[::-1]])
def test_a_name_gets_the_nearest_known_spelling(known, written, expected):
    respelt = Vocabulary(known).respell(pd.Series([written], index=[4]))
    assert respelt.to_dict() == {4: expected}
