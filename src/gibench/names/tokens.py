"""Splitting names into tokens, and telling what kind of thing each token is.

A kind is one letter, so that the kinds of a name's tokens spell its *shape*: "Dr. J. Maria Ruiz"
has the shape "TIWW". Millions of names have only hundreds of shapes.

=====  ==========================================================================
W U w  A word: capitalised, in capitals, or in lower case or a script without case
F G f  The same three, for a surname that is often written first: "Zhang"
I      Initials, or an abbreviation
A      A few capitals that may be initials or a word: "JA", "AL", "VAN"
T N    A title, or one of nobility
R D    A rank ("Prince"), or a name that is sometimes a title ("Don")
S J    A suffix ("PhD"), or a name that is sometimes one ("Junior")
x o    A particle, or the word "of"
P p    A particle that is also a name, capitalised or not: "Van", "ben"
,      A comma
_      Where something was removed, such as a nickname
#      A number or a placeholder
space  Stray punctuation
=====  ==========================================================================
"""

from __future__ import annotations

import re
import unicodedata

from gibench.lazy import np, pa, pc
from gibench.names import words

_UNTIDY = r"[^\p{Latin} ,.\-]|\.\p{Latin}{2}|Ph\. D"
_ORDINARY = r"^[\p{Latin}\p{Cyrillic}\p{Greek}]{2}[\p{L}'\-]+\p{L}$"
_ASIDES = (
    r"\([^)]*\)?|\[[^\]]*\]?|\{[^}]*\}|<[^>]*>|（[^）]*）|«[^»]*»"
    r"""|["“„][^"“”]*["“”]|(?:^|\s)'\S[^']*'(?:\s|$)|\S+@\S+"""
)
_TIDYING = (
    (r"[\x{AD}\x{200B}-\x{200F}\x{202A}-\x{202E}\x{2060}\x{FE0F}\x{FEFF}]", ""),
    (r"[‘’ʼ`´]", "'"),
    (r"[‐‑‒–—]", "-"),
    (r"[，、،;]", ","),
    (r"""^\s*["“']([^"“”]*)["”']\s*$""", r"\1"),
    (r"_", " "),
    (_ASIDES, " _ "),
    (r"[^\p{L}\p{M}\p{N},.'/&_\-]+", " "),
    (r"\.(\p{L}{3})", r". \1"),
    (r"(\p{L}{2})\.(\p{L}{2})", r"\1. \2"),
    (r"Ph\. D\b", "PhD"),
)
_EAST_ASIAN = r"[\p{Han}\p{Hangul}\p{Hiragana}]"
_CYRILLIC = r"[\p{Cyrillic}\-]"
_SURNAME_FIRST = (
    rf"^ *({_EAST_ASIAN}+) +({_EAST_ASIAN}[\p{{Lo}}\p{{Lm}}]*) *$",
    r"^ *([\p{Han}\p{Hangul}])([\p{Han}\p{Hangul}]{1,2}) *$",
    rf"^ *({_EAST_ASIAN}{{2}})({_EAST_ASIAN}{{2,3}}) *$",
    rf"(?i)^ *({_CYRILLIC}+) +({_CYRILLIC}+) +{_CYRILLIC}+(?:вич|вна|ична|ьич) *$",
    rf"(?i)^ *({_CYRILLIC}{{3,}}(?:[оеё]ва?|ский|ская|енко)) +({_CYRILLIC}+) *$",
)
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{2,4}")
_SYLLABLE = re.compile(r".[aeiouy].|[aeiouy].[aeiouy]|[cstz]h[aeiou]|ann")


def tokenise(names: pa.Array, *, full: bool) -> pa.Array:
    """Each name's tokens. A full name whose script puts the surname first gets a comma after it."""
    untidy = pc.match_substring_regex(names, _UNTIDY)
    if untidy.true_count:
        names = pc.replace_with_mask(names, untidy, _tidy(names.filter(untidy), full))
    return pc.ascii_split_whitespace(pc.replace_substring(names, ",", " , "))


def _tidy(names: pa.Array, full: bool) -> pa.Array:
    reordering = [(pattern, r"\1, \2") for pattern in _SURNAME_FIRST if full]
    for pattern, replacement in (*_TIDYING, *reordering):
        # Matching is several times quicker than replacing, and most patterns match nothing.
        found = pc.match_substring_regex(names, pattern)
        if found.true_count:
            changed = pc.replace_substring_regex(names.filter(found), pattern, replacement)
            names = pc.replace_with_mask(names, found, changed)
    return names


def kinds(tokens: pa.Array) -> np.ndarray:
    """The kind of each token, as a byte. Ordinary words, which are most, never reach Python."""
    listed = pc.is_in(pc.utf8_lower(tokens), pa.array(sorted(words.LISTED), tokens.type))
    ordinary = pc.and_not(pc.match_substring_regex(tokens, _ORDINARY), listed)
    capitals = pc.utf8_is_upper(pc.utf8_slice_codeunits(tokens, -2))
    cased = pc.if_else(pc.utf8_is_lower(tokens), ord("w"), pc.if_else(capitals, ord("U"), ord("W")))
    found = cased.to_numpy().astype(np.uint8)
    others = pc.indices_nonzero(pc.invert(ordinary))
    found[others.to_numpy()] = [ord(_kind(token)) for token in tokens.take(others).to_pylist()]
    return found


def _kind(token: str) -> str:
    if token in (",", "_"):
        return token
    token = unicodedata.normalize("NFKC", token.replace("ª", ".")).strip("-'")  # Mª is María.
    key = token.lower().replace(".", "")
    if key == "&":
        return "x"
    if not any(map(str.isalpha, key)):
        return "#" if any(map(str.isdigit, key)) else " "
    if key[0].isdigit() or key in words.PLACEHOLDERS:
        return "#"
    return _listed_kind(token, key) or _unlisted_kind(token, key)


def _listed_kind(token: str, key: str) -> str:
    if key in words.SUFFIXES:
        return "S"
    if key in words.NAMES_OR_SUFFIXES:
        return "J"
    if _are_initials(token):
        return "I"
    if key in words.TITLES or (
        "." in token
        and all(part in words.TITLES or part in words.DOTTED_TITLES for part in key.split("-"))
    ):
        return "I" if len(key) == 2 and token.isupper() and "." not in token else "T"
    if key in words.STYLES:
        return "N"
    if key in words.LEADING_SURNAMES:
        return "G" if token.isupper() else "f" if token.islower() else "F"
    if key in words.RANKS:
        return "R"
    if key in words.NAMES_OR_TITLES:
        return "D"
    if key in words.NAMES_OR_PARTICLES:
        return "A" if token.isupper() else "p" if token.islower() else "P"
    return "o" if key == "of" else "x" if key in words.PARTICLES else ""


def _are_initials(token: str) -> bool:
    letters = re.split(r"[.\-]+", token.strip("."))
    return token.lower() != token.upper() and all(len(letter) == 1 for letter in letters)


def _unlisted_kind(token: str, key: str) -> str:
    if "." in token and all(len(piece) <= 2 for piece in re.split(r"[.\-]+", token)):
        return "I"
    is_word = (token.istitle() and len(key) > 2) or (
        key in words.VOWELLESS_NAMES and not token.isupper()
    )
    if _CONSONANTS.fullmatch(key) and not is_word:
        return "I"
    if token.isupper() and len(key) <= 3 and key.isascii():
        return "U" if key in words.SHORT_SURNAMES or _SYLLABLE.fullmatch(key) else "A"
    if token == token.lower():
        return "w"
    return "U" if token[-2:].isupper() else "W"
