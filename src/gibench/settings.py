"""The `name:key=value,key=value` notation, and typed settings taken from constructors."""

import inspect
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from gibench.errors import InputError, unknown

T = TypeVar("T")

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SETTINGS_START = re.compile(r":(?=\s*[\w-]+\s*=)")
_KEY = re.compile(r"\s*([\w-]+)\s*=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Spec:
    """A plugin's name or path, with its settings as the user gave them."""

    name: str
    settings: Mapping[str, Any]

    @classmethod
    def parse(cls, text: str) -> "Spec":
        """Read `name:key=value,...`. Commas inside parentheses belong to the value."""
        if _is_file(text):
            return cls(text, {})
        name, *rest = _SETTINGS_START.split(text.strip(), maxsplit=1)
        settings: dict[str, str] = {}
        for item in split(rest[0], ",") if rest else ():
            if not (match := _KEY.fullmatch(item)):
                raise InputError(
                    f"Cannot read {item!r} in {text!r}: write settings as key=value, and put a "
                    "value that holds commas in parentheses."
                )
            key = match[1].replace("-", "_")
            if key in settings:
                raise InputError(f"The setting {key!r} is given twice in {text!r}.")
            settings[key] = match[2].strip()
        return cls(name.strip(), settings)

    def __str__(self) -> str:
        pairs = ",".join(f"{key}={to_text(value)}" for key, value in self.settings.items())
        return f"{self.name}:{pairs}" if pairs else self.name


def split(text: str, separator: str) -> list[str]:
    """Split at each `separator` that stands outside parentheses."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == separator and depth <= 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return [piece.strip() for piece in pieces if piece.strip()]


def to_text(value: object) -> str:
    """A setting's value in the notation that `Spec.parse` reads. A path shows its last part."""
    if isinstance(value, Path):
        return value.name
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return "+".join(f"({t})" if ":" in t else t for t in map(to_text, value))
    return str(value)


def parameters(cls: type) -> dict[str, inspect.Parameter]:
    """A class's settings: the named parameters of its constructor."""
    found = inspect.signature(cls).parameters
    return {k: p for k, p in found.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}


def build(cls: type[T], settings: Mapping[str, Any], owner: str) -> T:
    """Construct `cls`, converting each setting to the type that its constructor declares."""
    declared = parameters(cls)
    hints = get_type_hints(cls if is_dataclass(cls) else cls.__init__) if settings else {}
    values = {}
    for key, value in settings.items():
        if key not in declared:
            raise unknown("setting", key, declared, f"for {owner}")
        hint = hints.get(key, type(declared[key].default))
        values[key] = _convert(value, hint, f"{key} of {owner}")
    for key, parameter in declared.items():
        if parameter.default is parameter.empty and key not in values:
            raise InputError(f"{owner} needs the setting {key}: write {owner}:{key}=VALUE.")
    return cls(**values)


def _convert(value: Any, hint: Any, what: str) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if value is None:
            return None
        return _convert(value, next(a for a in arguments if a is not NoneType), what)
    if origin is tuple:
        items = split(value, "+") if isinstance(value, str) else value
        items = items if isinstance(items, list | tuple) else [items]
        return tuple(_convert(item, arguments[0], what) for item in items)
    if isinstance(value, str) and value.startswith("(") and value.endswith(")"):
        value = value[1:-1]
    if origin is Literal:
        choices = {str(choice): choice for choice in arguments}
        if str(value) not in choices:
            raise unknown("value", value, choices, f"for {what}")
        return choices[str(value)]
    if hint is bool:
        if str(value).lower() not in _BOOLEANS:
            raise unknown("value", value, ("true", "false"), f"for {what}")
        return _BOOLEANS[str(value).lower()]
    if hint in (int, float):
        return _number(value, hint, what)
    if hint is Path:
        return Path(str(value)).expanduser().absolute()
    return str(value) if hint is str else value


def _number(value: object, kind: type, what: str) -> float:
    try:
        if math.isfinite(number := kind(str(value))):
            return number
    except ValueError:
        pass
    wanted = "a whole number" if kind is int else "a number"
    raise InputError(f"The setting {what} must be {wanted}, not {value!r}.")


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:  # Too long to be a path.
        return False
