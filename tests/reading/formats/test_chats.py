import json

import pytest

from lmrepl.errors import CorpusError
from lmrepl.reading.document import Layout
from tests.reading.samples import dialogue, read, texts


@pytest.mark.parametrize(
    "stamp",
    [
        "5/6/23, 7:05\u202fPM - ",
        "5/6/23, 7:05 p.\xa0m. - ",
        "05/06/2023 19:05 - ",
        "05/06/2023,\xa019:05\xa0-\xa0",
        "05.06.23, 7:05 nachm. - ",
        "05/06/2023 à 19:05 - ",
        "5.6.2023 klo 19.05 - ",
        "05-06-2023 19:05 - ",
        "2023-06-05, 19 h 05 - ",
        "5.06.23 г., 19:05 ч. - ",
        "2023/6/5 下午7:05 - ",
        "2023. 6. 5. 오후 7:05 - ",
        "05/06/2023, 7:05 in the evening - ",
        "٥\u200f/٦\u200f/٢٠٢٣، ٧:٠٥ م - ",
        "Jun 5, 2023, 7:05 PM - ",
        "[05.06.23, 19:05:09] ",
        "[6/5/23, 7:05:09\u202fPM] ",
        "\u200f[2023-06-05 19.05.09] ",
        "[19:05, 05/06/2023] ",
    ],
)
def test_whatsapp_in_any_locale(stamp):
    chat = f"Our trip\n{stamp}Ida Roe: We left. Note: it rained\n\nat 7:30 - again\n{stamp}Tam: <3\n"
    document = read("chat.txt", chat)
    assert dialogue(document) == [("Ida Roe", "We left. Note: it rained\nat 7:30 - again"), ("Tam", "<3")]
    assert document.layout is Layout.SEQUENCES


def test_whatsapp_android_notices():
    entries = [
        "Messages and calls are end-to-end encrypted. Tap to learn more.",
        'Ida changed the subject from "Trip" to "Plan: B"',
        'Tam "Skip" Roe: <sigh>',
        "Ida: <Media omitted>",
        "Ida: <Без медиафайлов>",
        "Ida: \u200eIMG-20230605-WA0001.jpg (Datei angehängt)\nthe pier",
        "Ida: Times table.pdf (file attached)",
        "Ida: location: https://maps.google.com/?q=1.5,2.5",
        "Ida: null",
        "Ida: ",
        "Ida: This message was deleted",
        "Ida: Se eliminó este mensaje.",
        "Ida: POLL:\nWhich day?\nOPTION: Monday (2 votes)",
        "Ida: Missed voice call",
        "Ida: at nine <This message was edited>",
        "Ida: try maps.app (it works)",
        "\u202a+1 555 0100\u202c: [5/6, 7:01 PM] Tam: she wrote this",
    ]
    document = read("chat.txt", "".join(f"5/6/23, 19:05 - {entry}\n" for entry in entries))
    assert dialogue(document) == [
        ('Tam "Skip" Roe', "<sigh>"),
        ("Ida", "the pier"),
        ("Ida", "at nine"),
        ("Ida", "try maps.app (it works)"),
        ("+1 555 0100", "she wrote this"),
    ]
    expected = {"system line": 3, "media placeholder": 7, "deleted message": 2, "poll": 1, "edit note": 1}
    assert document.left_out == expected


def test_whatsapp_iphone_notices():
    lines = [
        "@Trip: |Nachrichten und Anrufe sind verschlüsselt.",
        "|@Ida: |Bild weggelassen",
        "@Ida: |image omitted",
        "|@Ida: |<attached: 00000012-PHOTO-2023-06-05.jpg>",
        "|@Ida: Times.pdf • |3 pages |document omitted",
        "|@Ida: the pier |image omitted",
        "@Ida: |This message was deleted.",
        "@~\u202fTam: at nine |<This message was edited>",
        "@Ida: שלום |Tam",
    ]
    document = read(
        "_chat.txt", "\r\n".join(lines).replace("@", "[05.06.23, 19:05:09] ").replace("|", "\u200e")
    )
    assert dialogue(document) == [("Ida", "the pier"), ("Tam", "at nine"), ("Ida", "שלום Tam")]
    assert document.left_out == {
        "system line": 1,
        "media placeholder": 5,
        "deleted message": 1,
        "edit note": 1,
    }


TELEGRAM = [
    {"type": "service", "actor": "Ida", "action": "pin_message", "text": ""},
    {"type": "message", "from": "Ida", "photo": "photos/1.jpg", "text": ""},
    {"type": "message", "from": "Ida", "text": ["a ", {"type": "bold", "text": "red"}, " sail\nahead"]},
    {"type": "message", "from": "Ida", "forwarded_from": "News", "text": "Storm due"},
    {"type": "message", "from": None, "from_id": "user7", "text": "where"},
]


def test_telegram_chat():
    document = read(
        "result.json", json.dumps({"name": "Trip", "type": "private_supergroup", "messages": TELEGRAM})
    )
    assert dialogue(document) == [("Ida", "a red sail\nahead"), ("user7", "where")]
    assert document.left_out == {"system line": 1, "media placeholder": 1, "forwarded message": 1}


def test_telegram_account_has_an_edge_at_each_chat():
    chats = {"list": [{"type": "personal_chat", "messages": TELEGRAM}]}
    export = {"about": "Your Telegram data.", "contacts": ["Tam"] * 2000, "chats": chats, "left_chats": chats}
    document = read("result.json", json.dumps(export, indent=1))
    assert [passage.starts_document for passage in document.passages] == [True, False, True, False]


def test_chat_that_is_cut_short_gets_one_line():
    with pytest.raises(CorpusError, match=r"result\.json as a Telegram export: it is damaged, cut short"):
        read("result.json", json.dumps({"type": "personal_chat", "messages": TELEGRAM})[:-30])


DISCORD = [
    ("Default", "ida", 'a **red** sail, "ahead"\n<:wave:123> <@45>'),
    ("ChannelPinnedMessage", "ida", "Pinned a message."),
    ("Default", "tam", ""),
    ("Reply", "tam", "try ```\nrun()\n``` twice"),
]


@pytest.mark.parametrize("form", ["json", ",", ";", "\t"])
def test_discord_chat_exporter(form):
    if form == "json":
        messages = [{"type": kind, "content": text, "author": {"name": name}} for kind, name, text in DISCORD]
        export = json.dumps({"guild": {"id": "1", "name": "Club"}, "channel": {}, "messages": messages})
    else:
        rows = [
            ["1", f"{name}#0042", "2023", '"' + text.replace('"', '""') + '"', ""]
            for _, name, text in DISCORD
        ]
        header = ["AuthorID", "Author", "Date", "Content", "Attachments"]
        export = "\r\n".join(map(form.join, [["Club chat"], header, [], *rows, [""] * 5]))
    document = read("export", export)
    assert dialogue(document) == [("ida", 'a red sail, "ahead"\n:wave: <@45>'), ("tam", "try\ntwice")]
    assert document.left_out == {"system line": 1, "media placeholder": 1, "code block": 1}


@pytest.mark.parametrize(
    "export",
    [
        "ID,Timestamp,Contents,Attachments\n2,2023-06-06,later,\n1,2023-06-05,sooner,\n",
        '[{"ID": 2, "Timestamp": "2023-06-06", "Contents": "later"},'
        ' {"ID": 1, "Timestamp": "2023-06-05", "Contents": "sooner"}]',
    ],
)
def test_discord_data_package_is_read_oldest_first(export):
    assert dialogue(read("messages", export)) == [(None, "sooner"), (None, "later")]


def test_discord_rows_that_are_cut_short_are_counted():
    document = read("a.csv", "AuthorID,Author,Date,Content\n1,ida,2023,hello\n1,ida")
    assert (texts(document), document.left_out) == (["hello"], {"incomplete row": 1})


def test_discord_columns_in_another_order_and_spelling():
    assert dialogue(read("a.csv", "content, Author ID ,date,AUTHOR\nhello,1,2023,ida")) == [("ida", "hello")]


def test_tweets():
    tweets = [
        "fish &amp; chips &gt; soup https://t.co/aB3",
        "RT @tam: not mine",
        "https://t.co/x",
        "@tam &lt;3",
    ]
    archive = "window.YTD.tweets.part0 = " + json.dumps([{"tweet": {"full_text": text}} for text in tweets])
    document = read("tweets.js", archive)
    assert texts(document) == ["fish & chips > soup", "@tam <3"]
    assert all(passage.starts_document for passage in document.passages)
    assert document.left_out == {"retweet": 1, "link": 2, "media placeholder": 1}
