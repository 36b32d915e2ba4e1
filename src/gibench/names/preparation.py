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
_WORD = "[A-ZÀ-ÖØ-Þ][a-zß-öø-ÿ]"
_PLAIN_NAME = rf"^{_WORD}+(?:-{_WORD}+)? (?:{_WORD}+ |[A-Z]\.? )*(?:{_WORD}+-)?{_WORD}{{3,}}$"


def given_names(frame: pd.DataFrame, mode: Mode) -> pd.Series:
    """Each row's given names, separated by spaces, or "" if it has none, as a categorical.

    They come from `given_name`, or from the full `name` where that column is absent or blank.
    """
    starts = range(0, len(frame) or 1, _CHUNK_ROWS)
    chunks = [_prepare(frame.iloc[start : start + _CHUNK_ROWS], mode) for start in starts]
    prepared = pa.concat_arrays(chunks)
    codes, used = pd.factorize(prepared.indices.to_numpy())
    categories = pd.Index(prepared.dictionary.take(used), dtype="str")
    values = pd.Categorical.from_codes(codes, categories, validate=False)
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


def _prepare(frame: pd.DataFrame, mode: Mode) -> pa.DictionaryArray:
    if "given_name" not in frame:
        return _from_full_names(_text(frame["name"]), mode, lone_word=True)
    written = _text(frame["given_name"])
    given = _from_given_names(written, mode)
    blank = pc.equal(pc.utf8_trim_whitespace(written), "")
    if "name" not in frame or not blank.true_count:
        return given
    # Beside a column of given names, `name` is often the surname alone.
    others = _from_full_names(_text(frame["name"]).filter(blank), mode, lone_word=False)
    return _interleave(blank, others, given.filter(pc.invert(blank)))


def _from_given_names(names: pa.Array, mode: Mode) -> pa.DictionaryArray:
    if mode == "first-token":
        return _first_token(names).dictionary_encode()
    encoded = names.dictionary_encode()
    return _parse(encoded.dictionary, grammar.in_given_names, full=False).take(encoded.indices)


def _from_full_names(names: pa.Array, mode: Mode, *, lone_word: bool) -> pa.DictionaryArray:
    if mode == "first-token":
        return _first_token(names).dictionary_encode()
    # Most names are like "Anna M. Ruiz", where only the first word needs looking at.
    plain = pc.match_substring_regex(names, _PLAIN_NAME)
    first = _first_token(names.filter(plain)).dictionary_encode()
    is_name = pa.array(kinds(first.dictionary) == ord("W")).take(first.indices)
    plain = pc.replace_with_mask(plain, plain, is_name)
    choose = partial(grammar.in_full_name, lone_word=lone_word)
    others = _parse(names.filter(pc.invert(plain)), choose, full=True)
    return _interleave(plain, first.filter(is_name), others)


def _parse(
    names: pa.Array, choose: Callable[[str], list[int]], *, full: bool
) -> pa.DictionaryArray:
    """Join the tokens that `choose` picks. Python runs per distinct token and shape, not row."""
    if not len(names):
        return names.dictionary_encode()
    if pc.max(pc.binary_length(names)).as_py() > _LONGEST_NAME:
        names = pc.utf8_slice_codeunits(names, 0, _LONGEST_NAME)
    rows = tokenise(names, full=full)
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
    joined = pc.binary_join(pa.ListArray.from_arrays(offsets, words), pa.scalar(" ", words.type))
    return joined.dictionary_encode()


def _interleave(mask: pa.Array, where_true: pa.Array, where_false: pa.Array) -> pa.Array:
    chosen = mask.to_numpy(zero_copy_only=False)
    order = np.empty(len(chosen), np.int32)
    order[chosen] = np.arange(len(where_true))
    order[~chosen] = np.arange(len(where_true), len(chosen))
    return pa.concat_arrays([where_true, where_false]).take(order)


def _text(column: pd.Series | pd.Index) -> pa.Array:
    text = pa.chunked_array(pa.table({"text": column.astype("str").array})["text"])
    return text.cast(pa.large_string()).combine_chunks().fill_null("")


def _first_token(names: pa.Array) -> pa.Array:
    return pc.list_element(pc.split_pattern(names, " ", max_splits=1), 0)
