"""The nearest version of a causing line that passes: with another number in it, or left out."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial

from attrs import frozen

from rulekit.conform.results import Repair
from rulekit.conform.suite import example_runs, is_wrong
from rulekit.conform.versions import Depth, Versions
from rulekit.loader.partial import declared, written
from rulekit.model.game import Game
from rulekit.syntax.tree import Node
from rulekit.view.wording import spaced

MOST_NUMBERS = 8
# Whole searches that the numbers of one line may take. A setting needs about ten.
_MOST_SEARCHES = 24
_SETTINGS = ("set_setting", "setting", "tokens")
_LEAST_REACH = 8


class _OutOfSearches(Exception):
    pass


@frozen
class _Dial:
    """A number in a line, from `start` to `end` of its text, and how far it is turned in one direction."""

    start: int
    end: int
    value: int
    limit: int


class Repairs:
    """`given_up` has the lines whose numbers took too many searches."""

    def __init__(self, game: Game, versions: Versions) -> None:
        self._game, self._versions = game, versions
        self._wrong: dict[int, set[str]] = {}
        self.given_up: set[Node] = set()

    def of(self, line: Node, laws: Collection[str]) -> list[Repair]:
        """Those with which all these laws hold."""
        less, found = self._versions.without([line]), []
        may_go = self._passes(less, laws, Depth.FRESH)
        usual = _value_without(line, less)
        try:
            best = self._best_turn(line, laws, usual)
        except _OutOfSearches:
            best = None
            self.given_up.add(line)
        if best:
            dial, value = best
            text = _turned(line, dial, value)
            if not (may_go and value == usual) and (version := self._versions.rewritten(line, text)):
                found.append(self._repair(line, text, _in_words(line, dial, value), version))
        if may_go and less:
            found.append(self._repair(line, "", f"without {_called(line)}", less))
        return found

    def _repair(self, line: Node, text: str, words: str, version: Game) -> Repair:
        versions = self._versions
        return Repair(written(line), text, words, versions.plan.fresh_seed, versions.fresh_games(version))

    def _best_turn(self, line: Node, laws: Collection[str], usual: int | None) -> tuple[_Dial, int] | None:
        most = self._versions.deep_searches + _MOST_SEARCHES

        def passes(dial: _Dial, depth: Depth, value: int) -> bool:
            if self._versions.deep_searches >= most:
                raise _OutOfSearches
            version = self._versions.rewritten(line, _turned(line, dial, value))
            # Such as that the rule can never fire.
            is_sound = version is not None and len(version.warnings) <= len(self._game.warnings)
            return is_sound and self._passes(version, laws, depth)

        # Each is the least that a dial can be turned by, and the depth at which that is still to be tried.
        hopes = {dial: (1, Depth.QUICK) for dial in _dials(line, usual) if dial.limit != dial.value}
        while hopes:
            dial = min(hopes, key=hopes.__getitem__)
            (least, depth), sign = hopes.pop(dial), 1 if dial.limit > dial.value else -1
            value = _nearest(partial(passes, dial, depth), dial.value + sign * least, dial.limit)
            if value is not None and depth is Depth.FRESH:
                return dial, value
            if value is not None:
                hopes[dial] = abs(value - dial.value), Depth(depth + 1)
        return None

    def _passes(self, version: Game | None, laws: Collection[str], depth: Depth) -> bool:
        if version is None or self._versions.breaks(version, laws, Depth.QUICK):
            return False
        if id(version) not in self._wrong:
            self._wrong[id(version)] = _wrong_examples(version)
        return self._wrong[id(version)] <= self._wrong_now and not self._versions.breaks(version, laws, depth)

    @cached_property
    def _wrong_now(self) -> set[str]:
        return _wrong_examples(self._game)


def _wrong_examples(game: Game) -> set[str]:
    return {run.example.key for run in example_runs(game) if is_wrong(run)}


def _nearest(passes: Callable[[int], bool], first: int, last: int) -> int | None:
    """Takes ever longer strides from `first` towards `last`, and bisects the first that passes."""
    sign, reach = 1 if last > first else -1, abs(last - first)
    strides = sorted({0, reach, *(2**n for n in range(reach.bit_length()))})
    bad = -1
    for good in strides:
        if passes(first + sign * good):
            while good - bad > 1:
                middle = (good + bad) // 2
                good, bad = (middle, bad) if passes(first + sign * middle) else (good, middle)
            return first + sign * good
        bad = good
    return None


def numbers_in(line: Node) -> list[tuple[int, int, int]]:
    """Where each begins and ends in the line's text, and the least that makes sense for it.

    A seat, a row's key, and a number in a trigger or beside `is` only say which case is meant. To change one
    would move a fault to another case, where a search may well miss it.
    """
    node, found = declared(line), []
    least = int(node.kind not in _SETTINGS)
    parts = [*_amounts(node[1] if node.kind == "set_setting" else node)]
    found += [(part.span.start, part.span.end, least) for part in parts if part.kind == "NUMBER"]
    for row in [part.span for part in parts if part.kind == "ROW"][1:]:
        cells = re.compile(r"\| *-?(\d+) *(?=\|)").finditer(row.file.text, row.start, row.end)
        first = row.start + row.text.index("|", row.text.rfind("\n"))
        is_keyed = node.kind in ("change", "track", "path", "route")
        found += [(*cell.span(1), 0) for cell in cells if cell.start() >= first + is_keyed]
    return [(start - line.span.start, end - line.span.start, least) for start, end, least in found]


def _amounts(node: Node) -> Iterator[Node]:
    yield node
    for part in node:
        names_a_case = node.kind in ("equal", "unequal") and part.kind in ("NUMBER", "negated")
        if not names_a_case and (part.kind != "phrase" or node.kind == "announce"):
            yield from _amounts(part)


def _dials(line: Node, usual: int | None) -> Iterator[_Dial]:
    """A setting is turned back towards its `usual` value, and any other number down and up."""
    for start, end, least in numbers_in(line)[:MOST_NUMBERS]:
        value = int(line.text[start:end])
        ends = [min(least, value), value + max(value, _LEAST_REACH)] if usual is None else [usual]
        yield from (_Dial(start, end, value, limit) for limit in ends)


def _value_without(line: Node, less: Game | None) -> int | None:
    """For a line that gives a setting a plain number, what it would be otherwise."""
    node = declared(line)
    if less is None or node.kind not in _SETTINGS or node[1].kind != "NUMBER":
        return None
    setting, tokens = less.parts.settings.get(node[0].name), less.parts.tokens.get(node[0].name)
    value = setting.value if setting else tokens.count if tokens else None
    return value if isinstance(value, int) and value >= 0 and value != int(node[1].text) else None


def _turned(line: Node, dial: _Dial, value: int) -> str:
    """If the sentence has the old number once, and the logic does too, it gets the new one."""
    text, old = written(line).text, re.compile(rf"(?<![\w.,]){dial.value}(?!\w|[.,]\d)")
    edits = [(dial.start, dial.end)]
    sentence = next((part.span for part in declared(line) if part.kind == "STRING"), None)
    in_logic = sum(text[start:end] == str(dial.value) for start, end, _ in numbers_in(line))
    if sentence and in_logic == 1 and len(said := [*old.finditer(sentence.text)]) == 1:
        at = sentence.start - line.span.start
        edits.append((at + said[0].start(), at + said[0].end()))
    for start, end in sorted(edits, reverse=True):
        text = text[:start] + str(value) + text[end:]
    return text


def _called(line: Node) -> str:
    if line.kind in ("rule", "ruling"):
        return f'the {line.kind} "{spaced(line[0].name)}"'
    head = re.split(r' *["“„#]', line.span.headline)[0]
    return f"`{head.rstrip(':')}`"


def _in_words(line: Node, dial: _Dial, value: int) -> str:
    node, text = declared(line), line.text
    if node.kind in _SETTINGS and node[1].kind == "NUMBER":
        return f'with the setting "{spaced(node[0].name)}" at {value:,}, and not {dial.value:,}'
    where = text[text.rfind("\n", 0, dial.start) + 1 :].partition("\n")[0]
    return f"with {value:,} in the place of {dial.value:,} in `{' '.join(where.split())}`"
