"""NumPy, pandas and Arrow, imported on first use.

The registry imports every plugin module to list it. Those modules write
``from gibench.lazy import np, pd`` so that listing loads none of these libraries.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

__all__ = ["np", "pa", "pc", "pd"]


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> Any:
        value = getattr(import_module(self.__name__), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc
else:
    np, pa, pc, pd = map(_Deferred, ("numpy", "pyarrow", "pyarrow.compute", "pandas"))
