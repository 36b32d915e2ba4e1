"""How time and memory grow with the number of names, and with the pixels of the images."""

import shutil
from pathlib import Path

from harness import gibench, measure, scratch
from people import write_people
from PIL import Image

BRIGHTNESS = """
from gibench import Adapter, Prediction

class Brightness(Adapter):
    name = "brightness"
    needs = ("image",)

    def predict(self, batch):
        return [Prediction(p_female=image.getpixel((0, 0))[0] / 255) for image in batch["image"]]
"""


def show(job: str, folder: Path, *arguments: object) -> None:
    shutil.rmtree(folder / "cache", ignore_errors=True)
    command = gibench("run", *arguments, "--out", folder / "report")
    found = measure(command, {"GIBENCH_CACHE": folder / "cache"}, repeats=1)
    print(f"{job}: {found.seconds:.3g} s, {found.peak_bytes / 1e6:,.0f} MB", flush=True)


def main() -> None:
    with scratch() as folder:
        for rows in (1_000_000, 10_000_000):
            write_people(file := folder / "people.csv", rows)
            show(f"gibench run on {rows:,} full names", folder, "-d", file, "-m", "gender_guesser")

        (adapter := folder / "brightness.py").write_text(BRIGHTNESS)
        for count, side in ((200, 1500), (200, 3500), (50, 3500)):
            shutil.rmtree(photos := folder / "photos", ignore_errors=True)
            for number in range(count):
                (place := photos / ("female", "male")[number % 2]).mkdir(
                    parents=True, exist_ok=True
                )
                Image.new("RGB", (side, side + number), "grey").save(place / f"{number}.jpg")
            job = f"gibench run on {count} images of {side**2 / 1e6:.0f} megapixels"
            show(job, folder, "-d", photos, "-m", adapter, "--subgroups", "none")


if __name__ == "__main__":
    main()
