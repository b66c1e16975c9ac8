"""The frame of a rule and of a law, and the events that it can begin with."""

from rulekit.loader.lint.phases import find_phases
from rulekit.model.builtin_events import MOVEMENT, events_raised_by
from rulekit.model.game import Event, Game, Slot
from rulekit.model.logic import statements_in
from rulekit.model.types import NUMBER, PAWN, PILE, PLAYER, SPACE
from rulekit.view.english.grammar import YOU
from rulekit.view.english.names import introduced
from rulekit.view.english.statements import event_in_words
from rulekit.view.wording import indefinite
from rulekit.workbench.builder.phrases import (
    HAS_USUAL,
    IN_A_GO,
    IN_A_WALK,
    IN_INSTEAD,
    IN_RULE,
    ON_EVENT,
    Named,
    Phrasebook,
    plain,
    sort_for,
)
from rulekit.workbench.builder.values import constants

_OWN, _MOVES, _TURNS = "In this game", "On the board", "Turns and rounds"
_BUILT_IN = {
    "lands": _MOVES,
    **dict.fromkeys(("starts", "ends", "setup", "round_ends", "takes", "runs_out", "game_ends"), _TURNS),
    **dict.fromkeys(("enters", "leaves", "overshoots"), _MOVES),
}
_WORDS = {"setup": "the game begins", "enters": "you pass or reach {}", "leaves": "you leave {}"}


def add_frames(book: Phrasebook) -> None:
    book.add("rule", "{reactions}", "{reactions}")
    book.add("law", "{promises}", "{promises}")
    words = "when {event}[, if {tests}], {timing} {actions}"
    book.add("reaction", "{timing} {event} if {tests}:\n  {actions}", words, "Rule")
    book.add("timing", "when", "then", "When", hint="As well as what usually happens.")
    book.add(
        "timing",
        "instead of",
        "instead",
        "When",
        hint="What usually happens does not.",
        only=HAS_USUAL,
        gives={IN_INSTEAD: Named()},
    )
    book.add("timing", "before", "first", "When", hint="Before what usually happens.")
    for code, words, hint in (
        (
            "always {tests}",
            "it is always so that {tests}",
            "Always: a game in which it fails is shown to you.",
        ),
        (
            "always not ({tests})",
            "it is never so that {tests}",
            "Never: a game in which it happens is shown to you.",
        ),
        (
            "sometimes {tests}",
            "it is sometimes so that {tests}",
            "Sometimes: at least one game must come to it.",
        ),
    ):
        book.add("promise", code, words, "A promise", hint=hint)
    for timing in ("after", "when"):
        code = f"{timing} {{event}} if {{tests}}:\n  expect {{test}}"
        words = f"{timing} {{event}}[, if {{tests}}], it is always so that {{test}}"
        book.add("promise", code, words, "A promise about one moment")


def add_events(book: Phrasebook) -> None:
    game, in_a_go = book.game, _raised_in_a_go(book.game)
    ruled = {reaction.event for _, reaction in game.reactions() if reaction.timing == "when"}
    order = ["", *_BUILT_IN]
    for index, event in sorted(enumerate(game.events), key=lambda pair: order.index(pair[1].builtin)):
        flags = {
            ON_EVENT + " ".join(part.name if isinstance(part, Slot) else part for part in event.phrase): True,
            IN_A_GO: index in in_a_go,
            IN_A_WALK: event.builtin in ("enters", "leaves"),
            HAS_USUAL: index in ruled and event.builtin != "setup",
        }
        gives = {slot.name: _named(book, event, slot) for slot in event.slots}
        gives |= {flag: Named() for flag, holds in flags.items() if holds}
        places = {
            part: _place(book, part, gives[part.name]) for part in event.phrase if isinstance(part, Slot)
        }
        code = " ".join(places[part] if isinstance(part, Slot) else part for part in event.phrase)
        slots = [YOU if place == "player" else place for place in places.values()]
        words = (
            _WORDS[event.builtin].format(*slots[1:])
            if event.builtin in _WORDS
            else event_in_words(event, slots)
        )
        heading = _BUILT_IN.get(event.builtin, _OWN) * _can_happen(game, event)
        needs = {"unless": IN_RULE} if event.builtin == "game_ends" else {}
        book.events[index] = book.add("event", code, words, heading, gives=gives, **needs)
        if event.builtin in ("lands", "enters") and game.players[-1] > 1:
            noun = plain(book.teller.noun(PAWN))
            others = {
                "other": Named("player", "the other player"),
                "other_pawn": Named("pawn", f"the other {noun}"),
            }
            code, words = (
                code.replace(places[event.slots[1]], "another pawn"),
                words.replace(slots[1], f"another {noun}"),
            )
            book.add("event", code, words, heading, gives=gives | others)


def _named(book: Phrasebook, event: Event, slot: Slot) -> Named:
    if (slot.name, slot.type) == ("player", PLAYER):
        return Named("player", YOU)
    if (slot.name, slot.type) == ("pawn", PAWN) and event.builtin:
        return Named("pawn", plain(f"your {book.teller.noun(PAWN)}"))
    if slot.type == NUMBER and len(slot.name) <= 2:
        return Named("number", "the number")
    return Named(
        sort_for(slot.type),
        plain(book.teller.written(slot.name, slot.type)).replace(
            "the other pawn", f"the other {plain(book.teller.noun(PAWN))}"
        ),
    )


def _place(book: Phrasebook, slot: Slot, named: Named) -> str:
    """A slot holds its own name, which stands for any, or a particular value."""
    if named.words == YOU:
        return slot.name
    sort = f"slot {slot.name} {named.sort}"
    words = introduced(named.words) if slot.type != NUMBER else indefinite(named.words.removeprefix("the "))
    book.add(sort, slot.name, words, "Any")
    for code, words, heading in (
        constants(book, slot.type) if slot.type in (SPACE, PILE) or slot.type.is_kind else ()
    ):
        book.add(sort, code, words, heading)
    return f"{{{sort}}}"


def _can_happen(game: Game, event: Event) -> bool:
    raised = {game.events[index] for statement in game.statements() for index in events_raised_by(statement)}
    return event in raised or event.builtin not in ("", "runs_out", *MOVEMENT)


def _raised_in_a_go(game: Game) -> set[int]:
    """The events under which `go again` counts."""
    found = {index for index, event in enumerate(game.events) if event.builtin == "takes"}
    for reaction, phases in find_phases(game).items():
        for statement in statements_in(reaction.body) if "takes" in phases else ():
            found.update(events_raised_by(statement))
    return found
