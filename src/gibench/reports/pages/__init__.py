"""The pages of a report. Each module yields some from a `View` of the results."""
