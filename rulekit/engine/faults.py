"""Puts the core's faults into words."""

from collections import Counter
from typing import Any

from rulekit.base import limits
from rulekit.base.errors import LimitReached, RuleFault
from rulekit.core.program import Program, Site
from rulekit.core.state import SETUP
from rulekit.engine.overwork import overworked, too_many_sets
from rulekit.engine.spelling import Spelling
from rulekit.engine.state import State
from rulekit.model.types import PILE


def worded(program: Program, state: State, code: str, site_number: int, *values: Any) -> RuleFault:
    site = program.sites[site_number]
    assert site
    if code == "work":
        late_go = program.sites[state.arrays["late_go"][0]]
        return overworked(program.game, site, late_go, in_setup=state.phase == SETUP)
    if code == "sets":
        return too_many_sets(site, program.questions[values[0]].type, *values[1:])
    if code == "depth":
        return _too_deep([raiser for number in state.arrays["trail"][0] if (raiser := program.sites[number])])
    kind = LimitReached if code in ("number", "list") else RuleFault
    return kind(_problem(program, state, code, values), str(site), site.span)


def _problem(program: Program, state: State, code: str, values: tuple[Any, ...]) -> str:
    game = program.game
    fault: list[Any] = [code, *values]
    match fault:
        case ["number"]:
            return f"A number has grown past the limit of {limits.NUMBER:,}."
        case ["list"]:
            return f"A list has grown past the limit of {limits.LIST_ITEMS:,} items."
        case ["division"]:
            return "Nothing can be divided by 0."
        case ["random"]:
            return "`random` has nothing to pick from."
        case ["none", place] if site := program.sites[place]:
            return f"`{site.span.headline}` is none here, and cannot be used."
        case ["seat", number]:
            return f"There is no seat {number} in a game of {state.players}."
        case ["space", number]:
            return f"There is no space {number}."
        case ["way", start, end]:
            return f"No way leads from space {start} to space {end}, or back."
        case ["path", first, space]:
            path = game.parts.tracks[game.parts.spaces[first].track]
            return f"The path `{path.name}` leaves from space {path.leaves}, and the pawn is on {space}."
        case ["tokens", amount]:
            return f"{amount} tokens cannot be given or taken."
        case ["empty", pile]:
            return f"A card must be drawn from `{Spelling(game).key(PILE, pile)}`, which is empty."
        case ["rows", space]:
            return f"`line` needs a track in rows, and space {space} is on none."
        case ["map", space]:
            return f"Space {space} is on a map, where no pawn walks. Use `jump` or `place`, and not `move`."
        case ["key", variable, space]:
            name = game.parts.variables[variable].name
            return f"`{name}` has no cell for space {space}, which is on another track."
        case ["plain"]:
            return "Only dice can be rolled, and one of these is a plain card."
        case ["counts", fewest, most]:
            return f"Nobody can choose {fewest} to {most}: the lower count is at least 1, and comes first."
        case ["counter", variable]:
            return f"The bot looks at `{game.parts.variables[variable].name}`, which counts something secret."
        case ["secret", variable]:
            return (
                f"The bot looks at another player's `{game.parts.variables[variable].name}`, which is secret."
            )
        case ["box"]:
            return "The bot counts the cards of one set in the box, which may tell the set of a hidden card."
        case ["memory"]:
            return "The bot asks what another player remembers."
        case ["changed"]:
            return (
                "The bot looks at the state or the tokens of a card of which it knows only what is printed."
            )
        case ["recalled"]:
            return "The bot compares a remembered card. It may read only its face, as in `card.rank`."
        case ["hidden", is_back, pile, is_top]:
            card = f"{'the top card of' if is_top else 'a card in'} `{Spelling(game).key(PILE, pile)}`"
            side = "back" if is_back else "front"
            return f"The bot looks at the {side} of {card}, which its player may not see."
        case ["whereabouts"]:
            return "The bot asks whether a card lies in a pile that its player may not see."
    raise AssertionError(f"The fault {code} has no words.")


def _too_deep(trail: list[Site]) -> RuleFault:
    """Names the rules that recur, in the order in which they first came."""
    counts = Counter(trail[len(trail) // 2 :])
    circle = [site for site in dict.fromkeys(trail) if counts[site] > 1]
    problem = f"Events are nested deeper than the limit of {limits.EVENT_DEPTH:,}."
    if circle:
        problem += (
            f" These rules set each other off: {' -> '.join(site.name for site in [*circle, circle[0]])}."
        )
    blamed = circle[0] if circle else trail[-1]
    return LimitReached(problem, str(blamed), blamed.span)
