import subprocess
import sys

import pytest

import gibench
from gibench.adapters.base import ADAPTERS
from tests.support import ENDS_IN_A, people, predict


def publish(folder, monkeypatch, entry):
    info = folder / "someones_tool-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: someones-tool\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[gibench.adapters]\n{entry}\n")
    monkeypatch.syspath_prepend(folder)


def test_an_entry_point_adds_a_method(tmp_path, monkeypatch):
    (tmp_path / "someones_tool.py").write_text(ENDS_IN_A)
    publish(tmp_path, monkeypatch, "ends_in_a = someones_tool:EndsInA")
    predictions, _ = predict(people(2), "ends_in_a")
    assert list(predictions["status"]) == ["answered", "abstained"]


def test_a_broken_entry_point_is_listed_with_its_reason_and_stops_nothing(tmp_path, monkeypatch):
    publish(tmp_path, monkeypatch, "broken = no_such_module:Tool")
    reasons = gibench.plugins().set_index("name")["reason"]
    assert "No module named 'no_such_module'" in reasons["broken"]
    assert reasons["gender_guesser"] == ""


def test_a_mistyped_name_lists_the_valid_ones():
    with pytest.raises(gibench.InputError, match=r"Did you mean 'gender_guesser'.*gender_ssa"):
        ADAPTERS.get("gender_gueser")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\nx.nothing\n", "mine.py, line 2: AttributeError"),
        ("def broken(:\n", "SyntaxError.*line 1"),
        ("x = 1\n", "defines no method"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(gibench.InputError, match=message):
        ADAPTERS.resolve(str(tmp_path / "mine.py"))


def test_a_file_yields_the_classes_that_it_defines_and_not_those_it_imports(tmp_path):
    imported = (
        f"from gibench.adapters.gender_guesser import {ADAPTERS.get('gender_guesser').__name__}"
    )
    (tmp_path / "mine.py").write_text(imported + ENDS_IN_A)
    assert [cls.name for cls in ADAPTERS.resolve(str(tmp_path / "mine.py"))] == ["ends_in_a"]


def test_listing_imports_no_heavy_library():
    script = """
import sys
import gibench.cli.main
from gibench.api.catalogue import entries
assert len(list(entries())) > 30
print(*{"numpy", "pandas", "pyarrow", "scipy", "torch", "matplotlib", "PIL"} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == ""
