"""What the settings tell a reader."""

from dataclasses import dataclass, field

from eigenflow.settings.keys import Read, Settings


@dataclass(frozen=True)
class Instructions:
    read: Read = Read()
    recode: dict[str, float | None] = field(default_factory=dict)
    transpose: bool = False
    keys: list[str] = field(default_factory=list)  # columns that are never numbers
    labels: list[str] | None = field(default_factory=list)  # kept as text too; None for all
    known: list[str] = field(default_factory=list)  # other names, for their spelling
    comma_usual: bool = False  # as the decimal mark

    @classmethod
    def of(cls, settings: Settings, read: Read, comma_usual: bool = False) -> "Instructions":
        pivot = settings.pivot
        keys = [pivot.index, pivot.columns] if pivot else [settings.id]
        return cls(
            read,
            settings.recode,
            settings.transpose,
            [name for name in keys if name],
            [name for name in [*settings.named_labels, settings.target] if name],
            [pivot.values] if pivot else [],
            comma_usual,
        )

    @classmethod
    def for_metadata(cls, read: Read) -> "Instructions":
        return cls(read, labels=None)
