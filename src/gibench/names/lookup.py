"""What the methods that look names up in a table have in common."""

from __future__ import annotations

import math
from collections.abc import Sequence

from gibench.lazy import np, pa, pc
from gibench.records import Prediction

UNKNOWN_NAME = Prediction.abstain("unknown name")


def look_up(table: pa.Table, names: Sequence[str]) -> np.ndarray:
    """Each name's `p_female` in a table with a `name` column, or NaN."""
    asked = pa.array(names, table["name"].type)
    # Hashing the batch and scanning the table is far quicker than hashing millions of names.
    found = table.filter(pc.is_in(table["name"], asked))
    return found["p_female"].take(pc.index_in(asked, found["name"])).to_numpy()


def predictions(p_female: np.ndarray) -> list[Prediction]:
    """A prediction for each probability, where NaN stands for an unknown name."""
    distinct, codes = np.unique(p_female, return_inverse=True)
    made = [UNKNOWN_NAME if math.isnan(p) else Prediction(p_female=p) for p in distinct.tolist()]
    return [made[code] for code in codes.tolist()]
