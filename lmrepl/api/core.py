"""What every question to a model starts from: its bundle, its texts at hand, and its predictor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lmrepl.api.texts import TextsAtHand
from lmrepl.errors import OptionError
from lmrepl.formats.bundle import Bundle
from lmrepl.reading.options import ReadOptions
from lmrepl.tasks.predictor import Predictor

if TYPE_CHECKING:
    from lmrepl.tokens.subword_codec import SubwordCodec
    from lmrepl.tokens.text_codec import TextCodec


class ModelCore:
    is_pretrained = False

    def __init__(self, bundle: Bundle, name: str | None = None) -> None:
        self.bundle = bundle  # what its file holds
        self.name = name or bundle.model.describe().name
        self._predictors: dict[tuple[str, str], Predictor] = {}
        self.texts = TextsAtHand(bundle, bundle.texts)

    @property
    def codec(self) -> TextCodec | SubwordCodec:
        return self.bundle.codec

    @property
    def corpus_at_hand(self) -> bool:
        return bool(self.texts.ids)

    def predictor(self, input: str, split: str = "auto") -> Predictor:
        """The codec and the model together, as every task takes them."""
        if (input, split) not in self._predictors:
            if input not in ("tokens", "raw"):
                raise OptionError(f"--input is tokens or raw, not {input!r}.")
            whole = ReadOptions(split).split in ("lines", "paragraphs")
            codec, model = self.codec, self.bundle.model
            self._predictors[input, split] = Predictor(codec, model, raw=input == "raw", whole=whole)
        return self._predictors[input, split]
