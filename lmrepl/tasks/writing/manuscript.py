"""One text as it grows: what its next sentence must be, and whether a draft will do."""

import math
from dataclasses import dataclass

import numpy as np

from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.writing.drafts import MEMORY, Request, Target, Task, marks_left_open
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.options import WriteOptions
from lmrepl.tokens.characters import is_unspaced
from lmrepl.tokens.codec import Written

# A sentence that is hard to find is asked for again and again, and after so many tries with less.
_REQUESTS_IN_A_RETRY = 3
_STRICT_TRIES = 2  # these also keep to the corpus's usual lengths
_SELECTIVE_TRIES = 3  # from then on, every other try is not
_TRIES_WITH_ALL_TARGETS = 4  # then one moves on to the next sentence, if there is one
_TRIES_WITHOUT_COPYING = 10
_TRIES = 14
_TRIES_WITHOUT_A_STOP = (9, 13)  # the last one without copying, and the last of all
_CONTEXT_TOKENS = 256  # up to twice as many are read; forgetting in large steps lets a model keep its state
_LEAST_LINES_IN_A_STANZA = 2


@dataclass(frozen=True)
class Brief:
    """What all the texts of one call have in common."""

    predictor: Predictor
    material: Material
    options: WriteOptions
    greedy: bool
    prefix: str
    typed: list[int]  # the prefix's ids
    unfinished: list[int]  # those of its last sentence, unless that has ended
    finished: list[int]  # those before them, with the ends of sentences, for a model with a memory
    targets: tuple[Target, ...]


class Manuscript:
    def __init__(self, brief: Brief, seed: int) -> None:
        self.seed, self._brief = seed, brief
        self.sentences: list[list[int]] = []
        self.has_copied = False
        self._rng = np.random.default_rng(0 if brief.greedy else seed)
        self._traits = brief.material.traits
        self._words, self._characters = len(brief.prefix.split()), len(brief.prefix)
        genre = "scene" if brief.material.keeps_lines else brief.material.genre
        self._separators = brief.options.separators(genre, self._rng.random(), self._words, self._characters)
        if brief.prefix.endswith("\n"):
            self._separators[0] = ""
        self._lead = brief.material.lead(self._rng, brief.options.contains)
        self._read = list(brief.finished)  # all that comes before the next sentence
        self.ends: list[list[int]] = []  # the ids that end each sentence
        self._earlier = brief.typed[-MEMORY:]
        self._open_marks = marks_left_open(np.zeros_like(self._traits.must_close), brief.typed, self._traits)
        self._targets = brief.targets  # those still to come
        self._tries = 0

    @property
    def _to_come(self) -> int:
        return len(self._separators) - len(self.sentences)

    @property
    def is_finished(self) -> bool:
        return not self._to_come

    @property
    def is_stuck(self) -> bool:
        return self._tries == _TRIES

    def requests(self) -> list[Request]:
        """The next try at the next sentence. After a first failure, several go together, to save rounds."""
        return [self._request() for _ in range(_REQUESTS_IN_A_RETRY if self._tries else 1)]

    def _request(self) -> Request:
        """The next sentence, with its share of what the limits still ask for."""
        options, material, tries = self._brief.options, self._brief.material, self._tries
        opening = [] if self.sentences else self._brief.unfinished
        # Under a character model a sentence's words are counted by the spaces between them.
        min_words = math.ceil(((options.min_words or 0) - self._words) / self._to_come)
        min_words -= 1 if self._brief.predictor.by_character else 0
        max_characters = ((options.max_chars or math.inf) - self._characters) / self._to_come
        min_tokens, max_tokens = 1, material.longest + 2 * max(min_words, 0) * material.word_length
        if material.keeps_lines:  # the model knows how long a line is, and what is typed may be a whole one
            min_tokens = 0 if opening and self._to_come > 1 else 1
        if tries < _STRICT_TRIES and not material.keeps_lines:
            usual = round(self._rng.uniform(material.short, material.long)) - len(opening)
            min_tokens = max(int(min(usual, max_characters * material.word_length / 8)), 1)
        else:
            max_tokens += 3 * max(tries - _STRICT_TRIES, 0) * material.word_length
        may_copy = options.allow_copies or tries >= _TRIES_WITHOUT_COPYING
        greedy, is_strict = self._brief.greedy and not tries, tries < _STRICT_TRIES
        selects = tries < _SELECTIVE_TRIES or tries % 2 == 1
        context, targets = self._context(), self._next_targets()
        task = Task(context, (context[0], *opening), targets, may_copy, greedy, selects, is_strict)
        must_stop = self._ends_in_a_stop() and tries not in _TRIES_WITHOUT_A_STOP
        limits = min_tokens, max_tokens, min_words, max_characters
        earlier = self._earlier if tries < _TRIES_WITHOUT_COPYING else []  # a tiny corpus must repeat itself
        return Request(task, self._rng, earlier, self._open_marks, *limits, must_stop, self._ends_paragraph)

    def _context(self) -> tuple[int, ...]:
        start, material = self._brief.predictor.codec.start_id, self._brief.material
        if not material.has_memory:
            return (start,)
        tokens = _CONTEXT_TOKENS * material.word_length
        return start, *self._lead, *self._read[max(len(self._read) // tokens - 1, 0) * tokens :]

    @property
    def _separator_after(self) -> str | None:
        """What is to follow the next sentence; None if that is the last."""
        return self._separators[len(self.sentences) + 1] if self._to_come > 1 else None

    @property
    def _ends_paragraph(self) -> bool:
        return self._separator_after in (None, "\n\n")

    def _next_targets(self) -> tuple[Target, ...]:
        """They are spread over the sentences, and each try takes them in another order."""
        count = math.ceil(len(self._targets) / self._to_come)
        if not count:
            return ()
        if self._tries >= _TRIES_WITH_ALL_TARGETS and self._to_come > 1:
            count -= 1
        turn = self._tries % len(self._targets)
        return (self._targets[turn:] + self._targets[:turn])[:count]

    def _ends_in_a_stop(self) -> bool:
        """Every sentence of prose does, and the last line of a stanza."""
        material = self._brief.material
        wanted = self._separator_after != "\n" or (material.genre == "prose" and not material.keeps_lines)
        return wanted and material.has_stops

    def consider(self, task: Task, drafts: list[list[int]]) -> None:
        """Takes the first draft that will do, or else counts a try."""
        drafts = sorted(drafts, key=lambda draft: draft in self.sentences)
        sentence = next((draft for draft in drafts if self._will_do(task, draft)), None)
        if sentence is None:
            self._tries += 1
            return
        self.has_copied |= task.may_copy and self._copies(task, sentence)
        self._read += [*task.opening[1:], *sentence]
        if self._draws_a_blank_line():
            self._separators[len(self.sentences) + 1] = "\n\n"
        separator = self._separator_after or ""
        self.sentences.append(sentence)
        self.ends.append(self._brief.material.end_of(separator))
        self._read += self.ends[-1]
        self._earlier = (self._earlier + sentence)[-MEMORY:]
        self._words += int(self._traits.words[sentence].sum())
        self._characters += int(self._traits.characters[sentence].sum()) + 1
        self._open_marks = marks_left_open(self._open_marks, sentence, self._traits)
        if separator != "\n":  # speech runs on only within a stanza
            self._open_marks[:] = False
        self._targets = tuple(target for target in self._targets if target not in task.targets)
        self._tries = 0

    def _draws_a_blank_line(self) -> bool:
        """Where lines were kept, the model says when a stanza or a speech is over, unless it was told."""
        predictor, material = self._brief.predictor, self._brief.material
        has_room = self._to_come > _LEAST_LINES_IN_A_STANZA
        if not (material.keeps_lines and has_room) or self._brief.options.paragraphs:
            return False
        end, paragraph_end = material.end_of("\n"), material.end_of("\n\n")
        if end == paragraph_end:  # the corpus has no blank lines
            return False
        probs = predictor.model.predict(predictor.state_after([*self._context(), *paragraph_end[:-1]]))[0]
        # Among characters a blank line is a second line end. Among words it is an end of another kind.
        alternatives = 1 if predictor.has_blank_lines else probs[predictor.ends].sum()
        return bool(self._rng.random() * alternatives < probs[paragraph_end[-1]])

    def _is_label(self, task: Task, draft: list[int]) -> bool:
        """Whether a kept line is a speaker's name, a lone bracket or the like, which any text may repeat."""
        if not self._brief.material.keeps_lines:
            return False
        line = self._brief.predictor.codec.write([[*task.opening[1:], *draft]], close=False).text.strip()
        return not draft or line.endswith((":", "]")) or line.isupper() or not any(map(str.isalpha, line))

    def _will_do(self, task: Task, draft: list[int]) -> bool:
        is_label = self._is_label(task, draft)
        if is_label and self._ends_paragraph and self._tries < _TRIES_WITHOUT_COPYING:
            return False
        if not task.may_copy and ((draft in self.sentences and not is_label) or self._copies(task, draft)):
            return False
        options = self._brief.options
        if self._to_come > 1 or not (options.min_words or options.max_chars):
            return True
        # Until now the lengths were estimates.
        written = self.written([*self.sentences, draft])
        long_enough = count_words(written) >= (options.min_words or 0)
        return long_enough and len(written.text) <= (options.max_chars or math.inf)

    def _copies(self, task: Task, draft: list[int]) -> bool:
        """Whether it is a whole sentence of the corpus, or has a copied run once its quotes are closed."""
        if (copies := self._brief.material.copies) is None:
            return False
        traits = self._traits
        left_open = marks_left_open(self._open_marks, draft, traits)
        closers = np.flatnonzero(left_open[traits.pair] & traits.closes).tolist() if left_open.any() else []
        before = self.sentences[-1][1 - copies.length :] if self.sentences else []
        whole = copies.is_sentence([*task.opening, *draft]) and not self._is_label(task, draft)
        return whole or copies.has_run(before + draft + closers[::-1])

    def written(self, sentences: list[list[int]]) -> Written:
        brief = self._brief
        separators = dict(enumerate(self._separators))
        if brief.typed and not brief.unfinished:  # the prefix's own sentence has nothing added to it
            sentences, separators = [[], *sentences], dict(enumerate(self._separators, 1))
        else:
            del separators[0]
        return brief.predictor.codec.write(sentences, brief.prefix, separators=separators)


def count_words(written: Written) -> int:
    """Those between spaces. Chinese has no spaces, so there each token counts."""
    text = written.text
    unspaced = sum(text[start:end].isalnum() and is_unspaced(text[start]) for start, end in written.spans)
    return max(len(text.split()), unspaced)
