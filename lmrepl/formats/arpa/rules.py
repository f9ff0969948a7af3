"""How a model cuts text, in a comment before an ARPA file's header, where KenLM passes over it."""

import json
import re

from lmrepl.tokens.options import GENRES, TextOptions
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.vocabulary import Vocabulary

_MARK = "# lmrepl reading rules: "
_RULES = re.compile(rb"(?m)^" + _MARK.encode() + rb"(.*)")


def reading_rules(codec: TextCodec) -> str:
    """Empty for tokens between spaces, which is what an ARPA file means anyway."""
    if codec.options.spaced_tokens:
        return ""
    return f"{_MARK}{json.dumps(codec.options.pack() | {'genre': codec.genre})}\n\n"


def codec_for(vocabulary: Vocabulary, preamble: bytes) -> TextCodec:
    """Raises ValueError if the rules in the text before the header are damaged."""
    if not (found := _RULES.search(preamble)):
        return TextCodec(TextOptions(keep_case=True, pretokenized=True), vocabulary)
    try:
        spec = json.loads(found[1])
        options, genre = TextOptions.unpack(spec), spec["genre"]
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError(error) from None
    if genre not in GENRES or options.context != "sentence" or options.keep_lines:
        raise ValueError(spec)
    return TextCodec(options, vocabulary, genre=genre)
