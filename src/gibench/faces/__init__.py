"""Image preparation that all methods share."""
