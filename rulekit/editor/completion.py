"""What may be written at a place: the grammar's keywords, and the names that the checker would take there.

To learn the names, a word that means nothing is put at that place, and the file is checked.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from attrs import frozen

from rulekit.base.spans import Span
from rulekit.editor.positions import EditorText, TextRange
from rulekit.loader.analysis import Analysis
from rulekit.loader.scope import SHOWN, Scope
from rulekit.loader.symbols import Symbol, Symbols
from rulekit.loader.typecheck import functions
from rulekit.loader.typecheck.builtin_names import CONSTANTS, STATUS, members_of
from rulekit.loader.variants.declarations import DROPPABLE, REWORDABLE
from rulekit.model.types import PAWN, PLAYER, SPACE, Type
from rulekit.syntax import samples
from rulekit.syntax.continuations import is_sound, is_whole, keywords_after, line_ending
from rulekit.syntax.parser import DECLARATION_START
from rulekit.syntax.tree import Node

_PROBE = "zq_probe_qz"
_DOTTED = re.compile(r"[\w.]*")
_MOST_LINES_MENDED = 200
# To the grammar these are names.
_SORTS_AFTER = {"drop": DROPPABLE, "change": REWORDABLE}
_KIND_OF_SORT = {"local": "variable", "define": "function", "function": "function", "event": "event"}


@frozen
class Completion:
    """`kind` is keyword, variable, property, function, constant, event or module."""

    label: str
    kind: str
    detail: str = ""


@frozen
class Completions:
    """Each item takes the place of `range`, the word so far. The likeliest come first."""

    range: TextRange
    items: tuple[Completion, ...]


def complete(text: EditorText, offset: int, analyse: Callable[[str], Analysis]) -> Completions:
    """`analyse` checks another text in the place of this one."""
    whole = text.tidied
    line_start = whole.rfind("\n", 0, offset) + 1
    line = whole[line_start:offset]
    starts = [0, *(match.start() for match in DECLARATION_START.finditer(whole)), len(whole)]
    names_a_base = re.match(r"variant\b.*\sof\s", line, re.IGNORECASE)
    word = re.compile(r"[\w./-]*" if names_a_base else r"\w*")
    start, end = offset - _length(word, line[::-1], 0), offset + _length(word, whole, offset)
    first = start if start == line_start else max(at for at in starts if at <= start)
    last = min((at for at in starts if at > end), default=len(whole))
    beginning = _sound_part(whole[first:start])
    items: list[Completion] = []
    if beginning is not None and not whole[start:offset][:1].isdigit():
        for before, declaration in _trials(beginning, whole[end:last]) if beginning else ():
            analysis = analyse(whole[:first] + declaration + whole[last:])
            if items := list(_names_at(analysis, first + len(before), is_base=bool(names_a_base))):
                break
        if not line.lstrip().startswith("|"):
            allowed = [*_SORTS_AFTER.get(beginning.strip().lower(), ()), *keywords_after(beginning)]
            keywords = [_keyword(words, at_edge=not beginning) for words in allowed]
            items = [*items, *keywords] if whole[line_start:start].strip() else [*keywords, *items]
    unique: dict[str, Completion] = {}
    for item in items:
        unique.setdefault(item.label, item)
    return Completions(text.range(start, offset), tuple(unique.values()))


def _length(word: re.Pattern[str], text: str, start: int) -> int:
    return len(match[0]) if (match := word.match(text, start)) else 0


def _sound_part(beginning: str) -> str | None:
    """Without the earlier lines that have mistakes. None if the last line has one, or ends in prose."""
    if is_sound(beginning):
        return beginning
    *lines, last = beginning.split("\n")
    kept = ""
    for line in islice(lines, _MOST_LINES_MENDED):
        # A line that goes on below is sound so far. One that is cut short fails at its line break.
        depth = line[: len(line) - len(line.lstrip())] + " " * line.rstrip().endswith(":")
        if is_sound(f"{kept}{line}\n{depth}") or is_sound(f"{kept}{line}\n{depth} "):
            kept += line + "\n"
    return kept + last if kept and is_sound(kept + last) else None


def _trials(beginning: str, rest: str) -> Iterator[tuple[str, str]]:
    """Declarations that hold the probe, each after the text before the probe."""
    if declaration := _with_probe(beginning, rest):
        yield beginning, declaration
    # The checker may give up on an unfinished statement before it comes to the probe.
    above, _, line = beginning.rpartition("\n")
    holder = line[len(line) - _length(_DOTTED, line[::-1], 0) :]
    if above and (holder or is_sound(beginning + "1")):
        plain = f"{above}\n{line[: len(line) - len(line.lstrip())]}let x = {holder}"
        if is_sound(plain + _PROBE):
            yield plain, plain + _PROBE + "\n"


def _with_probe(beginning: str, rest: str) -> str | None:
    """A whole declaration, with as much of what follows the place as is sound."""
    if is_whole(beginning + _PROBE + rest):
        return beginning + _PROBE + rest
    for kept in (rest.partition("\n")[0], ""):
        if (ending := line_ending(beginning + _PROBE + kept)) is not None:
            return beginning + _PROBE + kept + ending
    return None


def _keyword(words: str, *, at_edge: bool) -> Completion:
    known = samples.DECLARATIONS if at_edge else samples.STATEMENTS | samples.VERBS
    return Completion(words, "keyword", known.get(words.split()[0], ""))


def _names_at(analysis: Analysis, offset: int, *, is_base: bool) -> Iterator[Completion]:
    names, symbols = analysis.names, Symbols(analysis)

    def is_probe(span: Span) -> bool:
        return span.start == offset and span.text == _PROBE

    place = next((place for span, place in names.lookups.items() if is_probe(span)), None)
    fitting = next((known for span, known in names.mistakes.alternatives.items() if is_probe(span)), [])
    shown = [name.removeprefix(SHOWN) for name in names.shown_nodes]
    if isinstance(place, Type):
        members = members_of(names, place) + ["space", *members_of(names, SPACE)] * (place == PAWN)
        members += shown * (place == PLAYER)
        yield from (Completion(name, "property", _detail(symbols.member(place, name))) for name in members)
        return
    items = analysis.merged.top.items if analysis.merged else ()
    for phrase in (node for item in items for node in item.walk() if node.kind == "phrase"):
        if probe := next((word for word in phrase if is_probe(word.span)), None):
            yield from _events_going_on(analysis, symbols, phrase.children[: phrase.children.index(probe)])
    if isinstance(place, Scope):
        # Until a define is used, its parameters have no types and are in no scope.
        for define in names.define_nodes.values():
            if any(is_probe(node.span) for node in define.walk()):
                yield from (Completion(name.name, "variable") for name in define[1])
        # A name of another type may still begin what is wanted, as `player` begins `player.score`.
        in_play = place.role not in ("constant", "row")
        known = [*reversed(list(place.locals)), *names.values, *names.define_nodes, *shown]
        known += [
            *(STATUS if in_play else ()),
            *CONSTANTS,
            *(names.parts.dice if place.role == "example" else ()),
        ]
        fits = {*fitting, *place.locals}
        for name in sorted(known, key=lambda name: name not in fits):
            yield _named(name, symbols.in_scope(place, name) or symbols.declared(name))
        yield from (_named(name, symbols.function(name)) for name in functions.NAMES if in_play)
        return
    for name in fitting:
        symbol = symbols.declared(name) or symbols.choice(name) or symbols.function(name)
        yield Completion(name, "module") if is_base else _named(name, symbol)


def _events_going_on(analysis: Analysis, symbols: Symbols, written: tuple[Node, ...]) -> Iterator[Completion]:
    for event in analysis.names.events:
        pairs = zip(event.phrase, written, strict=False)
        if all(part == word.name for part, word in pairs if isinstance(part, str)) and (
            rest := str(event).split()[len(written) :]
        ):
            yield Completion(" ".join(rest), "event", symbols.event(event).sentence)


def _named(name: str, symbol: Symbol | None) -> Completion:
    return Completion(name, _KIND_OF_SORT.get(symbol.sort if symbol else "", "constant"), _detail(symbol))


def _detail(symbol: Symbol | None) -> str:
    return symbol.sentence or str(symbol.type or symbol.sort) if symbol else ""
