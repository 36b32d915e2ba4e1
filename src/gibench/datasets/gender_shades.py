from dataclasses import replace

from gibench.assets import Asset
from gibench.datasets.common import PERCEIVED, ListedImages, inside, named_groups
from gibench.errors import InputError
from gibench.labels import read_truth
from gibench.lazy import pd
from gibench.records import Samples
from gibench.tables import read_table

_COLUMNS = ("index", "file", "gender", "skin type", "lighter or darker", "country")
_TYPES = ("I", "II", "III", "IV", "V", "VI")
_SKIN_TYPES = {str(n): kind for n, kind in enumerate(_TYPES, 1)} | {kind: kind for kind in _TYPES}
_SKIN_TONES = {"lighter": "lighter", "darker": "darker"}


class GenderShades(ListedImages):
    """The Pilot Parliaments Benchmark of Gender Shades: 1,270 members of six parliaments."""

    name = "gender_shades"
    title = "Gender Shades"
    licence = "On request from its authors"
    citation = (
        "Buolamwini and Gebru (2018). Gender Shades: Intersectional Accuracy Disparities in "
        "Commercial Gender Classification. Proceedings of Machine Learning Research 81."
    )
    url = "http://gendershades.org"
    labelled_by = (
        "The study's annotators, from names, titles and photographs; a dermatologist settled "
        "the Fitzpatrick skin types."
    )
    label_meaning = PERCEIVED
    provides = ("image", "country")
    images = Asset(name=name, file="PPB-2017/imgs", terms=licence, how=f"ask for it at {url}")
    assets = (replace(images, file="PPB-2017/PPB-2017-metadata.csv"), images)

    def load(self) -> Samples:
        path = self.assets[0].path()
        table = read_table(path)
        if len(table.columns) != len(_COLUMNS):  # Copies differ in their headings, not their order.
            raise InputError(f"{path} should have six columns: {', '.join(_COLUMNS)}.")
        _, file, gender, skin_type, skin_tone, country = (table[column] for column in table)
        frame = {
            "id": file,
            "image": inside(self.image_folder(), file),
            "gender": read_truth(gender),
            "skin_type": named_groups(skin_type.str.upper().str.removesuffix(".0"), _SKIN_TYPES),
            "skin_tone": named_groups(skin_tone.str.lower(), _SKIN_TONES),
            "country": country,
        }
        return Samples(pd.DataFrame(frame), groups=("skin_type", "skin_tone", "country"))
