"""Faces and their 68 landmarks, from dlib."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gibench.assets import Download
from gibench.faces.images import Box
from gibench.lazy import np

if TYPE_CHECKING:
    from PIL.Image import Image

PACKAGES = ("dlib-bin",)

_FILE = "shape_predictor_68_face_landmarks.dat"
LANDMARK_MODEL = Download(
    name="landmarks",
    file=_FILE,
    url=f"https://github.com/davisking/dlib-models/raw/master/{_FILE}.bz2",
    archive=f"{_FILE}.bz2",
    expected="sha256:7d6637b8f34ddb0c1363e09a4628acb34314019ec3566fd66b80c04dda6980f5",
    size=64_040_097,
    terms="Non-commercial use only: the model was trained on the iBUG 300-W data set.",
    how="install Debian's libdlib-data",
    elsewhere=(f"/usr/share/dlib/{_FILE}",),
)

# The iBUG numbering. Left and right are the viewer's.
JAW = slice(0, 17)
LEFT_BROW = slice(17, 22)
RIGHT_BROW = slice(22, 27)
NOSE = slice(27, 36)
LEFT_EYE = slice(36, 42)
RIGHT_EYE = slice(42, 48)
MOUTH = slice(48, 68)


class Landmarker:
    """dlib's HOG face detector and its 68-point shape model (Kazemi & Sullivan, 2014).

    Constructing one reads the model, so do it in a plugin's `load`. An image is a Pillow RGB image
    or an array of its bytes.
    """

    def __init__(self) -> None:
        import dlib

        self._rectangle = dlib.rectangle
        self._detector = dlib.get_frontal_face_detector()
        self._predictor = dlib.shape_predictor(str(LANDMARK_MODEL.path()))

    def boxes(self, image: Image | np.ndarray) -> list[Box]:
        """Each face, best first."""
        found = self._detector(np.ascontiguousarray(image), 0)
        return [(r.left(), r.top(), r.right() + 1, r.bottom() + 1) for r in found]

    def points(self, image: Image | np.ndarray, box: Box) -> np.ndarray:
        """The (68, 2) x and y of the face in `box`, which is best a square from brows to chin."""
        left, top, right, bottom = map(round, box)
        rectangle = self._rectangle(left, top, right - 1, bottom - 1)
        shape = self._predictor(np.ascontiguousarray(image), rectangle)
        return np.array([(point.x, point.y) for point in shape.parts()], np.float32)
