"""The detokeniser: tokens back into text that reads as text."""

import re
from collections.abc import Iterable, Sequence

from lmrepl.tokens.characters import SPACE, is_unspaced
from lmrepl.tokens.languages import ELIDED
from lmrepl.tokens.marks import CLOSERS, DASH, ELLIPSIS, PAIRS, SPEECH
from lmrepl.tokens.quotes import closer_of
from lmrepl.tokens.rules import Rules
from lmrepl.tokens.spacing import DASHES_AS_BRACKETS, SPACED_DASH, SPACED_OPENING_DASH
from lmrepl.tokens.spelling import Spellings, capitalise
from lmrepl.tokens.token import Written

_NO_SPACE_BEFORE = frozenset((*CLOSERS, *".,;:!?%/°।॥،؛؟۔", DASH, ELLIPSIS))
_NO_SPACE_AFTER = frozenset((*PAIRS, *"$£€¥¿¡/", DASH, *ELIDED))
# A smoothed model can draw two of these in a row, and then a comma gives way.
_COMMAS = frozenset(",，、")
_PAUSES = _COMMAS | frozenset(".;:；：。")
_MAX_NESTING = 16
_SPEECH_ENDS = frozenset(PAIRS[quote] for quote in SPEECH)
_SPANISH_STOPS = {"¿": "?", "¡": "!"}


class Page:
    """Text that grows from a prefix, a token at a time. This one sets tokens between spaces."""

    def __init__(self, prefix: str) -> None:
        self._parts = [prefix]
        self._length = len(prefix)
        self._last = prefix[-1:]  # the last character written
        self._spans: list[tuple[int, int]] = []

    def add(self, token: str, spelling: str) -> None:
        """Write a token, in its usual spelling."""
        self._put(spelling, space=True)

    def new_sentence(self) -> None:
        pass

    def separate(self, line_ends: str) -> None:
        """Begins a sentence after 0, 1 or 2 line ends. Speech runs on, but not past a blank line."""
        self.new_sentence()
        self._append(line_ends)

    def finish(self, close: bool) -> Written:
        """With `close`, quotes and brackets that are still open are closed."""
        return Written("".join(self._parts), self._spans)

    def _put(self, spelling: str, space: bool = False) -> None:
        if space and self._last.strip():
            self._append(" ")
        self._spans.append((self._length, self._length + len(spelling)))
        self._append(spelling)

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)
        self._last = text[-1:] or self._last


class CharacterPage(Page):
    """Characters side by side."""

    def __init__(self, prefix: str, spellings: Spellings, rules: Rules) -> None:
        super().__init__(prefix)
        self._rules = rules
        self._capitals, self._lone_capitals = spellings.capitals, spellings.lone_capitals
        self._capital_due = self._capitals and not any(map(str.isalnum, prefix))
        self._space_due = False

    def add(self, token: str, spelling: str) -> None:
        if token == SPACE:
            self._put(" " if self._last.strip() else "")
            return
        if self._capital_due and token.isalnum():
            spelling, self._capital_due = self._rules.title(spelling), False
        self._put(spelling, space=self._space_due and not is_unspaced(self._last))
        self._space_due = False

    def new_sentence(self) -> None:
        self._capital_due, self._space_due = self._capitals, True

    def finish(self, close: bool) -> Written:
        text, spans = super().finish(close)
        if not self._lone_capitals:
            return Written(text, spans)
        # Until the text is closed, its last letter may yet grow into a word.
        alone = rf"(?<![\w'’.-])[{re.escape(self._lone_capitals)}](?![\w-]|\.\w{'' if close else '|$'})"
        typed = len(self._parts[0])
        text = re.sub(
            alone, lambda found: found[0] if found.start() < typed else self._rules.title(found[0]), text
        )
        return Written(text, spans)


class WordPage(Page):
    """Punctuation attached, quotes and brackets paired, and sentences capitalised."""

    def __init__(
        self,
        prefix: str,
        typed: Iterable[tuple[str, str]],
        spellings: Spellings,
        stops: Sequence[str],
        rules: Rules,
    ) -> None:
        """`typed` has the prefix's (token, surface) pairs. A capital follows any of `stops`."""
        super().__init__(prefix)
        self._capitals, self._spacing = spellings.capitals, spellings.spacing
        self._stops = stops
        self._rules = rules
        self._stop_due = ""  # what a "¿" or "¡" of this sentence still awaits
        self._dash_leads = False  # whether the last dash began its sentence
        self._in_aside = False  # whether this sentence has had an odd number of other dashes
        self._capital_due = True
        self._previous = ""  # the last token written; "" at the start of a sentence
        self._open: list[tuple[str, str]] = []  # each awaited closer, and how to write it
        self._has_quote = False  # whether this sentence has had one
        self._unspaced = False  # whether the last word was Chinese
        for token, surface in typed:
            self._note(token, surface)

    def add(self, token: str, spelling: str) -> None:
        if token in _COMMAS and self._previous in _PAUSES:
            self._put("")
            return
        if token in _PAUSES and self._previous in _COMMAS:
            self._take_back_comma()
        if token in CLOSERS:
            if not self._awaits(token):
                self._put("")
                return
            self._close_inside(token)
            spelling = self._open[-1][1]
        elif token in SPEECH and self._awaits(PAIRS[token]):
            if self._previous:  # a quote does not open inside its own kind
                self._put("")
                return
            self._close_inside(None)
        elif token in (".", "?", "!") and self._stop_due:
            token = spelling = self._stop_due
        elif self._capitals and self._capital_due:
            spelling = capitalise(spelling, self._rules)
        self._put(spelling, self._needs_space(token))
        self._note(token, spelling)

    def new_sentence(self) -> None:
        # Speech may run on into the next sentence, but a bracket does not.
        while self._open and self._open[-1][0] not in _SPEECH_ENDS:
            self._close_last()
        self._previous, self._capital_due, self._has_quote = "", True, False
        self._stop_due, self._in_aside = "", False

    def separate(self, line_ends: str) -> None:
        if line_ends == "\n\n":
            self._close_inside(None)
        super().separate(line_ends)

    def finish(self, close: bool) -> Written:
        if close:
            self._close_inside(None)
        return super().finish(close)

    def _note(self, token: str, spelling: str) -> None:
        """Follow the state of the text past one token."""
        if token in SPEECH:
            # He said, "Come in." But: "Come in," he said, "and sit down."
            self._capital_due |= self._previous in (",", ":") and not self._has_quote
        self._has_quote |= token in SPEECH or token in _SPEECH_ENDS
        if self._rules.keeps_typography and token in ("¿", "¡", "?", "!", "."):
            self._stop_due = _SPANISH_STOPS.get(token, "")
        if token == DASH:
            self._dash_leads = self._previous in ("", ".") and not self._in_aside
            self._in_aside = not (self._dash_leads or self._in_aside)
        if token in PAIRS:
            self._open.append((PAIRS[token], closer_of(token, spelling, self._rules)))
        elif token in CLOSERS:
            while self._awaits(token) and self._open.pop()[0] != token:
                pass
            if self._previous in ("?", "!"):
                self._capital_due = False  # "Why?" said he.
        elif token in self._stops:
            self._capital_due = True
        elif len(token) > 1 or token.isalnum():
            self._capital_due = False
            self._unspaced = is_unspaced(token[-1])
        self._previous = token

    def _close_last(self) -> None:
        closer, spelling = self._open.pop()
        self._append(f" {spelling}" if f" {closer}" in self._spacing and self._last.strip() else spelling)

    def _take_back_comma(self) -> None:
        if self._spans and self._parts[-1] in _COMMAS:  # not one of the prefix
            self._length -= len(self._parts.pop())
            self._spans[-1] = (self._length, self._length)

    def _awaits(self, closer: str) -> bool:
        return any(awaited == closer for awaited, _ in self._open[-_MAX_NESTING:])

    def _close_inside(self, closer: str | None) -> None:
        """Close whatever was opened since the mark that `closer` ends; with None, everything."""
        while self._open and self._open[-1][0] != closer:
            self._close_last()

    def _needs_space(self, token: str) -> bool:
        if is_unspaced(token[0]) or is_unspaced(self._last):
            return False
        if self._unspaced and not (token[0].isalnum() and self._last.isalnum()):
            return False
        if f" {token}" in self._spacing:
            return self._previous not in ("?", "!") or token in CLOSERS  # "Quoi ?!"
        if not self._previous:
            return token not in CLOSERS
        if token == DASH or (self._previous == DASH and token not in _NO_SPACE_BEFORE):
            if token != DASH and self._dash_leads:
                return SPACED_OPENING_DASH in self._spacing
            return SPACED_DASH in self._spacing or (
                DASHES_AS_BRACKETS in self._spacing and not self._in_aside
            )
        if f"{self._previous} " in self._spacing and self._previous in PAIRS:
            return True
        return token not in _NO_SPACE_BEFORE and self._previous.lower() not in _NO_SPACE_AFTER
