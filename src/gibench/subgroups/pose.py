"""Side and front views."""

from __future__ import annotations

from gibench.lazy import pd
from gibench.subgroups._faces import MEASURED, first_true, measured
from gibench.subgroups.base import Subgroup

_FRONT, _SIDE = 10, 30


class Pose(Subgroup):
    """The yaw of the most central face, by Face Mesh: side from 30 degrees, front under 10."""

    name = "pose"
    title = "Pose"
    features = (MEASURED,)
    order = ("side", "front", "slightly turned")

    def assign(self, rows: pd.DataFrame) -> pd.Series:
        yaw = measured(rows)["yaw"].abs()
        return first_true(
            {"side": yaw >= _SIDE, "front": yaw < _FRONT, "slightly turned": yaw.notna()}
        )
