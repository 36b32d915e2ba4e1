"""Name preparation that all methods share."""
