import pytest

from lmrepl.reading.document import Document, Layout, NotText, Passage
from tests.reading.samples import file


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "see you \u200eat the pier"),
        ("utf-8", "int main() ~{ return 1+AGE-2; ~}"),
        ("cp1251", "Паром ушёл на рассвете, и никто не махал нам с берега. Чайки летели следом."),
        ("shift_jis", "船は夜明けに出ました。岸から手を振る人はいませんでした。"),
        ("cp949", "배는 새벽에 떠났습니다. 부두에서 손을 흔드는 사람은 없었습니다."),
        (
            "cp1254",
            "Vapur şafakta kalktı. Kıyıdan kimse el sallamadı, martılar peşimizden uçtu. Işık değişti.",
        ),
    ],
)
def test_encoding_is_detected(encoding, text):
    assert file("a.txt", text.encode(encoding)).text == text


def test_an_accent_far_into_a_file_counts():
    assert file("a.txt", "the ferry left\n" * 20_000 + "café").text.endswith("café")


def test_binary_is_refused():
    with pytest.raises(NotText, match=r"a\.png is binary.*--encoding"):
        assert file("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256))).text


def test_bytes_outside_a_named_encoding_are_reported(caplog):
    assert file("a.txt", b"caf\xe9", encoding="utf-8").text == "caf\ufffd"
    assert "a.txt has bytes that are not utf-8" in caplog.text


def test_passages_are_tidied_and_blank_ones_dropped():
    document = Document(Layout.SEQUENCES)
    document.add(" \u200e\n")
    document.add(" fer\xadry\xa0 \x1b[32mleft\x1b[0m \n\n 👩\u200d🚀\ud83d", "\u202a+1\xa0555\u202c")
    assert document.passages == [Passage("ferry left\n👩\u200d🚀", "+1 555")]
