import pandas as pd
import pytest

from gibench.reports.reasons import WITHHELD, tally


def shown(reasons, status="abstained", name="Wanda"):
    frame = pd.DataFrame({"reason": reasons, "status": status, "given_name": name})
    counts = tally(frame.assign(dataset="d", method="m"))["m"]
    return {reason: n for (_, _, reason), n in counts.items()}


def test_plain_reasons_are_counted():
    reasons = ["unknown name", "either", "unknown name", *["Not in the SSA table"] * 5]
    assert shown(reasons) == {"unknown name": 2, "either": 1, "Not in the SSA table": 5}


def test_a_failure_shows_only_the_class_of_its_exception():
    reasons = ["KeyError: 'Wanda'", "KeyError: 'Otto'", "cannot read Wanda.jpg"]
    assert shown(reasons, "failed") == {"KeyError": 2, "see failed.csv": 1}


@pytest.mark.parametrize(
    "reasons",
    [
        ["never heard of wanda"] * 50,
        ["never heard of Otto Quist"],
        [f"no rule for {letter}" for letter in "abcdefghijklmnop"],
    ],
)
def test_a_reason_that_may_name_someone_is_withheld(reasons):
    assert shown(reasons) == {WITHHELD: len(reasons)}
