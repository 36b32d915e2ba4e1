"""One face or several."""

from __future__ import annotations

from gibench.lazy import pd
from gibench.subgroups._faces import MEASURED, first_true, measured
from gibench.subgroups.base import Subgroup


class Faces(Subgroup):
    """Whether BlazeFace finds a further face beside the most central one."""

    name = "faces"
    title = "Multiple faces"
    features = (MEASURED,)
    order = ("multiple", "single")

    def assign(self, rows: pd.DataFrame) -> pd.Series:
        faces = measured(rows)
        return first_true({subgroup: faces[subgroup] for subgroup in self.order})
