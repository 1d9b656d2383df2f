"""What each column is for: the id, a label, the target, a measurement, or nothing."""

from dataclasses import replace

from eigenflow.base.errors import EigenflowError, listing, require_columns
from eigenflow.base.names import is_id_name, may_number_rows, respelled
from eigenflow.base.patterns import expanded
from eigenflow.cleaning.counters import counters_by_value, rises
from eigenflow.cleaning.parsed import ParsedTable
from eigenflow.cleaning.results import (
    ANALYSED,
    CATEGORY,
    COUNTER,
    EMPTY,
    EXCLUDED,
    ID,
    LABEL,
    TARGET,
    WEIGHTS,
)
from eigenflow.reading.header import COUNTER_NAMES
from eigenflow.reading.profiles import TextProfile
from eigenflow.settings.keys import ALL_CATEGORIES, Settings

TRANSPOSE_HINT = (
    "If the samples are in columns, set `transpose: true` (on the command line, --transpose)."
)


def with_names(settings: Settings, parsed: ParsedTable, metadata: ParsedTable | None) -> Settings:
    """The settings with their patterns and ranges spelt out."""
    own = [*parsed.columns, *settings.derive]
    names = list(dict.fromkeys([*own, *(metadata.columns if metadata else [])]))
    if settings.weights:
        settings = replace(settings, weights=respelled([settings.weights], names)[0])
    single = {name for name in (settings.id, settings.target, settings.weights) if name}
    settings = replace(settings, adjust_for=expanded(settings.adjust_for, names, single))
    if settings.compare:
        settings = replace(settings, compare=respelled([settings.compare], names)[0])
    labels = expanded(settings.labels, names, single)
    words = {name for name in parsed.profiles if not parsed.is_numeric(name)}
    exclude = expanded(settings.exclude, names, single)
    exclude += parsed.files[0].repeats
    spared = {*single, *labels, *words, *settings.named_labels}
    booleans = {name for name in words if parsed.profiles[name].is_boolean}
    spared -= booleans - {*single, *labels, *settings.named_labels}
    categories = settings.categories
    if categories == ALL_CATEGORIES:
        spared -= words - {*single, *labels, *settings.named_labels}
    else:
        categories = expanded(categories, own, {*single, *labels, *exclude})
    columns = settings.columns and expanded(settings.columns, own, spared)
    absent = {*filter(None, [settings.target]), *labels, *exclude, *(columns or [])} - set(names)
    first = parsed.columns[0]
    if absent and first in parsed.profiles and not settings.transpose:
        for name in next(parsed.text_column(first)).drop_nulls().unique().sort():
            if name in absent:
                raise EigenflowError(
                    f"'{name}' is a row of {parsed.name}, not a column. {TRANSPOSE_HINT}"
                )
    return replace(settings, labels=labels, exclude=exclude, columns=columns, categories=categories)


def _is_whole(profile: TextProfile) -> bool:
    return profile.whole and profile.is_numeric and not profile.words


def _is_identifier(parsed: ParsedTable, name: str) -> bool:
    """Whether a column is an identifier.

    Its name decides, unless it holds fractions, as an inner diameter (ID) does.
    """
    profile = parsed.profiles.get(name)
    if profile and is_id_name(name):
        return profile.whole or not profile.is_numeric
    return bool(profile and may_number_rows(name) and _is_whole(profile) and rises(parsed, name))


def _counts_rows(parsed: ParsedTable, name: str, exactly: bool) -> bool:
    """Whether a column's range of whole numbers is that of a row counter.

    A pandas index may be shuffled or start again; a named column must count exactly.
    """
    for file in parsed.files:
        profile = file.profiles.get(name)
        if profile is None or not _is_whole(profile):
            return False
        span = profile.highest - profile.lowest + 1
        if span > file.rows or (exactly and span < file.rows):
            return False
    return min(file.profiles[name].lowest for file in parsed.files) in (0, 1)


def find_id(parsed: ParsedTable, settings: Settings) -> tuple[str | None, list[str]]:
    """The id column, if there is one, and the row counters to drop."""
    claimed = {
        settings.id,
        settings.target,
        settings.weights,
        *settings.named_labels,
        *settings.categories,
        *(settings.columns or []),
    }
    claimed.update(settings.exclude, parsed.files[0].declared_labels)
    free = [name for name in parsed.columns if name not in claimed and name in parsed.profiles]
    index = [name for name in parsed.files[0].unnamed_index if name in free]
    counters = [
        name
        for name in index
        if _is_whole(parsed.profiles[name])
        # The levels of a longer index, such as site and year, are labels.
        if (len(index) == 1 and _counts_rows(parsed, name, exactly=False))
        or parsed.is_distinct(name)
    ]
    counters += [
        name
        for name in parsed.columns[:1]
        if name in free and name not in index and name.lower() in COUNTER_NAMES
        if _counts_rows(parsed, name, exactly=True)
    ]
    counters += [name for name in counters_by_value(parsed) if name not in claimed]
    if settings.id:
        require_columns([settings.id], parsed.columns, "id")
        return settings.id, counters
    if parsed.files[0].declared_id in free:
        return parsed.files[0].declared_id, counters
    skipped = {*counters, *(name for name in free if parsed.profiles[name].is_empty)}
    first = next((name for name in parsed.columns if name not in skipped), None)
    candidates = [n for n in free if n == first and (n in index or not parsed.is_numeric(n))]
    candidates += [name for name in index if name not in counters]
    candidates += [name for name in free if _is_identifier(parsed, name)]
    # What is left of an index after filtering still identifies the rows, if nothing else does.
    candidates += [n for n in counters if n in index and not _counts_rows(parsed, n, exactly=False)]
    found = next((name for name in dict.fromkeys(candidates) if parsed.is_distinct(name)), None)
    return found, [name for name in counters if name != found]


def shared_row_names(
    parsed: ParsedTable, metadata: ParsedTable | None, settings: Settings, found: str | None
) -> str | None:
    """The table's unnamed first column, if it has no id, and the metadata has such a column too."""
    if found or not metadata or (settings.metadata and settings.metadata.id):
        return None
    own, theirs = parsed.files[0].unnamed_index, metadata.files[0].unnamed_index
    if len(own) != 1 or own != theirs or not parsed.is_distinct(own[0]):
        return None
    return own[0]


def assign_roles(
    parsed: ParsedTable,
    settings: Settings,
    id_name: str,
    counters: list[str],
    joined: list[str],
    derived: dict[str, bool],
) -> dict[str, str]:
    """Every column's role, in table order. `derived` says which computed columns are numbers."""
    names = [*parsed.columns, *joined, *derived]
    chosen, target = settings.columns, settings.target
    for setting in ("labels", "exclude", "columns"):
        require_columns(getattr(settings, setting) or [], names, setting)
    require_columns([n for n in settings.adjust_for if n != id_name], names, "adjust_for")
    for setting in ("groups", "time", "compare"):
        require_columns({getattr(settings, setting)} & {*settings.named_labels}, names, setting)
    require_columns([target] if target else [], names, "target")
    require_columns(filter(None, [settings.weights]), names, "weights")
    is_all = settings.categories == ALL_CATEGORIES and "all" not in names
    categories = set() if is_all else set(settings.categories)
    require_columns(sorted(categories), names, "categories")
    labels = set(settings.named_labels)
    index = parsed.files[0].unnamed_index
    wanted, excluded = set(chosen or []), set(settings.exclude)
    taken = {id_name, target, settings.weights, *labels, *joined}
    for setting, listed in (("columns", wanted), ("categories", categories)):
        if clash := [name for name in names if name in listed and name in taken]:
            raise EigenflowError(
                f"`{setting}` lists {listing(clash)}, but the id, the target, the weights, labels "
                "and metadata are never analysed. Give each column one role."
            )
    if settings.weights and settings.weights in (id_name, target):
        raise EigenflowError(
            f"'{settings.weights}' cannot be both the weights and an id or target."
        )
    if target == id_name:
        raise EigenflowError(f"'{target}' cannot be both the `id` and the `target`.")

    def role(name: str) -> str:
        if name in (id_name, target):
            return ID if name == id_name else TARGET
        if name in counters:
            return COUNTER
        if name in excluded:
            return EXCLUDED
        if name == settings.weights and name not in labels:
            return WEIGHTS
        if name in categories or name in wanted:
            return CATEGORY if is_all or name in categories else ANALYSED
        if name in labels or name in joined:
            return LABEL
        if name in parsed.profiles and parsed.profiles[name].is_empty:
            return EMPTY
        if is_all and chosen is None and name not in index:
            return CATEGORY
        if name in parsed.files[0].declared_labels:
            return LABEL
        is_numeric = derived[name] if name in derived else parsed.is_numeric(name)
        if not is_numeric or _is_identifier(parsed, name) or name in index:
            return LABEL
        return ANALYSED if chosen is None else EXCLUDED

    roles = {name: role(name) for name in names}
    if not {ANALYSED, CATEGORY} & set(roles.values()):  # with no numbers, the text is the data
        roles |= dict.fromkeys(text_labels(roles, settings, joined), CATEGORY)
    return roles


def text_labels(roles: dict[str, str], settings: Settings, joined: list[str]) -> list[str]:
    """The columns that are labels only for being no numbers."""
    named = {*settings.named_labels, *joined}
    return [n for n, role in roles.items() if role == LABEL and not (n in named or is_id_name(n))]
