"""What AFIF⁴'s tests share."""

from functools import cache

import numpy as np
import pytest

from gibench.adapters.afif4.sketch import sketch
from gibench.errors import Unavailable
from gibench.faces.detection import Detector
from gibench.faces.landmarks import LANDMARK_MODEL, Landmarker
from gibench.records import GENDERS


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


def drawing(gender, number):
    """One of two kinds of drawing, which differ in hair and lips. They stand in for two labels."""
    random = np.random.default_rng([gender == "male", number])
    hair, lips = (0.3, (140, 100, 90)) if gender == "male" else (2.0, (200, 40, 70))
    tint = tuple(int(value) for value in lips + random.integers(-15, 15, 3))
    return sketch(250, hair + random.uniform(0, 0.5), tint)


def folder_of_drawings(folder, numbers):
    for gender in GENDERS:
        (folder / gender).mkdir(parents=True)
        for number in numbers:
            drawing(gender, number)[0].save(folder / gender / f"{number}.png")
    return folder
