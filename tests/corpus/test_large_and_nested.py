"""Reading that goes past one batch or one folder."""

from pathlib import Path

import lmrepl


def test_a_bad_byte_far_into_a_stream_is_named_by_its_line(run, saved):
    Path("lines.txt").write_bytes("déjà été là ".encode() * 20 + (b"a" * 999 + b"\n") * 1500 + b"\xff\n")
    assert "Line 1,501 of lines.txt is not utf-8" in run("score", *saved("a b"), "--file", "lines.txt").err


def test_hidden_folders_are_not_read():
    Path("notes/.git").mkdir(parents=True)
    Path("notes/a.txt").write_text("one")
    Path("notes/.git/log.txt").write_text("two three")
    assert lmrepl.load_corpus("notes").words == 1
