"""Finding the header among a file's first rows, and a column among its headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from gibench.errors import InputError, unknown

USUAL_COLUMNS = {
    "gender": ("gender", "sex"),
    "name": ("name", "full_name"),
    "given_name": ("given_name", "first_name", "given_names", "first_names", "forename"),
    "middle_name": ("middle_name", "middle_names"),
    "family_name": ("family_name", "last_name", "surname"),
    "image": ("image", "image_path"),
    "person": ("person", "person_id"),
    "birth_year": ("birth_year", "year_of_birth"),
    "country": ("country",),
}
"""The headings under which each column is found without being named."""

HEADER_SEARCH = 100
"""The header is among this many first rows."""

_POSITION = re.compile(r" \(column \d+\)$")


def column_key(heading: object) -> str:
    """What is left of a heading without letter case, spacing and punctuation."""
    text = unicodedata.normalize("NFKC", _POSITION.sub("", str(heading))).casefold()
    return re.sub(r"[\W_]+", "", text) or text


def find_column(columns: Iterable[str], wanted: str, what: str) -> str:
    """The heading that the user means by `wanted`. `what` is its purpose, such as "--truth"."""
    headings = list(columns)
    if wanted in headings:
        return wanted
    if found := _only(headings, [wanted], f"{wanted!r} for {what}", "Write one of them exactly."):
        return found
    raise unknown("column", wanted, headings, f"for {what}")


def usual_column(columns: Iterable[str], role: str, option: str) -> str | None:
    """The column with a usual heading for `role`, if any. `option` chooses among several."""
    what = f"the {role.replace('_', ' ')}"
    return _only(columns, USUAL_COLUMNS[role], what, f"Choose one with {option}.")


def _only(headings: Iterable[str], spellings: Iterable[str], what: str, fix: str) -> str | None:
    keys = set(map(column_key, spellings))
    found = [heading for heading in headings if column_key(heading) in keys]
    if len(found) > 1:
        raise InputError(
            f"The columns {' and '.join(map(repr, found))} could each be {what}. {fix}"
        )
    return found[0] if found else None


def distinct_headings(headings: Sequence[str]) -> list[str]:
    """Tell blank and repeated headings apart by position: only using one of them is ambiguous."""
    counts = Counter(headings)
    return [
        heading if heading and counts[heading] == 1 else f"{heading} (column {n})".strip()
        for n, heading in enumerate(headings, 1)
    ]


def familiarity(row: Iterable[str], expected: Collection[str]) -> int:
    """How many different cells of a row are usual or `expected` headings."""
    usual = (spelling for spellings in USUAL_COLUMNS.values() for spelling in spellings)
    return len(set(map(column_key, row)) & set(map(column_key, (*usual, *expected))))


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The index of the header, below any title, export details or row of group names.

    It is the row with the most familiar headings or, failing that, the first that is about as full
    as the rows around it. Further down one familiar word is not enough, as it may be a value.
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    counts = sorted(count for count in filled if count)
    if not counts:
        return 0
    typical = counts[len(counts) // 2]
    first_full = next(
        n for n, count in enumerate(filled) if count >= max(typical - 1, min(typical, 2))
    )

    def merit(n: int) -> tuple[int, bool, int]:
        known = familiarity(rows[n], expected)
        if n > first_full and known < 2 and filled[n - 1]:
            known = 0
        return known, bool(known) or n == first_full, -n

    return max(range(len(rows)), key=merit)
