"""For `--unit bpe`: learning a vocabulary of pieces by byte-pair encoding, and cutting words into them.

The vocabulary is all there is to store: of the neighbouring pieces of a word, the two that make the piece
with the lowest id are merged first. A character that it lacks is spelt in bytes, so no word is unknown.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from lmrepl.errors import OptionError
from lmrepl.ids import MARKERS, Array, Sentences, ranges
from lmrepl.tokens.characters import SPACE
from lmrepl.tokens.edges import PARAGRAPH_END
from lmrepl.tokens.subwords import Subwords
from lmrepl.tokens.vocabulary import Vocabulary

# The piece for each byte. Visible ASCII is its own name.
BYTES = [SPACE if byte == 32 else chr(byte) if 32 < byte < 127 else f"<0x{byte:02X}>" for byte in range(256)]
DEFAULT_PIECES = 4000
_SHARE_FOR_CHARACTERS = 0.75  # at most, or those of Chinese would leave no room for its words


def learn_pieces(words: Sequence[str], counts: Iterable[int], size: int, min_count: int) -> Vocabulary:
    """At most `size` pieces: characters, then merges in the order learnt, then the remaining bytes."""
    if size < len(BYTES):
        raise OptionError(
            f"--unit bpe has a piece for each byte, so --max-vocab must be {len(BYTES)} or more."
        )
    reserved = {*MARKERS, *BYTES} - {piece for piece in BYTES if len(piece) == 1}
    counted = {word: count for word, count in zip(words, counts, strict=True) if word not in reserved}
    characters: Counter[str] = Counter()
    for word, count in counted.items():
        for character in word:
            characters[character] += count
    wide = [each for each, count in characters.most_common() if each not in BYTES and count >= min_count]
    kept = {*BYTES, *wide[: int(_SHARE_FOR_CHARACTERS * (size - len(BYTES)))]}
    alphabet = [each for each, _ in characters.most_common() if each in kept]
    gaps = {ord(each): " " for each in characters if each not in kept}

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.BpeTrainer(
        vocab_size=len(alphabet) + min(size - len(kept), characters.total()),
        min_frequency=max(min_count, 2),
        show_progress=False,
    )
    tokenizer.train_from_iterator((f"{word.translate(gaps)} " * n for word, n in counted.items()), trainer)
    ids = tokenizer.get_vocab()
    learnt = sorted(ids, key=ids.__getitem__)
    return Vocabulary(list(dict.fromkeys([*MARKERS, *alphabet, *learnt, *BYTES])))


def subwords_of(vocabulary: Vocabulary) -> Subwords:
    """Its `encode` takes one word, as `read_unmerged` gives it."""
    ids = vocabulary.index
    merges = [
        (piece[:cut], piece[cut:])
        for piece in vocabulary.words
        for cut in range(1, len(piece))
        if piece[:cut] in ids and piece[cut:] in ids
    ]
    tokenizer = Tokenizer(models.BPE(ids, merges, byte_fallback=True))
    tokenizer.decoder = decoders.Metaspace(SPACE)
    tokenizer.add_special_tokens([name for name in (*MARKERS, PARAGRAPH_END) if name in ids])
    return Subwords(tokenizer)


def in_pieces(text: Sentences, pieces: Sequence[Sequence[int]]) -> Sentences:
    """The text with each id replaced by the ids of its pieces."""
    sizes: Array = np.fromiter(map(len, pieces), np.int64, len(pieces))  # (words,)
    flat = np.fromiter(chain.from_iterable(pieces), np.int32)
    firsts, lengths = (np.cumsum(sizes) - sizes)[text.ids], sizes[text.ids]  # (positions,)
    return Sentences(flat[ranges(firsts, lengths)], np.append(0, np.cumsum(lengths))[text.bounds])
