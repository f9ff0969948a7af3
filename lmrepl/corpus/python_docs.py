"""Real English with no download: the interpreter's own help topics."""

import re

from lmrepl.errors import CorpusError


def python_docs() -> str:
    """The prose, a paragraph a line, without headings, code, grammar and tables."""
    try:
        from pydoc_data.topics import topics
    except ImportError:
        raise CorpusError(
            "This Python was installed without pydoc_data, which python-docs is read from."
        ) from None
    blocks = (block for topic in topics.values() for block in re.split(r"\n *\n", topic))
    paragraphs = (re.sub(r"^(?:\*|\d+\.) ", "", " ".join(block.split())) for block in blocks)
    # Topics repeat one another. Their double quotes mark code, and nobody is speaking.
    return "\n".join(
        dict.fromkeys(paragraph.replace('"', "") for paragraph in paragraphs if _is_prose(paragraph))
    )


def _is_prose(paragraph: str) -> bool:
    words = paragraph.split()
    return (
        len(words) >= 5
        and paragraph[0].isupper()
        and paragraph.endswith((".", ".)", ":"))
        and sum(word.rstrip(".,;:").isalpha() for word in words) >= 0.7 * len(words)
        and not re.search(r">>>|::=|\*\*|===|---", paragraph)
    )
