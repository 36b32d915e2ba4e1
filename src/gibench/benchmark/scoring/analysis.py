"""From the predictions of a run to all of its figures."""

import pandas as pd

from gibench.benchmark.provenance import RunRecord
from gibench.benchmark.scoring import comparisons, gaps, slices, thresholds
from gibench.benchmark.scoring.metrics import rate
from gibench.benchmark.scoring.rows import separate
from gibench.benchmark.scoring.scores import Scores
from gibench.records import ALL


def analyse(predictions: pd.DataFrame, record: RunRecord) -> Scores:
    """Score the frame that `Results.predictions` describes."""
    runs = list(separate(predictions, record))
    counted = slices.every_row(runs)
    wholes = counted.table.take((counted.keys["category"] == ALL).to_numpy())
    compared = comparisons.compare(runs)
    probable = thresholds.with_probabilities(runs)
    return Scores(
        metrics=counted.metrics(),
        balanced=slices.balanced(runs, record.seed).metrics(),
        counts=slices.count_outcomes(runs),
        ranking=comparisons.rank(runs, rate(wholes, comparisons.METRIC), compared),
        comparisons=compared,
        gaps=gaps.gaps(runs, counted),
        worst=gaps.worst_cells(counted),
        curves=thresholds.curves(probable),
        calibration=thresholds.calibration(probable),
        thresholds=thresholds.thresholds(probable, record.seed),
    )
