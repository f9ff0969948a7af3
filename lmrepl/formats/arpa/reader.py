"""Reads an ARPA file, a block of lines at a time."""

import logging
import re
from pathlib import Path

import numpy as np

from lmrepl.errors import CorpusError, LimitError, ModelFileError, OptionError
from lmrepl.formats.arpa.entries import blocks, quoted
from lmrepl.formats.arpa.lines import ArpaLines, not_a_model
from lmrepl.formats.arpa.rules import codec_for
from lmrepl.formats.bundle import Bundle
from lmrepl.ids import END, MARKERS, START, UNKNOWN
from lmrepl.limits import MAX_CONTEXT, require_memory
from lmrepl.models.base import Entries
from lmrepl.models.ngram.imported import assemble
from lmrepl.reading import encodings
from lmrepl.reading.files import open_bytes
from lmrepl.tokens.bulk.spans import SpanCache
from lmrepl.tokens.markers import MARKER_OF
from lmrepl.tokens.vocabulary import Vocabulary

log = logging.getLogger("lmrepl")

_SIZE = re.compile(rb"ngram\s*(\d{1,9})\s*=\s*(\d{1,18})", re.IGNORECASE)
_MISSING_UNKNOWN = -100.0
# A file with more free text than this before its header is taken for something else.
_PREAMBLE_LINES, _PREAMBLE_BYTES = 100_000, 64 * 2**20


def read_arpa(path: Path) -> Bundle:
    try:
        with open_bytes(path) as stream:
            lines = ArpaLines(stream, path)
            preamble, sizes = _read_header(lines, path)
            vocabulary, ids, unigrams = _read_unigrams(lines, sizes[0], path)
            listed = [unigrams]
            for order, size in enumerate(sizes[1:], 2):
                line = lines.next_line()
                if not any(sizes[order - 1 :]) and line and line.lower() == b"\\end\\":
                    break
                _expect(lines, line, b"\\%d-grams:" % order)
                listed.append(_read_ngrams(lines, order, size, ids))
            else:
                _expect(lines, lines.next_line(), b"\\end\\")
            lines.skip_rest()
    except CorpusError as error:
        raise ModelFileError(str(error)) from None
    try:
        codec = codec_for(vocabulary, preamble)
    except (ValueError, OptionError):
        raise ModelFileError(
            f"The reading rules at the top of {path} are damaged; export it again."
        ) from None
    return Bundle(codec, assemble(listed, has_end=END in ids.values()))


def _read_header(lines: ArpaLines, path: Path) -> tuple[bytes, list[int]]:
    """The first free text, and the number of n-grams at each order. It reads the unigrams' heading too."""
    line, skipped, preamble = None, 0, b""
    # Free text may come first, and may imitate the format: the real mark is followed by real sizes.
    while not (line and _SIZE.fullmatch(line)):
        if line and line.lower() == b"\\data\\":
            line = lines.next_line()
            continue
        while text := lines.next_entries():
            skipped, preamble = skipped + len(text), preamble or text
            if lines.number > _PREAMBLE_LINES or skipped > _PREAMBLE_BYTES:
                raise not_a_model(path)
        if (line := lines.next_line()) is None or lines.number > _PREAMBLE_LINES:
            raise not_a_model(path)
    sizes: list[int] = []
    while line and (match := _SIZE.fullmatch(line)):
        if int(match[1]) != len(sizes) + 1:
            raise lines.broken(f"expected the size of order {len(sizes) + 1}")
        sizes.append(int(match[2]))
        if len(sizes) > MAX_CONTEXT:
            raise LimitError(f"{path} is of an order above the limit of {MAX_CONTEXT}; build a lower one.")
        line = lines.next_line()
    _expect(lines, line, b"\\1-grams:")
    entries = sum(size * (30 + 4 * order) for order, size in enumerate(sizes, 1))
    needed = entries + 50 * max(sizes) + 200 * sizes[0]  # with room to sort one order, and the words
    job = f"Reading the {sum(sizes):,} n-grams of {path}"
    require_memory(needed, job, "prune it, or build a lower order")
    return preamble, sizes


def _expect(lines: ArpaLines, line: bytes | None, heading: bytes) -> None:
    if line is None:
        raise lines.broken(f"the file is cut short, before {heading.decode()}")
    if line.lower().replace(b" ", b"") != heading:
        raise lines.broken(f"expected {heading.decode()} and found {quoted(line)}")


def _read_unigrams(lines: ArpaLines, size: int, path: Path) -> tuple[Vocabulary, dict[bytes, int], Entries]:
    """The vocabulary, the id of each word as the file spells it, and the entries in the order of the ids."""
    line_of: dict[bytes, int] = {}
    columns = [np.zeros((2, 0), np.float32)]  # log probabilities and back-offs
    for block in blocks(lines, 1, size):
        spelt = block.words(np.arange(len(block.numbers)))
        for number, word in zip(block.numbers.tolist(), spelt, strict=True):
            if line_of.setdefault(word, number) != number:
                raise lines.broken(f"the word {quoted(word)} is listed twice", number)
        columns.append(np.stack([block.log_probs, block.backoffs]))
    if not line_of:
        raise lines.broken("there are no 1-grams")
    vocabulary, ids = _number_words(list(line_of), _encoding_of_words(lines, line_of, path))

    values = np.zeros((2, len(vocabulary)), np.float32)
    values[0, [UNKNOWN, END]] = _MISSING_UNKNOWN, -np.inf
    values[:, list(ids.values())] = np.concatenate(columns, axis=1)
    values[0, START] = -np.inf
    if END not in ids.values():
        log.warning("%s has no </s>, so a sentence is scored without its end.", path)
    if UNKNOWN not in ids.values():
        log.info("%s has no <unk>, so an unknown word gets log10 -100.", path)
    # Longer n-grams may use these two although the 1-grams leave them out.
    ids = {b"<s>": START, b"<unk>": UNKNOWN, b"<UNK>": UNKNOWN} | ids
    return vocabulary, ids, Entries(np.arange(len(vocabulary), dtype=np.int32)[:, None], *values)


def _number_words(listed: list[bytes], encoding: str) -> tuple[Vocabulary, dict[bytes, int]]:
    """A marker in another case, such as <UNK>, is the marker only where the marker itself is not listed."""
    texts = [word.decode(encoding, "backslashreplace") for word in listed]
    missing = set(MARKERS).difference(texts)
    numbers = {marker: id for id, marker in enumerate(MARKERS)}
    ids = {}
    for word, text in zip(listed, texts, strict=True):
        if (marker := MARKER_OF.get(text, "")) in missing:
            missing.remove(marker)
            ids[word] = numbers[marker]
        else:
            ids[word] = numbers.setdefault(text, len(numbers))
    return Vocabulary(list(numbers)), ids


def _encoding_of_words(lines: ArpaLines, line_of: dict[bytes, int], path: Path) -> str:
    broken = [word for word in line_of if word.decode(errors="ignore").encode() != word]
    if not broken:
        return "utf-8"
    sound = sum(not word.isascii() for word in line_of) - len(broken)
    # A detector takes a few words of UTF-8 with a stray byte for something else.
    encoding = encodings.detect(b" ".join(line_of)) if len(broken) > sound else None
    if encoding is not None and not encoding.startswith("utf"):
        log.info("Reading the words of %s as %s.", path, encoding)
        return encoding
    log.warning(
        "%s: a word is not UTF-8 (%s in all), so text will not match it.",
        lines.place(line_of[broken[0]]),
        f"{len(broken):,}",
    )
    return "utf-8"


def _read_ngrams(lines: ArpaLines, order: int, size: int, ids: dict[bytes, int]) -> Entries:
    entries = Entries(np.empty((size, order), np.int32), *np.empty((2, size), np.float32))
    filled, cache = 0, SpanCache()
    for block in blocks(lines, order, size):
        rows = slice(filled, filled + len(block.numbers))
        filled += len(block.numbers)
        found = block.word_ids(cache, ids)
        if found.min() < 0:
            first = int(found.argmin())
            [word] = block.words(np.array([first]))
            raise lines.broken(f"{quoted(word)} is not among the 1-grams", block.numbers[first // order])
        entries.ids[rows] = found.reshape(-1, order)
        entries.log_probs[rows], entries.backoffs[rows] = block.log_probs, block.backoffs
    return Entries(entries.ids[:filled], entries.log_probs[:filled], entries.backoffs[:filled])
