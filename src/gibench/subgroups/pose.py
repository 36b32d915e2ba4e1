"""Side and front views."""

from __future__ import annotations

from gibench.lazy import pd
from gibench.subgroups._faces import MEASURED, first_true, measured
from gibench.subgroups.base import Subgroup

# Face Mesh understates yaw: a full profile reads as about 55, and OUI's 30 degrees as about 20.
_FRONT, _SIDE = 10, 20


class Pose(Subgroup):
    """The turn of the most central face, by Face Mesh: side from about 30 degrees, and front
    under about 15.
    """

    name = "pose"
    title = "Pose"
    features = (MEASURED,)
    order = ("side", "front", "slightly turned")

    def assign(self, rows: pd.DataFrame) -> pd.Series:
        yaw = measured(rows)["yaw"].abs()
        return first_true(
            {"side": yaw >= _SIDE, "front": yaw < _FRONT, "slightly turned": yaw.notna()}
        )
