import pytest

from lmrepl.errors import CorpusError
from tests.reading.samples import dialogue, read, srt, texts


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["We left before\nthe sun", "came up.", "Why?"], ["We left before the sun came up.", "Why?"]),
        (["I wonder...", "...if it floats.", "Well...", "Go."], ["I wonder if it floats.", "Well...", "Go."]),
        (["Ask Mr.", "Roe."], ["Ask Mr. Roe."]),
        (["- Who is it\n- Me.", "-5 degrees."], ["Who is it", "Me.", "-5 degrees."]),
        (['{\\an8}<font color="red">Fish &amp; chips.</font>'], ["Fish & chips."]),
        (["[door\nslams]", "(SIGHS) Fine.", "♪ ♪", "- [gasps]\n- Hush.", "*thud*"], ["Fine.", "Hush."]),
        (["♪ Row the boat ♪", "♪ far away ♪", "Stop."], ["Row the boat", "far away", "Stop."]),
        (["DOVER, 1984", "Hello."], ["DOVER, 1984", "Hello."]),
        (["Which year?", "1984", "", "♪"], ["Which year?", "1984"]),
        (["No.", "No.", "No."], ["No.", "No.", "No."]),
        (["船在天亮前", "就开走了。"], ["船在天亮前就开走了。"]),
        (["we left early", "nobody waved"], ["we left early", "nobody waved"]),
        (["Subtitles by a fan", "Listen: it floats."], ["Listen: it floats."]),
    ],
)
def test_spoken_text(cues, expected):
    assert texts(read("a.srt", srt(*cues))) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n\n", "\n"), ("\n", "\r\r\n"), ("\n", " \n"), (",", "."), (",900", ",900 X1:40 X2:600")],
)
def test_srt_as_editors_leave_it(old, new):
    assert texts(read("a.srt", srt("We left\nearly.", "Why?").replace(old, new))) == [
        "We left early.",
        "Why?",
    ]


def test_a_long_pause_ends_a_sentence():
    film = srt("So we", "Morning.").replace("00:00:02", "00:01:02")
    assert texts(read("a.srt", film)) == ["So we", "Morning."]


def test_speakers():
    assert dialogue(read("a.srt", srt("IDA (softly): Wait for", "me.\nTAM: No."))) == [
        ("IDA", "Wait for me."),
        ("TAM", "No."),
    ]
    meeting = srt("Ida Roe: Shall we", "Ida Roe: start?", "Tam: Yes.")
    assert dialogue(read("a.srt", meeting)) == [("Ida Roe", "Shall we start?"), ("Tam", "Yes.")]


def test_vtt_without_notes_styles_and_names_of_cues():
    film = (
        "WEBVTT - Trip\n\nSTYLE\n::cue { color: red }\n\nopening\n00:01.000 --> 00:02.000 align:start\n"
        "<v.loud Ida Roe>Cast <c.red>off</c>!</v>\n\nNOTE check\nthis\n\n00:02.000 --> 00:03.000\n\n"
        "NOTE empty\n\nlast\n00:03.000 --> 00:04.000\n&gt;&gt; Aye.\n"
    )
    assert dialogue(read("a.vtt", film)) == [("Ida Roe", "Cast off!"), (None, "Aye.")]


@pytest.mark.parametrize(
    "cues",
    [
        [" \nwe<00:00:01.200><c> left</c>", "we left\n ", "we left\nat dawn", "at dawn\n ", "at dawn\nalone"],
        ["we left", "we left at dawn", "we left at dawn alone"],
    ],
)
def test_rolling_captions_are_read_once(cues):
    film = "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:02.000\n{cue}\n\n" for cue in cues)
    assert texts(read("a.vtt", film)) == ["we left", "at dawn", "alone"]


def test_no_cues_gets_one_line():
    with pytest.raises(CorpusError, match=r"a\.srt as subtitles.*--as"):
        read("a.srt", "Only prose.")
