"""The default preset's four networks: a linear head each, on the shared backbone."""

from __future__ import annotations

from collections.abc import Mapping

from gibench.adapters.afif4.embeddings import Embeddings
from gibench.adapters.afif4.patches import NETWORKS, PARTS
from gibench.lazy import np, pd

REGULARISATION = 0.004
"""scikit-learn's C, for standardised embeddings and one copy of each patch."""


class LinearHeads:
    """A logistic regression for each of `NETWORKS`. A patch scores the mean over its copies."""

    def fit(self, batch: pd.DataFrame, signs: np.ndarray, seed: int) -> None:
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        embeddings = np.stack(batch[Embeddings.name])
        self._weights = np.empty((len(PARTS), embeddings.shape[-1]))
        self._offsets = np.empty(len(PARTS))
        for parts in map(list, NETWORKS.values()):
            samples = embeddings[:, parts].reshape(-1, embeddings.shape[-1]).astype(np.float32)
            each = len(samples) // len(signs)
            scaler = StandardScaler(copy=False)
            # Copies of a patch are not fresh evidence, so they share one row's weight.
            head = LogisticRegression(C=REGULARISATION / each, class_weight="balanced")
            head.fit(scaler.fit_transform(samples), signs.repeat(each))
            self._weights[parts] = weights = head.coef_[0] / scaler.scale_
            self._offsets[parts] = head.intercept_[0] - weights @ scaler.mean_

    def log_odds(self, batch: pd.DataFrame) -> np.ndarray:
        embeddings = np.stack(batch[Embeddings.name]).mean(axis=2, dtype=np.float32)
        return np.einsum("npe,pe->np", embeddings, self._weights) + self._offsets

    def arrays(self) -> dict[str, np.ndarray]:
        return {"weights": self._weights, "offsets": self._offsets}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._weights, self._offsets = arrays["weights"], arrays["offsets"]
