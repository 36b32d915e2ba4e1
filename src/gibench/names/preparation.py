"""From names as people wrote them to the given names that methods are asked about."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal

from gibench.lazy import np, pa, pc, pd
from gibench.names import grammar, spelling
from gibench.names.tokens import kinds, tokenise

Mode = Literal["parsed", "first-token"]

_MOST_SPELLINGS = 8
_CHUNK_ROWS = 1 << 20
_LONGEST_NAME = 300


def given_names(frame: pd.DataFrame, mode: Mode) -> pd.Series:
    """Each row's given names, separated by spaces, or "" if it has none, as a categorical.

    They come from `given_name`, or from the full `name` where that column is absent or blank.
    """
    starts = range(0, len(frame) or 1, _CHUNK_ROWS)
    chunks = [_prepare(frame.iloc[start : start + _CHUNK_ROWS], mode) for start in starts]
    prepared = pa.chunked_array(chunks).dictionary_encode().combine_chunks()
    categories = pd.Index(prepared.dictionary, dtype="str")
    values = pd.Categorical.from_codes(prepared.indices.to_numpy(), categories, validate=False)
    return pd.Series(values, index=frame.index, name="given_name")


def spellings(mode: Mode) -> tuple[Callable[[pd.Series], pd.Series], ...]:
    """Steps that turn given names into the spelling to ask about, or "" if there is no more.

    A method is asked the next step only for rows on which it has abstained so far.
    """
    if mode == "first-token":
        return (lambda names: names,)
    return (_first_name, *(partial(_candidate, rank) for rank in range(1, _MOST_SPELLINGS)))


def _first_name(names: pd.Series) -> pd.Series:
    return _for_distinct(names, lambda distinct: pd.array(_first_token(_text(distinct)), "str"))


def _candidate(rank: int, names: pd.Series) -> pd.Series:
    def pick(distinct: pd.Index) -> pd.api.extensions.ExtensionArray:
        found = map(spelling.candidates, distinct.tolist())
        return pd.array([forms[rank] if rank < len(forms) else "" for forms in found], "str")

    return _for_distinct(names, pick)


def _for_distinct(
    names: pd.Series, function: Callable[[pd.Index], pd.api.extensions.ExtensionArray]
) -> pd.Series:
    codes, distinct = pd.factorize(names)
    return pd.Series(function(distinct).take(codes), index=names.index, name=names.name)


def _prepare(frame: pd.DataFrame, mode: Mode) -> pa.Array:
    if "given_name" not in frame:
        return _extract(_text(frame["name"]), mode, grammar.in_full_name)
    written = _text(frame["given_name"])
    given = _extract(written, mode, grammar.in_given_names)
    blank = pc.equal(pc.utf8_trim_whitespace(written), "")
    if "name" not in frame or not blank.true_count:
        return given
    # Beside a column of given names, `name` is often the surname alone.
    choose = partial(grammar.in_full_name, lone_word=False)
    others = _extract(_text(frame["name"]).filter(blank), mode, choose)
    return pc.replace_with_mask(given, blank, others)


def _text(column: pd.Series | pd.Index) -> pa.Array:
    text = pa.chunked_array(pa.table({"text": column.astype("str").array})["text"])
    return text.cast(pa.large_string()).combine_chunks().fill_null("")


def _first_token(names: pa.Array) -> pa.Array:
    return pc.list_element(pc.split_pattern(names, " ", max_splits=1), 0)


def _extract(names: pa.Array, mode: Mode, choose: Callable[[str], list[int]]) -> pa.Array:
    if mode == "first-token" or not len(names):
        return _first_token(names)
    if pc.max(pc.binary_length(names)).as_py() > _LONGEST_NAME:
        names = pc.utf8_slice_codeunits(names, 0, _LONGEST_NAME)
    rows = tokenise(names, full=choose is not grammar.in_given_names)
    tokens = rows.flatten().dictionary_encode()
    codes, starts = tokens.indices.to_numpy(), rows.offsets.to_numpy()

    letters = kinds(tokens.dictionary)[codes]
    shapes = pa.StringArray.from_buffers(len(rows), pa.py_buffer(starts), pa.py_buffer(letters))
    shapes = shapes.dictionary_encode()
    chosen = pa.array(map(choose, shapes.dictionary.to_pylist()), pa.list_(pa.int32()))
    positions = chosen.take(shapes.indices)

    offsets = positions.offsets.to_numpy()
    picked = codes[positions.flatten().to_numpy() + np.repeat(starts[:-1], np.diff(offsets))]
    picked, distinct = pd.factorize(picked)
    cleaned = map(spelling.clean, tokens.dictionary.take(distinct).to_pylist())
    words = pa.array(cleaned, pa.large_string()).take(picked)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, words), pa.scalar(" ", words.type))
