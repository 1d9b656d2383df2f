"""Every setting. docs/configuration.md explains them."""

from dataclasses import dataclass, replace
from typing import Any

from eigenflow.settings import kinds
from eigenflow.settings.figures import Figures
from eigenflow.settings.kinds import COLUMN, COLUMNS, SHARE, SWITCH, Kind, choice, key, section_of


@dataclass(frozen=True)
class Read:
    """How to read a file. What is not set is found from the file."""

    format: str | None = key(
        choice(
            "text",
            "parquet",
            "feather",
            "excel",
            "spss",
            "stata",
            "npy",
            "idx",
            "mtx",
            "npz",
            "h5ad",
            "h5",
        )
    )
    separator: str | None = key(kinds.SEPARATOR, None, "one character, tab or whitespace")
    decimal: str | None = key(choice(".", ","), None, "the decimal mark")
    encoding: str | None = key(kinds.ENCODING)
    header: bool | None = key(SWITCH, None, "whether the first row names the columns")
    header_rows: int | None = key(
        kinds.count("a count", minimum=1), None, "rows of the header, with any units below it"
    )
    column_names: list[str] | None = key(
        kinds.one_or_more(COLUMN, minItems=1), None, "names for a file that has none"
    )
    skip_rows: int | None = key(kinds.count("a count", minimum=0), None, "lines above the header")
    sheet: str | int | None = key(kinds.SHEET, None, "a workbook sheet's name or number")
    layer: str | None = key(
        kinds.text("a layer's name", "L"), None, "of an AnnData file: X, raw or a name"
    )
    feature_type: str | None = key(
        kinds.text("a type such as Antibody Capture", "T"), None, "of 10x counts, or all"
    )

    def overridden(self, other: Read) -> Read:
        return replace(self, **{k: value for k, value in vars(other).items() if value is not None})


def _file(entry: str | dict[str, Any]) -> File:
    return File(entry) if isinstance(entry, str) else kinds.build(File, entry)


FILE = Kind({"$ref": "#/$defs/file"}, _file, is_text=True)
FILES = kinds.one_or_more(FILE)


@dataclass(frozen=True)
class File:
    path: str | None = key(kinds.text("a path or a pattern", "FILE"))
    url: list[str] | None = key(kinds.ADDRESSES)
    sha256: str | None = key(kinds.CHECKSUM)
    idx_labels: File | None = key(FILE)
    read: Read = key(section_of(Read), Read)


FILE_SCHEMA = section_of(File).schema | {
    "description": "a path, a pattern, {path: ...} or {url: ..., sha256: ...}",
    "type": ["string", "object"],
    "minLength": 1,
    "if": {"required": ["url"]},
    "then": {"required": ["sha256"]},
    "else": {"required": ["path"]},
    "dependentRequired": {"sha256": ["url"]},
}


@dataclass(frozen=True)
class Metadata:
    source: File = key(FILE, File)
    id: str | None = key(COLUMN)
    read: Read = key(section_of(Read), Read)


METADATA = Kind(
    section_of(Metadata, "source").schema | {"type": ["string", "object"]},
    lambda entry: kinds.build(Metadata, {"source": entry} if isinstance(entry, str) else entry),
    "value",
    placeholder="FILE",
    section=Metadata,
)


@dataclass(frozen=True)
class Pivot:
    index: str = key(COLUMN, "")
    columns: str = key(COLUMN, "")
    values: str = key(COLUMN, "")
    fill: float | None = key(kinds.number("a number"))


@dataclass(frozen=True)
class Selection:
    significance: float = key(SHARE, 0.01, "how often a column of noise is kept")
    min_share: float = key(
        kinds.number("a decimal such as 0.001", minimum=0, exclusiveMaximum=1),
        0.0001,
        "the least share of variance that counts as a relation",
    )


_CODE = {"description": "a number, or null for missing", "type": ["number", "null"]}
_CODE_OR_CODES = {
    "description": "a number, null for missing, or a column's own mapping",
    "type": ["number", "null", "object"],
    "additionalProperties": _CODE,
}
RECODE = kinds.mapping_to(_CODE_OR_CODES, "a mapping such as {y: 1, n: 0}")
_EXPRESSION = {"description": "an expression as text", "type": "string"}
NONE = "none"  # for `groups` and `time`, which are otherwise found
ALL_CATEGORIES = ["all"]
SUSPECTS = ("gap_codes", "summary_rows", "correlation_matrix", "unmatched_metadata", "leaks")
_COUNT = kinds.count("a count", minimum=1)


@dataclass(frozen=True)
class Settings:
    """One data set's settings."""

    name: str = key(kinds.FOLDER_NAME, "")
    source: list[File] = key(FILES, list)
    optional: bool = key(SWITCH, False, "leave the data set out if a file cannot be had")
    read: Read = key(section_of(Read), Read)
    metadata: Metadata | None = key(METADATA, None, "a table of labels, such as a sample sheet")
    project: list[File] = key(
        replace(FILES, option="list", placeholder="FILE"), list, "new rows to score and to judge"
    )

    id: str | None = key(COLUMN, None, "the column that names each row")
    labels: list[str] = key(COLUMNS, list, "carry along without analysing")
    target: str | None = key(COLUMN, None, "the column to predict")
    target_type: str | None = key(choice("class", "number"))
    groups: str | None = key(COLUMN, None, "a label whose rows are not independent, or none")
    time: str | None = key(COLUMN, None, "the column that orders the rows in time, or none")
    weights: str | None = key(COLUMN, None, "a column of row weights")
    columns: list[str] | None = key(COLUMNS, None, "analyse only these")
    categories: list[str] = key(COLUMNS, list, "analyse as categories; or all")
    exclude: list[str] = key(COLUMNS, list, "leave out")

    transpose: bool = key(SWITCH, False, "samples are in columns")
    samples: list[str] | None = key(COLUMNS, None, "with --transpose, the columns that become rows")
    recode: dict[str, Any] = key(RECODE, dict, "such as yes=1,no=0, or '{age: {99: null}}'")
    pivot: Pivot | None = key(section_of(Pivot, "index", "columns", "values"))
    derive: dict[str, str] = key(
        kinds.mapping_to(_EXPRESSION, "a mapping such as {feet: inches / 12}"),
        dict,
        "new columns, such as feet=inches/12",
    )
    where: str | None = key(
        kinds.text("a condition such as height >= 40", "CONDITION"),
        None,
        'keep the rows that meet it, such as "age >= 18"',
    )
    normalize: str | None = key(choice("total", "hellinger", "clr", "snv"), None, "each row")
    transform: str | None = key(choice("log", "log1p"), None, "of every numeric column")
    difference: bool = key(
        SWITCH, False, "analyse each row's change from the one before it in time"
    )
    correspondence: bool = key(SWITCH, False, "correspondence analysis of a table of counts")
    adjust_for: list[str] = key(COLUMNS, list, "labels to take out first, such as a batch")
    top_columns: int | None = key(_COUNT, None, "analyse only this many, of largest variance")
    missing: str = key(
        choice("auto", "error", "drop_rows", "zero", "mean", "iterative"),
        "auto",
        "what to do about gaps",
    )
    accept: list[str] = key(
        kinds.one_or_more(choice(*SUSPECTS)),
        list,
        f"analyse these all the same: {', '.join(SUSPECTS)}",
    )
    missing_rank: int | None = key(
        kinds.count("a count from 1 to 50", minimum=1, maximum=50),
        None,
        "the rank of iterative filling",
    )

    scale: bool = key(SWITCH, True, "divide by the standard deviation")
    components: int | float | str = key(
        kinds.COMPONENTS, "auto", "a count, a fraction of variance, all or auto"
    )
    spectrum: str = key(choice("auto", "all"), "auto", "every eigenvalue of a large table")
    rotation: str | None = key(choice("varimax", "promax"), None, "of the kept components")
    orient: dict[str, str] = key(
        kinds.mapping_to(COLUMN.schema | {"type": "string"}, "a mapping such as {PC1: income}"),
        dict,
        "a column that a component must rise with, as in PC1=income",
    )
    clusters: int | str | None = key(kinds.CLUSTERS, None, "segment the rows: a count, or auto")
    compare: str | None = key(COLUMN, None, "a label whose groups are each fitted, and compared")
    robust: bool = key(SWITCH, False, "fit the components without the gross outliers")
    whiten: bool = key(SWITCH, False, "give scores unit variance")
    near_r2: float = key(
        kinds.number("a number from 0.5 to 1", minimum=0.5, maximum=1),
        0.95,
        "the R² above which a column nearly follows from others",
    )
    outlier_level: float = key(SHARE, 0.01, "the share of ordinary rows that is flagged")
    selection: Selection = key(section_of(Selection), Selection)

    scores_csv: bool = key(SWITCH, False, "write the scores and the flags as CSV as well")
    image: list[int] | None = key(kinds.list_of(_COUNT, "[height, width]", minItems=2, maxItems=2))
    figures: Figures = key(section_of(Figures), Figures)

    @property
    def general_recode(self) -> dict[str, float | None]:
        """The part of `recode` that is for every column."""
        return {old: new for old, new in self.recode.items() if not isinstance(new, dict)}

    @property
    def own_recodes(self) -> dict[str, dict[str, float | None]]:
        """The part of `recode` that is for some columns, by a column's name or a pattern."""
        return {entry: own for entry, own in self.recode.items() if isinstance(own, dict)}

    @property
    def named_labels(self) -> list[str]:
        """The columns that `labels` names, and any that other keys make labels too."""
        named = [self.groups, self.time, self.compare, *self.adjust_for]
        return list(
            dict.fromkeys([*self.labels, *(n for n in named if n and n not in (NONE, self.id))])
        )


def for_parsing(settings: Settings) -> list[str]:
    """The keys that reading a file looks at."""
    keys = ["read", "recode", "transpose", "samples", "pivot", "id", "labels", "target", "groups"]
    keys += ["time", "categories", "weights", "exclude", "adjust_for", "compare"]
    # An excluded column has no say in the decimal mark, unless an expression uses it.
    return [*keys, "derive", "where"] if settings.exclude else keys


def for_cleaning(settings: Settings) -> list[str]:
    """The further keys that cleaning looks at."""
    keys = ["metadata", "target_type", "columns", "derive", "where", "transform", "missing"]
    keys += ["missing_rank", "accept", "robust", "normalize", "top_columns", "difference"]
    keys += ["correspondence"]
    # Telling which rows are gross outliers takes a first fit.
    return [*keys, "scale", "components", "outlier_level"] if settings.robust else keys
