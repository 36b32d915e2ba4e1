"""`siglip` beside the `transformers` pipeline. An argument sets the number of images."""

import sys

import numpy as np
import pandas as pd
from harness import python, reply, report, scratch
from image_jobs import Job, print_details

from gibench.adapters.siglip import MEN, WOMEN, Siglip
from gibench.faces.siglip import MODEL

TOLERANCES = {"fp32": 1e-4, "bf16": 0.1}
BATCH_SIZES = {1: "the pipeline", 16: "the pipeline with batch_size=16"}
"""By default it embeds the prompts again for each image; in batches, once for each batch."""


def pipeline(model: str, table: str, batch_size: str) -> None:
    """It gets only the four gender prompts: its time grows with each, and gibench's does not."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    classify = transformers.pipeline("zero-shot-image-classification", model, device="cpu")
    images = list(pd.read_csv(table)["image"])
    results = classify(images, candidate_labels=[*WOMEN, *MEN], batch_size=int(batch_size))
    scores = pd.DataFrame([{item["label"]: item["score"] for item in row} for row in results])
    odds = scores / (1 - scores)
    reply((odds[list(WOMEN)].sum(axis=1) / odds.sum(axis=1)).tolist())


def main() -> None:
    with scratch() as folder:
        job = Job(folder, 96, data=MODEL.path().parent)
        timings = {precision: job.time_gibench(Siglip(precision)) for precision in TOLERANCES}
        for size, beside in BATCH_SIZES.items():
            theirs = job.time(lambda t, n=size: python(__file__, "pipeline", MODEL.path(), t, n))
            for precision, ours in timings.items():
                found = np.array(ours.whole.result[0], dtype=float)
                difference = np.nanmax(np.abs(found - theirs.whole.result))
                title = f"siglip in {precision}, {job.images} further images"
                agree = difference < TOLERANCES[precision]
                report(title, beside, ours.further, theirs.further, 2, agree)
                print_details(job, ours, theirs, difference)


if __name__ == "__main__":
    pipeline(*sys.argv[2:]) if sys.argv[1:2] == ["pipeline"] else main()
