"""Cohorts of degraded copies."""

from gibench.benchmark.cohorts import Cohort
from gibench.benchmark.engine import Engine
from gibench.benchmark.suite import Suite


def degraded_cohorts(cohort: Cohort, suite: Suite, engine: Engine) -> list[Cohort]:
    """The further cohorts that `suite.degrade` asks for."""
    return []
