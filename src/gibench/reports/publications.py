"""The figures of the GESIS benchmark and the AFIF⁴ paper, and when ours can be compared to them."""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gibench.benchmark.provenance import DatasetRecord, Evaluation
from gibench.records import ALL
from gibench.reports.blocks import Quoted
from gibench.reports.view import View, is_partial

_OUR_NAMES = {"r_gender_ssa": "gender_ssa", "r_gender_ipums": "gender_ipums", "adience": "oui"}
_DESCRIPTIONS = ("cross-dataset", "five-fold CV", "face detection")
"""Notes that start like this describe a figure; the others doubt it."""


class Key(NamedTuple):
    source: str
    method: str
    dataset: str
    subgroup: str = ALL
    gender: str = ALL
    metric: str = "accuracy"


@cache
def published() -> dict[Key, tuple[str, str]]:
    """Each figure as printed, and any doubt about it. Methods and data sets have our names."""
    figures = {}
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            row["subgroup"] = row["subgroup"].replace("adience", _OUR_NAMES["adience"])
            key = Key(*(_OUR_NAMES.get(row[field], row[field]) for field in Key._fields))
            figures[key] = (
                row["value"],
                "" if row["note"].startswith(_DESCRIPTIONS) else row["note"],
            )
    return figures


class Quoter:
    """Quotes figures for one table, and numbers the doubts about them."""

    def __init__(self) -> None:
        self._doubts: dict[str, int] = {}

    def __call__(self, key: Key) -> Quoted | None:
        if key not in published():
            return None
        value, doubts = published()[key]
        marks = [
            self._doubts.setdefault(doubt, len(self._doubts) + 1)
            for doubt in filter(None, doubts.split("; "))
        ]
        return Quoted(value, ",".join(map(str, sorted(marks))))

    @property
    def notes(self) -> list[str]:
        return [f"[{mark}] In doubt: {doubt}." for doubt, mark in self._doubts.items()]


def differences_from_gesis(view: View, pair: Evaluation) -> Iterator[str]:
    """The ways in which a result departs from the GESIS protocol."""
    method, dataset = view.methods[pair.method], view.datasets[pair.dataset]
    # M3 reads the name as written, so name preparation does not touch it.
    if method.inputs == "names" and view.record.names != "first-token":
        yield f"{view.record.names} names"
    if set(_typed_settings(method.label)) - {"engine"}:
        yield "other settings"
    yield from view.dataset(pair.dataset, method.inputs).tags
    if "images" in method.inputs and view.record.suite.get("degrade"):
        yield "degraded images"
    if dataset.name == "twitter":
        crowd_filter = "0.8" if "images" in method.inputs else None
        if dataset.settings.get("confidence") != crowd_filter:
            yield "other confidence filter"


def differences_from_afif4(view: View, pair: Evaluation) -> Iterator[str]:
    """The ways in which a result departs from balanced five-fold testing on the whole data set."""
    method, dataset = view.methods[pair.method], view.datasets[pair.dataset]
    if is_partial(dataset):
        yield "partial"
    if view.record.suite.get("limit") or {"limit", "image_limit"} & set(dataset.settings):
        yield "sample"
    if "balanced" not in dataset.settings:
        yield "genders not balanced"
    if {"fold", "folds"} & set(_typed_settings(method.label)):
        yield "not five folds"
    if {"model", "threshold"} & set(method.settings):
        yield "other settings"
    if view.record.suite.get("degrade"):
        yield "degraded images"


def afif4_key(view: View, pair: Evaluation) -> Key:
    """The cell of the paper's Table 3 that has the same training and test sets."""
    tested = _paper_name(view.datasets[pair.dataset])
    source = view.datasets.get(pair.trained_on)
    trained = _paper_name(source) if source else pair.trained_on.partition(":")[0] or tested
    return Key("afif4_table3", "afif4", tested, f"train={trained}")


def _paper_name(dataset: DatasetRecord) -> str:
    if dataset.name != "sof":
        return dataset.name
    return "sof_original" if "originals" in dataset.settings else "sof_full"


def _typed_settings(label: str) -> list[str]:
    return [item.partition("=")[0] for item in label.partition(":")[2].split(",") if item]
