"""Runs a command so that Ctrl-C stops it cleanly at any moment, also while rulekit is being imported."""

import gc
import os
import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Sequence
from contextlib import suppress

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv`, the process is rulekit's own."""
    is_own = argv is None
    pressed = _watch_ctrl_c() if is_own else threading.Event()
    try:
        from rulekit.base.stack import collect_seldom
        from rulekit.hosts.cli.commands import run

        if is_own:
            collect_seldom(is_command=True)
        code = run(list(sys.argv[1:] if argv is None else argv))
        if is_own:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            # The process is about to end, and need not search all that it made for garbage first.
            gc.freeze()
        return code
    except (KeyboardInterrupt, Exception) as error:
        # An import, or a call of a C library, may turn Ctrl-C into an error of its own.
        if not (pressed.is_set() or isinstance(error, KeyboardInterrupt)):
            raise
    if is_own:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError, AttributeError):
        sys.stderr.write("\nStopped.\n")
        sys.stderr.flush()
        sys.stdout.flush()
    if is_own and threading.active_count() > 1:
        # Python would wait for a thread that is in the middle of a long call.
        os._exit(_INTERRUPTED)
    return _INTERRUPTED


def _watch_ctrl_c() -> threading.Event:
    pressed, usual_hook = threading.Event(), sys.unraisablehook

    def interrupt(*_: object) -> None:
        pressed.set()
        raise KeyboardInterrupt

    def press_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what a `__del__` raises."""
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, interrupt_main).start()
        else:
            usual_hook(lost)

    # A job in the background ignores Ctrl-C.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = press_again
    return pressed
