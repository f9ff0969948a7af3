"""Subword tokens, as a tokenizer.json defines them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.ids import Array, Sentences
from lmrepl.tokens.characters import is_letter

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_LINES_AT_ONCE = 2048
_SURROGATE = re.compile("[\ud800-\udfff]")
# What the "surrogateescape" handler makes of bytes that are no whole character.
_LOOSE_BYTES = re.compile("[\udc80-\udcff]+")
_BYTE_TOKEN = re.compile("<0x([0-9A-F]{2})>")  # SentencePiece's spelling of one byte


def _byte_alphabet() -> dict[int, int]:
    """Character -> byte. Byte-level BPE spells visible Latin-1 as itself, and other bytes from U+0100 on."""
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = sorted(set(range(256)) - set(visible))
    return {byte: byte for byte in visible} | dict(enumerate(others, 0x100))


_BYTE_OF = _byte_alphabet()


class Subwords:
    """Text is read as typed, and a special token's name in it, such as <|endoftext|>, is that token.

    `size` is the model's number of ids. A vocabulary is often padded to a round number with ids that are
    no token: they have no text, and begin no word.
    """

    def __init__(self, tokenizer: Tokenizer, size: int | None = None) -> None:
        self.known = known = tokenizer.get_vocab_size()  # the ids from here on only pad
        self.size: int = known if size is None else size
        if known > self.size:
            raise ModelFileError(
                f"its tokenizer.json has {known:,} tokens and its weights {self.size:,}, so they do not "
                "belong together; download it again"
            )
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.post_processor = None  # it would add tokens, and trim the spaces from spans
        if getattr(tokenizer.model, "dropout", None):  # it is for training, and cuts a text at random
            tokenizer.model.dropout = None
        self._tokenizer = tokenizer
        self._added = tokenizer.get_added_tokens_decoder()
        self._byte_level = self._decodes(["a", "Ġb"], "a b")
        if not (self._byte_level or self._decodes(["a", "▁b"], "a b")):
            raise ModelFileError(
                "its tokenizer.json is neither byte-level BPE nor SentencePiece, which lmrepl reads; "
                "choose another model"
            )

    def _decodes(self, tokens: list[str], text: str) -> bool:
        decoder = self._tokenizer.decoder
        return decoder is not None and decoder.decode(tokens) == text

    def encode(self, text: str) -> Array:
        """(tokens,) int32, with no start token."""
        return np.array(self._tokenizer.encode(_encodable(text)).ids, np.int32)

    @cached_property
    def marks_first_word(self) -> bool:
        """Whether a text's first word gets a space too, as SentencePiece gives it."""
        return b"".join(map(self.bytes_of, self.encode("a"))).startswith(b" ")

    def encode_lines(self, lines: Sequence[str], start_id: int, end_id: int | None = None) -> Sentences:
        """One sentence for each line: `start_id`, its tokens, and `end_id` if there is one."""
        end = [] if end_id is None else [end_id]
        ids, lengths = [np.zeros(0, np.int32)], []
        for first in range(0, len(lines), _LINES_AT_ONCE):
            batch = list(map(_encodable, lines[first : first + _LINES_AT_ONCE]))
            rows = [[start_id, *each.ids, *end] for each in self._tokenizer.encode_batch_fast(batch)]
            ids.append(np.fromiter(chain.from_iterable(rows), np.int32))
            lengths += [len(row) for row in rows]
        return Sentences.from_lengths(np.concatenate(ids), np.array(lengths, np.int64))

    def align(self, text: str) -> tuple[Array, Array]:
        """Ids, (tokens,), and the start and end of each in the text, (tokens, 2), in characters.

        A span includes the token's leading space. Tokens that share a character all span the whole of it.
        """
        encoding = self._tokenizer.encode(_encodable(text))
        spans = np.array(encoding.offsets, np.int64).reshape(-1, 2)
        # A normaliser that joins an accent to its letter leaves the accent out of the span.
        spans[:, 1] = np.maximum(spans[:, 1], np.append(spans[1:, 0], len(text))[: len(spans)])
        return np.array(encoding.ids, np.int32), spans

    def decode(self, ids: Iterable[int]) -> str:
        """The text of a sequence from its beginning. An incomplete character becomes U+FFFD."""
        text: str = self._tokenizer.decode([int(token) for token in ids], skip_special_tokens=False)
        return text

    def id_of(self, name: str) -> int | None:
        """The id of a special token, such as <|endoftext|>."""
        return next((token for token in self.special_ids if self._added[token].content == name), None)

    @cached_property
    def special_ids(self) -> frozenset[int]:
        return frozenset(token for token, added in self._added.items() if added.special)

    def bytes_of(self, token: int) -> bytes:
        """A token's UTF-8, which may begin or end inside a character."""
        spelling: str = self._tokenizer.id_to_token(int(token)) or ""
        if token in self._added:
            return str(self._added[token].content).encode()
        if self._byte_level:
            return spelling.translate(_BYTE_OF).encode("latin-1", "replace")
        if byte := _BYTE_TOKEN.fullmatch(spelling):
            return bytes.fromhex(byte[1])
        return spelling.replace("▁", " ").encode()

    def show(self, id: int) -> str:
        """A token as text, with its spaces and line ends. Part of a character is shown as ⟨part:E8AF⟩."""
        if not (content := self.bytes_of(id)):
            return f"⟨unused:{id}⟩"
        return _LOOSE_BYTES.sub(_show_part, content.decode(errors="surrogateescape"))

    @cached_property
    def token_bytes(self) -> list[bytes]:
        """`bytes_of` for every id."""
        return [self.bytes_of(token) for token in range(self.size)]

    @cached_property
    def is_token(self) -> Array:
        """(size,) bool: false for the ids that only pad the vocabulary."""
        return np.array([bool(content) for content in self.token_bytes])

    @cached_property
    def begins_word(self) -> Array:
        """(size,) bool: the tokens that show the word before them to be over.

        They are those that begin with white space, and the special ones, such as the end of the text.
        """
        begins = np.array([content.decode(errors="replace")[:1].isspace() for content in self.token_bytes])
        begins[list(self.special_ids)] = True
        return begins

    @cached_property
    def continues_word(self) -> Array:
        return continue_words(self.token_bytes)

    @cached_property
    def ends_in_word(self) -> Array:
        return ends_in_words(self.token_bytes)

    @cached_property
    def line_ends(self) -> frozenset[int]:
        """The tokens that hold a line end."""
        return frozenset(token for token, content in enumerate(self.token_bytes) if b"\n" in content)

    def ids_beginning(self, letters: str) -> Array:
        """The tokens that begin with these letters, a leading space included."""
        start, order, key = _encodable(letters).encode(), self._by_bytes, self.token_bytes.__getitem__
        past = start + b"\xff"  # a byte that UTF-8 never uses
        return np.array(
            order[bisect_left(order, start, key=key) : bisect_left(order, past, key=key)], np.int32
        )

    @cached_property
    def _by_bytes(self) -> list[int]:
        return sorted(set(range(self.known)) - self.special_ids, key=self.token_bytes.__getitem__)


def continue_words(tokens: Sequence[bytes]) -> Array:
    """(n,) bool: those that begin with a letter, a digit or the rest of a character."""
    return np.array(
        [b"\x80" <= each < b"\xc0" or is_letter(each.decode(errors="replace")[:1]) for each in tokens]
    )


def ends_in_words(tokens: Sequence[bytes]) -> Array:
    """(n,) bool: those that end with a letter, a digit or part of a character."""
    lasts = (each.decode(errors="replace")[-1:] for each in tokens)
    return np.array([last == "\ufffd" or is_letter(last) for last in lasts])


def _encodable(text: str) -> str:
    """A lone surrogate, which a JSON escape or a mistyped byte can make, has no UTF-8."""
    return _SURROGATE.sub("\ufffd", text)


def _show_part(loose: re.Match[str]) -> str:
    return f"⟨part:{loose[0].encode(errors='surrogateescape').hex().upper()}⟩"
