"""What the settings tell a reader."""

from dataclasses import dataclass, field

from eigenflow.settings.keys import ALL_CATEGORIES, Read, Settings


@dataclass(frozen=True)
class Instructions:
    read: Read = Read()
    recode: dict[str, float | None] = field(default_factory=dict)
    own_recodes: dict[str, dict[str, float | None]] = field(default_factory=dict)  # by column
    transpose: bool = False
    samples: list[str] | None = None
    keys: list[str] = field(default_factory=list)  # columns that are never numbers
    labels: list[str] | None = field(default_factory=list)  # kept as text too; None for all
    known: list[str] = field(default_factory=list)  # other names, for their spelling
    excluded: list[str] = field(default_factory=list)
    expressions: str = ""  # a column that they name is read even if it is excluded
    is_new: bool = False  # these rows are for a model that has been fitted
    comma_usual: bool = False  # as the decimal mark

    @classmethod
    def of(cls, settings: Settings, read: Read) -> Instructions:
        pivot = settings.pivot
        keys = [pivot.index, pivot.columns] if pivot else [settings.id]
        as_text = [*settings.named_labels, settings.target, pivot and settings.weights]
        as_text += ["*"] if settings.categories == ALL_CATEGORIES else settings.categories
        expressions = [settings.where or "", *settings.derive.values()] if settings.exclude else []
        return cls(
            read,
            settings.general_recode,
            settings.own_recodes,
            settings.transpose,
            settings.samples,
            [name for name in keys if name],
            [name for name in as_text if name],
            [pivot.values] if pivot else [],
            settings.exclude,
            " ".join(expressions).casefold(),
        )

    @classmethod
    def for_metadata(cls, read: Read) -> Instructions:
        return cls(read, labels=None)

    @property
    def answers(self) -> set[str]:
        """The words that stand for values, in lower case."""
        recodes = [self.recode, *self.own_recodes.values()]
        return {word.lower() for recode in recodes for word in recode}
