"""What every question to a model starts from: its bundle, its texts at hand, and its predictor."""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from lmrepl.api.corpora import same_tokens
from lmrepl.api.texts import TextsAtHand, by_sentence, training_hash
from lmrepl.errors import LmreplError, OptionError
from lmrepl.formats.bundle import Bundle, Provenance
from lmrepl.reading.options import ReadOptions
from lmrepl.tasks.predictor import Predictor

if TYPE_CHECKING:
    from pathlib import Path

    from lmrepl.corpus.address import Address
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.ids import Sentences
    from lmrepl.tokens.subword_codec import SubwordCodec
    from lmrepl.tokens.text_codec import TextCodec

log = logging.getLogger("lmrepl")


class ModelCore:
    is_pretrained = False
    _has_looked_for_corpus = False

    def __init__(self, bundle: Bundle, name: str | None = None) -> None:
        self.bundle = bundle  # what its file holds
        self.name = name or bundle.model.describe().name
        self._predictors: dict[tuple[str | None, str], Predictor] = {}
        self.texts = TextsAtHand(bundle, bundle.texts)

    @property
    def codec(self) -> TextCodec | SubwordCodec:
        return self.bundle.codec

    @property
    def source(self) -> str | Path | None:
        """For a pretrained model, the name on the Hub or the folder that opens it."""
        return None

    @property
    def corpus_at_hand(self) -> bool:
        return bool(self.texts.ids)

    def attach(self, corpus: Corpus) -> bool:
        """Keeps the corpus at hand, to write from and to show copies and sources, if it is training text."""
        if (text := self._in_own_ids(corpus)) is None or (hash := training_hash(self.bundle, text)) is None:
            return False
        self.keep_at_hand(corpus, text, hash)
        return True

    def keep_at_hand(self, corpus: Corpus, text: Sentences, hash: str) -> None:
        """As `attach`, for what is known to be the training text of that hash. `text` is in its own ids."""
        from lmrepl.corpus.forms import form_of

        genre, form = None, None
        if len(self.bundle.provenance) == 1:
            genre = corpus.codec.genre
            form = form_of(corpus, by_sentence(self.codec, text) if corpus.speakers else None)
        trained_on = tuple(
            each.seen_as(corpus.name, corpus.address) if each.hash == hash else each
            for each in self.bundle.provenance
        )
        self.bundle = replace(self.bundle, provenance=trained_on, form=form or self.bundle.form)
        self.texts = TextsAtHand(self.bundle, self.texts.ids | {hash: text.ids}, genre)

    def find_corpus(self) -> bool:
        """Reads its training text again from where it was last seen on this machine, unless it is at hand."""
        if not self._has_looked_for_corpus:
            for each in self._missing_texts():
                if each.address and not self._attach_from(each.address):
                    log.warning(
                        "%s has moved or changed since %s learnt from it; -c can name the text as it was.",
                        " or ".join(each.address.sources),
                        self.name,
                    )
            self._has_looked_for_corpus = True
        return self.corpus_at_hand

    def _missing_texts(self) -> list[Provenance]:
        return [each for each in self.bundle.provenance if each.hash not in self.texts.ids]

    def _attach_from(self, address: Address) -> bool:
        from lmrepl.corpus.loading import readings_at

        try:
            return any(map(self.attach, readings_at(address, self.codec.options)))
        except LmreplError:
            return False

    def _in_own_ids(self, corpus: Corpus) -> Sentences | None:
        """None if the corpus was cut into other tokens than the model's."""
        if not same_tokens(self.codec, corpus.codec):
            return None
        return corpus.encode_for(self.bundle.text_codec("A loaded corpus"))

    def predictor(self, input: str | None, split: str = "auto") -> Predictor:
        """The codec and the model together, as every task takes them.

        `input` is None for a stream of which nobody has said: it is tokens, but plainly raw text is refused.
        """
        if (input, split) not in self._predictors:
            if input not in ("tokens", "raw", None):
                raise OptionError(f"--input is tokens or raw, not {input!r}.")
            whole = ReadOptions(split).split in ("lines", "paragraphs")
            raw = None if input is None else input == "raw"
            self._predictors[input, split] = Predictor(self.codec, self.bundle.model, raw=raw, whole=whole)
        return self._predictors[input, split]
