"""The `name:key=value,key=value` notation, and typed settings taken from constructors."""

import inspect
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from gibench.errors import InputError, unknown

T = TypeVar("T")
U = TypeVar("U")

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SETTINGS_START = re.compile(r":(?=\s*[\w-]+\s*=)")
_KEY = re.compile(r"\s*([\w-]+)\s*=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Spec:
    """A plugin's name or path, with its settings as the user gave them.

    Relative paths start from `base`: the folder of the suite file, or else the working directory.
    """

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    base: Path = Path()

    @classmethod
    def parse(cls, text: str, base: Path = Path()) -> "Spec":
        """Read `name:key=value,...`. Commas inside parentheses belong to the value."""
        if _is_file(base / text):
            return cls(text, {}, base)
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
        return cls(name.strip(), settings, base)

    @property
    def path(self) -> Path:
        """The name, read as a path."""
        return _path(self.name, self.base)

    def divide(self, keys: Collection[str]) -> tuple["Spec", "Spec"]:
        """The same spec twice: with only these settings, and with only the others."""
        chosen = {key: value for key, value in self.settings.items() if key in keys}
        others = {key: value for key, value in self.settings.items() if key not in keys}
        return Spec(self.name, chosen, self.base), Spec(self.name, others, self.base)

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


def build(cls: type[T], settings: Mapping[str, Any], owner: str, base: Path = Path()) -> T:
    """Construct `cls`, converting each setting to the type that its constructor declares."""
    declared = parameters(cls)
    hints = get_type_hints(cls if is_dataclass(cls) else cls.__init__) if settings else {}
    values = {}
    for key, value in settings.items():
        if key not in declared:
            raise unknown("setting", key, declared, f"for {owner}")
        hint = hints.get(key, type(declared[key].default))
        values[key] = _convert(value, hint, f"{key} of {owner}", base)
    for key, parameter in declared.items():
        if parameter.default is parameter.empty and key not in values:
            raise InputError(f"{owner} needs the setting {key}: write {owner}:{key}=VALUE.")
    return cls(**values)


def build_pair(cls: type[T], common: type[U], spec: Spec, owner: str) -> tuple[T, U]:
    """Construct a plugin, and the `common` settings that the runner offers for all of its kind."""
    own, shared = parameters(cls), parameters(common)
    for key in spec.settings:
        if key not in own | shared:
            raise unknown("setting", key, own | shared, f"for {owner}")
    mine, rest = spec.divide(own)
    return build(cls, mine.settings, owner, spec.base), build(
        common, rest.settings, owner, spec.base
    )


def _convert(value: Any, hint: Any, what: str, base: Path) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if value is None:
            return None
        return _convert(value, next(a for a in arguments if a is not NoneType), what, base)
    if origin is tuple:
        items = split(value, "+") if isinstance(value, str) else value
        items = items if isinstance(items, list | tuple) else [items]
        return tuple(_convert(item, arguments[0], what, base) for item in items)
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
        return _path(value, base)
    return str(value) if hint is str else value


def _number(value: object, kind: type, what: str) -> float:
    try:
        if math.isfinite(number := kind(str(value))):
            return number
    except ValueError:
        pass
    wanted = "a whole number" if kind is int else "a number"
    raise InputError(f"The setting {what} must be {wanted}, not {value!r}.")


def _path(value: object, base: Path) -> Path:
    return (base / Path(str(value)).expanduser()).absolute()


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Too long to be a path.
        return False
