"""What each expression reads, and who knows that."""

from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache, reduce
from itertools import product

from attrs import frozen

from rulekit.loader.secrets.chance import secret_chance
from rulekit.loader.secrets.knowledge import (
    ALL,
    ANYWHERE,
    EVERYBODY,
    HOLDER,
    NOBODY,
    WHOLE,
    Knowledge,
    Lying,
    Read,
    Token,
    Tokens,
    Value,
    common,
    few,
    merged,
    seen,
)
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Effect, Expr, Fact, any_has
from rulekit.model.types import CARD, GAME, PILE, PLAYER, Type

# Parts of the rules to read in one game. After that, nothing more is followed or read again.
_MOST_PARTS = 200_000
# What has a version, besides each pile and each piece of state. Every statement that acts changes the WORLD.
WORLD, ORDER, TURN, DICE = "world", "order of play", "whose turn", "hidden dice"
# Sorts of reads: a face, whether cards are the same, that a card is not in a pile, and secret chance.
FACE, WHICH, ABSENCE, LUCK = "face", "which", "absence", "luck"
_SEARCH = "search"
UNKNOWN = Read("unknown")
# In what each player was shown: that player.
EACH = Token(0)

# These hang on their operands alone.
_PURE = {
    *(logic.Literal, logic.ListOf, logic.Range, logic.Join, logic.Not, logic.And, logic.Or, logic.Negate),
    *(logic.Conditional, logic.Compare, logic.InList, logic.InRange, logic.Arithmetic, logic.ColumnOf),
    *(logic.ForSeat, logic.Held, Fact.PLAYERS, Builtin.ABS, Builtin.ALL, Builtin.ANY, Builtin.DISTINCT),
    *(Builtin.FIRST, Builtin.ITEM, Builtin.LAST, Builtin.LENGTH, Builtin.MAX, Builtin.MIN, Builtin.SUM),
    *(Builtin.REVERSED, Builtin.SORTED, Builtin.PAWN_OWNER, Builtin.PAWNS_OF, Builtin.PLAYER_IN_SEAT),
    *(Builtin.SEAT_NUMBER, Builtin.SPACE_NUMBER, Builtin.SPACE_NUMBERED),
}


@frozen
class Pass:
    """The sort of a read of which pass it is, of a loop that began then. It is secret only under a test."""

    since: int


def in_state(variable: int) -> Hashable:
    """Its version goes by this, and so do the cards or piles that it holds."""
    return "state", variable


class Evaluator:
    def __init__(self, game: Game) -> None:
        self.game, self.chance, parts = game, secret_chance(game), game.parts
        self.parts_left = _MOST_PARTS
        self.sides = sorted({"front", *(column.side for column in parts.card_columns.values())})
        # For each pile, the first of that name.
        firsts: dict[Hashable, int] = {}
        self._first = [firsts.setdefault((p.name, p.holder, p.is_box), n) for n, p in enumerate(parts.piles)]
        self.piles = {*self._first}
        self.now = Knowledge({})
        # How many events are under way, each with slots of its own.
        self.depth = 0
        # Each `random` whose list is worked out from a secret.
        self.dependent_chance: set[Expr] = set()
        # Each expression of which some part is a secret, even if the whole has been shown.
        self.reading: set[Expr] = set()
        self._secrets_met = 0
        # The state for `times` whose counting hangs on a secret.
        self.counters: frozenset[int] = frozenset()
        # The piles in which a card may lie below the top without ever having been on top as it is now.
        self.mixed: set[int] = set()
        # The piles from which a card may be taken that not all can follow.
        self.stirred: set[int] = set()
        self._has_twins = len({card.face for card in parts.cards}) < len(parts.cards)
        dice = [cards for cards in parts.card_sets.values() if cards.faces]
        self._dice = {die for cards in dice for die in cards.cards}
        # The piles in which a die may ever lie.
        self.dice_piles = {self._first[cards.box] for cards in dice if not self._has_pile(cards.name)}
        names = {cards.name for cards in dice}
        self.dice_piles |= {self._first[n] for n, pile in enumerate(parts.piles) if pile.starts_with in names}
        self.boxed = [cards for cards in parts.card_sets.values() if not self._has_pile(cards.name)]
        # Whether to count the cards of each set in the box may tell the set of a hidden card.
        self.hides_boxes = False
        # Whether to tell the back of a card that a rule mentions may tell where it lies.
        self.hides_backs = False
        self._tokens: dict[Hashable, Token] = {}

    def _has_pile(self, cards: str) -> bool:
        return any(pile.starts_with == cards for pile in self.game.parts.piles)

    # ---- Tokens

    def token(self, head: Hashable, *parts: Token) -> Token:
        if (found := self._tokens.get((head, parts))) is None:
            found = self._tokens[head, parts] = Token(max((p.born for p in parts), default=0), head, parts)
        return found

    def every(self, values: Iterable[int] | None) -> Token:
        """Stands for each of them at once, and with None for each player."""
        return self.token(("every", None if values is None else frozenset(values)))

    def _every_holder(self, of: Type) -> Token:
        return self.every(None if of == PLAYER else self.game.parts.rows_of(of) if of.is_kind else [-1])

    def replaced(self, token: Token, old: Token, new: Token, depth: int = 4) -> Token:
        if token is old or not (depth and token.parts):
            return new if token is old else token
        return self.token(token.head, *(self.replaced(part, old, new, depth - 1) for part in token.parts))

    def name(self, number: int | None) -> Hashable:
        return (self.depth, number) if number is not None and number < logic.FIRST_FREE_LOCAL else number

    # ---- Who knows

    def knows(self, player: Token, read: Read) -> bool:
        if EVERYBODY in read.seers or player in read.seers:
            return True
        own = (self.replaced(one, player, EACH) for one in read.ids)
        return not self.now.seers([*read.ids, *own], read.side).isdisjoint([player, EVERYBODY])

    def secrets(self, values: Iterable[Value]) -> frozenset[Read]:
        reads = (read for value in values for read in value.reads)
        return frozenset(
            read for read in reads if not (isinstance(read.sort, Pass) or self.knows(EVERYBODY, read))
        )

    def owner(self, holder: Token | None) -> Tokens:
        return ALL if self.game.players[-1] == 1 else frozenset([holder] if holder else [])

    def onlookers(self, some: Lying, *, is_top: bool = False) -> Tokens:
        """Those who see such cards where they lie."""
        if some.pile == ANYWHERE:
            return NOBODY if self.hides(self.piles) else ALL
        sight = self.game.parts.piles[some.pile].sight
        if sight == "up" or (sight == some.side and (is_top or some.pile in self.now.most)):
            return ALL
        return self.owner(some.holder) if sight == "owner" else NOBODY

    def hides(self, piles: set[int]) -> bool:
        return any(self.game.parts.piles[pile].sight != "up" for pile in piles)

    def mention(self, value: Value, *, is_secret: bool) -> None:
        """Notes that players are told of one of these cards. `is_secret` says that a secret picks it."""
        for some in () if value.is_pile else value.cards:
            may_show = some.pile == ANYWHERE or self.game.parts.piles[some.pile].sight == "back"
            self.hides_backs |= may_show and (is_secret or EVERYBODY not in some.followers)

    def picked(self, cards: Value, token: Token) -> Value:
        """One of them is told as it lies. To know them all is not to know which."""

        def one(some: Lying) -> Lying:
            seers = self.onlookers(some)
            return Lying(some.pile, some.side, some.holder, NOBODY, seers, seers)

        return (
            Value(token, cards=cards.cards, is_pile=True)
            if cards.is_pile
            else Value(token, cards=frozenset(map(one, cards.cards)))
        )

    def by_place(self, value: Value) -> Value:
        """It hangs on the order of a list, which a search through the whole list does not show."""

        def narrowed(one: Token) -> Token:
            return self.token(_SEARCH, one, value.token) if one.head == _SEARCH else one

        reads = frozenset(read._replace(ids=frozenset(map(narrowed, read.ids))) for read in value.reads)
        return value._replace(reads=reads).changed(
            lambda c: c._replace(source=c.source and narrowed(c.source))
        )

    def anything(self, of: Type) -> Value:
        cards = [Lying(ANYWHERE, side) for side in self.sides if of.innermost in (CARD, PILE)]
        return Value(Token(), frozenset([UNKNOWN]), frozenset(cards), of.innermost == PILE)

    # ---- Expressions

    def value(self, expr: Expr) -> Value:
        self.parts_left -= 1
        met, value = self._secrets_met, self._value(expr)
        if value.reads and (seers := self.now.shown.get((value.token, WHOLE))):
            value = value._replace(reads=frozenset(seen(read, seers) for read in value.reads))
        self._secrets_met += bool(value.reads and self.secrets([value]))
        if self._secrets_met > met:
            self.reading.add(expr)
        if value.reads and expr.type == PLAYER:
            # Who learns which player it is need not know how that one was picked.
            reads = (r._replace(ids=r.ids | {value.token}) if r.side == WHOLE else r for r in value.reads)
            return Value(value.token, frozenset(reads))
        if expr.type.innermost == CARD:
            return self.among(value._replace(is_pile=False), value.token)
        if expr.type.innermost == PILE:
            return value._replace(is_pile=True)
        return Value(value.token, value.reads) if value.cards else value

    def among(self, value: Value, token: Token) -> Value:
        def noted(some: Lying) -> Lying:
            return seen(some._replace(ids=some.ids | {token}), self.now.seers([token], some.side))

        return value.changed(noted)

    def _value(self, expr: Expr) -> Value:
        versions = self.now.versions
        match expr:
            case logic.LocalName():
                return self.now.names.get(self.name(expr.number)) or self.anything(expr.type)
            case logic.Status(fact=Fact.CURRENT_PLAYER):
                return Value(versions[TURN])
            case logic.Comprehension() | logic.Leaders():
                return self._collected(expr)
        values = [self.value(operand) for operand in expr.operands]
        kind = getattr(expr, "function", None) or getattr(expr, "fact", None) or type(expr)
        when = (
            [] if kind in _PURE else [versions[ORDER if kind in (Builtin.NEXT, Builtin.PREVIOUS) else WORLD]]
        )
        value = merged(self.token(expr.outline, *(one.token for one in values), *when), values)
        match expr:
            case logic.Present():
                return values[0]
            case logic.Literal():
                return self._literal(expr, value)
            case logic.UseDefine():
                return self._defined(expr, values)
            case logic.Held() if expr.type == PILE:
                return self._pile(expr.first, values[0])
            case logic.StateOf():
                return self._state(expr, value, values)
            case logic.TokensOf() if values[0].cards:
                # All see on which place tokens lie, but not always where a card does.
                fronts = (some for some in values[0].cards if some.side == "front")
                reads = (Read(WHICH, seers=some.followers | self.onlookers(some)) for some in fronts)
                return Value(value.token, value.reads).reading(reads)
            case logic.ColumnOf() | logic.FaceOf() if values[0].cards:
                column = self.game.parts.card_columns.get(expr.column)
                return self._face(value.token, values[0], column.side if column else "front")
            case logic.InPile() | logic.InList() | logic.Compare():
                value = self.by_place(value) if expr.operands[0].type.item else value
                return value.reading(self.compared(values[0], self.cards_of(values[1])))
            case logic.Apply(function=Builtin.DISTINCT):
                return value.reading(self.compared(value, value))
            case logic.Apply(function=Builtin.CARDS_IN | Builtin.TOP | Builtin.BOTTOM):
                return self.cards_of(values[0], expr.function)
            case logic.Apply(function=Builtin.FIRST | Builtin.LAST | Builtin.ITEM):
                return self.by_place(value)
            case logic.Apply(function=Builtin.RANDOM):
                self.dependent_chance.update([expr] * bool(self.secrets(values)))
                self.mention(value, is_secret=False)
                luck = self.luck(expr)
                return self.picked(value, luck.token).reading(value.reads | luck.reads)
        if self.hides_boxes and counts_box(self.game, expr):
            return value.reading([UNKNOWN])
        if kind in _PURE or kind is Builtin.PILE_SIZE:
            return value
        # What is left hangs on open things, unless it has to do with cards in a way that is not listed above.
        if value.cards or expr.type.innermost in (CARD, PILE) or any_has(Effect.ASKS_CHANCE, [expr]):
            return self.anything(expr.type)
        return value

    def luck(self, source: Expr | logic.Roll) -> Value:
        token = Token()
        if source not in self.chance.confidants and source not in self.dependent_chance:
            return Value(token)
        player = None if source in self.dependent_chance else self.chance.confidants[source]
        seers = self.owner(None)
        if player and not any_has(Effect.ASKS_CHANCE, self.game.with_defines(player.walk())):
            seers = self.owner(self.value(player).token)
        return Value(token, frozenset([Read(LUCK, WHOLE, frozenset([token]), seers)]))

    def _literal(self, expr: logic.Literal, value: Value) -> Value:
        if expr.value is None or expr.type.innermost not in (CARD, PILE):
            return value
        items = expr.value if expr.type.item else [expr.value]
        if expr.type.innermost == PILE:
            return merged(value.token, [self._pile(self._first[pile], Value(Token())) for pile in items])
        cards = []
        if not self._dice.issuperset(items):
            sets = {self.token(self.game.parts.cards[card].set_name) for card in items}
            cards += [
                Lying(ANYWHERE, side, one, seers=ALL, listed=True) for one in sets for side in self.sides
            ]
        if not self._dice.isdisjoint(items):
            # Dice go by their places, unless those would tell the hidden dice of one set from the others.
            for pile, side in product(self.dice_piles, self.sides):
                seers = self.onlookers(Lying(pile, side))
                is_placed = self._dice.issubset(items) or self.game.parts.piles[pile].is_box
                cards.append(Lying(pile, side, seers=seers, followers=ALL if is_placed else seers))
        return value._replace(cards=frozenset(cards))

    def _defined(self, use: logic.UseDefine, arguments: list[Value]) -> Value:
        if self.parts_left <= 0:
            is_open = use.define not in defines_about_secrets(self.game)
            return merged(Token(), arguments) if is_open else self.anything(use.type)
        define = self.game.defines[use.define]
        outer = self.now.names
        self.now.names = {**outer, **dict(zip(map(self.name, define.parameters), arguments, strict=True))}
        value, self.now.names = self.value(define.body), outer
        return value

    def _pile(self, first: int, holder: Value) -> Value:
        places = frozenset(Lying(first, side, holder.token) for side in self.sides)
        return Value(self.token((PILE, first), holder.token), holder.reads, places, is_pile=True)

    def parts_of(self, pile: Token, part: Builtin) -> list[Token]:
        """That part of the pile as it lies now, and then what else has its cards."""
        ways = dict.fromkeys([part, Builtin.CARDS_IN])
        match pile.head:
            case (of, int(first)) if of == PILE:
                holders = pile.parts[0], self._every_holder(self.game.parts.piles[first].holder)
                now = self.now.versions[PILE, first]
                return [self.token((way, first), holder, now) for way in ways for holder in holders]
        return [self.token(way, pile, self.now.versions[WORLD]) for way in ways]

    def cards_of(self, pile: Value, part: Builtin = Builtin.CARDS_IN) -> Value:
        """Cards stay as they are."""
        if not pile.is_pile:
            return pile
        ids = self.parts_of(pile.token, part)

        def lying(place: Lying) -> Lying:
            # In a pile that is never mixed, every card has been on top.
            is_top = part is Builtin.TOP or not (place.pile in self.mixed or ANYWHERE in self.mixed)
            seers = self.onlookers(place, is_top=is_top)
            sight = "" if place.pile == ANYWHERE else self.game.parts.piles[place.pile].sight
            source = self.token(_SEARCH, ids[0]) if not seers and sight in ("down", "front", "back") else None
            seers |= self.now.seers(ids, place.side)
            return Lying(place.pile, place.side, place.holder, frozenset(ids), seers, ALL, source=source)

        return Value(ids[0], pile.reads, frozenset(map(lying, pile.cards)))

    def cells(self, variable: int, holder: Token, key: Token | None) -> list[Token]:
        """That cell as it is now, and then the rows of cells that have it."""
        state = self.game.parts.variables[variable]
        ways = [(holder, self._every_holder(state.holder))]
        ways += [(key, self.every(None if state.each == PLAYER else state.keys))] if key else []
        now = self.now.versions[in_state(variable)]
        return [self.token(in_state(variable), *way, now) for way in product(*ways)]

    def _state(self, expr: logic.StateOf, value: Value, operands: list[Value]) -> Value:
        state, holder = self.game.parts.variables[expr.variable], operands[0].token
        ids = self.cells(expr.variable, holder, operands[1].token if expr.key else None)
        # The state of a card tells which card it is.
        faces = (self._face(ids[0], one, "front").reads for one in operands if one.cards)
        value = Value(ids[0], value.reads).reading(read for reads in faces for read in reads)
        if state.holder == CARD:
            # To know a card by its name is not to have seen how it has changed.
            named = (c for c in operands[0].cards if c.side == "front" and (c.listed or c.pile == ANYWHERE))
            value = value.reading(Read(UNKNOWN.sort, c.side, c.ids, self.onlookers(c)) for c in named)
        if expr.variable in self.counters:
            return value.reading([UNKNOWN])
        if state.secret:
            seers = self.owner(holder) | self.now.seers(ids, WHOLE)
            value = value.reading([Read(expr.variable, WHOLE, frozenset(ids), seers)])
        if not (kept := self.now.names.get(in_state(expr.variable))):
            return value

        def taken(some: Lying) -> Lying:
            seers = some.seers - {HOLDER} | ({holder} if HOLDER in some.seers else NOBODY)
            # The view shows the card of some state wherever it shows that card.
            seers |= NOBODY if state.secret else self.onlookers(some)
            return some._replace(seers=seers, followers=NOBODY, keeper=None)

        token = kept.token if state.holder == GAME and not expr.key else value.token
        return Value(token, value.reads, kept.changed(taken).cards)

    def _face(self, token: Token, card: Value, side: str) -> Value:
        """Who is shown the card need not know how it was picked."""
        seers = self.now.seers([card.token], side)
        picking = (seen(read, seers) for read in card.reads)
        faces = (Read(FACE, side, some.sought, some.seers) for some in card.cards if some.side == side)
        return Value(token, few([*picking, *faces]))

    def compared(self, left: Value, right: Value) -> Iterator[Read]:
        """To tell whether cards are the same, one must know where both lie, or the faces of both.

        Where cards have twins, a face counts only while it is in sight.
        """
        for one, other in product(left.cards, right.cards) if not left.is_pile else ():
            followers = common(one.followers, other.followers)
            if one.side == other.side == "front" and EVERYBODY not in followers:
                sort = FACE if one.listed or other.listed else WHICH
                for some in one, other:
                    if sort == WHICH and self._has_twins:
                        yield Read(
                            sort,
                            "front",
                            NOBODY,
                            common(some.seers, self.onlookers(some, is_top=True)) | followers,
                        )
                    else:
                        yield Read(sort, "front", some.sought, some.seers | followers)

    def _collected(self, expr: logic.Comprehension | logic.Leaders) -> Value:
        values, outer = list[Value](), self.now.names
        self.now.names = dict(outer)
        for clause in expr.clauses:
            values.append(source := self.value(clause.source))
            item, test = source._replace(token=self.token(clause, source.token)), clause.condition
            for part in test.parts if isinstance(test, logic.And) else filter(None, [test]):
                self.now.names[clause.name.number] = item
                is_listed = isinstance(clause.source, logic.Literal) and any(
                    EVERYBODY not in some.followers for some in item.cards
                )
                is_listed |= bool(item.cards) and all(some.listed for some in item.cards)
                if (
                    is_listed
                    and isinstance(part, logic.InPile)
                    and logic.is_local(part.card, clause.name.number)
                ):
                    values.append(found := self._in_pile(clause.source, self.value(part.pile)))
                    item = item._replace(cards=found.cards)
                    continue
                found = self.value(part)
                if isinstance(part, logic.Not) and isinstance(part.operand, logic.InPile):
                    reads = (
                        read._replace(sort=ABSENCE) if read.sort == FACE else read for read in found.reads
                    )
                    found = found._replace(reads=frozenset(reads))
                values.append(found)
            self.now.names[clause.name.number] = item
        if isinstance(expr, logic.Leaders):
            values.append(self.value(expr.score))
        values.append(
            found := self.value(expr.clauses[0].name if isinstance(expr, logic.Leaders) else expr.element)
        )
        self.now.names = outer
        whole = merged(self.token(expr, *(value.token for value in values)), values)
        repeats = self.compared(found, found) if isinstance(expr, logic.Leaders) else ()
        return found._replace(token=whole.token, reads=whole.reads).reading(repeats)

    def _in_pile(self, listed: Expr, pile: Value) -> Value:
        """Those of a set that lie in a pile are its cards, in an order that hangs on their faces."""
        cards = self.cards_of(pile)
        if not (isinstance(listed, logic.Literal) and len({*listed.value}) == len(self.game.parts.cards)):
            cards = cards.reading(
                Read(WHICH, c.side, c.ids, c.seers) for c in cards.cards if c.side == "front"
            )
        return cards.changed(lambda some: some._replace(followers=some.seers))


def counts_box(game: Game, expr: Expr) -> bool:
    pile = logic.argument_of(Builtin.PILE_SIZE, expr)
    return isinstance(pile, logic.Literal) and pile.value is not None and game.parts.piles[pile.value].is_box


def knowing_all(many: Iterable[Tokens]) -> Tokens:
    return reduce(common, many, ALL)


@lru_cache(maxsize=8)
def defines_about_secrets(game: Game) -> set[int]:
    found: set[int] = set()
    # A define comes after those that it uses.
    for number, define in enumerate(game.defines):
        found.update([number] * about_secrets(game, define.body.walk(), found))
    return found


def about_secrets(game: Game, parts: Iterable[Expr], defines: set[int]) -> bool:
    def is_secret(part: Expr) -> bool:
        if isinstance(part, logic.UseDefine):
            return part.define in defines
        return isinstance(part, logic.StateOf) and game.parts.variables[part.variable].secret

    return any(part.type.innermost == CARD or is_secret(part) for part in parts)
