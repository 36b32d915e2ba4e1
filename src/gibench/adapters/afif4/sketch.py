"""A drawn face, for showing the stages without showing a person."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gibench.faces.landmarks import JAW, LEFT_BROW, LEFT_EYE, RIGHT_BROW, RIGHT_EYE
from gibench.lazy import np

if TYPE_CHECKING:
    from PIL.Image import Image

Colour = tuple[int, int, int]

_CANVAS = 6.0  # Like all lengths here, in distances between the eyes. Places are x + yi.
_ORIGIN = 3 + 2.6j
_DETAIL = 720


def sketch(
    size: int = 250, hair: float = 1.0, lips: Colour = (165, 85, 85)
) -> tuple[Image, np.ndarray]:
    """The picture, and the 68 landmarks that it was drawn from. `hair` is the hair's length."""
    from PIL import Image, ImageDraw, ImageFilter

    image = Image.new("RGB", (_DETAIL, _DETAIL), (170, 195, 210))
    pen = ImageDraw.Draw(image)
    marks, skin, shade, dark = _landmarks(), (205, 160, 130), (150, 105, 85), (55, 40, 35)

    def pixels(places: np.ndarray) -> list[tuple[float, float]]:
        return [(p.real, p.imag) for p in (places + _ORIGIN) * _DETAIL / _CANVAS]

    def oval(centre: complex, width: float, height: float, colour: Colour) -> None:
        pen.polygon(pixels(_arc(centre, width, height, 0, 360, 60)), colour)

    def stroke(places: np.ndarray, width: float, colour: Colour) -> None:
        pen.line(pixels(places), colour, round(width * _DETAIL / _CANVAS), "curve")

    oval((hair - 1.8) / 2 * 1j, 1.3 + hair / 8, (hair + 1.8) / 2, dark)
    oval(3.6j, 2.4, 1.5, (60, 90, 120))
    oval(1.7j, 0.6, 0.9, shade)
    pen.polygon(pixels(np.append(marks[JAW], _arc(0, 1.1, 1.2, 360, 180, 20))), skin)
    for side in (-1, 1):
        oval(side * 0.48 - 0.06j, 0.3, 0.18, shade)
        stroke(side * np.array([0.13, 0.17, 0.27]) + (0.15j, 0.45j, 0.65j), 0.05, shade)
    oval(0.73j, 0.24, 0.06, shade)
    oval(1.4j, 0.22, 0.04, shade)
    image.paste(image.filter(ImageFilter.GaussianBlur(5)))
    for brow, eye in ((LEFT_BROW, LEFT_EYE), (RIGHT_BROW, RIGHT_EYE)):
        stroke(marks[brow], 0.08, dark)
        pen.polygon(pixels(marks[eye]), (225, 220, 215))
        oval(marks[eye].mean(), 0.09, 0.08, dark)
        stroke(marks[eye][:4], 0.035, dark)
    for nostril in marks[[32, 34]]:
        oval(nostril, 0.06, 0.03, dark)
    pen.polygon(pixels(marks[48:60]), lips)
    stroke(marks[60:65], 0.03, dark)

    points = np.array(pixels(marks), np.float32) * size / _DETAIL
    return image.filter(ImageFilter.GaussianBlur(1)).resize((size, size)), points


def _landmarks() -> np.ndarray:
    return np.concatenate(
        [
            _arc(0, 1.1, 1.8, 180, 0, 17),
            *(_arc(x - 0.2j, 0.36, 0.16, 200, 340, 5) for x in (-0.52, 0.52)),
            np.linspace(0, 0.55j, 4),
            _arc(0.66j, 0.22, 0.08, 170, 10, 5),
            *(_arc(x, 0.21, 0.08, 180, 480, 6) for x in (-0.5, 0.5)),
            _arc(1.13j, 0.43, 0.14, 180, 510, 12),
            _arc(1.12j, 0.38, 0.01, 180, 495, 8),
        ]
    )


def _arc(centre: complex, width: float, height: float, start: int, end: int, n: int) -> np.ndarray:
    angles = np.radians(np.linspace(start, end, n))
    return centre + width * np.cos(angles) + 1j * height * np.sin(angles)
