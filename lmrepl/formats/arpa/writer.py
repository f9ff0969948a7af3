"""Writes an ARPA file that KenLM loads."""

import gzip
import logging
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.formats.arpa.rules import reading_rules
from lmrepl.formats.bundle import Bundle
from lmrepl.ids import Array
from lmrepl.models.base import HasBackoffTables

_BLOCK = 1 << 15
_KENLM_DEFAULT_MAX_ORDER = 6
_LOG10_ZERO = -99  # KenLM refuses -inf


def write_arpa(bundle: Bundle, path: Path, compress: bool) -> None:
    model = bundle.model
    if not isinstance(model, HasBackoffTables):
        raise OptionError(
            f"ARPA holds only n-gram models, and this one's kind is {model.kind}; use .safetensors."
        )
    if bundle.codec.breaks:
        raise OptionError(
            "In ARPA nothing follows </s>, and this model's context runs across sentences; "
            "use .safetensors, or train it with --context sentence."
        )
    sizes = model.table_sizes()
    if len(sizes) > _KENLM_DEFAULT_MAX_ORDER:
        logging.getLogger("lmrepl").warning(
            "KenLM reads order %d only if rebuilt with KENLM_MAX_ORDER=%d.", len(sizes), len(sizes)
        )
    with (
        path.open("wb") as file,
        gzip.GzipFile("", "wb", 4, file, mtime=0) if compress else nullcontext(file) as output,
    ):
        if rules := reading_rules(bundle.text_codec("ARPA")):
            output.write(rules.encode())
        for text in _sections(model, sizes, np.array(bundle.codec.vocabulary.words, object)):
            output.write(text.encode("utf-8", "replace"))


def _sections(model: HasBackoffTables, sizes: list[int], words: Array) -> Iterator[str]:
    top = len(sizes)
    sizes = sizes if top > 1 else [*sizes, 0]  # KenLM refuses a lone unigram section
    yield "\\data\\\n" + "".join(f"ngram {order}={size}\n" for order, size in enumerate(sizes, 1))
    for order, size in enumerate(sizes, 1):
        yield f"\n\\{order}-grams:\n"
        has_backoffs = order < top
        template = "%.8g\t" + " ".join(["%s"] * order) + ("\t%.8g\n" if has_backoffs else "\n")
        for first in range(0, size, _BLOCK):
            entries = model.entries(order, first, min(first + _BLOCK, size))
            columns = [np.minimum(_finite(entries.log_probs), 0), *words[entries.ids.T]]
            if has_backoffs:
                columns.append(_finite(entries.backoffs))
            yield template * len(entries.ids) % tuple(np.column_stack(columns).ravel().tolist())
    yield "\n\\end\\\n"


def _finite(logs: Array) -> Array:
    return np.where(np.isneginf(logs), _LOG10_ZERO, logs)
