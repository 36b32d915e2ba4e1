"""Seeded choices of rows: samples stratified by gender, and folds that keep people together."""

import numpy as np
import pandas as pd

from gibench.records import GENDERS


def draw(
    genders: pd.Series, eligible: np.ndarray, limit: int | None, balanced: bool, seed: int
) -> np.ndarray:
    """The positions, in order, of at most `limit` eligible rows of women and men.

    The genders keep their shares, or are equal in number if `balanced`. With the same seed, a
    smaller sample is part of a larger one, so their cached answers are shared.
    """
    shuffled = np.random.default_rng(seed).permutation(len(genders))
    women, men = (shuffled[(eligible & (genders == g).to_numpy())[shuffled]] for g in GENDERS)
    if balanced:
        women, men = women[: len(men)], men[: len(women)]
    total = len(women) + len(men)
    if limit is not None and limit < total:
        women = women[: round(limit * len(women) / total)]
        men = men[: limit - len(women)]
    return np.sort(np.concatenate([women, men]))


def assign_folds(people: np.ndarray, genders: pd.Series, folds: int, seed: int) -> np.ndarray:
    """Each row's fold, from 0. A person has one fold, and each fold a like share of each gender.

    People are dealt out to the folds in turn: one gender after the other, and those with the most
    rows first.
    """
    _, first, person_of_row, rows = np.unique(
        people, return_index=True, return_inverse=True, return_counts=True
    )
    gender = genders.astype("category").cat.codes.to_numpy()[first]
    order = np.lexsort((np.random.default_rng(seed).random(len(first)), -rows, gender))
    fold = np.empty(len(first), np.int8 if folds < 128 else np.int32)
    fold[order] = np.arange(len(first)) % folds
    return fold[person_of_row]
