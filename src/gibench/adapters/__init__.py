"""The methods under test: the base class, then one file per tool."""
