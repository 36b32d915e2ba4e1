"""Running methods on data sets, and scoring their answers."""
