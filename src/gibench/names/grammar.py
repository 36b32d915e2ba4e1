"""Which tokens of a name are given names, judged from its shape alone (see `tokens`).

Where a word may well be a surname, no token is chosen: a method then abstains, which the results
show, instead of answering about the wrong word, which they would hide.
"""

from __future__ import annotations

import re

MOST_GIVEN_NAMES = 3

_AS_WORDS = str.maketrans("FGf", "WUw")
_Tokens = list[tuple[int, str]]


def in_given_names(shape: str) -> list[int]:
    """The positions of the names in text that holds nothing but given names."""
    shape = shape.translate(_AS_WORDS)
    return _given(_tokens(shape, without=" ,_#"), mixed=_is_mixed(shape))


def in_full_name(shape: str, *, lone_word: bool = True) -> list[int]:
    """The positions of the given names in a full name.

    `lone_word` says whether a name of one word is a given name. What is left of a longer name, as
    of "Mrs Smith", never is.
    """
    if match := re.fullmatch(r" *T*(F[WFP]+|G[UGA]*[UG]|f[wfp]+) *", shape):  # Nguyen Thi Lan
        return [match.end(1) - 1]
    shape = shape.translate(_AS_WORDS)
    mixed = _is_mixed(shape)
    first, *later = _split_at_commas(_tokens(shape, without=" _"))
    for part in later:
        # Not "Jr.", "1950-2020", "Baron Lee" or "Duke of York".
        if not re.fullmatch(r"[SJTN]*|#.*|[NR][WUwxp].*|.*o.*", _shape(part)):
            return _given([token for token in part if token[1] != "#"], mixed)
    if len(shape.replace(" ", "")) == 1:
        return _given(first, mixed) if lone_word and shape.strip() != "#" else []
    return _without_comma([token for token in first if token[1] != "#"], mixed)


def _without_comma(tokens: _Tokens, mixed: bool) -> list[int]:
    tokens = tokens[: len(_shape(tokens).rstrip("S"))]
    tokens = _after(r"(?:[TNR]|[IS](?=[IS]*T))*(?:D(?=.*[WUw].*[WUw]))?", tokens)
    shape = _shape(tokens)
    if surname := re.match(r"[UAxPp]*U(?=[TI]*[WPD])", shape):  # SMITH John
        return _given(tokens[surname.end() :], mixed)
    if shape.endswith(("I", "A")):  # Smith JM
        return []
    if re.fullmatch(r"[WPD]+[Axp]*U[UAxp]*", shape):  # John Paul SMITH
        return _given(tokens[: shape.index("U")], mixed)
    named = _after(r"[ISA]*" if mixed else r"(?:[IS][ISA]*)?", tokens)
    starts_surname = "xoPp" if len(named) < len(tokens) else "xop" if mixed else "xo"
    if len(named) < 2 or named[0][1] in starts_surname + "TNR":
        return []
    # A word in the middle may be a second given name or a first surname, so it is left alone.
    return [named[0][0]]


def _given(tokens: _Tokens, mixed: bool) -> list[int]:
    not_names = "TNISA" if mixed else "TNIS"
    named = _after(r"(?:[RD](?=[WUw]))?", [token for token in tokens if token[1] not in not_names])
    # What follows a particle is a surname, a father's name or a devotion: "Maria de Jesús".
    count = len(_shape(named)) - len(_after(r"(?:.[^xoPp]*)?", named))
    return [position for position, _ in named[:count]][:MOST_GIVEN_NAMES]


def _is_mixed(shape: str) -> bool:
    """Whether letter case can be trusted to tell initials and particles from names."""
    return "W" in shape or "P" in shape


def _tokens(shape: str, without: str) -> _Tokens:
    return [(position, kind) for position, kind in enumerate(shape) if kind not in without]


def _shape(tokens: _Tokens) -> str:
    return "".join(kind for _, kind in tokens)


def _after(pattern: str, tokens: _Tokens) -> _Tokens:
    match = re.match(pattern, _shape(tokens))
    return tokens[match.end() :] if match else tokens


def _split_at_commas(tokens: _Tokens) -> list[_Tokens]:
    parts: list[_Tokens] = [[]]
    for token in tokens:
        if token[1] == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
