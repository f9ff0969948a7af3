"""Sets the writer up for a corpus's form, and for the names that a person brings."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Protocol, TypeAlias

from lmrepl.corpus.chat import Chat
from lmrepl.corpus.verse import Verse
from lmrepl.errors import OptionError
from lmrepl.results.prediction import Sample
from lmrepl.tasks.draw import DrawOptions
from lmrepl.tasks.forms.conversation import Conversation
from lmrepl.tasks.forms.editing import with_edits
from lmrepl.tasks.forms.options import FormOptions
from lmrepl.tasks.forms.rhyming import Poet, scheme_of
from lmrepl.tasks.forms.speakers import Speakers
from lmrepl.tasks.names import Cast, Edit, Names
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.writer import Writer
from lmrepl.tokens.marks import is_finished

OnWord: TypeAlias = Callable[[Sample], None] | None


class Texts(Protocol):
    def texts(self, n: int, seed: int | None) -> Iterator[Sample]: ...


class Composer:
    """It keeps what is worked out once for a model and its corpus."""

    def __init__(
        self, material: Material, names: Names, chat: Chat | None, verse: Verse, reads_names: bool
    ) -> None:
        self.material, self.names, self._chat, self._verse = material, names, chat, verse
        self._reads_names = reads_names

    def write(
        self,
        predictor: Predictor,
        prefix: str,
        draw: DrawOptions,
        options: FormOptions,
        n: int,
        seed: int | None,
        on_word: OnWord = None,
    ) -> Iterator[Sample]:
        prefix = without_blank(prefix)
        people = [*options.names, *filter(self.names.is_new, options.contains)]
        taken = [prefix, *options.contains, *(self._chat.labels if self._chat else ())]
        cast = self.names.cast(self.names.whole(people), " ".join(taken))
        hidden = cast.into(prefix)

        def restored(sample: Sample) -> Sample:
            typed = [Edit(0, len(hidden), prefix)] if hidden != prefix else []
            edits = typed + cast.edits(sample.text, len(hidden))
            return with_edits(sample, edits) if edits else sample

        asked = _as_cast(options, cast, len(prefix) - len(hidden))
        show = on_word and (lambda sample: on_word(restored(sample)))
        writer = self._writer(predictor, hidden, draw, asked, show)

        def within_limit(sample: Sample) -> Sample:
            """A name that comes twice may take more room than was kept for it."""
            while options.max_chars and len(restored(sample).text) > options.max_chars:
                shorter = replace(asked, max_chars=len(sample.text) - 1)
                sample = next(self._writer(predictor, hidden, draw, shorter, None).texts(1, sample.seed))
            return restored(sample)

        return map(within_limit, writer.texts(n, seed))

    def _writer(
        self, predictor: Predictor, prefix: str, draw: DrawOptions, options: FormOptions, on_word: OnWord
    ) -> Texts:
        scheme = self._verse.scheme if options.rhyme is None else scheme_of(options.rhyme)
        if self._chat and scheme:
            raise OptionError("A chat is written as a conversation, which does not rhyme; leave out --rhyme.")
        if self._chat:
            return Conversation(predictor, self._speakers, prefix, draw, options, self._reads_names, on_word)
        is_verse = options.rhyme or (self.material.genre == "verse" and not options.sentences)
        if scheme and is_verse and not (options.lines or options.sentences):
            options = _with_a_stanza(options, prefix, len(scheme))
        rules = self._poet.rules(scheme) if is_verse else None
        return Writer(predictor, self.material, prefix, draw, options, rules, on_word)

    @cached_property
    def _speakers(self) -> Speakers:
        assert self._chat
        return Speakers(self._chat, self.material)

    @cached_property
    def _poet(self) -> Poet:
        return Poet(self.material, self._verse)


def _as_cast(options: FormOptions, cast: Cast, saved: int) -> FormOptions:
    """With stand-ins for the names, and room kept for them. They have `saved` characters of the prefix."""
    contains, recalls = (tuple(map(cast.into, words)) for words in (options.contains, options.recalls))
    # The prefix may have a stand-in such as "she" already, but the name itself is still wanted.
    recalls += tuple(word for word in contains if word not in options.contains)
    saved += max(sum(map(len, options.contains)) - sum(map(len, contains)), 0)
    max_chars = options.max_chars and max(options.max_chars - saved, 1)
    return replace(options, contains=contains, recalls=recalls, max_chars=max_chars)


def _with_a_stanza(options: FormOptions, prefix: str, lines: int) -> FormOptions:
    """With as many lines as the scheme has, or as complete the stanza that is begun."""
    if options.min_words:
        stanzas = -(-options.min_words // (6 * lines * (options.paragraphs or 1)))
        return replace(options, lines=lines * stanzas)
    if not options.paragraphs:
        *earlier, last = prefix.rpartition("\n\n")[2].split("\n")
        lines -= (len(earlier) + is_finished(last)) % lines
    if options.max_chars:
        lines = max(min(lines, (options.max_chars - len(prefix)) // (30 * (options.paragraphs or 1))), 1)
    return replace(options, lines=lines)
