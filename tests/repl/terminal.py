"""A real pseudo-terminal, and the screen that a program draws on it."""

import os
import sys
import time

import pexpect
import pyte


class Terminal:
    def __init__(self, *args, columns=80, rows=50, **environment):
        self.screen = pyte.Screen(columns, rows)
        self.screen.write_process_input = self.type  # answers questions about the cursor
        self._stream = pyte.ByteStream(self.screen)
        self.received = b""
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LC_ALL")}
        env = inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | environment
        self.child = pexpect.spawn(
            sys.executable, ["-m", "lmrepl", *args], env=env, dimensions=(rows, columns)
        )
        self.child.delaybeforesend = None

    @property
    def lines(self):
        rows = (self.screen.buffer[row] for row in range(self.screen.lines))
        return ["".join(row[column].data for column in range(self.screen.columns)).rstrip() for row in rows]

    @property
    def text(self):
        return "\n".join(self.lines).rstrip()

    @property
    def typed(self):
        """The cursor's line, up to the cursor."""
        cursor = self.screen.cursor
        return "".join(self.screen.buffer[cursor.y][column].data for column in range(cursor.x))

    def look(self, word):
        """The first cell of the last place where `word` shows, for lines with no wide characters."""
        row = max(row for row, line in enumerate(self.lines) if word in line)
        return self.screen.buffer[row][self.lines[row].index(word)]

    def type(self, keys):
        self.child.send(keys)

    def wait(self, condition, seconds=60):
        """Reads until `condition` holds, or, if it is a string, until the screen shows it."""
        deadline = time.monotonic() + seconds
        while self._read() or not (condition in self.text if isinstance(condition, str) else condition()):
            assert time.monotonic() < deadline, f"waited for {condition!r} on:\n{self.text}"

    def wait_for_prompt(self):
        self.wait(
            lambda: (
                self.typed.endswith("> ")
                and not self.screen.cursor.hidden
                and "model " in self.text.splitlines()[-1]
            )
        )

    def enter(self, line):
        """Runs a line, and waits for the next prompt."""
        prompts = self.received.count(b"\x1b[?2004h")
        self.type(line + "\r")
        self.wait(lambda: self.received.count(b"\x1b[?2004h") > prompts)
        self.wait_for_prompt()

    def status(self):
        self.wait(lambda: not self.child.isalive())
        return self.child.exitstatus

    def _read(self):
        try:
            data = self.child.read_nonblocking(1 << 16, 0.02)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return False
        self.received += data
        self._stream.feed(data)
        return True
