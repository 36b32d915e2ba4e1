"""What the benchmarks of face methods share.

Each side runs as a whole process on a few LFW images and on many. The difference is the time that
the further images took, free of imports and loading, which a real data set makes negligible.
"""

import os
import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from harness import Measurement, measure, python, reply

import gibench
from gibench.faces.images import Picture
from gibench.faces.networks import refuse_telemetry

CORES = os.cpu_count() or 1
FEW = 16 * CORES
"""Enough to start every worker."""

refuse_telemetry()


@dataclass(frozen=True)
class Timing:
    """`further` is `whole` less the time on a few images."""

    whole: Measurement
    further: Measurement


class Job:
    """Tables of LFW images in a scratch folder. None shares an image, so nothing is cached."""

    def __init__(self, folder: Path, default_images: int, data: Path | None = None) -> None:
        self.images = int(sys.argv[1]) if len(sys.argv) > 1 else default_images
        self.folder = folder
        self.env = {
            "GIBENCH_CACHE": folder / "cache",
            "GIBENCH_DATA": data or folder,
            "OMP_NUM_THREADS": CORES,
        }
        paths = sorted(
            Path(os.environ.get("GIBENCH_DATA", "")).absolute().glob("lfw/lfw/*/*_0001.jpg")
        )
        if not paths:
            raise SystemExit("This benchmark needs LFW in $GIBENCH_DATA.")
        names = [path.parent.name.replace("_", " ") for path in paths]
        self._unused = pd.DataFrame({"image": paths, "name": names, "gender": "female"})
        self._unused = self._unused.sample(frac=1, random_state=0)
        self.few, self.many = self._table(FEW), self._table(FEW + self.images)

    def photos(self) -> list:
        """Three images on which to scale random weights."""
        return [Picture(path).open() for path in pd.read_csv(self.few)["image"][:3]]

    def time(self, command: Callable[[Path], Sequence[str]], **env: object) -> Timing:
        few, many = (measure(command(t), self.env | env, repeats=1) for t in (self.few, self.many))
        return Timing(many, replace(many, seconds=many.seconds - few.seconds))

    def time_gibench(self, *methods: gibench.Adapter) -> Timing:
        """Its result holds, for each method, the probabilities of female; None for no answer."""
        file = self.folder / "methods.pickle"
        file.write_bytes(pickle.dumps(methods))
        measure(python(__file__, file, self._table(2)), self.env, repeats=1)  # Converts the model.
        return self.time(lambda table: python(__file__, file, table))

    def _table(self, rows: int) -> Path:
        path = self.folder / f"{len(self._unused)}.csv"
        self._unused[:rows].to_csv(path, index=False)
        self._unused = self._unused[rows:]
        return path


def print_details(job: Job, ours: Timing, theirs: Timing, difference: float) -> None:
    print(
        f"  with start-up, on {FEW + job.images} images: gibench {ours.whole.seconds:.3g} s, "
        f"{theirs.whole.seconds / ours.whole.seconds:.2f}x; "
        f"probabilities differ by at most {difference:.1e}",
        flush=True,
    )


if __name__ == "__main__" and len(sys.argv) == 3:
    methods = pickle.loads(Path(sys.argv[1]).read_bytes())
    rows = gibench.run(sys.argv[2], methods, subgroups="none").predictions
    assert set(rows["status"]) <= {"answered", "abstained"}, set(rows["reason"])
    by_method = rows.groupby("method", sort=False)["p_female"]
    reply([[None if pd.isna(p) else p for p in column] for _, column in by_method])
