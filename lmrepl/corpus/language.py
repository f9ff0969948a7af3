"""A look ahead at a corpus's text, to find its language before any of it is tokenised."""

from collections import deque
from collections.abc import Iterator

from lmrepl.corpus.cleaning import without_licence
from lmrepl.corpus.sources import Found

# Enough that a short file in another language, such as a folder's README, does not decide.
_LOOK_AHEAD_CHARACTERS = 500_000
_MAX_PASSAGES = 2000  # of one document


def look_ahead(documents: Iterator[Found]) -> tuple[str, Iterator[Found]]:
    """The text of the first documents, and all the documents, still to be read."""
    ahead: deque[Found] = deque()
    texts: list[str] = []
    size = 0
    for where, document in documents:
        ahead.append((where, document))
        step = len(document.passages) // _MAX_PASSAGES + 1
        text = document.text or "\n".join(passage.text for passage in document.passages[::step])
        texts += without_licence(text)
        size += len(text) * step
        if size >= _LOOK_AHEAD_CHARACTERS:
            break

    def all_documents() -> Iterator[Found]:
        while ahead:
            yield ahead.popleft()  # so that none is held once it is read
        yield from documents

    return "\n".join(texts), all_documents()
