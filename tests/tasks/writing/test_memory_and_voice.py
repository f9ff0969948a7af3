"""`write` with a model that reads earlier sentences: documents, kept lines, and a pretrained model."""

import random
import re

import pytest

import lmrepl
from tests import tiny_pretrained as tiny


def from_text(tmp_path, text, **options):
    (tmp_path / "text.txt").write_text(text, "utf-8")
    return lmrepl.load_corpus(tmp_path / "text.txt", **options)


def play():
    choose = random.Random(0).choice

    def line():
        who, does = choose(["I", "We", "They"]), choose(["see", "fear", "love", "seek"])
        what, where = choose(["king", "moon", "crown", "ship"]), choose(["hill", "shore", "gate"])
        return f"{who} {does} the {what} by the {where}"

    speakers = ["MARA", "OLD TOM", "THE DUKE"]
    return "\n".join(f"{choose(speakers)}:\n{line()},\n{line()}.\n" for _ in range(40))


@pytest.mark.parametrize("unit", ["word", "char"])
def test_a_play_comes_back_as_a_scene(tmp_path, unit):
    model = lmrepl.train("ngram", from_text(tmp_path, play(), keep_lines=True, keep_case=True, unit=unit))
    for sample in model.writings(n=3, seed=1, lines=6, allow_copies=True):
        assert len([line for line in sample.text.splitlines() if line]) == 6
        speeches = sample.text.split("\n\n")
        assert len(speeches) > 1 and sample.text.endswith(".")
        assert all(re.match(r"(MARA|OLD TOM|THE DUKE):\n", speech) for speech in speeches)


@pytest.mark.parametrize("prefix", ["MARA:", "MARA:\n"])
def test_a_speech_follows_a_typed_speaker(tmp_path, prefix):
    model = lmrepl.train("ngram", from_text(tmp_path, play(), keep_lines=True))
    assert re.match(r"MARA:\n(I|We|They) ", model.write(prefix, seed=1).text)


def test_code_keeps_its_indentation(tmp_path):
    names = ["alpha", "beta", "gamma", "delta"]
    code = "".join(f"def {a}({b}):\n    return {b} + {c}\n" for a in names for b in names for c in names)
    model = lmrepl.train("ngram", from_text(tmp_path, code, keep_lines=True, unit="char"))
    lines = model.write("def ", seed=1, lines=4, allow_copies=True).text.splitlines()
    assert [line.split(" ")[:5].count("") for line in lines] == [0, 4, 0, 4]


def test_a_few_lines_still_give_a_text(tmp_path):
    song = "[Chorus]\nRow me over (row me over)\nFar across the bay\n"
    model = lmrepl.train("ngram", from_text(tmp_path, song, keep_lines=True))
    assert len([line for line in model.write(seed=1).text.splitlines() if line]) == 10


@pytest.fixture(scope="module")
def tales():
    return lmrepl.train("ngram", "starter", context="document")


@pytest.mark.parametrize("prefix", ["The", "It was late. The", "The queen sat down."])
def test_a_documents_text_has_the_score_that_the_model_gives_it(tales, prefix):
    sample = tales.write(prefix, seed=2, sentences=3)
    new = tales.score(sample.text, input="raw").words[-len(sample.new_tokens) :]
    assert sample.new_tokens.count("</s>") == 3
    assert sample.log10 == pytest.approx(sum(token.log10 for token in new), abs=1e-3)


def test_a_document_model_meets_the_limits_with_no_copy(tales):
    samples = list(tales.writings(n=4, seed=1, contains="violin", max_chars=200))
    assert all("violin" in each.text and len(each.text) <= 200 and not each.copied for each in samples)
    assert len({each.text.split()[0] for each in tales.writings(n=4, seed=1)}) > 1


BOOK = " ".join(
    f"The {who} {did} on the {what}."
    for who in ("cat", "dog", "hen")
    for did in ("sat", "ran")
    for what in ("mat", "hill")
)


@pytest.fixture
def pretrained(tmp_path):
    return lmrepl.load_model(tiny.write(tmp_path / "tiny", tiny.files(*tiny.make("gpt2", n_positions=64))))


def test_the_voice_is_the_books_words(tmp_path, pretrained):
    pretrained.attach(from_text(tmp_path, BOOK * 20, split="prose"))

    def share_of_the_books(voice):
        texts = pretrained.writings("The", n=3, seed=1, sentences=1, voice=voice, allow_copies=True)
        words = " ".join(each.text for each in texts).replace(".", "").split()
        return sum(word in BOOK.replace(".", "").split() for word in words) / len(words)

    assert share_of_the_books(1) > 0.7 > share_of_the_books(0)


def test_a_pretrained_model_meets_the_limits_with_no_copy(tmp_path, pretrained):
    pretrained.attach(from_text(tmp_path, BOOK * 20, split="prose"))
    sample = pretrained.write("The", seed=1, sentences=2, contains="hill", max_chars=150, voice=1)
    assert " hill" in sample.text and len(sample.text) <= 150 and sample.text.rstrip('")')[-1] in ".?!"
    tokens = re.findall(r"\w+|\S", sample.text)
    book = " ".join(re.findall(r"\w+|\S", BOOK * 2))
    assert not any(" ".join(tokens[start : start + 8]) in book for start in range(len(tokens) - 7))


def test_a_voice_needs_a_pretrained_model_and_a_book(tales, pretrained):
    for model in (tales, pretrained):
        with pytest.raises(lmrepl.OptionError, match="--voice is for"):
            model.write(voice=0.5)
