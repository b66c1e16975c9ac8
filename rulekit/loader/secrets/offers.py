"""Works out how each choice may show its options, and which statements hang on what is hidden."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain

from attrs import field, frozen

from rulekit.base.stack import room_for
from rulekit.loader.secrets.chance import secret_target
from rulekit.loader.secrets.knowledge import (
    ALL,
    ANYWHERE,
    EVERYBODY,
    WHOLE,
    Lying,
    Read,
    Token,
    Value,
    common,
)
from rulekit.loader.secrets.reader import RuleReader
from rulekit.loader.secrets.values import ABSENCE, FACE, LUCK, UNKNOWN, WHICH, Pass
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Expr, Stmt, statements_in
from rulekit.model.types import CARD, PLAYER

# For the deepest blocks, events, expressions and defines that are read inside each other.
_FRAMES = 20_000


class Offer(Enum):
    PLAIN = auto()  # a card shows its place, and what the chooser sees of it there
    NAMED = auto()  # a card shows its face and not its place, and all are told which was named
    BY_FACE = auto()  # the same, for the chooser alone
    UNPLACED = auto()  # a hidden card shows neither
    BLIND = auto()  # no option shows, as they are worked out from what the chooser may not see

    @property
    def shows_faces(self) -> bool:
        return self in (Offer.NAMED, Offer.BY_FACE)


@frozen
class Dependence:
    """What hangs on something that not every player may see.

    Of the `statements`, it is whether they run, and for a choice or a `sees` also who takes part and what is
    shown. Of the `choices`, it is what is offered, and to whom in a race. Of `chance`, it is the list, or
    for a secret result whether it is asked for. Of the choices `by_lot`, even how many options there are is
    hidden from the chooser. With `boxes`, so is how many cards of each set are in the box. The choices
    `from_sets` offer cards by their names, which shows nothing of their state.

    The expressions in `reading` have a secret part. The `counters` are the state for `times` that counts a
    secret. Who is shown a card by one of the `unplaced` statements cannot tell it from its twin. With
    `backs`, the back of a card that a rule mentions may tell where that card lies.
    """

    statements: frozenset[Stmt]
    choices: frozenset[str]
    chance: frozenset[Hashable]
    by_lot: frozenset[str]
    boxes: bool
    from_sets: frozenset[str]
    reading: frozenset[Expr]
    counters: frozenset[int]
    unplaced: frozenset[Stmt]
    backs: bool


@frozen
class _Rules:
    """Copies of a game that differ only in what surrounds its rules are read once."""

    game: Game = field(eq=lambda game: (id(game.rules), id(game.defines), id(game.parts), game.players))


def _read(game: Game) -> "_Reader":
    return _read_once(_Rules(game))


@lru_cache(maxsize=8)
@room_for(_FRAMES)
def _read_once(rules: _Rules) -> "_Reader":
    reader = _Reader(game := rules.game)
    if game.parts.cards or any(variable.secret for variable in game.parts.variables):
        reader.read()
    return reader


def _deciding(expr: Expr) -> Sequence[Expr]:
    """The parts that decide whether another is worked out, or how often."""
    match expr:
        case logic.Conditional():
            return [expr.condition]
        case logic.And() | logic.Or():
            return expr.parts[:-1]
        case logic.Comprehension() | logic.Leaders():
            return [part for clause in expr.clauses for part in (clause.source, clause.condition) if part]
    return ()


@lru_cache(maxsize=8)
def dependence(game: Game) -> Dependence:
    reader = _read(game)
    forks = (expr for expr in reader.reading if not reader.reading.isdisjoint(_deciding(expr)))
    operands = chain(forks, *(found.operands for found in reader.dependent))
    parts = (part for operand in operands for part in operand.walk())
    chance = {*reader.chance.confidants}.intersection(
        chain(reader.dependent, parts)
    ) | reader.dependent_chance
    statements, choices = frozenset(reader.dependent), frozenset(reader.dependent_choices)
    return Dependence(
        statements,
        choices,
        frozenset(chance),
        frozenset(reader.by_lot),
        reader.hides_boxes,
        frozenset(reader.from_sets),
        frozenset(reader.reading),
        reader.counters,
        frozenset(reader.unplaced),
        reader.hides_backs,
    )


@lru_cache(maxsize=8)
def offers(game: Game) -> Mapping[str, Offer]:
    """By the name of the choice. Where several have one name, it shows only what all of them may."""
    return {name: _safest(_read(game).offers[name]) for name in game.choices}


def _safest(alike: set[Offer]) -> Offer:
    if len(alike) <= 1:
        return next(iter(alike), Offer.PLAIN)
    if Offer.BLIND in alike:
        return Offer.BLIND
    return Offer.BY_FACE if all(offer.shows_faces for offer in alike) else Offer.UNPLACED


class _Reader(RuleReader):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.offers = defaultdict[str, set[Offer]](set)
        self.by_lot: set[str] = set()
        self.from_sets: set[str] = set()

    def found(self) -> object:
        return super().found(), {name: _safest(self.offers[name]) for name in self.game.choices}

    def choice(self, choice: logic.Choose) -> None:
        chooser, before = self.value(choice.player), self.now.copy()
        self.dependent.update([choice] * bool(self.secrets([chooser])))
        # Whoever is asked knows who is.
        own = frozenset([chooser.token] * bool(chooser.reads))
        self.now.show(chooser.token, WHOLE, own)
        options = self._options(choice, chooser.token)
        self.dependent_choices.update([choice.choice] * bool(self.secrets([options])))
        self.offers[choice.choice].add(offer := self._offer(choice, chooser.token, options))
        if offer is Offer.BLIND and (choice.counts or not isinstance(choice.options, logic.ListOf)):
            self.by_lot.add(choice.choice)
        self.now.names[choice.local] = self._chosen(choice, chooser.token, options)
        self.now.show(chooser.token, WHOLE, ALL if own and not choice.secret else own)
        self.block(choice.body)
        taken, self.now = self.now, before
        self.block(choice.orelse)
        self.now.join(taken)

    def _options(self, choice: logic.Choose, chooser: Token) -> Value:
        """With all that decides which answers there are."""
        options = self.value(choice.options)
        self.now.names[choice.local] = options._replace(token=Token())
        others = (*choice.counts, *filter(None, [choice.condition]))
        options = options.reading(read for part in others for read in self.value(part).reads)
        if choice.counts and len({some.listed for some in options.cards}) > 1:
            # A card that is there twice is offered once.
            options = options.reading(self.compared(options, options))
        # Under a test inside a loop, what changes with each pass tells in which one the test held.
        passes = {read: read.sort.since for read in options.reads if isinstance(read.sort, Pass)}
        since = [began for read, began in passes.items() if not self.knows(chooser, read)]
        options = options._replace(reads=options.reads.difference(passes))
        return options.reading(self.steering(min(since)) if since else ())

    def _chosen(self, choice: logic.Choose, chooser: Token, options: Value) -> Value:
        offer, token, own = _safest(self.offers[choice.choice]), Token(), frozenset([chooser])
        chosen = self.picked(options, token)
        if offer is Offer.BLIND:
            return chosen.reading([UNKNOWN._replace(ids=frozenset([token]))])
        if offer is Offer.NAMED:
            return chosen._replace(cards=options.cards)

        def known(some: Lying) -> Lying:
            seers = own if offer.shows_faces else common(own, some.seers) if offer is Offer.PLAIN else ()
            one = Lying(some.pile, some.side, some.holder, seers=self.onlookers(some))
            followers = one.seers.union(own if offer is Offer.PLAIN else ())
            return one._replace(seers=one.seers.union(seers), followers=followers)

        if not options.is_pile:
            chosen = chosen._replace(cards=options.changed(known).cards)
        # Several keep the order of their list, which the others are not told.
        chosen = chosen.reading([Read(WHICH, seers=own)] if choice.counts and self.secrets([options]) else [])
        return chosen.reading([Read(LUCK, seers=self.owner(chooser))] * choice.secret)

    def _is_aloud(self, choice: logic.Choose, options: Value) -> bool:
        """Whether the card is only named, and to hear which does not give away what the chooser holds."""

        def keeps(found: Stmt) -> bool:
            if isinstance(found, logic.SetTo | logic.AddTo):
                is_open = isinstance(found.target, logic.StateOf) and not secret_target(self.game, found)
                return not is_open or found.target.type == CARD
            return isinstance(found, logic.Put | logic.PutAll | logic.Announce | logic.Sees)

        tells = any(read.sort != ABSENCE for read in self.secrets([options]))
        return not (choice.secret or tells or any(map(keeps, statements_in(choice.body))))

    def _is_anothers(self, some: Lying, chooser: Token) -> bool:
        is_held = some.pile != ANYWHERE and self.game.parts.piles[some.pile].holder == PLAYER
        return is_held and self.owner(some.holder).isdisjoint([chooser, EVERYBODY])

    def _offer(self, choice: logic.Choose, chooser: Token, options: Value) -> Offer:
        cards = options.cards if choice.options.type.item == CARD else frozenset()
        # To pick fitting cards out of a pile that is no other player's is to search it, which shows them.
        sources = {some.source for some in cards if not self._is_anothers(some, chooser)}
        search = {r for r in options.reads if r.sort in (FACE, ABSENCE) and not sources.isdisjoint(r.ids)}
        if not all(self.knows(chooser, read) for read in options.reads - search):
            return Offer.BLIND
        if cards and all(some.listed for some in cards):
            self.from_sets.add(choice.choice)
            return Offer.NAMED if self._is_aloud(choice, options) else Offer.BY_FACE
        if search:
            # That would also show the faces of any other cards among them.
            searched = {one for read in search for one in read.ids}
            if all(c.source in searched or not c.seers.isdisjoint([chooser, EVERYBODY]) for c in cards):
                return Offer.BY_FACE
            return Offer.UNPLACED if all(self.knows(chooser, read) for read in search) else Offer.BLIND
        is_followed = all(not some.followers.isdisjoint([chooser, EVERYBODY]) for some in cards)
        return Offer.PLAIN if is_followed else Offer.UNPLACED
