import pytest

from tests.reading.samples import SENTENCES, read, texts


@pytest.mark.parametrize("number", ["{}\t", "{}. ", "  {}) ", "{}07\teng\t"])
@pytest.mark.parametrize("title", ["", "List 4\n\n"])
def test_numbered_sentences(number, title):
    sentences = [*SENTENCES, "12 boats came back."]
    lines = [number.format(place) + sentence for place, sentence in enumerate(sentences, 9)]
    assert texts(read("a.txt", title + "\n".join(lines))) == sentences


def test_conllu_without_text_comments_is_spelled_from_its_tokens():
    def row(number, form, misc="_"):
        return "\t".join([number, form, *"_______", misc]) + "\n"

    first = row("1", "Loin") + row("2-3", "du") + row("2", "de") + row("3", "le") + row("3.1", "grand")
    first += row("4", "port", "SpaceAfter=No") + row("5", ".")
    second = "# newdoc id = b\n# text = 1 = 1\n" + row("1", "1")
    document = read("a.conllu", f"{first}\n{second}")
    assert document.passages == [("Loin du port.", None, False), ("1 = 1", None, True)]
