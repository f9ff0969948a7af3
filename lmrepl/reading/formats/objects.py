"""Records as JSON: an object on each line, or the items of an array."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from lmrepl.reading.document import NotText
from lmrepl.reading.files import require_room
from lmrepl.reading.formats.fields import (
    SAMPLE_RECORDS,
    Broken,
    Record,
    Records,
    is_phrase,
    no_field,
    only_text,
    spelled,
)

_MAX_PATH_DEPTH = 4  # of the paths that are offered; one that is named may be longer
_MAX_NESTING = 100  # far below the depth at which Python could no longer write a record out
_MISSING = object()
_parse_json = json.JSONDecoder(strict=False).decode  # a string may hold a raw tab


class Object(NamedTuple):
    place: str  # for messages, such as "line 7"
    source: str
    values: Mapping[str, Any]
    line: int | None = None


def read_lines(lines: Iterator[str], fields: Sequence[str], name: str) -> Records:
    parsed = (_parse_line(line, number, name) for number, line in enumerate(lines, 1) if line.strip())
    return read_objects(parsed, fields, name)


def read_array(lines: Iterator[str], fields: Sequence[str], name: str) -> Records:
    """An array of objects or strings, bare or as the longest in an object. It is parsed whole."""
    blocks, size = [], 0
    while block := list(islice(lines, 10_000)):
        blocks.append("\n".join(block))
        size += len(blocks[-1])
        require_room(size, name)
    try:
        items = _parse_json("\n".join(blocks))
    except RecursionError:
        raise NotText(_too_deep(name, "an item")) from None
    except ValueError as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise NotText(
            f"Cannot read {name}: its JSON is broken{where}; --as text reads it as it is."
        ) from None
    if isinstance(items, dict):
        arrays = [each for each in items.values() if isinstance(each, list) and each]
        items = max((each for each in arrays if isinstance(each[0], dict)), key=len, default=None)
    if items is None or not all(isinstance(item, dict | str | None) for item in items):
        raise NotText(f"Cannot read {name}: its JSON holds no array of objects or of strings.")

    def parsed(place: str, item: Any) -> Object | Broken:
        if _is_too_deep(item):
            return Broken(_too_deep(name, place))
        values = item if isinstance(item, dict) else {fields[0] if fields else "text": item}
        return Object(place, json.dumps(item), values)

    return read_objects(
        (parsed(f"item {number}", item) for number, item in enumerate(items, 1)), fields, name
    )


def _parse_line(line: str, number: int, name: str) -> Object | Broken:
    place = f"line {number}"
    try:
        values = _parse_json(line)
    except RecursionError:
        return Broken(_too_deep(name, place), number)
    except ValueError:
        values = None
    if not isinstance(values, dict):
        return Broken(f"In {name}, {place} is not a JSON object; JSON Lines has one on each line.", number)
    if line.count("{") + line.count("[") > _MAX_NESTING and _is_too_deep(values):
        return Broken(_too_deep(name, place), number)
    return Object(place, line, values, number)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_MAX_NESTING + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return False
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    return True


def _too_deep(name: str, place: str) -> str:
    return f"In {name}, {place} is nested over the limit of {_MAX_NESTING} deep; flatten that record."


def read_objects(objects: Iterator[Object | Broken], fields: Sequence[str], name: str) -> Records:
    """It reads ahead only until it has met each field, or can tell which one holds the text."""
    ahead: list[Object | Broken] = []
    missing = list(fields)
    for parsed in islice(objects, SAMPLE_RECORDS):
        ahead.append(parsed)
        if isinstance(parsed, Object):
            missing = [field for field in missing if _look_up(parsed.values, field) is _MISSING]
            text = parsed.values.get("text")
            if not missing and (fields or (isinstance(text, str) and is_phrase(text))):
                break
    sample = [each.values for each in ahead if isinstance(each, Object)]
    paths = list({path.casefold(): path for values in sample for path in _paths(values)}.values())
    if sample and missing:
        raise no_field(name, missing[0], paths)
    chosen = fields or [_text_path(paths, sample, name) if sample else "text"]
    records = (
        _record(each, chosen, name) if isinstance(each, Object) else each for each in chain(ahead, objects)
    )
    return Records(records, chosen, paths)


def _record(parsed: Object, fields: Sequence[str], name: str) -> Record | Broken:
    place, source, values, line = parsed
    texts = []
    for field in fields:
        text = values[field] if field in values else _look_up(values, field)
        if isinstance(text, dict | list):
            return Broken(
                f"In {name}, {place}, the field {field!r} is not text; choose another --field, "
                "or a part of this one by a path such as meta.text.",
                line,
            )
        is_empty = text is None or text is _MISSING or (isinstance(text, float) and math.isnan(text))
        texts.append("" if is_empty else str(text))
    return Record(texts, source, values, line)


def _text_path(paths: list[str], sample: list[Mapping[str, Any]], name: str) -> str:
    """An object's own fields come before those that are nested in it."""

    def choose(among: list[str]) -> str:
        found = [[_look_up(values, path) for path in among] for values in sample]
        rows = [[None if value is _MISSING else value for value in row] for row in found]
        return among[only_text(among, rows, name)]

    own = list({str(key).casefold(): str(key) for values in sample for key in values}.values())
    if any(path in own for path in paths):
        with suppress(NotText):
            return choose(own[:SAMPLE_RECORDS])
    return choose(paths[:SAMPLE_RECORDS])


def _paths(values: Mapping[str, Any], depth: int = 1) -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict) and depth < _MAX_PATH_DEPTH:
            yield from (f"{key}.{path}" for path in _paths(value, depth + 1))
        else:
            yield str(key)


def _look_up(values: Mapping[str, Any], path: str) -> Any:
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
