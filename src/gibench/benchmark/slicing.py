"""Putting each row of a cohort in one subgroup of each category."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from gibench.benchmark.cohorts import Cohort
from gibench.benchmark.engine import Engine
from gibench.benchmark.provenance import NotRun
from gibench.benchmark.suite import Suite
from gibench.records import MISSING, Category, Modality
from gibench.settings import split
from gibench.tables import find_column


@dataclass
class Slices:
    """`values` has a categorical for each category, with a value for each row of the cohort."""

    categories: list[Category] = field(default_factory=list)
    values: dict[str, pd.Series] = field(default_factory=dict)
    not_run: list[NotRun] = field(default_factory=list)


def check_slicing(cohorts: Sequence[Cohort], suite: Suite) -> None:
    """Raise `InputError`, before any method runs, for a column or subgroup that does not exist."""
    columns = list(dict.fromkeys(column for cohort in cohorts for column in cohort.frame))
    for by in suite.by:
        for part in split(by, "+"):
            find_column(columns, part, "column")


def slice_cohort(cohort: Cohort, suite: Suite, engine: Engine, used: set[Modality]) -> Slices:
    """`used` says which of "names" and "images" the methods that ran on this cohort looked at."""
    slices = Slices()
    for name in (*cohort.groups, *suite.by):
        if name in cohort.frame and name not in slices.values:
            values = cohort.frame[name].astype("str").fillna("").replace("", MISSING)
            slices.categories.append(Category(name))
            slices.values[name] = values.astype("category")
    return slices
