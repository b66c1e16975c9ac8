"""What each expression reads, and whether a player may know that."""

from collections.abc import Hashable, Iterable

from attrs import evolve, frozen

from rulekit.loader.secrets.chance import secret_chance
from rulekit.loader.secrets.knowledge import (
    ANYWHERE,
    CHANCE,
    CardsInState,
    Knowledge,
    Loose,
    Part,
    PilePart,
    Read,
    SecretCell,
    Value,
    Who,
    merged,
)
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Expr, Fact
from rulekit.model.types import CARD, PILE, PLAYER, Type

# Parts of expressions to follow into defines in one game, so that the work stays linear.
_MOST_PARTS = 200_000
# So many more may go on reading statements again, as where an event is announced.
_SPARE_PARTS = 50_000
# The side of a read that only asks whether a card is one that cannot be followed. That is no search.
WHICH = "which"


@frozen
class EachPlayer:
    """A seer that is every player in turn, as `local`. Each is shown what `holder` has."""

    local: int
    holder: Expr


class Evaluator:
    def __init__(self, game: Game) -> None:
        self.game, self.chance = game, secret_chance(game)
        self.now = Knowledge(game.parts)
        self.parts_left = _MOST_PARTS + _SPARE_PARTS
        # The keys that mean the same player in every turn.
        self._lasting: set[Hashable] = {Who.EVERYBODY, Who.OWN}
        # Each `random` whose list is worked out from a secret.
        self.dependent_chance: set[Expr] = set()
        # The piles in which a card may lie below the top without ever having been on top.
        self.mixed: set[int] = set()
        self._keys: dict[Hashable, object] = {}
        # What each key is worked out from: the keys of names, and the state that it reads.
        self._causes: dict[Hashable, set[Hashable]] = {}
        # Those causes that have decided which player, pile or cell is meant.
        self.deciding: set[Hashable] = set()
        self._dice = {die for cards in game.parts.card_sets.values() if cards.faces for die in cards.cards}
        self._hides_cards = any(pile.sight != "up" for pile in game.parts.piles)

    @property
    def has_spare_work(self) -> bool:
        return self.parts_left > _MOST_PARTS

    def is_lasting(self, key: Hashable) -> bool:
        return key in self._lasting or isinstance(key, EachPlayer)

    def untraced(self, source: Hashable, *seers: Hashable) -> frozenset[PilePart]:
        """What may hide a card that was picked out of a set."""
        return frozenset([PilePart(ANYWHERE, Who.UNKNOWN, source, frozenset(seers))] * self._hides_cards)

    # ---- Who may know

    def is_hidden(self, read: Read, player: Hashable) -> bool:
        """As things lie, whatever was shown."""
        is_other = self.game.players[-1] > 1 and read.of.holder != player
        if isinstance(read.of, SecretCell):
            return is_other and not read.is_chance
        sight = self.now.sight(read.of)
        if sight in ("front", "back"):
            part = read.of.part
            is_top = (part[-1] if isinstance(part, tuple) else part) is Part.TOP
            is_covered = read.of.pile in self.mixed and not is_top
            return is_covered or sight != ("back" if read.side == "back" else "front")
        return sight == "down" or (sight == "owner" and is_other)

    def was_shown(self, read: Read, player: Hashable) -> bool:
        def includes(each: EachPlayer) -> bool:
            outer, self.now.names = self.now.names, {**self.now.names, each.local: Value(player)}
            holder, self.now.names = self.value(each.holder).key, outer
            return holder == read.of.holder

        seers = read.of.seers
        is_named = Who.EVERYBODY in seers or player in seers
        return is_named or any(includes(seer) for seer in seers if isinstance(seer, EachPlayer))

    def reads_secrets(self, values: Iterable[Value]) -> bool:
        def is_secret(read: Read) -> bool:
            is_shown = isinstance(read.of, PilePart) and Who.EVERYBODY in read.of.seers
            return read.is_chance or (self.is_hidden(read, None) and not is_shown)

        return any(is_secret(read) for value in values for read in value.reads)

    # ---- Expressions

    def value(self, expr: Expr) -> Value:
        self.parts_left -= 1
        match expr:
            case logic.LocalName():
                return self.now.names.get(expr.number) or Value(expr.number, homes=lost(expr.type))
            case logic.Status(fact=Fact.CURRENT_PLAYER):
                return Value(Who.ON_TURN)
            case logic.Literal() if expr.type.innermost == CARD:
                cards = expr.value if expr.type.item else ()
                # Which die is which tells nothing, so dice go by their places.
                is_listed = cards and self._dice.isdisjoint(cards)
                return Value(expr, homes=frozenset([Loose.LISTED] if is_listed else []))
            case logic.Comprehension() | logic.Leaders():
                return self._collected(expr)
        values = [self.value(operand) for operand in expr.operands]
        value = merged(self._key(expr, [value.key for value in values]), values)
        match expr:
            case logic.Present():
                return values[0]
            case logic.UseDefine() if self.parts_left > 0:
                define = self.game.defines[expr.define]
                outer = self.now.names
                self.now.names = {**outer, **dict(zip(define.parameters, values, strict=True))}
                value, self.now.names = self.value(define.body), outer
            case logic.Held() if expr.type == PILE:
                pile = PilePart(expr.first, values[0].key)
                return Value(pile, value.reads, frozenset([pile]), is_pile=True)
            case logic.StateOf():
                return self._state(expr, value, *(one.key for one in values))
            case logic.ColumnOf() | logic.FaceOf() if expr.operands[0].type == CARD:
                column = self.game.parts.card_columns.get(expr.column)
                value = value.reading(
                    Read(cards, column.side if column else "front") for cards in value.cards
                )
            case logic.InPile() | logic.InList() | logic.Compare():
                value = value.reading(self._compared(expr, values))
            case logic.Apply(function=Builtin.TOP):
                value = self.cards_of(value, Part.TOP)
            case logic.Apply(function=Builtin.CARDS_IN):
                value = self.cards_of(value, Part.ALL)
            case logic.Apply(function=Builtin.BOTTOM):
                value = self.cards_of(value, value.key)
            case logic.Apply(function=Builtin.FIRST | Builtin.LAST | Builtin.ITEM):
                value = some_of(value, value.key)
            case logic.Apply(function=Builtin.RANDOM):
                self.dependent_chance.update([expr] * self.reads_secrets(values))
                luck = [Read(SecretCell(CHANCE, expr))] * (expr in self.chance.confidants)
                value = evolve(some_of(value, expr).reading(luck), key=expr)
                if Loose.LISTED in value.homes:
                    value = evolve(value, homes=lost(CARD), behind=self.untraced(expr).union(value.cards))
        if expr.type.innermost in (CARD, PILE):
            return evolve(value, is_pile=expr.type.innermost == PILE)
        return Value(value.key, value.reads)

    def _key(self, expr: Expr, operands: list[Hashable]) -> Hashable:
        key = self._keys.setdefault((expr.outline, *operands), object())
        if key not in self._causes:
            own: set[Hashable] = {("state", expr.variable)} if isinstance(expr, logic.StateOf) else set()
            self._causes[key] = own.union(*(self._causes.get(one, {one}) for one in operands))
        if expr.type in (PLAYER, PILE) or (isinstance(expr, logic.StateOf) and expr.key):
            self.deciding |= self._causes[key]
        if not self.now.varying.isdisjoint(operands):
            self.now.varying.add(key)
        is_seat = logic.argument_of(Builtin.PLAYER_IN_SEAT, expr) and self._lasting.issuperset(operands)
        if is_seat or isinstance(expr, logic.Literal):
            self._lasting.add(key)
        return key

    def outdate(self, cause: Hashable, *, with_shown: bool = True) -> None:
        """Its value changes. So what is worked out from it may be another player or cell from now on."""

        def new(key: Hashable) -> Hashable:
            return ("earlier", key) if cause in self._causes.get(key, {key}) else key

        self.now.rename(new, with_shown=with_shown)

    def cards_of(self, value: Value, part: Hashable) -> Value:
        """Of piles, that part as it lies now. Cards stay as they are."""
        if not value.is_pile:
            return value
        parts = (evolve(pile, part=part) for pile in value.piles)
        return Value(value.key, value.reads, frozenset(some.seen_by(self.now.seers(some)) for some in parts))

    def _state(self, expr: logic.StateOf, value: Value, holder: Hashable, key: Hashable = None) -> Value:
        cell = SecretCell(expr.variable, holder, key=key)
        if self.game.parts.variables[expr.variable].secret:
            value = value.reading([Read(evolve(cell, seers=self.now.seers(cell)))])
        stored = self.now.names.get(CardsInState(expr.variable), Value(None))
        behind = frozenset(renamed(cards, Who.OWN, holder) for cards in stored.behind)
        return Value(value.key, value.reads, stored.homes | lost(expr.type), behind, stored.is_pile)

    def _compared(self, expr: Expr, values: list[Value]) -> list[Read]:
        """All know which of the cards in sight are the same, and so they do of cards that they can follow."""
        both = merged(None, [self.cards_of(value, Part.ALL) for value in values])
        if Loose.LISTED in both.homes:
            return [Read(cards) for cards in both.cards]
        if Loose.LOST not in both.homes or expr.operands[0].type != CARD:
            return []
        if all(Loose.LOST in value.homes for value in values):
            return [Read(cards, WHICH) for cards in both.cards]
        others = (self.cards_of(value, Part.ALL) for value in values if Loose.LOST not in value.homes)
        return [Read(cards, WHICH) for other in others for cards in other.cards]

    def _collected(self, expr: logic.Comprehension | logic.Leaders) -> Value:
        reads: set[Read] = set()
        for clause in expr.clauses:
            item, test = evolve(self.value(clause.source), key=clause.name.number), clause.condition
            tests = list(test.parts if isinstance(test, logic.And) else filter(None, [test]))
            for part in tests[:]:
                # Those of a set that lie in a pile are that pile's cards.
                if isinstance(part, logic.InPile) and logic.is_local(part.card, clause.name.number):
                    pile = self.cards_of(self.value(part.pile), Part.ALL)
                    item = evolve(item.reading(pile.reads), homes=pile.homes)
                    tests.remove(part)
            is_filtered = tests or isinstance(expr, logic.Leaders)
            self.now.names[clause.name.number] = some_of(item, expr) if is_filtered else item
            reads |= item.reads
            for part in tests:
                rules_out = isinstance(part, logic.Not) and isinstance(part.operand, logic.InPile)
                reads.update(evolve(read, is_absence=rules_out) for read in self.value(part).reads)
        if isinstance(expr, logic.Leaders):
            reads |= self.value(expr.score).reads
        found = self.value(expr.clauses[0].name if isinstance(expr, logic.Leaders) else expr.element)
        for clause in expr.clauses:
            self.now.names.pop(clause.name.number, None)
        return evolve(found.reading(reads), key=expr)


def some_of(value: Value, part: Hashable) -> Value:
    """To show or move these cards is not to show or move all of their pile."""
    whole = set() if value.is_pile else {home for home in value.piles if home.part is Part.ALL}
    return evolve(value, homes=value.homes.difference(whole).union(evolve(home, part=part) for home in whole))


def renamed(cards: PilePart, old: Hashable, new: Hashable) -> PilePart:
    """With another key for a player."""
    seers = frozenset(new if seer == old else seer for seer in cards.seers)
    return evolve(cards, holder=new if cards.holder == old else cards.holder, seers=seers)


def by_chance(source: Hashable) -> Value:
    return Value(source, frozenset([Read(SecretCell(CHANCE, source))]))


def lost(of: Type) -> frozenset[PilePart | Loose]:
    """State and an event's slot may hold a card for any time."""
    return frozenset([Loose.LOST] if of.innermost == CARD else [])
