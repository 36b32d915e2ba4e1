"""The answers of four online services, as Sebo recorded them for Swiss physicians."""

from __future__ import annotations

from gibench.adapters.base import Adapter
from gibench.lazy import pd
from gibench.records import FEMALE, MALE, Prediction

_ANSWERS = {FEMALE: Prediction(FEMALE), MALE: Prediction(MALE), "": Prediction.abstain()}


class _Recorded(Adapter):
    """Replays the one column in `needs`, which holds "female", "male" or nothing."""

    recorded_in = "Sebo (2021)"
    citation = (
        "Sebo, P. (2021). Performance of gender detection tools: a comparative study of "
        "name-to-gender inference services. Journal of the Medical Library Association 109(3)."
    )

    def predict(self, batch: pd.DataFrame) -> list[Prediction]:
        recorded = batch[self.needs[0]].tolist()
        return [_ANSWERS.get(answer, _ANSWERS[""]) for answer in recorded]


class GenderApi(_Recorded):
    """What Gender API answered in Sebo's study. The service is not contacted."""

    name = "gender_api"
    title = "Gender API"
    url = "https://gender-api.com"
    needs = ("recorded_gender_api",)


class Namsor(_Recorded):
    """What NamSor answered in Sebo's study. The service is not contacted."""

    name = "namsor"
    title = "NamSor"
    url = "https://namsor.app"
    needs = ("recorded_namsor",)


class Genderize(_Recorded):
    """What genderize.io answered in Sebo's study. The service is not contacted."""

    name = "genderize"
    title = "genderize.io"
    url = "https://genderize.io"
    needs = ("recorded_genderize",)


class WikiGendersort(_Recorded):
    """What Wiki-Gendersort answered in Sebo's study. The tool is not run."""

    name = "wiki_gendersort"
    title = "Wiki-Gendersort"
    url = "https://github.com/nicolasberube/Wiki-Gendersort"
    needs = ("recorded_wiki_gendersort",)
