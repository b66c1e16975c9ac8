"""Works out how each choice may show its options, and which statements hang on what is hidden."""

from collections.abc import Hashable, Iterable, Mapping
from enum import Enum, auto
from functools import lru_cache
from itertools import chain

from attrs import evolve, frozen

from rulekit.loader.secrets.chance import secret_chance, secret_target
from rulekit.model import logic
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import Builtin, Effect, Expr, Fact, Stmt, any_has, statements_in
from rulekit.model.types import CARD, PILE, PLAYER, Type

# Parts of expressions to follow into defines in one game, so that the work stays linear.
_MOST_PARTS = 200_000
_ON_TURN = "on turn"
# In place of the number of some state: a result of secret chance.
_CHANCE = -1
# State by its number, or a pile and whether only its top card; and the viewer, or None for anybody.
_Showing = tuple[int | tuple[int, bool], Hashable]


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
class _Cards:
    """The cards of a pile, or its top one. `pile` is the first of that name. `holder` says whose it is."""

    pile: int
    holder: Hashable
    is_top: bool = False


@frozen
class _Read:
    """Of secret state by its number, or of cards. Without a `side`, it is only which cards they are."""

    of: int | _Cards
    holder: Hashable
    side: str = ""
    # Whether it only rules these cards out.
    is_absence: bool = False


class _Loose(Enum):
    """Cards that are not taken from a pile as it lies."""

    LISTED = auto()  # from a set of cards, so all know which they are
    MOVED = auto()  # in the open, so all know where they are
    LOST = auto()  # nobody need know either


@frozen
class _Value:
    """Equal keys are the same value. `homes` is where its cards come from.

    `behind` has the piles that still hide the faces of those that have moved unseen.
    """

    key: Hashable
    reads: frozenset[_Read] = frozenset()
    homes: frozenset[_Cards | _Loose] = frozenset()
    behind: frozenset[_Cards] = frozenset()

    @property
    def piles(self) -> list[_Cards]:
        return [home for home in self.homes if isinstance(home, _Cards)]

    def reading(self, reads: Iterable[_Read]) -> "_Value":
        return evolve(self, reads=self.reads.union(reads))


@frozen
class Dependence:
    """What hangs on something that not every player may see.

    Of the `statements`, it is whether they run, and for a choice or a `sees` also who takes part and what is
    shown. Of the `choices`, it is what is offered.
    """

    statements: frozenset[Stmt]
    choices: frozenset[str]


@lru_cache(maxsize=8)
def _read(game: Game) -> "_Reader":
    reader = _Reader(game, {})
    if game.parts.cards or any(variable.secret for variable in game.parts.variables):
        reader.read()
    if reader.announced:
        reader = _Reader(game, reader.announced)
        reader.read()
    return reader


@lru_cache(maxsize=8)
def dependence(game: Game) -> Dependence:
    reader = _read(game)
    return Dependence(frozenset(reader.dependent), frozenset(reader.dependent_choices))


@lru_cache(maxsize=8)
def offers(game: Game) -> Mapping[str, Offer]:
    """By the name of the choice. Where several have one name, it shows only what all of them may."""
    found: dict[str, set[Offer]] = {name: set() for name in game.choices}
    for choice, offer in _read(game).offers.items():
        found[choice.choice].add(offer)
    return {name: _safest(alike) for name, alike in found.items()}


def _safest(alike: set[Offer]) -> Offer:
    if len(alike) <= 1:
        return next(iter(alike), Offer.PLAIN)
    if Offer.BLIND in alike:
        return Offer.BLIND
    return Offer.BY_FACE if all(offer.shows_faces for offer in alike) else Offer.UNPLACED


class _Reader:
    def __init__(self, game: Game, slots: Mapping[tuple[int, int], frozenset[_Cards]]) -> None:
        """`slots` is what an earlier reader found `announced`: the piles that hide an event's card."""
        self._slots = slots
        self.announced: dict[tuple[int, int], frozenset[_Cards]] = {}
        self.dependent: set[Stmt] = set()
        self.dependent_choices: set[str] = set()
        self._walked: set[Stmt] = set()
        self._game, self._piles = game, game.parts.piles
        self.offers: dict[logic.Choose, Offer] = {}
        self.names: dict[int | None, _Value] = {}
        self._assigned: dict[int | None, _Value] = {}
        self._parts_left = _MOST_PARTS
        dice = (cards.cards for cards in game.parts.card_sets.values() if cards.faces)
        self._dice = {die for cards in dice for die in cards}
        self._chance = secret_chance(game)
        self._secret_events = {e.event for e in self._chance.events if isinstance(e, logic.Announce)}
        # What a `sees` further up shows to another than its owner.
        self._shown: set[_Showing] = set()
        # The names that statements bind, unlike the `for` of an expression.
        self._bound: set[int | None] = set()
        self._keys: dict[Hashable, object] = {}

    # ---- Statements

    def read(self) -> None:
        reactions = [reaction for _, reaction in self._game.reactions()]
        guarded = {reaction for reaction in reactions if self._reaction(reaction)}
        # The guard of an `instead of` rule also decides whether the event's other rules run.
        replaced = {reaction.event for reaction in guarded if reaction.timing == "instead"}
        for reaction in reactions:
            if reaction in guarded or (reaction.event in replaced and reaction.timing != "before"):
                self._depend(reaction.body)
        # An event's card may show by the time that a rule reads it, if any of its rules can show cards.
        showing = {
            reaction.event
            for reaction in reactions
            for found in statements_in(reaction.body)
            if isinstance(found, logic.Put | logic.PutAll | logic.Draw | logic.Sees | logic.Announce)
        }
        self.announced = {slot: piles for slot, piles in self.announced.items() if slot[0] not in showing}

    def _depend(self, block: Iterable[Stmt]) -> None:
        """All are told of an open choice that is made, so what follows from it is no secret."""
        for found in block:
            if found not in self._walked:
                self._walked.add(found)
                self.dependent.add(found)
                if isinstance(found, logic.Choose) and not found.secret:
                    self._depend(found.orelse)
                else:
                    self._depend(chain(*found.blocks.values()))

    def _reads_secrets(self, values: Iterable[_Value]) -> bool:
        reads = (read for value in values for read in value.reads)
        return any(read.of == _CHANCE or self._is_hidden(read, _Value(None)) for read in reads)

    def _reaction(self, reaction: Reaction) -> bool:
        """Whether it hangs on a secret that the rule runs at all."""
        slots = self._game.events[reaction.event].slots
        # Another rule ran at another time: who saw is not known, and its cards may have moved since.
        shown: set[_Showing] = {(what, None) for what, _ in self._shown if isinstance(what, int)}
        # A name that is set further down may be read further up, in a loop.
        for _ in range(2):
            self.names, self._shown = {}, set(shown)
            if reaction.event in self._secret_events:
                self.names = {n: _by_chance(n, _lost(slot.type)) for n, slot in enumerate(slots)}
            if slots and slots[0].type == PLAYER:
                self.names[0] = _Value(_ON_TURN)
            for n in range(len(slots)):
                if piles := self._slots.get((reaction.event, n)):
                    self.names[n] = evolve(self.names.get(n) or _Value(n, homes=_lost(CARD)), behind=piles)
            is_guarded = self._reads_secrets(map(self._value, filter(None, [reaction.guard])))
            self.block(reaction.body, frozenset())
        return is_guarded or reaction.event in self._secret_events

    def block(self, block: Iterable[Stmt], steering: frozenset[_Read]) -> None:
        for statement in block:
            if isinstance(statement, logic.Choose):
                self._choice(statement, steering)
                values = []
            else:
                values = [self._value(operand) for operand in statement.operands]
                self._note_dependence(statement, values)
                self._statement(statement, values, steering)
            if isinstance(statement, logic.ForEach | logic.WhileLoop | logic.Repeat):
                for found in statements_in(statement.body):
                    if isinstance(found, logic.Shuffle):
                        self._lose(self._value(found.pile).piles)
            for inner in statement.blocks.values():
                self.block(inner, steering.union(*(value.reads for value in values)))

    def _note_dependence(self, statement: Stmt, values: list[_Value]) -> None:
        if isinstance(statement, logic.Announce):
            for n, value in enumerate(values):
                if statement.slots[n].type == CARD and (piles := self._hiding(value, values[0].key)):
                    self.announced[statement.event, n] = piles.union(
                        self.announced.get((statement.event, n), ())
                    )
        elif isinstance(statement, logic.Sees):
            if isinstance(statement.shown, logic.StateOf):
                values = [values[0], *map(self._value, statement.shown.operands)]
            self.dependent.update([statement] * self._reads_secrets(values))
        elif statement.blocks and self._reads_secrets(values):
            self._depend(chain(*statement.blocks.values()))

    def _hiding(self, card: _Value, subject: Hashable) -> frozenset[_Cards]:
        """The piles that hide it, as they are called in the rules of an event about that player."""
        piles = [home for home in (*card.piles, *card.behind) if not self._was_shown(home)]
        down = (home for home in piles if self._piles[home.pile].sight == "down")
        held = (home for home in piles if self._piles[home.pile].sight == "owner" and home.holder == subject)
        return frozenset([*down, *(evolve(home, holder=_ON_TURN) for home in held)])

    def _was_shown(self, cards: _Cards) -> bool:
        return any(not isinstance(what, int) and what[0] == cards.pile for what, _ in self._shown)

    def _statement(self, statement: Stmt, values: list[_Value], steering: frozenset[_Read]) -> None:
        match statement:
            case logic.Let():
                self._bind(statement.local, values[0])
            case logic.ForEach() | logic.RaceFor():
                self._bind(statement.local, evolve(values[0], key=statement.local))
            case (
                logic.SetTo(target=logic.LocalName() as name) | logic.AddTo(target=logic.LocalName() as name)
            ):
                changed = _merged(statement, values).reading(steering)
                self.names[name.number] = self._assigned[name.number] = changed
            case logic.SetTo() | logic.AddTo() if cell := secret_target(self._game, statement):
                self._keep(values[1], _Read(cell.variable, self._value(cell.holder).key))
            case logic.Roll() if statement in self._chance.confidants:
                self._bind(statement.local, _by_chance(statement, frozenset()))
            case logic.Shuffle():
                self._lose(values[0].piles)
                gone = {(home.pile, is_top) for home in values[0].piles for is_top in (False, True)}
                self._shown = {found for found in self._shown if found[0] not in gone}
            case logic.Draw():
                self._move(values[1].piles, values[2])
                self._bind(statement.local, _Value(statement.local, homes=_tops(values[2])))
            case logic.Put() | logic.PutAll():
                self._move(values[0].piles, values[1])
            case logic.Sees(viewers=logic.ListOf(items=[viewer])):
                self._show(statement.shown, values[1], self._value(viewer).key)
            case logic.Sees():
                self._show(statement.shown, values[1], None)
            case _ if not statement.blocks:
                # What a rule puts into the open is no secret any more.
                told = frozenset().union(*(value.reads for value in values))
                if told:
                    self.names = {n: evolve(v, reads=v.reads - told) for n, v in self.names.items()}
                if any_has(Effect.RAISES, [statement]):
                    self._move([], _Value(None))
                    self._lose([])

    def _keep(self, value: _Value, cell: _Read) -> None:
        """From now on, to read what chance gave for this value is to read that cell."""
        if luck := {read for read in value.reads if read.of == _CHANCE}:
            self.names = {n: v.reading([cell]) if v.reads & luck else v for n, v in self.names.items()}

    def _show(self, shown: Expr, value: _Value, viewer: Hashable) -> None:
        # A name that a loop has made may be any player.
        seer = None if isinstance(viewer, int) else viewer
        if isinstance(shown, logic.StateOf):
            self._shown.update([(shown.variable, seer)] * (self._value(shown.holder).key != viewer))
        else:
            piles = (*value.piles, *value.behind)
            self._shown.update(((p.pile, p.is_top), seer) for p in piles if p.holder != viewer)

    def _bind(self, name: int | None, value: _Value) -> None:
        self._bound.add(name)
        self.names[name] = _merged(name, [value, self._assigned[name]]) if name in self._assigned else value

    def _move(self, sources: list[_Cards], target: _Value) -> None:
        """Cards of these piles, or of any, have moved. Unless they went unseen, they may show by now."""
        piles = {source.pile for source in sources}
        sights = {self._piles[home.pile].sight for home in target.piles}
        stay_hidden = sights == {"down"}

        def has_moved(cards: object) -> bool:
            return isinstance(cards, _Cards) and (not piles or cards.pile in piles)

        def hiding(cards: object) -> list[_Cards]:
            """What hides these cards now, if they have moved."""
            if not (isinstance(cards, _Cards) and has_moved(cards)):
                return []
            if self._piles[cards.pile].sight == "down" and not self._was_shown(cards):
                return target.piles * (sights <= {"down", "owner"})
            return [cards] * (stay_hidden and self._piles[cards.pile].sight in ("down", "owner"))

        for name, value in self.names.items():
            if value.reads or value.homes:
                reads = [read for read in value.reads if stay_hidden or not has_moved(read.of)]
                for read in () if stay_hidden else value.reads:
                    reads += (evolve(read, of=home, holder=home.holder) for home in hiding(read.of))
                behind = [home for home in value.behind if not has_moved(home)]
                behind += chain(*map(hiding, (*value.piles, *value.behind)))
                homes = (_Loose.MOVED if has_moved(home) else home for home in value.homes)
                is_pile = isinstance(value.key, _Cards)
                moved = value if is_pile else evolve(value, homes=frozenset(homes), behind=frozenset(behind))
                self.names[name] = evolve(moved, reads=frozenset(reads))

    def _lose(self, shuffled: list[_Cards]) -> None:
        """These piles, or any, are shuffled."""
        piles = {source.pile for source in shuffled}

        def is_lost(home: _Cards | _Loose) -> bool:
            return home is _Loose.MOVED or (isinstance(home, _Cards) and (not piles or home.pile in piles))

        for name, value in self.names.items():
            if any(map(is_lost, value.homes)) and not isinstance(value.key, _Cards):
                self.names[name] = evolve(value, homes=value.homes | {_Loose.LOST})

    def _choice(self, choice: logic.Choose, steering: frozenset[_Read]) -> None:
        chooser, options = self._value(choice.player), self._value(choice.options)
        self.names[choice.local] = options
        others = (*choice.counts, *filter(None, [choice.condition]))
        reads = options.reads.union(*(self._value(part).reads for part in others))
        unseen = {read for read in reads if self._is_hidden(read, chooser)}
        options = evolve(options, reads=reads)
        self.dependent.update([choice] * self._reads_secrets([chooser]))
        self.dependent_choices.update([choice.choice] * self._reads_secrets([options]))
        if _Loose.LISTED in options.homes and self._is_singled_out(choice, chooser, reads, steering):
            options = evolve(options, homes=options.homes | {_Loose.LOST})
        offer = self.offers[choice] = self._offer(choice, chooser, options, unseen)
        homes = frozenset([_Loose.LOST]) if offer in (Offer.BY_FACE, Offer.UNPLACED) else options.homes
        behind = frozenset() if offer.shows_faces else options.behind
        self.names[choice.local] = _Value(choice.local, homes=homes, behind=behind)

    def _is_singled_out(
        self, choice: logic.Choose, chooser: _Value, reads: frozenset[_Read], steering: frozenset[_Read]
    ) -> bool:
        """Whether secret chance, or a test of secrets around the choice, may have picked cards of a set."""
        names = (part for part in choice.options.walk() if isinstance(part, logic.LocalName))
        is_held = any(name.type == CARD and name.number in self._bound for name in names)
        is_steered = any(read.of == _CHANCE or self._is_hidden(read, chooser) for read in steering)
        return (is_held and is_steered) or any(read.of == _CHANCE for read in reads)

    def _is_aloud(self, choice: logic.Choose, options: _Value) -> bool:
        """Whether the card is only named, and to hear which does not give away what the chooser holds."""

        def keeps(found: Stmt) -> bool:
            if isinstance(found, logic.SetTo | logic.AddTo):
                is_open = isinstance(found.target, logic.StateOf) and not secret_target(self._game, found)
                return not is_open or found.target.type == CARD
            return isinstance(found, logic.Put | logic.PutAll | logic.Announce | logic.Sees)

        tells = any(not read.is_absence and self._is_hidden(read, _Value(None)) for read in options.reads)
        return not (choice.secret or tells or any(map(keeps, statements_in(choice.body))))

    def _offer(self, choice: logic.Choose, chooser: _Value, options: _Value, unseen: set[_Read]) -> Offer:
        homes, hidden = options.homes, {read for read in unseen if not self._is_shown(read, chooser)}
        if homes == {_Loose.LISTED}:
            if hidden:
                return Offer.BLIND
            return Offer.NAMED if self._is_aloud(choice, options) else Offer.BY_FACE
        # To pick fitting cards out of a pile of nobody's is to search it, which shows them.
        searched = {home for home in options.piles if self._piles[home.pile].sight != "owner"}
        if any(read.of not in searched for read in hidden):
            return Offer.BLIND
        if any(read.of in searched for read in unseen):
            return Offer.BY_FACE
        is_mixed = _Loose.LISTED in homes or _Loose.LOST in homes
        return Offer.UNPLACED if is_mixed and choice.options.type.item == CARD else Offer.PLAIN

    def _is_shown(self, read: _Read, chooser: _Value) -> bool:
        of = read.of
        things: list[object] = [of] if isinstance(of, int) else [(of.pile, False), (of.pile, of.is_top)]
        return any((thing, viewer) in self._shown for thing in things for viewer in (None, chooser.key))

    def _is_hidden(self, read: _Read, chooser: _Value) -> bool:
        is_other = self._game.players[-1] > 1 and read.holder != chooser.key
        if isinstance(read.of, int):
            return is_other and read.of != _CHANCE
        sight = self._piles[read.of.pile].sight
        if sight == "up":
            return False
        if sight in ("front", "back"):
            # Everybody may have seen the cards below the top one as they were laid.
            return sight != (read.side or "front")
        return sight == "down" or is_other

    # ---- Expressions

    def _value(self, expr: Expr) -> _Value:
        self._parts_left -= 1
        match expr:
            case logic.LocalName():
                return self.names.get(expr.number) or _Value(expr.number, homes=_lost(expr.type))
            case logic.Status(fact=Fact.CURRENT_PLAYER):
                return _Value(_ON_TURN)
            case logic.Literal() if expr.type.innermost == CARD:
                cards = expr.value if expr.type.item else ()
                # Which die is which tells nothing, so dice go by their places.
                is_listed = cards and self._dice.isdisjoint(cards)
                return _Value(expr, homes=frozenset([_Loose.LISTED] if is_listed else []))
            case logic.Comprehension() | logic.Leaders():
                return self._collected(expr)
        values = [self._value(operand) for operand in expr.operands]
        key = self._keys.setdefault((expr.outline, *(value.key for value in values)), object())
        value = _merged(key, values)
        match expr:
            case logic.Present():
                return values[0]
            case logic.UseDefine() if self._parts_left > 0:
                define = self._game.defines[expr.define]
                outer, self.names = self.names, dict(zip(define.parameters, values, strict=True))
                value, self.names = self._value(define.body), outer
            case logic.Held() if expr.type == PILE:
                pile = _Cards(expr.first, values[0].key)
                return _Value(pile, value.reads, frozenset([pile]))
            case logic.StateOf():
                is_secret = self._game.parts.variables[expr.variable].secret
                reads = [_Read(expr.variable, values[0].key)] * is_secret
                return evolve(value.reading(reads), homes=_lost(expr.type))
            case logic.ColumnOf() | logic.FaceOf() if expr.operands[0].type == CARD:
                column = self._game.parts.card_columns.get(expr.column)
                value = value.reading(_looks(value, column.side if column else "front"))
            case logic.InPile() | logic.InList() | logic.Compare() if _Loose.LISTED in value.homes:
                value = value.reading(_looks(value))
            case logic.Apply(function=Builtin.TOP):
                value = evolve(value, homes=_tops(value))
            case logic.Apply(function=Builtin.CARDS_IN | Builtin.BOTTOM):
                value = evolve(value, homes=frozenset(value.piles))
            case logic.Apply(function=Builtin.RANDOM):
                value = evolve(
                    value.reading([_Read(_CHANCE, expr)] * (expr in self._chance.confidants)), key=expr
                )
                if _Loose.LISTED in value.homes:
                    value = evolve(value, homes=frozenset([_Loose.LOST]))
        return value if expr.type.innermost in (CARD, PILE) else _Value(value.key, value.reads)

    def _collected(self, expr: logic.Comprehension | logic.Leaders) -> _Value:
        reads: set[_Read] = set()
        for clause in expr.clauses:
            item, test = evolve(self._value(clause.source), key=clause.name.number), clause.condition
            tests = list(test.parts if isinstance(test, logic.And) else filter(None, [test]))
            for part in tests[:]:
                # Those of a set that lie in a pile are that pile's cards.
                if isinstance(part, logic.InPile) and logic.is_local(part.card, clause.name.number):
                    pile = self._value(part.pile)
                    item = evolve(item.reading(pile.reads), homes=pile.homes)
                    tests.remove(part)
            self.names[clause.name.number] = item
            reads |= item.reads
            for part in tests:
                rules_out = isinstance(part, logic.Not) and isinstance(part.operand, logic.InPile)
                reads.update(evolve(read, is_absence=rules_out) for read in self._value(part).reads)
        if isinstance(expr, logic.Leaders):
            reads |= self._value(expr.score).reads
        found = self._value(expr.clauses[0].name if isinstance(expr, logic.Leaders) else expr.element)
        return evolve(found.reading(reads), key=expr)


def _merged(key: Hashable, values: list[_Value]) -> _Value:
    reads, homes = (value.reads for value in values), (value.homes for value in values)
    behind = frozenset[_Cards]().union(*(value.behind for value in values))
    return _Value(key, frozenset().union(*reads), frozenset().union(*homes), behind)


def _by_chance(source: Hashable, homes: frozenset[_Cards | _Loose]) -> _Value:
    return _Value(source, frozenset([_Read(_CHANCE, source)]), homes)


def _looks(cards: _Value, side: str = "") -> list[_Read]:
    return [_Read(home, home.holder, side) for home in (*cards.piles, *cards.behind)]


def _tops(piles: _Value) -> frozenset[_Cards | _Loose]:
    return frozenset(evolve(home, is_top=True) for home in piles.piles)


def _lost(of: Type) -> frozenset[_Cards | _Loose]:
    """State and an event's slot may hold a card for any time."""
    return frozenset([_Loose.LOST] if of.innermost == CARD else [])
