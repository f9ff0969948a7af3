"""What a list of models says of each. That of a saved one comes from its metadata alone."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lmrepl.errors import LmreplError
from lmrepl.formats import native, provenance
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.provenance import Provenance
from lmrepl.tokens.options import TextOptions


class Outline(NamedTuple):
    title: str
    corpus: str
    tokens: int  # in the corpus
    unit: str
    settings: dict[str, Any]

    @classmethod
    def of(cls, bundle: Bundle, title: str) -> Outline:
        return _outline(title, bundle.model.describe().settings, bundle.codec.options, bundle.provenance)


def read_outline(path: Path) -> Outline:
    try:
        if path.is_dir():
            trained_on = provenance.read_folder(path)
            title = "fine-tuned transformer" if trained_on else "pretrained transformer"
            return _outline(title, {}, TextOptions(unit="bpe"), trained_on)
        document = native.read_metadata(path)
        about = document.get("about") or {"title": document["model"]["kind"], "settings": {}}
        options, trained_on = TextOptions.unpack(document["text"]), provenance.unpack(document["trained_on"])
        return _outline(str(about["title"]), dict(about["settings"]), options, trained_on)
    except (LmreplError, OSError, ValueError, *native.MISSHAPEN):
        return _outline("cannot be read; `info` says why", {}, TextOptions(), ())


def _outline(
    title: str, settings: dict[str, Any], options: TextOptions, trained_on: Sequence[Provenance]
) -> Outline:
    reading = {name: getattr(options, name) for name in ("context", "keep_case", "keep_lines", "split")}
    for each in trained_on[:1]:
        speaker = each.address and each.address.read.speaker
        reading |= {"speaker": speaker, "min_count": each.min_count, "max_vocab": each.max_vocab}
    corpus, tokens = ", ".join(each.corpus for each in trained_on), sum(each.words for each in trained_on)
    return Outline(title, corpus, tokens, options.unit, reading | settings)
