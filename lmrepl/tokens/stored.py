"""A codec from what a model file holds of it."""

from collections.abc import Mapping
from typing import Any

from lmrepl.ids import Array
from lmrepl.tokens.options import GENRES, TextOptions
from lmrepl.tokens.spelling import Spellings
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.vocabulary import Vocabulary


def unpack_codec(spec: Mapping[str, Any], arrays: Mapping[str, Array]) -> TextCodec:
    """The inverse of `TextCodec.pack`. Raises ValueError if either part is damaged."""
    try:
        options, vocabulary = TextOptions.unpack(spec), Vocabulary.from_array(arrays["vocabulary"])
        spellings = Spellings.unpack(spec, arrays, len(vocabulary))
    except (KeyError, TypeError) as error:
        raise ValueError(f"the text settings are incomplete ({error})") from None
    if (genre := spec.get("genre")) not in (None, *GENRES):
        raise ValueError("the genre is not known")
    codec = TextCodec(options, vocabulary, spellings, genre)
    if options.context == "sentence":
        return codec
    from lmrepl.tokens.document_codec import document_codec

    return document_codec(codec, cuts_at_stops=bool(spec.get("cuts_at_stops")))
