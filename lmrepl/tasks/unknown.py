"""Unknown words in a text: a warning when there are many, and a refusal when they are only untokenised."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.predictor import Predictor

log = logging.getLogger("lmrepl")

_WORDS_TO_JUDGE_BY = 200  # enough for a stream that may never end
_RAW_SHARE = 0.07  # capitals and attached marks make over a tenth of the words of ordinary prose unknown


class UnknownWatch:
    """Follows a text across its batches."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._unknown = self._words = 0
        self._warned = False
        self._chunks_seen = self._signs_of_raw = 0

    def refuse_raw_text(self, lines: Iterable[str]) -> None:
        """Where tokens are only assumed: whether many of the first would be known if they were fitted."""
        if not self._predictor.assumes_tokens or self._chunks_seen >= _WORDS_TO_JUDGE_BY:
            return
        codec, example = self._predictor.codec, ""
        chunks = (chunk for line in lines for chunk in line.split())
        for chunk in islice(chunks, 5 * _WORDS_TO_JUDGE_BY):
            self._chunks_seen += 1
            if all(token.is_listed for token in codec.word_tokens(chunk, raw=False)):
                continue
            if (fitted := codec.word_tokens(chunk)) and all(token.is_listed for token in fitted):
                self._signs_of_raw += 1 if chunk[-1].isalnum() else 2  # an attached mark is the surer sign
                example = example or chunk
        if example and self._signs_of_raw >= max(_RAW_SHARE * self._chunks_seen, 2):
            raise OptionError(
                f'The model reads tokens between spaces, and this is ordinary text, as in "{example}"; '
                "add --input raw to fit it to the model, or --input tokens to read it as it stands."
            )

    def add(self, unknown: int, words: int) -> None:
        self._unknown += unknown
        self._words += words
        if self._words >= _WORDS_TO_JUDGE_BY:
            self.judge()

    def judge(self) -> None:
        """Warns once if over a fifth of the words are unknown."""
        if self._warned or self._unknown * 5 <= self._words:
            return
        self._warned = True
        if self._predictor.codec.splits_at_spaces(self._predictor.raw):
            cause = (
                "the model expects tokens between spaces, in its own case; for ordinary text add --input raw"
            )
        else:
            cause = "the model's corpus is small, or in another language or style"
        log.warning("%s", f"Unknown words: {self._unknown:,} of {self._words:,}. Likely cause: {cause}.")


def watched(predictor: Predictor, texts: Iterable[str]) -> Iterator[str]:
    """Passes the texts on, under an `UnknownWatch`."""
    watch = UnknownWatch(predictor)
    for text in texts:
        watch.refuse_raw_text([without_blank(text)])
        yield text
        ids = [token.id for sentence in predictor.align(without_blank(text)) for token in sentence]
        watch.add(int(predictor.is_unknown(np.array(ids)).sum()), len(ids))
    watch.judge()
