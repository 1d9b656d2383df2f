"""Stage: join the parsed files into one clean table."""

from pathlib import Path
from typing import Any

from eigenflow import storage
from eigenflow.cleaning.build import build_table, open_parts
from eigenflow.cleaning.parsed import Parsed
from eigenflow.reading.parts import Part

_FOR_NEW_ROWS = ("recode", "transpose", "pivot", "derive", "transform", "missing")
_READ_FOR_NEW_ROWS = ("column_names", "header", "decimal", "sheet")


def clean(
    parsed_folders: list[Path], metadata: list[Part], settings: dict[str, Any], folder: Path
) -> None:
    folder.mkdir(exist_ok=True)
    parts = [Part.load(path) for path in parsed_folders]
    parsed, notes = open_parts(parts, settings, folder, expected=[])
    notes += [f"{part.file}: {note}" for part in metadata for note in part.notes]
    cleaned = build_table(
        parsed, notes, settings, folder, Parsed(metadata, []) if metadata else None
    )
    table = cleaned.table
    table.save()
    storage.save_arrays(folder / "moments.npz", cleaned.moments)
    if cleaned.filler:
        storage.save_arrays(folder / "filler.npz", cleaned.filler)
    inputs = [
        {"file": name, "sha256": sha256}
        for p in [*parts, *metadata]
        for name, sha256 in p.checksums.items()
    ]
    storage.write_json(folder / "record.json", cleaned.record | {"inputs": inputs})
    storage.write_json(folder / "columns.json", cleaned.columns)
    recipe = {key: settings[key] for key in _FOR_NEW_ROWS}
    recipe |= {"id": table.id if table.id in parsed.columns else None, "labels": list(table.labels)}
    recipe["read"] = {
        key: value for key, value in settings["read"].items() if key in _READ_FOR_NEW_ROWS
    }
    recipe["read"]["comma_usual"] = parts[0].style.decimal == ","
    storage.write_json(folder / "recipe.json", recipe)
