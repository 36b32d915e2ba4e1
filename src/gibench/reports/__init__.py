"""Turning results into pages, charts, terminal tables and exports."""
