"""Makes sure that a position holds just what the players know, as best play chooses by the position.

They know no more, as a shuffled card is settled the moment that it shows. They know no less if all that
chance has settled was in plain view there and then. Nothing that they might work out later counts.

Players look at the table at each choice and between turns. In the meantime they are told only of cards that
are taken one by one. So what a shuffle brings to view must stay there until then, or be taken from the top.
"""

from collections.abc import Callable, Iterable

import numpy as np
from attrs import evolve

from rulekit.base.errors import InputError
from rulekit.core import nodes as core
from rulekit.core.nodes import (
    NO,
    NONE,
    ONE,
    YES,
    ZERO,
    AskKind,
    Binary,
    Body,
    Command,
    Const,
    Load,
    Local,
    Term,
)
from rulekit.core.program import Program
from rulekit.core.state import EVERY_CARD, TOP_CARD, Array, Lifetime, Seen, exposure
from rulekit.explore.cards import lists_cards_in_order, may_name_open_card, parts_of
from rulekit.explore.graph import Graph
from rulekit.explore.links import FAR
from rulekit.loader.secrets.offers import Offer, dependence, offers
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Effect, any_has, statements_in
from rulekit.model.types import CARD, PILE, YESNO, Type, list_of

SECRET = "a secret"
# For each pile, whether it shows a shuffled card that nobody has had the time to look at.
_UNWATCHED = "unwatched"


def refusal(reason: str) -> InputError:
    return InputError(
        f"Best play cannot be worked out for this game: {reason}.\nWithout `--best`, the bots choose."
    )


def check_openness(program: Program, players: int) -> None:
    """What can be told without playing."""
    game, piles = program.game, program.game.parts.piles
    if known := next((pile for pile in piles if pile.is_known), None):
        raise refusal(f"its owner knows the cards of the pile `{known.name}` without seeing them")
    if game.parts.card_variables and any(pile.sight != "up" and not pile.is_box for pile in piles):
        raise refusal("cards that may be hidden have state or tokens")
    if players == 1:
        return
    for pile in game.parts.piles:
        if pile.sight == "owner":
            raise refusal(f"only its owner sees the pile `{pile.name}`")
    if any(array.seen is Seen.BY_OWNER for array in program.arrays.values()):
        raise refusal("players have state that only they see")
    if any(isinstance(statement, logic.Choose) and statement.secret for statement in game.statements()):
        raise refusal("players choose in secret")
    if any(isinstance(statement, logic.RaceFor) for statement in game.statements()):
        raise refusal("players race, and being quick is no choice")


class Secrets:
    """Rewrites a program to emit SECRET wherever chance or a choice settles what not all can see.

    `telling` is for the commands of `program`, which has one more array than the one given.
    """

    def __init__(self, program: Program, players: int) -> None:
        game, parts = program.game, program.game.parts
        unwatched = Array(_UNWATCHED, Lifetime.BUDGET, PILE, YESNO, lambda _: [False] * len(parts.piles))
        self.program = evolve(program, arrays={**program.arrays, _UNWATCHED: unwatched})
        self._players = players
        dice = [None if face is None else parts.faces[face].die for face in parts.first_faces()]
        sides = {column.side for column in parts.card_columns.values()}
        # What a die shows is on its front.
        if any(dice) or not sides:
            sides.add("front")
        self._shown = tuple(
            min(exposure(pile, seat, side) for seat in range(players) for side in sides)
            for pile in parts.piles
        )
        shuffles = any(isinstance(found, logic.Shuffle) for found in game.statements())
        self._watched = [Const(n) for n, shown in enumerate(self._shown) if shuffles and shown >= TOP_CARD]
        used = {
            *program.arrays["where"].initial(players),
            *(n for n, p in enumerate(parts.piles) if not p.is_box),
        }
        self._all_show = all(shown == EVERY_CARD for n, shown in enumerate(self._shown) if n in used)
        self._draws_under = any(isinstance(found, logic.Draw) and found.under for found in game.statements())
        # To see one of two cards that look alike is not to know which it is. A card's set does not show.
        looks = {card.face.removeprefix(f"{card.set_name}: ") for card in parts.cards}
        in_order = lists_cards_in_order(game)
        self._picks_a_twin = len(looks) < len(parts.cards) and (in_order or _tells_cards_apart(game))
        self._reveals_a_twin = self._picks_a_twin and may_name_open_card(game)
        if len(looks) < len({(card.set_name, card.face) for card in parts.cards}) and _asks_for_sets(game):
            self._picks_a_twin = self._reveals_a_twin = True
        # Dice of two types may show the same face, and yet roll differently.
        self._mixed_dice = tuple(map(bool, dice)) if len({*dice} - {None}) > 1 else ()
        self._picks_a_twin |= bool(self._mixed_dice)
        choices = (found for found in game.statements() if isinstance(found, logic.Choose))
        self._by_lot = dependence(game).by_lot
        self._lingering = {found.choice for found in choices if _keeps_a_card(game, found)}

    def telling(self, command: Command) -> Iterable[Command]:
        before, after = (*self._before(command), *self._drawing_lots(command)), self._after(command)
        watching = self._watching(command) if self._watched else (command,)
        return *before, *watching, *after

    def _watching(self, command: Command) -> Body:
        match command:
            case core.Ask(_, AskKind.PICK | AskKind.RACE | AskKind.STAGE):
                return *(core.Store(_UNWATCHED, pile, NO) for pile in self._watched), command
            case core.Ask(_, AskKind.REVEAL, _, (pile, _, onto)):
                is_untold = core.Logic("and", (Binary("==", onto, NONE), self._shows(pile, TOP_CARD)))
                return core.If(is_untold, (core.Store(_UNWATCHED, pile, YES),)), command
            case core.Store("piles", pile):
                return self._changing(command, pile, NO)
            case core.Mutate(op, Load("piles", pile) as cards, arguments) if op is not core.EditOp.SET:
                takes_top: Term = Const(op is core.EditOp.POP)
                if op is core.EditOp.REMOVE:
                    takes_top = Binary("==", arguments[0], core.last_of(cards))
                return self._changing(command, pile, takes_top)
        return (command,)

    def _changing(self, command: Command, which: Term, takes_top: Term) -> Body:
        """An unwatched pile may lose its top card, and gain cards that cover nothing."""
        pile, size, top, is_taken = map(Local, ("the pile", "its size", "its top", "its top is taken"))
        cards, all_show = Load("piles", pile), self._shows(pile, EVERY_CARD)
        notes = (size, core.Len(cards)), (top, core.last_of(cards)), (is_taken, takes_top)
        covers_nothing = core.Logic("or", (all_show, Binary("==", core.last_of(cards), top)))
        is_harmless = core.Logic("and", (Binary(">", core.Len(cards), size), covers_nothing))
        shows_more = core.Logic("and", (all_show, Binary(">", core.Len(cards), ZERO)))
        is_told = core.Store(_UNWATCHED, pile, shows_more)
        is_missed = core.If(core.negation(is_harmless), (core.Emit(SECRET), core.Store(_UNWATCHED, pile, NO)))
        noting = (core.Assign(name.name, value) for name, value in notes)
        careful = *noting, command, core.If(is_taken, (is_told,), (is_missed,))
        return core.Assign(pile.name, which), core.If(Load(_UNWATCHED, pile), careful, (command,))

    def _before(self, command: Command) -> Body:
        match command:
            case core.Ask(_, AskKind.REVEAL, _, (pile, lying, onto)):
                arrives = self._shows(onto, EVERY_CARD if self._draws_under else TOP_CARD)
                ways = self._shows_in(pile, lying), core.Logic("and", (Binary("!=", onto, NONE), arrives))
                return (core.Emit(SECRET),) if self._reveals_a_twin else self._unless(core.Logic("or", ways))
            case core.Ask(_, AskKind.CHANCE, question, (options,)):
                of = self.program.questions[question].type
                if of.innermost == CARD:
                    return (
                        (core.Emit(SECRET),)
                        if self._picks_a_twin
                        else self._unless_all(options, of, self._is_open)
                    )
            case core.Ask(_, AskKind.PICK | AskKind.RACE, question, (*_, options)):
                asked = self.program.questions[question]
                if asked.type == CARD and not offers(self.program.game)[asked.name].shows_faces:
                    # Such cards are picked by where they lie, which is still open.
                    of = list_of(CARD) if asked.kind is AskKind.RACE else CARD
                    return self._unless_all(
                        options, of, lambda card: Binary("==", Load("unseen", card), ZERO)
                    )
            case core.Emit("confide", (told,)):
                # Only that player, if any, is told how the chance that follows comes out.
                is_secret = Binary("==", told, NONE) if self._players == 1 else YES
                return (core.If(is_secret, (core.Emit(SECRET),)),)
            case core.Store("faces", die):
                return self._unless(self._is_open(die))
        return ()

    def _drawing_lots(self, command: Command) -> Body:
        """Where one option stands for all, the player has no say in which it turns out to be."""
        match command:
            case core.Ask(_, AskKind.PICK | AskKind.RACE as kind, question, (*_, options)):
                if self.program.questions[question].name in self._by_lot:
                    # Only a lone player may race.
                    count = core.Len(core.At(options, ZERO) if kind is AskKind.RACE else options)
                    return (core.If(Binary(">", count, ONE), (core.Emit(SECRET),)),)
        return ()

    def _after(self, command: Command) -> Body:
        """Players must be able to tell which die came to view, and what another has chosen."""
        match command:
            case core.Ask((card,), AskKind.REVEAL) if self._mixed_dice:
                return (core.If(core.At(Const(self._mixed_dice), Local(card)), (core.Emit(SECRET),)),)
            case core.Ask(_, AskKind.PICK, question, (_, options)) if self._players > 1:
                asked = self.program.questions[question]
                offer = offers(self.program.game)[asked.name]
                if offer is Offer.BLIND or (self._picks_a_twin and asked.name in self._lingering):
                    return (core.Emit(SECRET),)
                if asked.type == CARD and offer is not Offer.NAMED:
                    return self._unless_all(options, CARD, self._is_open)
        return ()

    def _is_open(self, card: Term) -> Term:
        return self._shows_in(Load("where", card), card)

    def _shows_in(self, pile: Term, card: Term) -> Term:
        on_top = Binary("==", core.last_of(Load("piles", pile)), card)
        shows_on_top = core.Logic("and", (self._shows(pile, TOP_CARD), on_top))
        return core.Logic("or", (self._shows(pile, EVERY_CARD), shows_on_top))

    def _shows(self, pile: Term, least: int) -> Term:
        return Binary(">=", core.At(Const(self._shown), pile), Const(least))

    def _unless(self, is_shown: Term) -> Body:
        return () if self._all_show else (core.If(core.negation(is_shown), (core.Emit(SECRET),)),)

    def _unless_all(self, options: Term, of: Type, test: Callable[[Term], Term]) -> Body:
        one = Local(f"an option of {of}")
        passes = core.Logic("or", (Binary("==", one, NONE), test(one)))
        body = self._unless_all(one, of.item, test) if of.item else self._unless(passes)
        return (core.For(one.name, options, body),) if body else ()

    def check(self, graph: Graph) -> None:
        if not graph.told.any():
            return
        origins = np.zeros(graph.size, bool)
        origins[graph.targets[graph.told[1:]]] = True
        origins[0] |= graph.told[0]
        has_options = graph.asking(AskKind.PICK, AskKind.RACE) & (graph.settled | (graph.degrees > 1))
        if (graph.distances(origins)[has_options] < FAR).any():
            twins = ", or one of two that look alike" * self._picks_a_twin
            lots = ", or among hidden options that are drawn by lot" * bool(self._by_lot)
            raise refusal(
                "a player chooses after chance or a choice has settled something that not all can see"
                f"{twins}{lots}"
            )


def _tells_cards_apart(game: Game) -> bool:
    """Whether a card that has been given a name is used for more than to read its face."""
    parts = parts_of(game)
    harmless = {part.operands[0] for part in parts if isinstance(part, logic.ColumnOf | logic.FaceOf)}
    harmless |= {part.operand for part in harmless if isinstance(part, logic.Present)}
    for part in parts:
        if isinstance(part, logic.Comprehension | logic.Leaders):
            harmless |= {clause.name for clause in part.clauses}
    for found in game.statements():
        # Which one was chosen shows as it is moved.
        if (
            isinstance(found, logic.Choose)
            and found.body
            and isinstance(found.body[0], logic.Put | logic.PutAll)
        ):
            harmless |= {part for part in found.body[0].operands if logic.is_local(part, found.local or -1)}
    named = (part for part in parts if isinstance(part, logic.LocalName | logic.StateOf))
    return any(part.type.innermost == CARD and part not in harmless for part in named)


def _keeps_a_card(game: Game, choice: logic.Choose) -> bool:
    """Whether the chosen card may still have its name at a later choice."""
    return game.choices[choice.choice] == CARD and any(
        any_has(Effect.ASKS_PLAYER | Effect.RAISES, [found])
        or (isinstance(found, logic.SetTo) and found.target.type.innermost == CARD)
        for found in statements_in(choice.body)
    )


def _asks_for_sets(game: Game) -> bool:
    return any(isinstance(part, logic.Literal) and part.type.item == CARD for part in parts_of(game))
