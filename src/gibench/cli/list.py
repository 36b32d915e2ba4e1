"""`gibench list`."""

from itertools import groupby
from typing import Annotated

from typer import Option


def command(
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="Also show descriptions and settings.")
    ] = False,
) -> None:
    """Show the methods, data sets and subgroups, and whether they can run here."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from gibench.api.catalogue import entries

    console = Console()
    for kind, found in groupby(entries(), lambda entry: entry.kind):
        table = Table(
            Column(kind.capitalize(), no_wrap=True, style="bold"),
            Column("Has" if kind == "data set" else "Needs", overflow="fold"),
            Column("On this machine", overflow="fold"),
            box=None,
            pad_edge=False,
            header_style="underline",
        )
        for entry in found:
            status = Text(entry.reason, "yellow") if entry.reason else Text("ready", "green")
            if entry.fix:
                status.append(f"\nfix: {entry.fix}", "default")
            if verbose:
                settings = entry.settings and f"Settings: {entry.settings}"
                status.append(
                    "\n".join(["", *filter(None, (entry.description, settings)), ""]), "default"
                )
            table.add_row(Text(entry.name), Text(entry.inputs), status)
        console.print(table, "")
