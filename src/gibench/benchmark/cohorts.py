"""From what the user typed to loaded data sets, and the rows that each kind of method is given."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gibench.benchmark.provenance import DatasetRecord
from gibench.benchmark.sampling import draw
from gibench.benchmark.suite import DatasetLike, Suite
from gibench.datasets.base import DATASETS, Dataset
from gibench.datasets.folder import Folder
from gibench.datasets.table import Table
from gibench.errors import InputError, unknown
from gibench.names.preparation import given_names
from gibench.records import GENDERS, LABELS, Samples
from gibench.settings import Spec, build_pair, to_text


@dataclass(frozen=True)
class Sampling:
    """Settings of every data set."""

    limit: int | None = None
    image_limit: int | None = None
    """A limit for the methods that use images; the others get every row."""
    balanced: bool = False

    def __post_init__(self) -> None:
        if any(limit is not None and limit < 1 for limit in (self.limit, self.image_limit)):
            raise InputError("limit and image_limit must be at least 1.")


@dataclass(frozen=True)
class Choice:
    """A data set that was asked for, not yet loaded."""

    label: str
    dataset: Dataset
    sampling: Sampling = Sampling()

    @property
    def is_users_own(self) -> bool:
        return isinstance(self.dataset, Table | Folder)


@dataclass(frozen=True)
class Cohort:
    """A loaded data set.

    `frame` is that of `Samples`, after sampling, with `id`, with `person` as numbers, and with
    `name` and the prepared `given_name` if it has either. `image_rows` and `name_rows` are the
    positions of the rows for methods that use images and for those that do not; the first is
    empty if no image is wanted or at hand. `identity` is equal for cohorts of the same data,
    and `fix` says how to get whatever part of them is not on this machine.
    """

    frame: pd.DataFrame
    record: DatasetRecord
    identity: str
    groups: tuple[str, ...]
    image_rows: np.ndarray
    name_rows: np.ndarray
    fix: str = ""

    @property
    def label(self) -> str:
        return self.record.label

    def rows(self, for_images: bool) -> pd.DataFrame:
        positions = self.image_rows if for_images else self.name_rows
        return self.frame if len(positions) == len(self.frame) else self.frame.iloc[positions]


def resolve_datasets(given: Iterable[DatasetLike], table: Mapping[str, Any]) -> list[Choice]:
    """The data sets that these stand for, with distinct labels. `table` says how to read files."""
    choices: dict[str, Choice] = {}
    for choice in (choice for item in given for choice in _resolve(item, table)):
        label, copies = choice.label, 1
        while label in choices:
            label = f"{choice.label} ({(copies := copies + 1)})"
        choices[label] = replace(choice, label=label)
    return list(choices.values())


def _resolve(item: DatasetLike, table: Mapping[str, Any]) -> list[Choice]:
    if isinstance(item, Dataset):
        return [Choice(item.name or type(item).__name__, item)]
    if isinstance(item, type) and issubclass(item, Dataset):
        return [_build(item, Spec(item.name))]
    if isinstance(item, pd.DataFrame):
        return [_build(Table, Spec("table", {**table, "frame": item}))]
    if not isinstance(item, str | Path | Spec):
        raise InputError(f"A data set is a name, a path, a DataFrame or a Dataset, not {item!r}.")
    spec = item if isinstance(item, Spec) else Spec.parse(str(item))
    if spec.name.endswith(".py"):
        return [_build(cls, spec) for cls in DATASETS.resolve(str(spec.path))]
    if spec.name in DATASETS.names() and not isinstance(item, Path):
        return [_build(DATASETS.get(spec.name), spec)]
    if spec.path.is_dir():
        labels = {key: value for key, value in table.items() if key == "labels"}
        settings = {**labels, **spec.settings, "path": spec.path}
        return [_build(Folder, replace(spec, settings=settings))]
    if spec.path.exists():
        return [
            _build(Table, replace(spec, settings={**table, **spec.settings, "path": spec.path}))
        ]
    if spec.path.suffix or os.sep in spec.name:
        raise InputError(f"There is no file or folder {spec.name}.")
    raise unknown("data set", spec.name, DATASETS.names())


def _build(cls: type[Dataset], spec: Spec) -> Choice:
    name = cls.name or cls.__name__
    dataset, sampling = build_pair(cls, Sampling, spec, name)
    if isinstance(dataset, Table | Folder) and dataset.path:
        name = dataset.path.stem if isinstance(dataset, Table) else dataset.path.resolve().name
    return Choice(name, dataset, sampling)


def load_cohort(choice: Choice, suite: Suite, wants_images: bool) -> Cohort:
    """Read a data set, draw its sample and prepare its names. Raises `Unavailable` if absent."""
    choice.dataset.require()
    samples = choice.dataset.load()
    frame = _standardised(samples, choice.label)
    present = _images_present(frame) if wants_images and "image" in frame else None
    record = _record(choice, samples, frame, present)

    has_images = present is not None and bool(present.any())
    eligible = present if present is not None and has_images else _first_of_each_person(frame)
    sampling, sentences = choice.sampling, []
    limit = min(filter(None, (sampling.limit, suite.limit)), default=None)
    if limit or sampling.balanced:
        chosen = draw(frame["gender"], eligible, limit, sampling.balanced, suite.seed)
        sentences.append(_sample_sentence("All methods", chosen, frame, eligible, sampling, suite))
        frame, eligible = frame.iloc[chosen].reset_index(drop=True), eligible[chosen]

    image_rows = np.arange(len(frame) if has_images else 0)
    if has_images and sampling.image_limit:
        image_rows = draw(frame["gender"], eligible, sampling.image_limit, False, suite.seed)
        who = "Methods that use images"
        sentences.append(_sample_sentence(who, image_rows, frame, eligible, sampling, suite))

    if "name" in frame or "given_name" in frame:
        as_written = frame["name" if "name" in frame else "given_name"]
        frame = frame.assign(given_name=given_names(frame, suite.names), name=as_written)
    identity = "".join(record.checksums.values()) if choice.is_users_own else choice.dataset.name
    return Cohort(
        frame,
        replace(record, sample=" ".join(filter(None, sentences))),
        identity or choice.label,
        samples.groups,
        image_rows,
        np.flatnonzero(_first_of_each_person(frame)),
        next((asset.fix() for asset in choice.dataset.assets if not asset.find()), ""),
    )


def _standardised(samples: Samples, label: str) -> pd.DataFrame:
    if not isinstance(samples, Samples) or "gender" not in samples.frame:
        raise InputError(f"{label} must load a Samples whose frame has a gender column.")
    frame = samples.frame.reset_index(drop=True)
    if frame.empty:
        raise InputError(f"{label} has no rows.")
    for value in frame["gender"].unique():
        if value not in LABELS:
            raise unknown("label", value, LABELS, f"in {label}")
    frame["gender"] = frame["gender"].astype("category").cat.set_categories(LABELS)
    if "id" not in frame:
        frame["id"] = pd.array(
            pa.array(np.arange(1, len(frame) + 1)).cast(pa.large_string()), "str"
        )
    elif not frame["id"].is_unique:
        raise InputError(f"The id column of {label} must differ from row to row.")
    frame["id"] = frame["id"].astype("str")
    if "image" in frame:
        frame["image"] = frame["image"].astype("str").fillna("")
    if "person" in frame:
        known = frame["person"].astype("str").replace("", None)
        people = pd.factorize(known)[0]
        people[people < 0] = people.max() + 1 + np.arange((people < 0).sum())
        frame["person"] = people
    return frame


def _images_present(frame: pd.DataFrame) -> np.ndarray:
    return np.fromiter(map(os.path.isfile, frame["image"].tolist()), bool, len(frame))


def _first_of_each_person(frame: pd.DataFrame) -> np.ndarray:
    """Marks one row of each person: the first that has a label, if any has."""
    if "person" not in frame:
        return np.ones(len(frame), bool)
    order = np.argsort(~frame["gender"].isin(GENDERS).to_numpy(), kind="stable")
    first = np.zeros(len(frame), bool)
    first[order] = ~frame["person"].iloc[order].duplicated().to_numpy()
    return first


def _sample_sentence(
    who: str,
    chosen: np.ndarray,
    frame: pd.DataFrame,
    eligible: np.ndarray,
    sampling: Sampling,
    suite: Suite,
) -> str:
    scorable = int((eligible & frame["gender"].isin(GENDERS).to_numpy()).sum())
    if len(chosen) == scorable:
        return ""
    design = "with as many women as men" if sampling.balanced else "stratified by gender"
    return (
        f"{who} were scored on a random sample of {len(chosen):,} of the {scorable:,} scorable "
        f"rows, {design} (seed {suite.seed})."
    )


def _record(
    choice: Choice, samples: Samples, frame: pd.DataFrame, present: np.ndarray | None
) -> DatasetRecord:
    dataset = choice.dataset
    settings = dataset.settings() | vars(choice.sampling)
    return DatasetRecord(
        label=choice.label,
        name=dataset.name,
        title=dataset.title,
        description=dataset.description(),
        licence=dataset.licence,
        citation=dataset.citation,
        url=dataset.url,
        labelled_by=dataset.labelled_by,
        label_meaning=dataset.label_meaning,
        rows=len(frame),
        labels={str(k): int(n) for k, n in frame["gender"].value_counts(sort=False).items()},
        people=int(frame["person"].max()) + 1 if "person" in frame else None,
        images_found=None if present is None else int(present.sum()),
        notes=samples.notes,
        settings={key: to_text(value) for key, value in settings.items() if value},
        checksums=dataset.checksums(),
    )
