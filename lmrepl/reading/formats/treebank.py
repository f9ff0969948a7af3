"""CoNLL-U, the format of Universal Dependencies: its sentences, without their annotation."""

import io

import conllu
from conllu.exceptions import ParseException

from lmrepl.reading.document import Document, File, Layout, damage_reported


def read(file: File) -> Document:
    document = Document(Layout.SEQUENCES)
    starts_document = False
    with damage_reported(file, "CoNLL-U", ParseException, KeyError, ValueError):
        for sentence in conllu.parse_incr(io.StringIO(file.text)):
            notes = sentence.metadata
            starts_document = starts_document or "newdoc" in notes or "newdoc id" in notes
            if text := notes.get("text") or _spelled_out(sentence):
                document.add(text, notes.get("speaker"), starts_document=starts_document)
                starts_document = False
    return document


def _spelled_out(sentence: conllu.TokenList) -> str:
    parts = []
    last_covered = 0  # a token such as "du", numbered 3-4, is written in place of the words "de" and "le"
    for token in sentence:
        match token["id"]:
            case (_, "-", last):
                last_covered = last
            case int(number) if number > last_covered:
                pass
            case _:  # a covered word, or one that is understood but not written, numbered like 8.1
                continue
        is_joined = (token.get("misc") or {}).get("SpaceAfter") == "No"
        parts.append(token["form"] if is_joined else token["form"] + " ")
    return "".join(parts)
