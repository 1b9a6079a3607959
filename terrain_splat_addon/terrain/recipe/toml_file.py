"""A recipe's file as plain tables, with errors that tell how to write it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from ...base.inputs import note_input
from ...errors import TerrainError
from ..model.tables import as_numbers

_MAX_BYTES = 4 << 20


def load_table(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise TerrainError(f"a recipe is at most {_MAX_BYTES >> 20} MiB")
        text = path.read_text("utf-8-sig")
        note_input(path)
    except OSError as error:
        raise TerrainError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise TerrainError("is not UTF-8 text; save it as UTF-8") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise TerrainError(f"is not valid TOML: {_explained(str(error), text)}") from None


def _explained(message: str, text: str) -> str:
    """Return the error with the line at fault, escaped so that a curly quote or a no-break space can be seen."""
    escape = "\\" in message or "hex" in message or "escape" in message.lower()
    if place := re.search(r"at line (\d+)", message):
        message += " in " + ascii(text.split("\n")[int(place[1]) - 1][:120])
    return message + ("; put a path with backslashes in single quotes, or use forward slashes" if escape else "")


def tables_under(table: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = table.get(key, [])
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        raise TerrainError(f"each {key} must be a table under its own [[{key}]], with double brackets")
    return found


def pair_under(table: dict[str, Any], key: str, kind: type) -> Any:
    return as_numbers(key, table[key], kind, 2) if key in table else None
