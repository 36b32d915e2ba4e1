import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
from typer.testing import CliRunner

from gibench.cli.main import app

PAGE = (Path(__file__).parents[2] / "docs" / "walkthrough.md").read_text(encoding="utf-8")
NAMES = {"female": ["Maria", "Anna", "Sophie", "Robin", "Xq"], "male": ["John", "Pedro", "Robin"]}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_walkthrough_runs_and_finds_the_true_share(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    genders = random.choice(["female", "male"], 4000, p=[0.4, 0.6])
    names = [f"{random.choice(NAMES[gender])} Doe{n}" for n, gender in enumerate(genders)]
    service = np.where(random.random(4000) < 0.1, "unknown", genders)
    fields = random.choice(["physics", "history"], 4000)
    pd.DataFrame({"name": names, "field": fields, "service": service}).to_csv(
        "authors.csv", index=False
    )

    for step, command in enumerate(blocks("sh")):
        result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert "Warning" not in result.output
        if step == 0:
            sample = pd.read_csv("labelling/sample.csv")
            sample["gender"] = sample["name"].map(dict(zip(names, genders, strict=True)))
            sample.to_csv("labelling/sample.csv", index=False)

    whole = pd.read_csv("share/estimate.csv").iloc[0]
    assert whole.low < np.mean(genders == "female") < whole.high
    assert not whole.low < whole.naive < whole.high
    assert len(pd.read_csv("comparison/ranking.csv")) == 2
    assert Path("service/index.html").is_file()
    assert pd.read_csv("more/sample.csv").gender.notna().tolist() == [True] * 500 + [False] * 1000

    variables = {}
    exec(blocks("python")[0], variables)
    assert np.isclose(variables["result"].shares.value[0], whole.value)
