"""What holds for every format in the registry. A new one needs only its entry in SAMPLES."""

from pathlib import Path

import pytest

import lmrepl
from lmrepl.errors import CorpusError
from lmrepl.reading.formats import registry
from tests.reading.samples import SAMPLES, SENTENCES, file, texts

pytestmark = pytest.mark.parametrize("format", registry.FORMATS, ids=lambda format: format.name)


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_sample_gives_its_sentences_alone(format, encoding, line_end):
    name, text = SAMPLES[format.name]
    sample = file(name, f"\n{text}\n\n".replace("\n", line_end).encode(encoding))
    assert registry.recognise(sample) is format
    assert texts(format.read(sample)) == SENTENCES


def test_sample_loads_as_its_sentences_do(format):
    name, text = SAMPLES[format.name]
    Path(name).write_text(text, "utf-16-be")
    corpus = lmrepl.load_corpus(name, encoding="utf-16-be")
    plain = lmrepl.corpus_from_text("\n".join(SENTENCES))
    assert (corpus.codec.vocabulary, corpus.encoding) == (plain.codec.vocabulary, "utf-16-be")
    assert corpus.sentences.ids.tolist() == plain.sentences.ids.tolist()


def test_any_other_file_gives_a_result_or_one_line(format):
    for name, content in [
        *SAMPLES.values(),
        ("empty", b""),
        ("deep", "[" * 5000),
        ("noise", bytes(range(256))),
    ]:
        try:
            assert all(count > 0 for count in format.read(file(name, content)).left_out.values())
        except CorpusError as error:
            assert name in str(error) and "\n" not in str(error)
