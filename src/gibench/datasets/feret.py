import re
from pathlib import Path

from gibench.assets import Asset
from gibench.datasets.base import Dataset
from gibench.datasets.common import partial_copy, pose_groups, walk_images
from gibench.errors import InputError
from gibench.labels import read_truth
from gibench.lazy import pd
from gibench.records import Samples
from gibench.storage import digest
from gibench.tables import read_numbers, read_years

_PICTURE = re.compile(r"\d{5}_\d{6}_[a-z]{2}\w*")
_RECORDS = "dvd*/data/ground_truths/name_value/*/*.txt"


class Feret(Dataset):
    """Color FERET: studio portraits of about 1,000 volunteers, from the front to full profile."""

    name = "feret"
    title = "Color FERET"
    licence = "On request from NIST, for face recognition research; no redistribution"
    citation = (
        "Phillips, Wechsler, Huang and Rauss (1998). The FERET database and evaluation procedure "
        "for face-recognition algorithms. Image and Vision Computing 16(5)."
    )
    url = "https://www.nist.gov/itl/products-and-services/color-feret-database"
    labelled_by = "The ground-truth records that NIST distributes with the images."
    label_meaning = "Gender as the collectors recorded it."
    provides = ("image", "person", "birth_year")
    assets = (Asset(name=name, file="colorferet", terms=licence, how=f"ask for it at {url}"),)

    def checksums(self) -> dict[str, str]:
        records = sorted(self.assets[0].path().glob(_RECORDS))
        return {"feret/ground truths": digest([(p.name, p.read_bytes()) for p in records])}

    def load(self) -> Samples:
        home = self.assets[0].path()
        records = {path.stem: path for path in sorted(home.glob(_RECORDS))}
        # Beside `images` lie smaller copies of the same pictures.
        images = {
            Path(file).name.partition(".")[0]: folder / file
            for folder in sorted(home.glob("dvd*/data/images"))
            for file in sorted(walk_images(folder))
        }
        ids = sorted(filter(_PICTURE.fullmatch, records.keys() | images.keys()))
        if not records or not ids:
            raise InputError(f"{home} needs the images and the label files {_RECORDS}.")

        people = {who: _fields(records.get(who)) for who in {picture[:5] for picture in ids}}
        rows = [people[picture[:5]] | _fields(records.get(picture)) for picture in ids]
        facts = pd.DataFrame(rows, columns=["gender", "yob", "race", "yaw", "glasses"], dtype="str")
        yaw = read_numbers(facts["yaw"], "the yaw of feret")
        frame = {
            "id": ids,
            "person": [picture[:5] for picture in ids],
            "image": [str(images.get(picture) or _listed_at(records[picture])) for picture in ids],
            "gender": read_truth(facts["gender"]),
            "birth_year": read_years(facts["yob"], "the yob of feret"),
            "race": facts["race"],
            "glasses": facts["glasses"].str.lower(),
            "pose": pose_groups(yaw),
            "yaw": yaw,
        }
        notes = partial_copy(len(ids), 11_338, "images")
        return Samples(pd.DataFrame(frame), ("pose", "race", "glasses"), notes)


def _fields(record: Path | None) -> dict[str, str]:
    lines = record.read_text("latin-1").splitlines() if record else []
    pairs = (line.partition("=") for line in lines)
    return {key.strip(): value.strip() for key, _, value in pairs}


def _listed_at(record: Path) -> Path:
    return record.parents[3] / "images" / record.parent.name / f"{record.stem}.ppm.bz2"
