"""Declares events, and finds the event that a phrase means."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NoReturn

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Fix, closest
from rulekit.loader.scope import Names
from rulekit.model.game import Event, Slot
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

_SYNONYMS = {
    "passes": "enters",
    "crosses": "enters",
    "reaches": "enters",
    "begins": "starts",
    "stops": "lands",
    "finishes": "ends",
}
_SMALL_WORDS = {"a", "an", "the", "any", "their", "his", "her", "your", "on", "at", "onto", "in"}
_OTHER_WAYS = (
    (r"(?:the )?(?:game|play) (?:starts|begins)|(?:the )?(?:start|beginning) of (?:the )?game", "setup"),
    (r"(?:a |the )?turn (starts|ends)", r"player \1 a turn"),
    (r"(?:the )?(\S+) is empty", r"\1 runs out"),
)
# Whatever a game calls its pawns.
_MEETING = re.compile(
    r"(?:an? |the |your )?[\w.]+ (?:(?P<passing>pass|overtake|jump|enter)|land|stop|end|hit|meet|bump)\w* "
    r"(?:(?:on|onto|at|in|into|over|by|top|of|up) )*"
    r"(?:(?:the |a )?(?:same |occupied )space\b.*|(?:a |the )?space (?:with|of|where) (?:an)?other\b.*"
    r"|(?:another|(?:an |any |the )?(?:other|opponent|enemy|rival)|some(?:one|body)|a (?:player|pawn))\b.*)"
)


def declare_event(names: Names, node: Node, *, is_hook: bool) -> None:
    phrase: list[str | Slot] = []
    for part in node:
        if part.kind != "slot":
            phrase.append(part.name)
            continue
        name, type_name = part
        of = names.type_named(
            type_name or name, hint=f"Give the slot a type, as in `{{{name.text}: number}}`."
        )
        if any(isinstance(earlier, Slot) and earlier.name == name.name for earlier in phrase):
            hint = f"Give one its own name, as in `{{other: {of.name}}}`."
            names.mistakes.reject(
                Code.DECLARED_TWICE, f"Two slots are called `{name.text}`.", part.span, hint
            )
        phrase.append(Slot(name.name, of))
    slots = tuple(part for part in phrase if isinstance(part, Slot))
    if len(slots) > limits.BLOCK_NESTING:
        names.mistakes.too_much("This event has too many slots.", limits.BLOCK_NESTING, node.span)
    if len(slots) == len(phrase) or "if" in phrase:
        hint = "For example: event {player} plays {card}"
        names.mistakes.reject(
            Code.SYNTAX, "An event needs words of its own, and `if` cannot be one.", node.span, hint
        )
    names.events.append(Event(tuple(phrase), slots, is_hook=is_hook))


class Phrases:
    """Looks events up by the places of their words, so that many events do not slow each other."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._by_shape: dict[tuple[int, tuple[int, ...]], dict[tuple[str, ...], int]] = {}
        for index, event in enumerate(names.events):
            words = {place: word for place, word in enumerate(event.phrase) if isinstance(word, str)}
            self._by_shape.setdefault((len(event.phrase), tuple(words)), {})[tuple(words.values())] = index

    def find(self, phrase: Node) -> tuple[int, list[tuple[Slot, Node]]]:
        """The event's index and what stands in its slots."""
        index = self._match([item.name for item in phrase])
        if index is None:
            self._refuse(phrase)
        parts = zip(self.names.events[index].phrase, phrase, strict=True)
        return index, [(part, item) for part, item in parts if isinstance(part, Slot)]

    def meeting(self, phrase: Node) -> int | None:
        """For `player lands on another pawn`, the movement event that it is a case of."""
        words = [item.name for item in phrase]
        if words[-2:] != ["another", "pawn"] or self._match(words) is not None:
            return None
        index = self._match(words[:-1])
        return index if index and self.names.events[index].builtin in ("lands", "enters") else None

    def _match(self, words: Sequence[str]) -> int | None:
        """A declared event hides a built-in one, and more words of its own make a better match."""
        matches = [
            (not self.names.events[index].builtin, len(places), index)
            for (length, places), events in self._by_shape.items()
            if length == len(words) and (index := events.get(tuple(words[at] for at in places))) is not None
        ]
        return max(matches)[2] if matches else None

    def _refuse(self, phrase: Node) -> NoReturn:
        mistakes, words = self.names.mistakes, [item.name for item in phrase]
        # An `event` line that failed may have declared it.
        if "event" in mistakes.excused and sum(word in mistakes.excused for word in words) >= min(
            2, len(words)
        ):
            raise Rejected
        for dropped in mistakes.dropped:
            shape = dropped.split()
            if len(shape) == len(words) and all(
                own in ("_", word) for own, word in zip(shape, words, strict=True)
            ):
                mistakes.reject_if_explained(dropped, phrase.span)
        title = f"There is no event `{phrase.span.headline}`."
        if meant := self._meant(phrase):
            fix = Fix(phrase.span, meant)
            mistakes.reject(Code.UNKNOWN_EVENT, title, phrase.span, f"Did you mean `{meant}`?", fix=fix)
        mistakes.reject(Code.UNKNOWN_EVENT, title, phrase.span, self._hint(words))

    def _meant(self, phrase: Node) -> str:
        """The phrase as an event has it, with what the user put in the slots."""
        for pattern, meant in _OTHER_WAYS:
            if match := re.fullmatch(pattern, phrase.text, re.IGNORECASE):
                return match.expand(meant)
        if self.names.parts.pawns and (met := _MEETING.fullmatch(phrase.name)):
            return f"player {'enters' if met['passing'] else 'lands on'} another pawn"
        items = [item for item in phrase if item.name not in _SMALL_WORDS]
        candidates = []
        for event in self.names.events:
            telling = [part for part in event.phrase if part not in _SMALL_WORDS]
            pairs = list(zip(telling, items, strict=False))
            if len(telling) == len(items) and all(_resembles(*pair) for pair in pairs):
                written = {part: f"({item.text})" if " " in item.text else item.text for part, item in pairs}
                candidates.append(
                    " ".join(part if isinstance(part, str) else written[part] for part in event.phrase)
                )
        return next(iter(get_close_matches(phrase.name[:200], candidates, n=1, cutoff=0)), "")

    def _hint(self, words: list[str]) -> str:
        if "or" in words:
            return "Name the slot, and test it: when player lands on space if space in [5, 7]:"
        if "and" in words:
            return "A condition comes after `if`: when player takes a turn if player.score > 3:"
        own = [str(event) for event in self.names.events if event.builtin != "game_ends"]
        listed = "; ".join(own[:30])
        return f"The events are: {listed}.\nDeclare a new one as in: event {{player}} plays {{card}}"


def _resembles(part: str | Slot, item: Node) -> bool:
    return isinstance(part, Slot) or bool(closest(_SYNONYMS.get(item.name, item.name), [part]))
