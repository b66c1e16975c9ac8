"""The terminal itself: single keys in, a whole screen of coloured lines out."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic

from prompt_toolkit.input import Input, create_input
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import Output, create_output
from prompt_toolkit.styles import Style

from rulekit.hosts.terminal.signals import on_being_stopped
from rulekit.syntax.decoding import printable

# Pieces of text, each after its style in prompt_toolkit's words, such as "bold fg:ansired".
Line = Sequence[tuple[str, str]]

ENTER, BACKSPACE, RESIZED = Keys.ControlM.value, Keys.ControlH.value, "resized"
_GLANCE = 0.25


class Console:
    def __init__(self, keyboard: Input, display: Output) -> None:
        self._keyboard = keyboard
        self._display = display
        self._pressed: deque[str] = deque()
        self._is_stopped = False
        self._styles = Style([])
        self._painted_size = self.size()

    def now(self) -> float:
        return monotonic()

    def size(self) -> tuple[int, int]:
        """Columns and rows. The last column stays empty, as terminals differ on what it does."""
        rows, columns = self._display.get_size()
        return columns - 1, rows

    def paint(self, lines: Sequence[Line]) -> None:
        display, depth = self._display, self._display.get_default_color_depth()
        self._painted_size = self.size()
        display.cursor_goto(0, 0)
        for number, line in enumerate(lines):
            display.write("\r\n" if number else "")
            for style, text in line:
                display.set_attributes(self._styles.get_attrs_for_style_str(style), depth)
                display.write(printable(text))
            display.reset_attributes()
            display.erase_end_of_line()
        display.erase_down()
        display.flush()

    def key(self, until: float | None) -> str | None:
        """The next key, RESIZED, or None at the time `until`. Raises EOFError and KeyboardInterrupt."""
        self._collect()
        while not self._pressed:
            left = _GLANCE if until is None else until - self.now()
            if left <= 0:
                return None
            if self.size() != self._painted_size:
                return RESIZED
            asyncio.run(self._stirring(min(left, _GLANCE)))
            self._collect()
        return self._pressed.popleft()

    def forget_keys(self) -> None:
        self._collect()
        self._pressed.clear()

    def stop(self, *_: object) -> None:
        """For a signal, which must not raise in the middle of painting or waiting."""
        self._is_stopped = True

    def _collect(self) -> None:
        keys = [press.key for press in self._keyboard.read_keys()]
        if Keys.ControlC in keys or self._is_stopped:
            raise KeyboardInterrupt
        if Keys.ControlD in keys or self._keyboard.closed:
            raise EOFError
        for key in keys:
            key = Keys.ControlM if key == Keys.ControlJ else key
            self._pressed.append(key.value if isinstance(key, Keys) else key.lower())

    async def _stirring(self, seconds: float) -> None:
        stirred = asyncio.Event()
        with self._keyboard.attach(stirred.set), suppress(TimeoutError):
            await asyncio.wait_for(stirred.wait(), seconds)


@contextmanager
def full_screen() -> Iterator[Console]:
    """The alternate screen keeps no scrollback in which a hand could be looked up."""
    keyboard, display = create_input(), create_output()
    console = Console(keyboard, display)
    with ExitStack() as restoring:
        restoring.enter_context(on_being_stopped(console.stop))
        restoring.enter_context(keyboard.raw_mode())
        restoring.callback(_restore, display)
        display.enter_alternate_screen()
        display.hide_cursor()
        display.disable_autowrap()
        yield console


def _restore(display: Output) -> None:
    # A terminal that has hung up needs no tidying.
    with suppress(OSError):
        display.reset_attributes()
        display.erase_screen()
        display.enable_autowrap()
        display.show_cursor()
        display.quit_alternate_screen()
        display.flush()
