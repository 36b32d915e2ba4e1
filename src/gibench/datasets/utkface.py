from gibench.assets import Asset
from gibench.datasets.base import Dataset
from gibench.datasets.common import PERCEIVED, age_groups, find_images, inside, partial_copy
from gibench.labels import read_truth
from gibench.lazy import pd
from gibench.records import FEMALE, MALE, Samples

_RACES = {"0": "White", "1": "Black", "2": "Asian", "3": "Indian", "4": "other"}
# Where one of the two codes is left out, nothing shows whether the other is gender or race.
_FILE = r"(?:^|/)(?P<age>\d{1,3})_(?:(?P<gender>[01]?)_(?P<race>\d?)_)?[^/]*$"


class UtkFace(Dataset):
    """23,708 aligned faces of all ages, with their labels in the file names."""

    name = "utkface"
    title = "UTKFace"
    licence = "Non-commercial research only"
    citation = (
        "Zhang, Song and Qi (2017). Age Progression/Regression by Conditional Adversarial "
        "Autoencoder. CVPR."
    )
    url = "https://susanqq.github.io/UTKFace/"
    labelled_by = "Estimated by a model (DEX), then checked by a person."
    label_meaning = PERCEIVED
    provides = ("image",)
    assets = (
        Asset(name=name, file="UTKFace", terms=licence, how=f"get the aligned faces from {url}"),
    )

    def load(self) -> Samples:
        folder = self.assets[0].path()
        files = find_images(folder)
        fields = files.str.extract(_FILE)
        frame = {
            "id": files,
            "image": inside(folder, files),
            "gender": read_truth(fields["gender"], {0: MALE, 1: FEMALE}),
            "race": fields["race"].map(_RACES),
            "age": age_groups(fields["age"].astype(float), (0, 3, 10, 20, 30, 40, 50, 60, 70)),
        }
        notes = partial_copy(len(files), 23_708, "images")
        return Samples(pd.DataFrame(frame), groups=("race", "age"), notes=notes)
