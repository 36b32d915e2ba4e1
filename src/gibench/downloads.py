"""Checked downloads and safe unpacking."""

import bz2
import os
import shutil
import tarfile
import zipfile
from collections.abc import Collection
from pathlib import Path, PureWindowsPath

from gibench.errors import InputError, Unavailable, describe
from gibench.storage import file_digest

MAX_UNPACKED_BYTES = 64 << 30
MAX_MEMBERS = 2_000_000
_TIMEOUT = (15, 180)


def download(url: str, target: Path, expected: str) -> None:
    """Save `url` as `target`, and raise unless it has the checksum "algorithm:hex"."""
    import requests
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    try:
        with requests.get(url, stream=True, timeout=_TIMEOUT) as response:
            response.raise_for_status()
            task = bar.add_task(target.name, total=int(response.headers.get("Content-Length", 0)))
            with bar, target.open("wb") as file:
                for chunk in response.iter_content(1 << 20):
                    bar.advance(task, file.write(chunk))
    except requests.RequestException as error:
        status = getattr(error.response, "status_code", None)
        cause = f"HTTP {status}" if status else "the connection failed or was cut off"
        raise Unavailable(f"{target.name} could not be downloaded: {cause}") from error
    algorithm, _, wanted = expected.partition(":")
    if wanted and (found := file_digest(target, algorithm)) != wanted:
        raise Unavailable(f"the download of {target.name} has {algorithm} {found}, not {wanted}")


def package_url(project: str, filename: str) -> str:
    """Find a release file on the package index, or on the mirror that `PIP_INDEX_URL` names."""
    import pypi_simple
    import requests

    endpoint = os.environ.get("PIP_INDEX_URL") or pypi_simple.PYPI_SIMPLE_ENDPOINT
    try:
        with pypi_simple.PyPISimple(endpoint) as index:
            page = index.get_project_page(project, timeout=_TIMEOUT)
    except (requests.RequestException, pypi_simple.NoSuchProjectError) as error:
        raise Unavailable(f"the package index did not serve {project}") from error
    for package in page.packages:
        if package.filename == filename:
            return package.url
    raise Unavailable(f"the package index does not list {filename}")


def unpack(archive: Path, folder: Path, only: Collection[str] = ()) -> None:
    """Unpack a zip, tar or bzip2 file; `only` keeps the members whose paths end so."""
    folder.mkdir(parents=True, exist_ok=True)
    endings = tuple(only) or ""
    try:
        if archive.suffix in (".zip", ".whl"):
            with zipfile.ZipFile(archive) as zipped:
                _vet(archive, [(item.filename, item.file_size) for item in zipped.infolist()])
                zipped.extractall(folder, [n for n in zipped.namelist() if n.endswith(endings)])
        elif archive.suffix == ".bz2" and ".tar" not in archive.suffixes:
            with bz2.open(archive) as source, (folder / archive.stem).open("wb") as target:
                shutil.copyfileobj(source, target)
        else:
            with tarfile.open(archive) as tar:
                _vet(archive, [(item.name, item.size) for item in tar])
                wanted = [item for item in tar if item.name.endswith(endings)]
                tar.extractall(folder, wanted, filter="data")
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"{archive.name} was refused: {describe(error)}") from error


def _vet(archive: Path, members: list[tuple[str, int]]) -> None:
    for name, _ in members:
        path = PureWindowsPath(name)  # It knows both kinds of separator, and drives.
        if path.anchor or ".." in path.parts:
            raise InputError(f"{archive.name} was refused: {name!r} points outside its folder.")
    if len(members) > MAX_MEMBERS or sum(size for _, size in members) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{archive.name} was refused: it unpacks to more than "
            f"{MAX_UNPACKED_BYTES >> 30} GiB or {MAX_MEMBERS:,} files."
        )
