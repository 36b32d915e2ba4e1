"""What AFIF⁴'s tests share."""

from functools import cache

import pytest

from gibench.errors import Unavailable
from gibench.faces.detection import Detector
from gibench.faces.landmarks import LANDMARK_MODEL, Landmarker


@cache
def landmarker():
    pytest.importorskip("dlib")
    try:
        LANDMARK_MODEL.require()
    except Unavailable as error:
        pytest.skip(str(error))
    return Landmarker()


@cache
def blazeface():
    pytest.importorskip("ai_edge_litert")
    return Detector()
