"""`gibench list`."""

from itertools import groupby
from typing import Annotated

from typer import Option, echo, style


def command(
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="Also show descriptions and settings.")
    ] = False,
) -> None:
    """Show the methods, data sets and subgroups, and whether they can run here."""
    from gibench.api.catalogue import entries

    found = list(entries())
    width = max(len(entry.name) for entry in found)
    for kind, members in groupby(found, lambda entry: entry.kind):
        inputs = "Has" if kind == "data set" else "Needs"
        echo(style(f"{kind.capitalize():<{width}}  Here     {inputs}", bold=True))
        for entry in members:
            status = style("not yet", "yellow") if entry.reason else style("ready  ", "green")
            echo(f"{entry.name:<{width}}  {status}  {entry.inputs}".rstrip())
            # These lines are left unwrapped, so that a command or address can be copied.
            details = [entry.reason, entry.fix and f"Fix: {entry.fix}"]
            if verbose:
                details += [entry.description, entry.settings and f"Settings: {entry.settings}"]
            for line in filter(None, details):
                echo(f"    {line}")
        echo()
