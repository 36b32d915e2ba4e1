"""Blurry and high-quality faces."""

from __future__ import annotations

from gibench.lazy import pd
from gibench.subgroups._faces import MEASURED, SEVERAL_FACES, measured, of_single_faces
from gibench.subgroups.base import Subgroup

_BLURRY, _SHARP = 1.3, 2.1
_GRAINY = 0.17


class ImageQuality(Subgroup):
    """How sharp the edges of a single face are at a width of 160 pixels. A small face counts as
    blurry, and a grainy one is never of high quality.
    """

    name = "image_quality"
    title = "Image quality"
    features = (MEASURED,)
    order = ("blurry", "high quality", "ordinary", SEVERAL_FACES)

    def assign(self, rows: pd.DataFrame) -> pd.Series:
        faces = measured(rows)
        sharpness = faces["sharpness"]
        return of_single_faces(
            faces,
            {
                "blurry": sharpness < _BLURRY,
                "high quality": (sharpness >= _SHARP) & (faces["grain"] < _GRAINY),
                "ordinary": sharpness.notna(),
            },
        )
