"""The state of a game as named arrays. Resetting, copying and comparing all walk them."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain

from attrs import frozen

from rulekit.base import limits
from rulekit.core.nodes import Value
from rulekit.loader.secrets.offers import dependence
from rulekit.model.components import Components, Pile, Tokens, Variable, holder_count
from rulekit.model.game import Game
from rulekit.model.logic import (
    Builtin,
    ReverseOrder,
    Sees,
    SitIn,
    SitOut,
    argument_of,
    expressions_in,
    statements_in,
)
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, list_of

# The step that comes next.
SETUP, STARTS, TAKES, ENDS = range(4)
# How the names of the arrays that a rule file declares begin.
TOKENS, VARIABLES = "tokens ", "state "
# Which cards of a pile show a side to a player.
NO_CARD, TOP_CARD, EVERY_CARD = range(3)


class Lifetime(Enum):
    POSITION = auto()  # how the game stands
    CLOCK = auto()  # when it is, which two equal positions need not share
    BUDGET = auto()  # counts towards a limit, or serves a step under way
    VERDICT = auto()  # which laws this game has broken
    TALLY = auto()  # goes on from game to game
    SEATING = auto()  # who plays, which the host sets
    CONSTANT = auto()


class Seen(Enum):
    BY_ALL = auto()
    BY_OWNER = auto()
    AS_PILES_SHOW = auto()
    BY_NOBODY = auto()


@frozen(eq=False)
class Array:
    """One value of `type` for each `holder`, indexed by the holder's own value.
    State `for each` has a run of them.

    `initial` gives them all, for a number of players. `bounds` has the numbers that a value, or an item of
    it, can be, other than `none`.
    """

    name: str
    lifetime: Lifetime
    holder: Type
    type: Type
    initial: Callable[[int], Sequence[Value]]
    bounds: range = range(-limits.NUMBER, limits.NUMBER + 1)
    seen: Seen = Seen.BY_ALL
    # Whether it is the same for any number of players, and never changes.
    is_fixed: bool = False


def constant(name: str, values: Sequence[Value]) -> Array:
    return Array(name, Lifetime.CONSTANT, NUMBER, NUMBER, lambda _: values, is_fixed=True)


def tokens_array(name: str) -> str:
    """Has each player's count, and then the box's."""
    return TOKENS + name


def variable_array(variable: Variable) -> str:
    return f"{VARIABLES}{variable.holder.name}.{variable.name}"


def exposure(pile: Pile, seat: int, side: str) -> int:
    if pile.sight == "up" or (pile.sight == "owner" and pile.owner == seat):
        return EVERY_CARD
    return TOP_CARD if pile.sight == side else NO_CARD


def bounds_of(game: Game, of: Type) -> range:
    parts, of = game.parts, of.innermost
    if of.is_kind or of in (PLAYER, PAWN, SPACE):
        return range(holder_count(parts, of, game.players[-1]))
    sizes = {YESNO: 2, CARD: len(parts.cards), PILE: len(parts.piles)}
    return range(sizes[of]) if of in sizes else range(-limits.NUMBER, limits.NUMBER + 1)


def state_arrays(game: Game) -> Iterator[Array]:
    """What every program of the game has. Lowering adds the constants and counters that it needs."""
    parts, most = game.parts, game.players[-1]

    def array(
        name: str,
        holder: Type,
        of: Type,
        value: Value | list[Value],
        lifetime: Lifetime = Lifetime.POSITION,
        bounds: range | None = None,
        seen: Seen = Seen.BY_ALL,
    ) -> Array:
        def initial(players: int) -> Sequence[Value]:
            return value if isinstance(value, list) else [value] * holder_count(parts, holder, players)

        return Array(name, lifetime, holder, of, initial, bounds or bounds_of(game, of), seen)

    def by_players(name: str, lifetime: Lifetime, of: Type, value: Callable[[int], Value]) -> Array:
        return Array(name, lifetime, GAME, of, lambda players: [value(players)], range(most + 1))

    def tokens(found: Tokens) -> Array:
        return Array(
            tokens_array(found.name),
            Lifetime.POSITION,
            PLAYER,
            NUMBER,
            lambda n: [0] * n + [found.count_for(n)],
            range(found.count + 1),
        )

    def state(found: Variable) -> Array:
        def initial(players: int) -> Sequence[Value]:
            return [found.initial] * (holder_count(parts, found.holder, players) * len(found.keys))

        bounds = range(parts.tokens[found.name].count + 1) if found.tokens else bounds_of(game, found.type)
        seen = Seen.AS_PILES_SHOW if found.holder == CARD else Seen.BY_OWNER if found.secret else Seen.BY_ALL
        if any(found is parts.variables[counter] for counter in dependence(game).counters):
            seen = Seen.BY_NOBODY
        return Array(
            variable_array(found), Lifetime.POSITION, found.holder, found.type, initial, bounds, seen
        )

    # Examples can say what no rule does.
    said = set(
        map(
            type,
            statements_in(chain(*(r.body for _, r in game.reactions()), *(e.steps for e in game.examples))),
        )
    )

    remembers = Sees in said or _recalls(game)
    piles, where = _cards_at_start(parts)
    yield array("piles", PILE, list_of(CARD), piles, seen=Seen.AS_PILES_SHOW)
    yield array("where", CARD, PILE, where, seen=Seen.AS_PILES_SHOW)
    # For a shuffled card whose place is still open, the number of its shuffle.
    yield array("unseen", CARD, NUMBER, [0] * len(parts.cards), seen=Seen.BY_NOBODY)
    if parts.faces or remembers:
        # For a die in a pile, an index into the game's faces.
        yield array(
            "faces",
            CARD,
            NUMBER,
            [*parts.first_faces()],
            bounds=range(len(parts.faces) or 1),
            seen=Seen.AS_PILES_SHOW,
        )
    if remembers:
        # No rule reads it. See the prelude's knowledge.
        yield Array(
            "known",
            Lifetime.POSITION,
            CARD,
            YESNO,
            lambda n: [False] * (n * len(parts.cards)),
            range(2),
            Seen.BY_NOBODY,
        )
    yield array("pawns", PAWN, SPACE, [pawn.start for pawn in parts.pawns])
    yield from map(tokens, parts.tokens.values())
    yield from map(state, parts.variables)

    yield array("missing_turn", PLAYER, YESNO, False)
    if said & {SitOut, SitIn}:
        yield array("sitting_out", PLAYER, YESNO, False)
    yield array("place", PLAYER, NUMBER, 0, bounds=range(most + 1))
    yield array("finishers", GAME, NUMBER, 0, bounds=range(most + 1))
    # Who has not had a turn in this round, and how many they are.
    yield array("due", PLAYER, YESNO, True)
    yield by_players("turns_due", Lifetime.POSITION, NUMBER, lambda players: players)
    yield array("next", GAME, PLAYER, 0)
    if ReverseOrder in said:
        yield array("way_round", GAME, NUMBER, 1, bounds=range(-1, 2))
        # Whether a rule has named who is next, in the turn under way.
        yield array("passed", GAME, YESNO, False)
    yield array("phase", GAME, NUMBER, SETUP, bounds=range(ENDS + 1))
    # The site of the `go again` that was said, or 0.
    yield array("again", GAME, NUMBER, 0)
    yield array("ended", GAME, YESNO, False)
    yield array("over", GAME, YESNO, False)
    yield array("winners", GAME, list_of(PLAYER), ())

    yield array("current", GAME, PLAYER, 0, Lifetime.CLOCK)
    yield array("turn", GAME, NUMBER, 0, Lifetime.CLOCK, range(limits.NUMBER))
    yield array("round", GAME, NUMBER, 1, Lifetime.CLOCK, range(1, limits.NUMBER))

    yield array("work", GAME, NUMBER, limits.WORK_PER_TURN, Lifetime.BUDGET)
    yield array("law_work", GAME, NUMBER, limits.WORK_PER_TURN, Lifetime.BUDGET)
    # If earlier goes took most of the work, their `go again` is to blame when it runs out. This is its site.
    yield array("late_go", GAME, NUMBER, 0, Lifetime.BUDGET)
    yield array("open_shuffles", GAME, NUMBER, 0, Lifetime.BUDGET)
    # The sites that raised the events under way.
    yield array("trail", GAME, list_of(NUMBER), (), Lifetime.BUDGET)
    # Goes up with every move, so that a walk can tell that a rule has moved its pawn.
    yield array("moves", PAWN, NUMBER, 0, Lifetime.BUDGET)

    # An index into the game's bot names, and whether that bot ever misjudges an option.
    yield array("bot_of", PLAYER, NUMBER, 0, Lifetime.SEATING, range(len(game.bot_names)))
    yield array("errs", PLAYER, YESNO, False, Lifetime.SEATING)

    yield by_players("players", Lifetime.CONSTANT, NUMBER, lambda players: players)
    yield by_players("seats", Lifetime.CONSTANT, list_of(PLAYER), lambda players: tuple(range(players)))


@lru_cache(maxsize=8)
def _recalls(game: Game) -> bool:
    """Whether anything asks what a player knows."""
    defines = (part for define in game.defines for part in define.body.walk())
    examples = expressions_in(step for example in game.examples for step in example.steps)
    parts = chain(game.expressions(), defines, examples)
    return bool(game.parts.cards) and any(argument_of(Builtin.KNOWN, part) for part in parts)


def _cards_at_start(parts: Components) -> tuple[list[Value], list[Value]]:
    """A pile's top card is its last."""
    piles: list[Value] = [()] * len(parts.piles)
    where: list[Value] = [0] * len(parts.cards)
    homes = {pile.starts_with: index for index, pile in enumerate(parts.piles)}
    for cards in parts.card_sets.values():
        home = homes.get(cards.name, cards.box)
        piles[home] = tuple(reversed(cards.cards))
        where[cards.cards.start : cards.cards.stop] = [home] * len(cards.cards)
    return piles, where
