"""One codec for models that have different vocabularies."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from lmrepl.ids import UNKNOWN, Array
from lmrepl.tokens.document_codec import DocumentCodec, document_codec
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.vocabulary import Vocabulary, WordList


def join_codecs(codecs: Sequence[TextCodec]) -> tuple[TextCodec, list[Array]]:
    """A codec with every word of them all, and for each of them (V,) the words' ids there, or UNKNOWN.

    It reads text as the most forgiving of them does: ordinary text before pretokenized, and any case
    before exact case. It has documents or lines if any of them has. A word is spelt as in the first
    that has it.
    """
    reader = min(codecs, key=_strictness)
    rule_sets = [codec.options.rules for codec in codecs if not codec.options.pretokenized]
    if len(languages := {rules.language for rules in rule_sets}) > 1:
        logging.getLogger("lmrepl").info(
            "These models cut text by different rules (%s); together they read by the %s rules.",
            ", ".join(sorted(languages)),
            reader.options.rules.language,
        )
    names = tuple(sorted({name for rules in rule_sets for name in rules.names}))
    options = replace(reader.options, rules=reader.options.rules._replace(names=names))
    words: dict[str, int] = {}
    variants, flips, joined_ids = [], [], []
    for codec in codecs:
        own = codec.vocabulary.words
        if reader.options.folds_case and not codec.options.folds_case:
            own = _folded(own, reader.options.language.lower)
        for id, word in enumerate(own):
            if word not in words:
                words[word] = len(words)
                variants.append("" if (spelling := codec.spell(id)) == word else spelling)
                flips.append(0 if codec.spellings.flips is None else codec.spellings.flips[id])
        joined_ids.append([words[word] for word in own])

    own_ids = [np.full(len(words), UNKNOWN, np.int32) for _ in codecs]
    for own_id, joined in zip(own_ids, joined_ids, strict=True):
        own_id[joined] = np.arange(len(joined))
    spellings = reader.spellings
    if spellings.variants is not None:
        spellings = spellings._replace(variants=WordList(variants), flips=np.array(flips, np.uint8))
    joint = TextCodec(options, Vocabulary(list(words)), spellings, reader.genre)
    if documents := [codec for codec in codecs if isinstance(codec, DocumentCodec)]:
        joint = document_codec(joint, cuts_at_stops=all(codec.cuts_at_stops for codec in documents))
    return joint, own_ids


def _strictness(codec: TextCodec) -> tuple[bool, ...]:
    return not codec.options.keep_lines, codec.options.pretokenized, codec.options.keep_case


def _folded(words: list[str], lower: Callable[[str], str]) -> list[str]:
    """In lower case, except where that would make two words one: "The" stays beside "the"."""
    taken, folded = set(words), []
    for word in words:
        folded.append(word if lower(word) in taken else lower(word))
        taken.add(folded[-1])
    return folded
