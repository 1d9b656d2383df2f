"""The kinds of value that a setting can take."""

import codecs
from collections.abc import Callable, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass
from typing import Any, Literal

from eigenflow.base.errors import EigenflowError

Schema = dict[str, Any]  # JSON Schema. A description completes "... but needs <description>."
# A key that another program's YAML made a boolean may have been any of these words.
BOOLEAN_WORDS = {True: ("yes", "true", "on"), False: ("no", "false", "off")}


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Kind:
    schema: Schema
    convert: Callable[[Any], Any] = _same  # from a value that meets the schema
    # How it is typed on the command line, if it can be.
    option: Literal["value", "list", "switch", "mapping"] | None = None
    parse: Callable[[str], Any] = str
    placeholder: str | None = None
    section: type | None = None
    is_text: bool = False  # so that a config's 01 or No is taken as it is written


def key(kind: Kind, default: Any = None, meaning: str = "") -> Any:
    """A field of a section. `meaning` is the help of its option."""
    metadata = {"kind": kind, "meaning": meaning}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


def default_of(setting: Field[Any]) -> Any:
    return setting.default if setting.default_factory is MISSING else setting.default_factory()


def build[Section](section: type[Section], entry: Mapping[str, Any]) -> Section:
    """A section's settings from a config entry. A key with nothing after it takes its default."""
    kinds = {setting.name: setting.metadata["kind"] for setting in fields(section)}  # type: ignore[arg-type]
    return section(**{k: kinds[k].convert(v) for k, v in entry.items() if v is not None})


def plain(value: Any) -> Any:
    """Settings as a config would hold them, without the defaults. `build` undoes this."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if not is_dataclass(value):
        return value
    own = ((setting, getattr(value, setting.name)) for setting in fields(value))
    entry = {setting.name: plain(v) for setting, v in own if v != default_of(setting)}
    return entry["path"] if list(entry) == ["path"] else entry


def section_of(section: type, *required: str) -> Kind:
    schema = {
        "type": "object",
        "additionalProperties": False,
        "required": list(required),
        "properties": {s.name: s.metadata["kind"].schema for s in fields(section)},
    }
    return Kind(schema, lambda entry: build(section, entry), section=section)


def one_or_more(kind: Kind, **rules: Any) -> Kind:
    def convert(value: Any) -> list[Any]:
        return [kind.convert(item) for item in (value if isinstance(value, list) else [value])]

    schema = {"if": {"type": "array"}, "then": {"items": kind.schema, **rules}, "else": kind.schema}
    return Kind(
        schema, convert, "list" if kind.option else None, placeholder="C,C", is_text=kind.is_text
    )


def list_of(kind: Kind, description: str, **rules: Any) -> Kind:
    schema = {"description": description, "type": "array", "items": kind.schema, **rules}
    return Kind(schema, lambda items: [kind.convert(item) for item in items], is_text=kind.is_text)


def mapping_to(values: Schema, description: str) -> Kind:
    def convert(mapping: dict[Any, Any]) -> dict[str, Any]:
        return {
            word: convert(value) if isinstance(value, dict) else value
            for name, value in mapping.items()
            for word in (BOOLEAN_WORDS[name] if isinstance(name, bool) else [str(name)])
        }

    schema = {"description": description, "type": "object", "additionalProperties": values}
    return Kind(schema, convert, "mapping", placeholder="K=V", is_text=values["type"] == "string")


def choice(*words: str) -> Kind:
    return Kind({"enum": list(words)}, option="value", placeholder="|".join(words), is_text=True)


def text(description: str, placeholder: str, **rules: Any) -> Kind:
    schema = {"description": description, "type": "string", **rules}
    return Kind(schema, option="value", placeholder=placeholder, is_text=True)


def number(description: str, **rules: float) -> Kind:
    schema = {"description": description, "type": "number", **rules}
    return Kind(schema, option="value", parse=float, placeholder="X")


def count(description: str, **rules: int) -> Kind:
    schema = {"description": description, "type": "integer", **rules}
    return Kind(schema, int, "value", int, "N")


def _number_or_word(typed: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(typed)
        except ValueError:
            continue
    return typed


def _known_encoding(name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError:
        raise EigenflowError(f"`encoding` is '{name}', which Python does not know.") from None
    return name


SWITCH = Kind({"description": "true or false", "type": "boolean"}, option="switch")
SHARE = number("a decimal between 0 and 1, such as 0.01", exclusiveMinimum=0, exclusiveMaximum=1)
COLUMN = Kind(
    {
        "description": "a column name",
        "type": ["string", "number"],
    },
    str,
    "value",
    placeholder="C",
    is_text=True,
)
COLUMNS = one_or_more(COLUMN)
FOLDER_NAME = Kind(
    {
        "description": "a folder name without slashes, braces, angle brackets or a leading dot",
        "type": ["string", "integer"],
        "pattern": r"^(?!index\.html$)[^\x00-\x1f/\\{}<>.][^\x00-\x1f/\\{}<>]*$",
        "maxLength": 200,
    },
    str,
    is_text=True,
)
COMPONENTS = Kind(
    {
        "description": "a count, a fraction between 0 and 1, `all` or `auto`",
        "anyOf": [
            {"type": "integer", "minimum": 1},
            {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
            {"enum": ["all", "auto"]},
        ],
    },
    option="value",
    parse=_number_or_word,
    placeholder="K",
)
CLUSTERS = Kind(
    {
        "description": "a count from 2 to 50, or `auto`",
        "anyOf": [{"type": "integer", "minimum": 2, "maximum": 50}, {"enum": ["auto"]}],
    },
    option="value",
    parse=_number_or_word,
    placeholder="K",
)
SEPARATOR = Kind(
    {
        "description": "one character, `tab` or `whitespace`",
        "type": "string",
        "pattern": r"^([\t !#-~]|tab|\\t|whitespace)$",
    },
    lambda name: "\t" if name in ("tab", "\\t") else name,
    "value",
    placeholder="S",
    is_text=True,
)
ENCODING = Kind({"type": "string"}, _known_encoding, "value", placeholder="E", is_text=True)
SHEET = Kind(
    {"type": ["string", "integer"]},
    option="value",
    parse=lambda typed: int(typed) if typed.isdigit() and typed[0] != "0" else typed,
    placeholder="S",
)
ADDRESSES = Kind(
    {
        "description": "an http or https address, or a list of them",
        "type": ["string", "array"],
        "pattern": "^https?://",
        "minItems": 1,
        "items": {"type": "string", "pattern": "^https?://"},
    },
    lambda urls: urls if isinstance(urls, list) else [urls],
)
CHECKSUM = Kind(
    {"description": "64 hexadecimal digits", "type": "string", "pattern": "^[0-9a-fA-F]{64}$"},
    str.lower,
    is_text=True,
)
