import math
import re
from collections.abc import Iterator
from pathlib import Path

from gibench.assets import Asset
from gibench.datasets.base import Dataset
from gibench.datasets.common import PERCEIVED, age_groups, partial_copy
from gibench.errors import InputError
from gibench.lazy import pd
from gibench.records import FEMALE, MALE, UNKNOWN, Samples
from gibench.storage import checksum

_GENDERS = {1: FEMALE, 2: MALE}
_FACE = re.compile(r"(-?\d+\s+){5}-?\d+")
_CROP_IN_EYE_DISTANCES = 4
"""Room for hair and chin, and little for the neighbours."""


class Groups(Dataset):
    """Images of Groups: 28,231 faces in 5,080 group photographs from Flickr."""

    name = "groups"
    title = "Images of Groups"
    licence = "Non-commercial research only"
    citation = "Gallagher and Chen (2009). Understanding Images of Groups of People. CVPR."
    url = "http://chenlab.ece.cornell.edu/people/Andy/ImagesOfGroups.html"
    labelled_by = "Gallagher and Chen, from the photographs."
    label_meaning = PERCEIVED
    provides = ("image",)
    assets = (Asset(name=name, terms=licence, how=f"unpack the archives from {url}"),)

    def checksums(self) -> dict[str, str]:
        home = self.assets[0].path()
        return {f"groups/{f.relative_to(home).as_posix()}": checksum(f) for f in _lists(home)}

    def load(self) -> Samples:
        home = self.assets[0].path()
        faces = [face for path in _lists(home) for face in _faces(path, home)]
        if not faces:
            raise InputError(f"No folder in {home} has a PersonData.txt that lists faces.")
        frame = pd.DataFrame(faces).drop_duplicates("id", ignore_index=True)
        frame["age"] = age_groups(frame["age"], (0, 3, 8, 13, 20, 37, 66))
        return Samples(frame, ("age",), partial_copy(len(faces), 28_231, "faces"))


def _lists(home: Path) -> list[Path]:
    return sorted(home.rglob("PersonData.txt"))


def _faces(path: Path, home: Path) -> Iterator[dict[str, object]]:
    """The file gives an image's name, then for each face both eyes' x and y, age and gender."""
    image = None
    for number, line in enumerate(map(str.strip, path.read_text("latin-1").splitlines()), 1):
        if re.search(r"\.[A-Za-z]+$", line):
            image = path.parent / line
        elif image and _FACE.fullmatch(line):
            left_x, left_y, right_x, right_y, age, gender = map(int, line.split())
            yield {
                "id": f"{image.relative_to(home).as_posix()}@{left_x},{left_y}",
                "image": str(image),
                "crop": _crop(left_x, left_y, right_x, right_y),
                "gender": _GENDERS.get(gender, UNKNOWN),
                "age": age,
            }
        elif line:
            raise InputError(f"Line {number} of {path} is neither an image's name nor a face.")


def _crop(left_x: int, left_y: int, right_x: int, right_y: int) -> str:
    """A square around the nose, which lies about half an eye distance below the eyes."""
    distance = max(math.hypot(right_x - left_x, right_y - left_y), 1)
    x, y = (left_x + right_x) / 2, (left_y + right_y + distance) / 2
    half = distance * _CROP_IN_EYE_DISTANCES / 2
    return ",".join(str(round(edge)) for edge in (x - half, y - half, x + half, y + half))
