"""What the grammar allows after the beginning of a declaration."""

from collections.abc import Iterator
from contextlib import suppress

import lark
from lark.parsers.lalr_interactive_parser import InteractiveParser

from rulekit.syntax.grammar import BadIndentation, parser, spellings

_LONGEST_ENDING = 20
# What leads soonest to the end of a line, best first. Then come the other keywords.
_TOWARDS_THE_END = (
    "NOTHING",
    "_NL",
    "RPAR",
    "RSQB",
    "RBRACE",
    "COLON",
    "STRING",
    "NAME",
    "NUMBER",
    "ROW",
    "_INDENT",
)
_FILLERS = {"STRING": '""', "NUMBER": "1", "NAME": "player", "ROW": "\n | x |"}


def keywords_after(beginning: str) -> list[str]:
    """Each with the keywords that must follow it, as in `go again`."""
    state = _state_after(beginning)
    return sorted(run for word in _words(state) for run in _runs_of_words(state, word)) if state else []


def is_sound(beginning: str) -> bool:
    return _state_after(beginning) is not None


def is_whole(declaration: str) -> bool:
    state = _state_after(declaration)
    return state is not None and "$END" in _accepted(state)


def line_ending(beginning: str) -> str | None:
    """Some text that makes the last line whole, with a block if it needs one. None if none was found."""
    last_line, ending = beginning.rpartition("\n")[2], ""
    indent = last_line[: len(last_line) - len(last_line.lstrip())]
    after_operand = _state_after("set x = y")
    assert after_operand
    # An operator only ever asks for more.
    operators = _accepted(after_operand)
    for _ in range(_LONGEST_ENDING):
        if not (state := _state_after(beginning + ending)):
            return None
        accepted = _accepted(state)
        others = sorted(accepted & spellings().keys(), key=lambda name: (name in operators, name))
        terminal = next(filter(accepted.__contains__, (*_TOWARDS_THE_END, *others)), "")
        if terminal == "_NL" and _accepted(_fed(state, terminal)) != {"_INDENT"}:
            return ending + "\n"
        if terminal == "_NL":
            indent += " "
            ending += "\n" + indent
        else:
            ending += " " + _FILLERS.get(terminal, spellings().get(terminal, ""))
    return None


def _state_after(beginning: str) -> InteractiveParser | None:
    with suppress(lark.UnexpectedInput, BadIndentation):
        state = parser().parse_interactive(beginning, start="start")
        state.exhaust_lexer()
        return state
    return None


def _accepted(state: InteractiveParser) -> set[str]:
    return set(state.accepts())  # type: ignore[no-untyped-call]


def _fed(state: InteractiveParser, terminal: str) -> InteractiveParser:
    after: InteractiveParser = state.copy(deepcopy_values=False)  # type: ignore[no-untyped-call]
    after.feed_token(lark.Token(terminal, ""))
    return after


def _words(state: InteractiveParser) -> list[str]:
    return [terminal for terminal in _accepted(state) if spellings().get(terminal, "")[:1].isalpha()]


def _runs_of_words(state: InteractiveParser, terminal: str) -> Iterator[str]:
    """Where one of two words must follow, each makes a run of its own."""
    word, state = spellings()[terminal], _fed(state, terminal)
    following = [name for name in state.choices() if name.isupper()]  # type: ignore[no-untyped-call]
    if len(following) in (1, 2) and len(_words(state)) == len(following):
        yield from (f"{word} {rest}" for name in following for rest in _runs_of_words(state, name))
    else:
        yield word
