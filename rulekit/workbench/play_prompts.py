"""What the Play screen asks of the people, with where on the table each option lies."""

from random import Random

from attrs import evolve

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick, Race
from rulekit.loader.race_calls import race_calls
from rulekit.model import logic
from rulekit.model.logic import Builtin
from rulekit.model.types import CARD, PAWN, PILE, PLAYER, SPACE
from rulekit.pictures.svg import WHITE, Box, Picture, panel
from rulekit.pictures.symbols import Theme
from rulekit.play.decision import decision_for, how_many, sentence_for
from rulekit.play.match import Match, Need
from rulekit.view.build import race_question
from rulekit.view.data import Option
from rulekit.view.narrator import history_of
from rulekit.view.options import options_of
from rulekit.view.wording import Wording, capitalised
from rulekit.workbench.request import Json, source_json
from rulekit.workbench.tabletop import picture_json

# A pad shows only the top card of the player's own piles.
_BEYOND_THE_TOP = (
    Builtin.BOTTOM,
    Builtin.CARDS_IN,
    Builtin.PILE_SIZE,
    Builtin.NEXT,
    Builtin.PREVIOUS,
    Builtin.PLAYER_IN_SEAT,
)


def prompt_for(match: Match, need: Need) -> Json:
    machine, request = match.machine, match.waiting
    prompt: Json = {"kind": need.kind, "seat": need.seat, "calls": _calls(match)}
    if need.kind == "choice" and isinstance(request, Pick):
        prompt |= choice_prompt(machine, request)
    elif need.kind == "race" and isinstance(request, Race):
        prompt |= _race_prompt(match, request)
    elif match.fault:
        prompt |= {
            "text": match.mishap(),
            "problem": match.fault.problem,
            "source": source_json(match.fault.span),
        }
    elif need.kind == "end":
        text, scores, reason = match.verdict()
        prompt |= {"text": text, "scores": scores, "sentence": reason, "winners": machine.outcome().winners}
    return prompt


def choice_prompt(machine: Machine, request: Pick) -> Json:
    decision, several = decision_for(machine, request), request.several
    chosen = several.chosen if several else []
    return {
        "text": decision_for(machine, evolve(request, several=None)).text,
        "numbers": {"wanted": str(decision.numbers)} if decision.numbers else None,
        "how_many": how_many(machine, request) if several else "",
        "sentence": decision.rule,
        "refusal": capitalised(decision.refusal),
        "options": [_option(option) for option in decision.options],
        "lifted": decision.lifted and _option(decision.lifted),
        "chosen": [
            _option(option)
            for value in chosen
            for option in options_of(machine, (request.seat,), request.choice, [value])
        ],
    }


def _race_prompt(match: Match, request: Race) -> Json:
    """`next_bot` is when to ask again, in seconds from the start of the race."""
    machine, players, words = match.machine, match.players, Wording.of(match.machine)
    shown = {
        seat: options_of(machine, (seat,), request.choice, request.options[seat]) for seat in players.racers
    }
    needs, is_whole = _needs(machine, request)

    def pictured(seat: int, option: Option) -> Json:
        return _option(option) | {"picture": _symbol(machine, request, seat, option)}

    return {
        # It only tells races apart. The number itself counts answers that may be secrets.
        "number": Random(f"{match.seed} {players.race_number}").getrandbits(48),
        "text": race_question(machine, request.choice) or capitalised(words.label(request.choice)),
        "refusal": capitalised(words.parts.look(request.choice).decline),
        "sentence": sentence_for(machine, request),
        "racers": [
            {"seat": seat, "options": [pictured(seat, o) for o in own]} for seat, own in shown.items()
        ],
        "needs": needs,
        "is_whole": is_whole,
        "optional": request.optional,
        "next_bot": players.next_bot,
    }


def _calls(match: Match) -> list[Json]:
    """Of the tries in the latest turn."""
    machine = match.machine
    return [
        {"seat": step.facts["who"].value, "is_right": step.form == "right", "text": told.text}
        for step in machine.steps
        if step.is_call and step.turn == machine.state.turn
        for told in history_of(machine, [step], match.viewers)
    ]


def _needs(machine: Machine, race: Race) -> tuple[list[list[int]], bool]:
    """Each seat's own piles by which its try is judged, and whether only these and the option count."""
    game, own, is_whole = machine.game, set[int](), race.type == CARD
    calls = [call for call in race_calls(game).values() if call.choice == race.choice]
    for call in calls:
        parts = game.with_defines(part for test, _ in call.tests for part in test.walk())
        piles = [part for part in parts if isinstance(part, logic.Held) and part.holder.type == PLAYER]
        own |= {part.first for part in piles if part.type == PILE}
        players = {part.outline for test, _ in call.tests for part in test.walk() if part.type == PLAYER}
        is_whole &= len(players) <= 1 and not any(
            isinstance(part, logic.StateOf | logic.TokensOf | logic.Status)
            or part.type in (PAWN, SPACE)
            or (part.type == PILE and part not in piles)
            or (isinstance(part, logic.Apply) and part.function in _BEYOND_THE_TOP)
            for part in parts
        )
    names = {game.parts.piles[first].name for first in own}
    held = [(at, pile) for at, pile in enumerate(game.parts.piles) if pile.name in names]
    needs = [
        [at for at, pile in held if (pile.holder, pile.owner) == (PLAYER, seat)] for seat in machine.seats
    ]
    return needs, is_whole and bool(calls)


def _symbol(machine: Machine, race: Race, seat: int, option: Option) -> Json | None:
    """For an option that does not lie on the table. One that is hidden names no thing."""
    if not (race.type.is_kind and option.thing):
        return None
    theme = Theme(machine.game)
    look = theme.look_of_value(race.type, race.options[seat][option.index])
    body = look.symbol and theme.symbol(look.symbol, Box(50, 50, 96, 96), colour=look.colour)
    return (
        picture_json(Picture(panel(Box(50, 50, 100, 100), WHITE) + body, 100, 100, option.label))
        if body
        else None
    )


def _option(option: Option) -> Json:
    return {"label": capitalised(option.label), "place": option.place, "target": option.thing}
