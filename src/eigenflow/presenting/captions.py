"""What a page needs to know of a figure, without the library that draws it."""

from dataclasses import dataclass

MOST_NEW_TABLES = 30  # that each get a chart, and a part of the report


@dataclass(frozen=True)
class Caption:
    name: str  # of the file
    section: str  # of the report
    title: str
    caption: str

    def plain(self) -> Caption:
        return Caption(self.name, self.section, self.title, self.caption)
