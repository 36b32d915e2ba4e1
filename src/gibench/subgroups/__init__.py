"""Ways of slicing a data set, one per file."""
