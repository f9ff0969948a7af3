"""Records as JSON: an object on each line, or the items of an array."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from lmrepl.errors import CorpusError
from lmrepl.reading.document import NotText
from lmrepl.reading.files import require_room
from lmrepl.reading.formats.fields import SAMPLE_RECORDS, Record, Records, no_field, only_text, spelled

_MAX_PATH_DEPTH = 4  # of the paths that are offered; one that is named may be longer
_MISSING = object()


class _Object(NamedTuple):
    place: str  # for messages, such as "line 7"
    source: str
    values: dict[str, Any]


def read_lines(lines: Iterator[str], field: str | None, name: str) -> Records:
    return _records(_parse_lines(lines, name), field, name)


def read_array(lines: Iterator[str], field: str | None, name: str) -> Records:
    """An array of objects or strings, bare or as the longest in an object. It is parsed whole."""
    blocks, size = [], 0
    while block := list(islice(lines, 10_000)):
        blocks.append("\n".join(block))
        size += len(blocks[-1])
        require_room(size, name)
    try:
        items = json.loads("\n".join(blocks), strict=False)
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise NotText(
            f"Cannot read {name}: its JSON is broken{where}; --as text reads it as it is."
        ) from None
    if isinstance(items, dict):
        arrays = [each for each in items.values() if isinstance(each, list) and each]
        items = max((each for each in arrays if isinstance(each[0], dict)), key=len, default=None)
    if items is None or not all(isinstance(item, dict | str | None) for item in items):
        raise NotText(f"Cannot read {name}: its JSON holds no array of objects or of strings.")
    objects = (
        _Object(
            f"item {number}", json.dumps(item), item if isinstance(item, dict) else {field or "text": item}
        )
        for number, item in enumerate(items, 1)
    )
    records = _records(objects, field, name) if items else Records(iter(()), field or "", [])
    records.is_array = True
    return records


def _parse_lines(lines: Iterator[str], name: str) -> Iterator[_Object]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                values = json.loads(line, strict=False)
            except (ValueError, RecursionError):
                values = None
            if not isinstance(values, dict):
                raise CorpusError(
                    f"In {name}, line {number} is not a JSON object; JSON Lines has one on each line."
                )
            yield _Object(f"line {number}", line, values)


def _records(objects: Iterator[_Object], field: str | None, name: str) -> Records:
    first = []
    for parsed in islice(objects, SAMPLE_RECORDS):
        first.append(parsed)
        if field is not None and _look_up(parsed.values, field) is not _MISSING:
            break
    sample = [each.values for each in first]
    paths = list({path.casefold(): path for values in sample for path in _paths(values)}.values())
    if field is None:
        field = _text_path(paths, sample, name)
    elif _look_up(sample[-1], field) is _MISSING:
        raise no_field(name, field, paths)

    def records() -> Iterator[Record]:
        for place, source, values in chain(first, objects):
            text = values[field] if field in values else _look_up(values, field)
            if isinstance(text, dict | list):
                raise CorpusError(
                    f"In {name}, {place}, the field {field!r} is not text; choose another --field, "
                    "or a part of this one by a path such as meta.text."
                )
            yield Record("" if text is None or text is _MISSING else str(text), source, values)

    return Records(records(), field, paths)


def _text_path(paths: list[str], sample: list[dict[str, Any]], name: str) -> str:
    """An object's own fields come before those that are nested in it."""

    def choose(among: list[str]) -> str:
        found = [[_look_up(values, path) for path in among] for values in sample]
        rows = [[None if value is _MISSING else value for value in row] for row in found]
        return among[only_text(among, rows, name)]

    own = list({key.casefold(): key for values in sample for key in values}.values())
    if any(path in own for path in paths):
        with suppress(NotText):
            return choose(own[:SAMPLE_RECORDS])
    return choose(paths[:SAMPLE_RECORDS])


def _paths(values: dict[str, Any], depth: int = 1) -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict) and depth < _MAX_PATH_DEPTH:
            yield from (f"{key}.{path}" for path in _paths(value, depth + 1))
        else:
            yield key


def _look_up(values: dict[str, Any], path: str) -> Any:
    """A key in any letter case, or keys and indices from 0 joined by dots, as in messages.0.content."""
    if (key := spelled(path, values)) is not None:
        return values[key]
    found: Any = values
    for step in path.split("."):
        if isinstance(found, dict) and (key := spelled(step, found)) is not None:
            found = found[key]
        elif isinstance(found, list) and step.isdecimal() and len(step) < 10 and int(step) < len(found):
            found = found[int(step)]
        else:
            return _MISSING
    return found
