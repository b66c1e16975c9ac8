"""Says when positions may be one that differ only in the order of unseen cards, or in which copy lies where.

The unseen cards of a shuffle lie together in one pile. So without a reveal, all that can be asked about the
place of one is whether it is on top, which matters only where the top card shows.
"""

from collections.abc import Collection, Iterable
from itertools import groupby, takewhile

from attrs import evolve

from rulekit.core import nodes as core
from rulekit.core.lowering.games import lower
from rulekit.core.nodes import NONE, ONE, ZERO, AskKind, Binary, Command, Const, Len, Load, Local
from rulekit.core.program import Mode, Program
from rulekit.core.state import EVERY_CARD, NO_CARD, TOP_CARD, VARIABLES, exposure
from rulekit.core.translate import prelude_function
from rulekit.explore.continuations import rewritten
from rulekit.model import logic
from rulekit.model.builtin_events import events_raised_by
from rulekit.model.game import Game
from rulekit.model.logic import Effect, Expr, any_has, expressions_in, statements_in
from rulekit.model.types import CARD

# These treat all cards alike. Any other array about cards might not, and then no two count as copies.
_EVEN_HANDED = ("piles", "where", "unseen")
_SHOWING, _REVEALING = "reveal what shows", "reveal one that shows"


class Copies:
    """The cards that nothing can tell apart. `live` are the arrays that some position holds.

    `listed` has all cards, with copies side by side, and `first` has where each card's copies begin in it.
    `naming` are the other arrays that may hold a card.
    """

    def __init__(self, program: Program, live: Collection[str]) -> None:
        game = program.game
        about = [a for a in map(program.arrays.__getitem__, live) if CARD in (a.holder, a.type.innermost)]
        others = [array for array in about if array.name not in _EVEN_HANDED]
        are_alike = all(a.name.startswith(VARIABLES) and a.holder != CARD and not a.type.item for a in others)
        are_alike &= not any(found.each == CARD for found in game.parts.variables)
        self.naming = sorted(array.name for array in others) if are_alike else []
        are_alike &= not (lists_cards_in_order(game) or _keeps_past_of_cards(program))
        faces = [(c.set_name, repr(c.cells)) if are_alike else n for n, c in enumerate(game.parts.cards)]
        numbers = [*range(len(faces))]
        # A known pile is read in the order of the set, which tells copies apart that have others in between.
        if not any(pile.is_known for pile in game.parts.piles):
            firsts = {face: number for number, face in reversed([*enumerate(faces)])}
            numbers.sort(key=lambda number: firsts[faces[number]])
        self.listed, self.first = list[int](), [0] * len(faces)
        for _, (*found,) in groupby(numbers, faces.__getitem__):
            for number in found:
                self.first[number] = len(self.listed)
            self.listed += found

    @property
    def exist(self) -> bool:
        return len({*self.first}) < len(self.first)


def _keeps_past_of_cards(program: Program) -> bool:
    """Whether `old` keeps something for each card, such as its pile. That sets copies apart, but names none.

    Which were unseen is kept only beside the piles themselves, and those name every card.
    """
    commands = (found for function in program.functions.values() for found in core.commands_in(function.body))
    kept = {term.array for term in core.terms_in(commands) if isinstance(term, core.Copy)}
    return any(program.arrays[name].holder == CARD for name in kept - {"unseen"})


def lower_revealing(game: Game, mode: Mode, players: int, *, whole_piles: bool) -> Program:
    """After each statement, the top card is revealed where it shows, and with `whole_piles` all that show."""
    place, piles = Local("a place"), []
    # A whole pile may be put where its top card shows, and that card is then remembered at once.
    every_top = _recalls(game)
    for number, pile in enumerate(game.parts.piles):
        shown = max(exposure(pile, seat, side) for seat in range(players) for side in ("front", "back"))
        if not whole_piles:
            shown = TOP_CARD if every_top or shown == TOP_CARD else NO_CARD
        if shown != NO_CARD:
            cards = Load("piles", Const(number))
            first = ZERO if shown == EVERY_CARD else Binary("-", Len(cards), ONE)
            is_open = Binary(">", Load("unseen", core.At(cards, place)), ZERO)
            revealing = core.If(is_open, (core.Call(None, _REVEALING, (Const(number), place, NONE)),))
            each = core.For(place.name, core.OnList(core.ListOp.RANGE, (first, Len(cards))), (revealing,))
            piles.append(core.If(Binary(">", Len(cards), ZERO), (each,)))
    if not (piles and any(map(_is_shuffle, game.statements()))):
        return lower(game, mode)

    def marked(block: logic.Block) -> logic.Block:
        """The mark is a statement that no rule has, and that is lowered to a plain question for the host."""
        return tuple(
            new
            for old in block
            for new in (
                old.with_blocks(marked),
                *[logic.StackDie(old.span, "", ())] * any_has(Effect.WRITES_CARDS, [old]),
            )
        )

    rules = (
        evolve(rule, reactions=tuple(evolve(found, body=marked(found.body)) for found in rule.reactions))
        for rule in game.rules
    )
    program = lower(evolve(game, rules=tuple(rules)), mode)

    def showing(command: Command) -> Iterable[Command]:
        if isinstance(command, core.Ask) and command.kind is AskKind.STAGE:
            return (
                core.If(Binary(">", core.scalar("open_shuffles"), ZERO), (core.Call(None, _SHOWING, ()),)),
            )
        return (command,)

    functions = {name: rewritten(function, showing) for name, function in program.functions.items()}
    functions[_SHOWING] = core.Function(_SHOWING, (), tuple(piles))
    functions[_REVEALING] = evolve(prelude_function("reveal", frozenset({"OPEN"})), name=_REVEALING)
    return evolve(program, game=game, functions=functions)


def asks_if_open_card_is_on_top(game: Game) -> bool:
    """A bot may read a card only while it shows, and `known` hangs on whether one was seen to leave."""
    if not any(pile.sight in ("front", "back") for pile in game.parts.piles):
        return False
    if _recalls(game):
        return any(map(_is_shuffle, game.statements()))
    return bool(game.bots) and may_name_open_card(game)


def _recalls(game: Game) -> bool:
    return any(logic.argument_of(logic.Builtin.KNOWN, part) for part in parts_of(game))


def may_name_open_card(game: Game) -> bool:
    """Whether a rule can lay its hand on a card that has been shuffled, and not been revealed since."""
    shuffling = [found for _, found in game.reactions() if any(map(_is_shuffle, statements_in(found.body)))]
    raised = {event for statement in game.statements() for event in events_raised_by(statement)}
    events_shuffle = any(found.event in raised for found in shuffling)

    def across(block: logic.Block, is_held: bool) -> bool:
        cards = _card_names(block)
        for found in block:
            if is_held and (_is_shuffle(found) or (events_shuffle and any_has(Effect.RAISES, [found]))):
                return True
            names = getattr(found, "local", None) in cards
            if any(across(inner, is_held or names) for inner in found.blocks.values()):
                return True
            is_held |= names and not found.blocks
        return False

    return bool(shuffling) and (
        lists_cards_in_order(game)
        or any(found.type == CARD for found in game.parts.variables)
        or any(
            across(found.body, any(slot.type.innermost == CARD for slot in game.events[found.event].slots))
            for _, found in game.reactions()
        )
    )


def names_no_open_card(program: Program) -> bool:
    """Whether it is plain that no card has a name while any is shuffled, so that no unseen card ever has.

    Only the rules of an event that no statement raises may shuffle, so no others are under way. A law may
    hold every card, for `old`.
    """
    game = program.game
    shuffling = {
        found.event for _, found in game.reactions() if any(map(_is_shuffle, statements_in(found.body)))
    }
    return not (
        program.mode.laws
        or any(found.type.innermost == CARD for found in game.parts.variables)
        or any(shuffling.intersection(events_raised_by(found)) for found in game.statements())
        or any(_card_names(found.body) for _, found in game.reactions() if found.event in shuffling)
    )


def _card_names(block: logic.Block) -> set[int]:
    names = (part for part in expressions_in(block) if isinstance(part, logic.LocalName))
    return {name.number for name in names if name.type.innermost == CARD}


def _is_shuffle(statement: logic.Stmt) -> bool:
    return isinstance(statement, logic.Shuffle)


def parts_of(game: Game) -> list[Expr]:
    """Every expression that a rule, a law, a bot or a report may work out."""
    return game.with_defines(game.expressions())


def lists_cards_in_order(game: Game) -> bool:
    """A set of cards is a list, by which `first(pack)` could tell two copies apart."""
    parts = parts_of(game)
    harmless = [part.items for part in parts if isinstance(part, logic.InList)]
    # Up to the first shuffle, setup lays out the same cards in every game.
    setups = [found for _, found in game.reactions() if game.events[found.event].builtin == "setup"]
    if all(found.timing == "when" for found in setups):
        opening = takewhile(_is_plain, statements_in(s for found in setups for s in found.body))
        harmless += [found.cards for found in opening if isinstance(found, logic.PutAll)]
    return any(
        isinstance(part, logic.Literal) and part.type.innermost == CARD and part.value not in (None, ())
        for part in parts
        if part not in harmless
    )


def _is_plain(statement: logic.Stmt) -> bool:
    return not (statement.blocks or _is_shuffle(statement) or any_has(Effect.RAISES, [statement]))
