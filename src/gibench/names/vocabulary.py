"""Finding a name in a tool's own spelling."""

from __future__ import annotations

from collections.abc import Collection

from gibench.lazy import pd
from gibench.names.spelling import plain


class Vocabulary:
    """The given names that a tool knows, indexed by how people mistype their accents and capitals.

    Of several names that fit, the one with the fewest accents is chosen.
    """

    def __init__(self, known: Collection[str]) -> None:
        self._known = frozenset(known)
        plainest_last = sorted(sorted(self._known), key=lambda name: len(name.encode()))[::-1]
        self._spelling = {plain(name).lower(): name for name in plainest_last if not name.isascii()}
        self._spelling |= {name.lower(): name for name in plainest_last}

    def respell(self, names: pd.Series) -> pd.Series:
        """Replace each unknown name by a known one that only adds accents or differs in case."""
        respelt = [
            name if name in self._known else self._spelling.get(name.lower(), name)
            for name in names.tolist()
        ]
        return pd.Series(respelt, index=names.index, name=names.name, dtype="str")
