"""Writes embeddings as word2vec text."""

from pathlib import Path

from lmrepl.formats.bundle import Bundle
from lmrepl.models.base import embeddings_of


def write_word2vec(bundle: Bundle, path: Path) -> None:
    vectors = embeddings_of(bundle.model)  # (V, width)
    template = "%s" + " %.7g" * vectors.shape[1] + "\n"
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(f"{len(vectors)} {vectors.shape[1]}\n")
        for word, vector in zip(bundle.codec.vocabulary.words, vectors, strict=True):
            file.write(template % (word, *vector.tolist()))
