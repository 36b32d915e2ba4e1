"""`gibench fetch`."""

from typing import Annotated

from typer import Argument, Exit

from gibench.assets import Asset


def command(
    names: Annotated[list[str], Argument(help="Data sets, methods or assets; or all.")],
) -> None:
    """Download data sets and weights into the cache, and verify them."""
    from gibench.api.catalogue import fetch

    found = fetch(*names, announce=_announce)
    for asset, path, problem in found.itertuples(index=False):
        print(f"{asset}: {f'not fetched: {problem}' if problem else path}")
    missed = found["problem"] != ""
    raise Exit(2 if missed.all() else 1 if missed.any() else 0)


def _announce(asset: Asset) -> None:
    size = f"{asset.size / 1e6:,.1f} MB" if asset.size else "size unknown"
    print(
        f"Fetching {asset.label} ({size}). Terms: {asset.terms or 'see its publisher'}", flush=True
    )
