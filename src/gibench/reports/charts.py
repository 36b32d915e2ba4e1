"""Turning plots into files: from the cache where possible, and otherwise in a second process.

Importing matplotlib takes longer than writing the rest of a site. A process of its own does that
on another core, and leaves the caller's matplotlib settings alone.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from gibench.errors import GibenchError
from gibench.reports.plots import Plot
from gibench.storage import cache_folder, digest, file_digest, writing

# A notebook's backend may not load outside it, and nothing here gains from BLAS threads.
_PLAIN = {"MPLBACKEND": "svg", "OPENBLAS_NUM_THREADS": "1"}
_waiting: list[subprocess.Popen[bytes]] = []


def warm_up() -> None:
    """Start loading matplotlib now, for a report that will be written shortly."""
    if not _waiting or _waiting[-1].poll() is not None:
        _waiting.append(
            subprocess.Popen(
                [sys.executable, "-P", "-m", "gibench.reports.drawing"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | _PLAIN,
            )
        )


@atexit.register
def _dismiss() -> None:
    while _waiting:
        with _waiting.pop() as process:
            process.kill()


def render(plots: Sequence[Plot], file_format: str = "svg") -> list[bytes]:
    """The file of each plot."""
    code = [file_digest(Path(__file__).with_name(name)) for name in ("drawing.py", "plots.py")]
    version = metadata.version("matplotlib")
    paths = [cache_folder() / "charts" / f"{digest(p, code, version)}.{file_format}" for p in plots]
    files = {}
    for path in paths:
        with suppress(OSError):
            files[path] = path.read_bytes()
    if missing := {p: plot for p, plot in zip(paths, plots, strict=True) if not files.get(p)}:
        for path, file in zip(missing, _draw(list(missing.values()), file_format), strict=True):
            files[path] = file
            with suppress(OSError), writing(path) as partial:
                partial.write_bytes(file)
    _dismiss()
    return [files[path] for path in paths]


def _draw(plots: list[Plot], file_format: str) -> list[bytes]:
    warm_up()
    process = _waiting.pop()
    output, errors = process.communicate(pickle.dumps((plots, file_format)))
    if process.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise GibenchError(f"The charts could not be drawn: {cause or 'matplotlib stopped'}")
    return pickle.loads(output)
