"""The line editor: history, grey text, Tab, and the live panel beneath it."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from prompt_toolkit.application import Application
from prompt_toolkit.auto_suggest import Suggestion
from prompt_toolkit.buffer import Buffer, CompletionState
from prompt_toolkit.completion import Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, has_focus, is_done
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import (
    BufferControl,
    ConditionalContainer,
    FormattedTextControl,
    HSplit,
    Layout,
    Window,
)
from prompt_toolkit.layout.processors import AppendAutoSuggestion, BeforeInput, ConditionalProcessor
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style
from prompt_toolkit.widgets import SearchToolbar

from lmrepl.commands.workspace import Workspace
from lmrepl.home import data_folder, private_file
from lmrepl.repl import panel
from lmrepl.repl.background import BackgroundOffers
from lmrepl.repl.completion import Offer, offer, story_joined_by
from lmrepl.repl.lines import split_line, with_plain_colon
from lmrepl.views import notices, style
from lmrepl.views.safe import is_utf8, printable, to_ascii

_PAUSE_SECONDS = 0.03
_STYLE = Style.from_dict(
    {
        "prompt": f"bold {style.ACCENT}",
        "unknown": f"underline {style.BAD}",
        "auto-suggestion": f"italic {style.FAINT}",
        "status": f"reverse {style.FAINT}",
    }
)


class Prompt:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._ascii_only = not is_utf8(sys.stdout)
        self._quick_offer = lru_cache(maxsize=8)(self._work_out)
        self._background = BackgroundOffers(self._work_out)
        self._names = panel.describe(workspace)
        self._buffer = Buffer(
            history=_open_history(),
            multiline=False,
            accept_handler=self._accept,
            on_text_changed=self._refresh_grey_text,
        )
        self.application: Application[str] = Application(
            self._layout(), style=_STYLE, key_bindings=self._keys(), max_render_postpone_time=0
        )

    def read(self) -> str:
        """The next line. Ctrl-C raises KeyboardInterrupt, and Ctrl-D on an empty line EOFError."""
        self._quick_offer.cache_clear()
        self._background.reset()
        self._names = panel.describe(self.workspace)
        self._buffer.reset()
        return self.application.run()

    @property
    def is_live(self) -> bool:
        return bool(self.workspace.settings.get("live", True))

    def offer(self, line: str) -> Offer:
        if self._needs_slow_model(line):
            return self._background.at_once(line)
        return self._quick_offer(line)

    def unknown_spans(self, line: str) -> tuple[tuple[int, int], ...]:
        """A model of subwords knows every word."""
        return self.offer(line).unknown if self.is_live and not self._needs_slow_model(line) else ()

    def _needs_slow_model(self, line: str) -> bool:
        """One of subwords may be large, and takes several steps to finish a table's pieces."""
        model = self.workspace.current
        finishes_words = model is not None and model.codec.unit.word_starts is not None
        return finishes_words and self._text_start(line) is not None

    def _text_start(self, line: str) -> int | None:
        return self._quick_offer(line, ask_model=False).text_start

    def _work_out(self, line: str, ask_model: bool = True) -> Offer:
        with suppress(Exception):  # Enter reports what is wrong; a key press must not end the REPL
            return offer(self.workspace, line, ask_model)
        return Offer()

    def _accept(self, buffer: Buffer) -> bool:
        self.application.exit(result=buffer.text)
        return True

    def _refresh_grey_text(self, buffer: Buffer) -> None:
        if self.application.is_running and self.is_live:
            self.application.create_background_task(self._propose(buffer.text))

    async def _propose(self, line: str) -> None:
        """Waits for a pause in the typing, and works in a thread, so that no key press waits for it."""
        await asyncio.sleep(_PAUSE_SECONDS)
        model = self.workspace.current
        if line != self._buffer.text or model is None:
            return
        start = self._text_start(line)
        if start is None or not line[start:].strip():
            return
        if self._needs_slow_model(line):  # the table comes first
            await self._background.when_ready(line)
            if line != self._buffer.text:
                return
        with suppress(Exception):
            reading = self.workspace.settings.get("input", "raw")
            story = story_joined_by(self.workspace, line)
            propose = story.propose if story else partial(model.propose, input=reading)
            added = (await self._background.run(propose, line[start:]))[len(line) - start :]
            if added and line == self._buffer.text:
                self._buffer.suggestion = Suggestion(printable(added))
                self.application.invalidate()

    def _layout(self) -> Layout:
        search = SearchToolbar()
        line = BufferControl(
            self._buffer,
            lexer=_UnknownWords(self),
            search_buffer_control=search.control,
            preview_search=True,
            input_processors=[
                ConditionalProcessor(AppendAutoSuggestion(), ~is_done),
                BeforeInput(self._mark),
            ],
        )
        wanted = Condition(lambda: self.is_live or self._buffer.complete_state is not None)
        beneath = [
            ConditionalContainer(Window(FormattedTextControl(self._choices), height=panel.ROWS), wanted),
            Window(FormattedTextControl(self._status), height=1),
        ]
        editor = Window(line, wrap_lines=True, dont_extend_height=True)
        return Layout(HSplit([editor, search, ConditionalContainer(HSplit(beneath), ~is_done)]), editor)

    @property
    def _width(self) -> int:
        return self.application.output.get_size().columns

    def _mark(self) -> StyleAndTextTuples:
        name = self.workspace.current.name if self.workspace.current else "lmrepl"
        name = "story" if self.workspace.in_story else name
        return self._encodable([("class:prompt", panel.fit(name, self._width // 2).rstrip() + "> ")])

    def _choices(self) -> StyleAndTextTuples:
        cycling = self._buffer.complete_state
        line = (cycling.original_document if cycling else self._buffer.document).text_before_cursor
        taken = cycling.complete_index if cycling else None
        choices = self.offer(line).choices
        return self._encodable(panel.draw_choices(choices, taken, self._width, self._ascii_only))

    def _status(self) -> StyleAndTextTuples:
        return self._encodable([("class:status", panel.status_line(*self._names, self._width))])

    def _encodable(self, fragments: StyleAndTextTuples) -> StyleAndTextTuples:
        return (
            [(fragment[0], to_ascii(fragment[1])) for fragment in fragments]
            if self._ascii_only
            else fragments
        )

    def _keys(self) -> KeyBindings:
        keys, buffer = KeyBindings(), self._buffer
        editing = has_focus(buffer)
        has_grey_text = Condition(lambda: bool(buffer.suggestion) and buffer.document.is_cursor_at_the_end)

        keys.add("tab", filter=editing)(lambda _: self._cycle(buffer.complete_next))
        keys.add("s-tab", filter=editing)(lambda _: self._cycle(buffer.complete_previous))
        keys.add("enter", filter=editing)(lambda _: buffer.validate_and_handle())
        keys.add("c-c", filter=editing)(lambda event: event.app.exit(exception=KeyboardInterrupt()))
        keys.add("c-d", filter=editing & Condition(lambda: not buffer.text))(
            lambda event: event.app.exit(exception=EOFError())
        )
        keys.add("right", filter=editing & has_grey_text)(
            lambda _: buffer.insert_text(buffer.suggestion.text if buffer.suggestion else "")
        )
        keys.add(Keys.BracketedPaste, filter=editing)(self._paste)
        return keys

    def _cycle(self, step: Callable[[], None]) -> None:
        buffer = self._buffer
        if buffer.complete_state is None:
            line = buffer.document.text_before_cursor
            if self._needs_slow_model(line) and not self._background.is_ready(line):
                self.application.create_background_task(self._cycle_when_ready(line, step))
                return
            choices = self.offer(line).choices
            buffer.complete_state = CompletionState(
                buffer.document, [Completion(each.line, -len(line)) for each in choices]
            )
            if len(choices) <= 1:  # nothing to choose between, so the next Tab goes on from here
                buffer.go_to_completion(0 if choices else None)
                buffer.complete_state = None
                return
        step()

    async def _cycle_when_ready(self, line: str, step: Callable[[], None]) -> None:
        await self._background.when_ready(line)
        typed = (
            self._buffer.complete_state.original_document
            if self._buffer.complete_state
            else self._buffer.document
        )
        if line == typed.text_before_cursor and self._background.is_ready(line):
            self._cycle(step)
            self.application.invalidate()

    def _paste(self, event: KeyPressEvent) -> None:
        """Pasted lines become one line of text, which waits for Enter and is never a command."""
        lines = event.data.strip("\r\n").splitlines()
        text = printable(" ".join(lines))
        if len(lines) > 1 and not self._buffer.text.strip() and split_line(text)[0] is not None:
            text = ":" + with_plain_colon(text).lstrip()
        self._buffer.insert_text(text)


class _UnknownWords(Lexer):
    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt

    def invalidation_hash(self) -> int:
        return id(self._prompt.workspace.current)

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def fragments(number: int) -> StyleAndTextTuples:
            line, done = document.lines[number], 0
            marked: StyleAndTextTuples = []
            for start, end in self._prompt.unknown_spans(line):
                marked += [("", line[done:start]), ("class:unknown", line[start:end])]
                done = end
            return [*marked, ("", line[done:])]

        return fragments


class _BestEffortHistory(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):  # the disk may fill while the REPL runs
            super().store_string(string)


def _open_history() -> History:
    """Kept in the data folder, where that can be written."""
    path = data_folder() / "history"
    try:
        private_file(path.name).open("a+b").close()
    except OSError as error:
        notices.notice(f"History will not be kept: {path} cannot be written ({error.strerror}).")
        return InMemoryHistory()
    return _BestEffortHistory(path)
