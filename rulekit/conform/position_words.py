"""Says in words how a game stands, and what about it has stopped changing."""

from collections.abc import Sequence

from rulekit.engine.holdings import Holding, holdings
from rulekit.engine.machine import Machine
from rulekit.engine.state import Position
from rulekit.engine.story.wording import capitalised, listed
from rulekit.model.types import PLAYER, SPACE

_MOST_FACTS = 12
_CARDS_SHOWN = 8
_SPACES_SHOWN = 12


def position_facts(machine: Machine, position: Position) -> list[str]:
    words, parts = machine.wording, machine.game.parts
    facts = [
        _tokens_fact(machine, name, held) for name, held in zip(parts.tokens, position.tokens, strict=True)
    ]
    facts += [
        f"{words.pawn(pawn)} is on {words.space(position.pawns[pawn])}."
        for pawn in parts.pawns_in_play(machine.players)
    ]
    for pile, cards in enumerate(position.piles):
        if len(cards) > _CARDS_SHOWN or any(position.unseen[card] for card in cards):
            facts.append(f"{words.pile(pile)} has {_so_many(machine, cards)}.")
        elif cards:
            facts.append(f"{words.pile(pile)}, from the top:")
            facts += [f"  {words.card(card)}" for card in reversed(cards)]
    facts += [
        _value_fact(machine, held, position)
        for held in _worth_telling(machine)
        if not held.variable.each or held.value_in(position) != held.variable.initial
    ]
    return [capitalised(fact) for fact in facts[: _MOST_FACTS * 3]]


def frozen_facts(machine: Machine, positions: Sequence[Position]) -> list[tuple[int, str]]:
    """What has been the same for the second half of the game, each with the turn in which it came to be."""
    words, parts, last = machine.wording, machine.game.parts, positions[-1]
    half = len(positions) // 2
    histories: list[tuple[Sequence[object], str]] = [
        ([p.tokens[number] for p in positions], _tokens_fact(machine, name, last.tokens[number]))
        for number, name in enumerate(parts.tokens)
    ]
    roaming: list[tuple[int, str]] = []
    for pawn in parts.pawns_in_play(machine.players):
        haunts = {p.pawns[pawn] for p in positions[half:]}
        if len(haunts) <= _SPACES_SHOWN or 2 * len(haunts) < len(parts.spaces):
            fact = f"{words.pawn(pawn)} keeps to {_stretches(machine, haunts)}."
            within = [p.pawns[pawn] in haunts for p in positions]
            if len(haunts) == 1:
                histories.append((within, fact))
            else:
                roaming.append((_last_change(within), fact))
    histories += [
        ([len(p.piles[pile]) for p in positions], f"{words.pile(pile)} has {_so_many(machine, cards)}.")
        for pile, cards in enumerate(last.piles)
        if len(cards) != len(positions[0].piles[pile])
    ]
    histories += [
        ([held.value_in(p) for p in positions], _value_fact(machine, held, last))
        for held in _worth_telling(machine)
        if held.value_in(last) != held.value_in(positions[0])
    ]
    settled = [(_last_change(history), fact) for history, fact in histories]
    settled = [(turn, fact) for turn, fact in settled if turn <= half]
    # One late detour of a roaming pawn must not hide that all else was stuck long before.
    since = max((turn for turn, _ in settled), default=0) or half
    settled += [(turn, fact) for turn, fact in roaming if turn <= since]
    return [(turn, capitalised(fact)) for turn, fact in settled[:_MOST_FACTS]]


def _so_many(machine: Machine, cards: Sequence[int]) -> str:
    return machine.wording.hidden(cards) if cards else "nothing"


def _last_change(history: Sequence[object]) -> int:
    return next((turn for turn in range(len(history) - 1, 0, -1) if history[turn] != history[turn - 1]), 0)


def _worth_telling(machine: Machine) -> list[Holding]:
    found = holdings(machine.game, machine.players)
    return [
        h for h in found if h.array.holder == PLAYER or (h.array.holder != SPACE and h.owner < _MOST_FACTS)
    ]


def _tokens_fact(machine: Machine, name: str, counts: Sequence[int]) -> str:
    *held, box = counts
    in_box = machine.wording.tokens(name, box)
    stock = f"the box has {in_box}" if box else f"the box is empty of {in_box.partition(' ')[2]}"
    return f"{stock}, and the players hold {listed([str(count) for count in held])}."


def _value_fact(machine: Machine, held: Holding, position: Position) -> str:
    words = machine.wording
    thing = words.state_cell(held.variable, held.slot, f'"{words.label(held.variable.name)}"')
    return f"{thing} is {words.value(held.array.type, held.value_in(position))}."


def _stretches(machine: Machine, spaces: set[int]) -> str:
    if len(spaces) == 1:
        return machine.wording.space(*spaces)
    starts = sorted(space for space in spaces if space - 1 not in spaces)
    ends = sorted(space for space in spaces if space + 1 not in spaces)
    return "spaces " + listed([f"{a} to {b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)])
