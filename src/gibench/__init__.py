"""Audit gender-inference tools: which fails least on people like mine, and by how much?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gibench.adapters.base import Adapter
from gibench.datasets.base import Dataset
from gibench.errors import GibenchError, InputError, Unavailable
from gibench.plugin import Feature
from gibench.records import Prediction, Samples

if TYPE_CHECKING:
    from gibench.api.catalogue import fetch, plugins
    from gibench.api.checking import check
    from gibench.api.estimating import estimate
    from gibench.api.reporting import export, report
    from gibench.api.reviewing import review
    from gibench.api.running import run
    from gibench.api.scoring import score
    from gibench.api.training import train
    from gibench.benchmark.estimates import Estimate
    from gibench.benchmark.results import Results
    from gibench.subgroups.base import Subgroup

__all__ = [
    "Adapter",
    "Dataset",
    "Estimate",
    "Feature",
    "GibenchError",
    "InputError",
    "Prediction",
    "Results",
    "Samples",
    "Subgroup",
    "Unavailable",
    "check",
    "estimate",
    "export",
    "fetch",
    "plugins",
    "report",
    "review",
    "run",
    "score",
    "train",
]

# These are imported on first use, so that `gibench --help` does not wait for pandas.
_HOMES = {
    "Estimate": "benchmark.estimates",
    "Results": "benchmark.results",
    "Subgroup": "subgroups.base",
    "check": "api.checking",
    "estimate": "api.estimating",
    "export": "api.reporting",
    "fetch": "api.catalogue",
    "plugins": "api.catalogue",
    "report": "api.reporting",
    "review": "api.reviewing",
    "run": "api.running",
    "score": "api.scoring",
    "train": "api.training",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'gibench' has no attribute {name!r}")
        return getattr(import_module(f"gibench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
