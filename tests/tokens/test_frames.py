import random
from functools import partial

from lmrepl.tokens.boundaries import CAPITAL, SMALL
from lmrepl.tokens.bulk.frames import plain_tokens, read_frame, take_out_words
from lmrepl.tokens.tokeniser import read_words

MARKS = [*"(\"“[{*\\_'‘’],;:.!?)}”-", "--", "**"]
WORDS = [
    "a",
    "I",
    "A",
    "s",
    "5",
    "90s",
    "tis",
    "Em",
    "Mr",
    "etc",
    "www",
    "girls",
    "x-y",
    "don’t",
    "D",
    "Word",
]


def test_a_frame_reads_as_the_whole_chunk_does():
    rng, read = random.Random(0), partial(read_words, fold_case=True)

    def marks():
        return "".join(rng.choices(MARKS, k=rng.randrange(4)))

    chunks = [marks() + rng.choice(WORDS) + marks() for _ in range(20_000)]
    frames, words = take_out_words(chunks)
    framed = [(chunk, frame) for chunk, frame in zip(chunks, frames, strict=True) if " " in frame]
    assert len(framed) > 2000
    for (chunk, frame), word, token in zip(framed, words, plain_tokens(words, True), strict=True):
        short, whole = read_frame(read, frame), read(chunk)
        assert [token if each == "<s>" else each for each in short.tokens] == whole.tokens
        assert (CAPITAL if short.head == SMALL and word[0].isupper() else short.head) == whole.head
        assert short.tail == whole.tail
