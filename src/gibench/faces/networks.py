"""Running image networks on ONNX Runtime, which outpaces torch on a CPU at equal precision."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

from gibench.lazy import np
from gibench.storage import cache_folder, digest, writing

EXPORT_PACKAGES = ("torch", "onnx", "onnxruntime")


def refuse_telemetry() -> None:
    """Call this before anything imports ONNX Runtime, whose wheels report to Microsoft."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Network:
    """An ONNX graph with one input and one output."""

    def __init__(self, path: Path, threads: int) -> None:
        refuse_telemetry()
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # The variable has no effect on Windows.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        (self._input,) = self._session.get_inputs()

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        """Run a batch, one row at a time if the graph was exported for single rows."""
        pieces = np.split(batch, len(batch)) if self._input.shape[0] == 1 else [batch]
        feeds = ({self._input.name: np.ascontiguousarray(p, np.float32)} for p in pieces)
        return np.concatenate([self._session.run(None, feed)[0] for feed in feeds])


def open_converted(name: str, key: str, write: Callable[[Path], None], threads: int) -> Network:
    """A network kept in the cache under `key`, which `write` makes if it is absent or damaged."""
    from filelock import FileLock

    path = cache_folder() / "converted" / f"{name}-{key}.onnx"
    if network := _open_if_whole(path, threads):
        return network
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if network := _open_if_whole(path, threads):  # Another worker has just made it.
            return network
        with writing(path) as partial:
            write(partial)
    return Network(path, threads)


def open_exported(
    name: str, checksum: str, build: Callable[[], Any], size: int, threads: int
) -> Network:
    """A torch module that maps one RGB image, `size` pixels square, to a vector.

    `build` is called only if no process has yet exported the weights with this `checksum`.
    """
    key = digest(checksum, size, metadata.version("torch"))
    return open_converted(name, key, lambda path: _export(build().eval(), size, path), threads)


def _open_if_whole(path: Path, threads: int) -> Network | None:
    try:
        return Network(path, threads)
    except Exception:  # ONNX Runtime's errors share no narrower base class.
        return None


def _export(module: Any, size: int, path: Path) -> None:
    import torch

    # The tracing exporter is several times quicker than the default one and needs no onnxscript.
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        example = (torch.zeros(1, 3, size, size),)
        torch.onnx.export(module, example, str(path), dynamo=False, opset_version=20)
