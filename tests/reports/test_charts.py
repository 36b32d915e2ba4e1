from xml.etree import ElementTree

import pytest

from gibench.errors import GibenchError
from gibench.reports import charts, graphs
from gibench.reports.plots import Plot, Series
from gibench.reports.view import View
from tests.reports import made_up


def line(label, y=0.2):
    return Plot("lines", [Series(label, [0.1, 0.9], [0.1, y])])


def test_labels_stay_text():
    labels = [*made_up.MARKUP, "$x^2$", "_hidden"]
    series = [Series(label, [i], [0.5], style=i) for i, label in enumerate(labels)]
    (file,) = charts.render([Plot("intervals", series, rows=labels)])
    texts = [node.text for node in ElementTree.fromstring(file).findall(".//{*}text")]
    for label in labels:
        assert texts.count(label.replace("\x07", " ")) == 2


def test_a_chart_is_drawn_again_only_if_its_data_change(empty_cache):
    first = charts.render([line("a")])
    (kept,) = (empty_cache / "charts").iterdir()
    kept.write_bytes(b"from the cache")
    again, other = charts.render([line("a"), line("a", 0.3)])
    assert again == b"from the cache"
    assert other not in (again, *first)


def test_a_plot_that_cannot_be_drawn_gets_one_message():
    with pytest.raises(GibenchError, match="charts could not be drawn: ValueError"):
        charts.render([Plot("lines", [Series("a", [1], [1, 2])])])


def test_the_error_chart_shows_each_gender_best_method_first():
    results = made_up.results(made_up.erring(40, 20, method="b"), made_up.erring(2, 8, method="a"))
    plot = graphs.errors(View(results), "people").plot
    assert plot.rows == ["a", "b"]
    assert {series.label: series.y for series in plot.series} == {
        "Everyone": [0.025, 0.15],
        "Women": [0.01, 0.2],
        "Men": [0.04, 0.1],
    }


def test_recorded_answers_have_no_speed():
    plot = graphs.speed(View(made_up.everything()), "wiki").plot
    speeds = {series.label: series.x[0] for series in plot.series}
    assert speeds == {"gender_guesser": 1e5, "deepface (trained)": 1e3, "portrait": 100, "both": 10}
