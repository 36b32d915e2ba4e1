"""Labelled data: the base class, then one file per data set."""
