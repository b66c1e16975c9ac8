"""Works out how each choice may show its options, and which statements hang on what is hidden."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from functools import lru_cache
from itertools import chain

from attrs import evolve, frozen

from rulekit.loader.secrets.chance import secret_target
from rulekit.loader.secrets.knowledge import (
    CardsInState,
    Loose,
    Part,
    PilePart,
    Read,
    SecretCell,
    Value,
    Who,
    merged,
)
from rulekit.loader.secrets.values import WHICH, EachPlayer, Evaluator, by_chance, lost, renamed, some_of
from rulekit.model import logic
from rulekit.model.builtin_events import events_raised_by
from rulekit.model.game import Game, Reaction, in_firing_order
from rulekit.model.logic import Builtin, Effect, Expr, Fact, Stmt, any_has, statements_in
from rulekit.model.types import CARD, GAME, PLAYER

_TURN = ("starts", "takes", "ends")
# Events inside events that are read where they are announced.
_DEEPEST = 8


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
    for a secret result whether it is asked for.
    """

    statements: frozenset[Stmt]
    choices: frozenset[str]
    chance: frozenset[Hashable]


@lru_cache(maxsize=8)
def _read(game: Game) -> "_Reader":
    reader = _Reader(game)
    if game.parts.cards or any(variable.secret for variable in game.parts.variables):
        reader.read()
    return reader


@lru_cache(maxsize=8)
def dependence(game: Game) -> Dependence:
    reader = _read(game)
    parts = (part for found in reader.dependent for operand in found.operands for part in operand.walk())
    chance = {*reader.chance.confidants}.intersection(
        chain(reader.dependent, parts)
    ) | reader.dependent_chance
    return Dependence(frozenset(reader.dependent), frozenset(reader.dependent_choices), frozenset(chance))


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


class _Reader(Evaluator):
    """Reads the rules in the order of play. Where the way forks, only what holds on both ways counts."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.offers = defaultdict[str, set[Offer]](set)
        self.dependent: set[Stmt] = set()
        self.dependent_choices: set[str] = set()
        self._walked: set[Stmt] = set()
        self._assigned: dict[int | None, Value] = {}
        # The names that statements bind, unlike the `for` of an expression, and those that are each player.
        self._bound: set[Hashable] = set()
        self._each_player: set[Hashable] = set()
        self._guarded: set[Reaction] = set()
        self._secret_events = {e.event for e in self.chance.events if isinstance(e, logic.Announce)}
        self._reactions = defaultdict[int, list[Reaction]](list)
        for _, reaction in in_firing_order(list(game.reactions())):
            self._reactions[reaction.event].append(reaction)
        self._under_way: list[int] = []
        self._read_events: set[int] = set()
        # Events that are read by themselves, and not where they happen: which of their slots may be hidden,
        # what state may hold as they begin, and what they may put into it.
        self._apart = defaultdict[int, set[int]](set)
        self._before_apart, self._after_apart = self.now.copy(), self.now.copy()

    # ---- Events

    def read(self) -> None:
        builtin = {event.builtin: index for index, event in enumerate(self.game.events)}
        # A name that is set further down may be read further up, in a loop.
        for _ in range(2):
            self.now = evolve(self.now, names={}, shown=frozenset())
            self._event(builtin["setup"], [])
        self.now.end_turn(self.is_lasting)
        between, earlier = self.now, None
        while earlier != (found := self._found(between.names, between.shown)):
            earlier, self.now = found, between.copy()
            self._turn(builtin)
            between.join(self.now)
            for event in list(self._reactions):
                if event in self._apart or event not in self._read_events:
                    self._event_apart(event)
        # The guard of an `instead of` rule also decides whether the event's other rules run.
        replaced = {reaction.event for reaction in self._guarded if reaction.timing == "instead"}
        for _, reaction in self.game.reactions():
            if reaction in self._guarded or (reaction.event in replaced and reaction.timing != "before"):
                self._depend(reaction.body)

    def _found(self, names: Mapping[Hashable, Value], shown: object) -> object:
        """All that another reading might add to."""
        apart = {event: set(slots) for event, slots in self._apart.items()}
        held = dict(self._before_apart.names), dict(self._after_apart.names)
        return dict(names), shown, apart, held, set(self.mixed)

    def _turn(self, builtin: Mapping[str, int]) -> None:
        starts, takes, ends = (builtin[phase] for phase in _TURN)
        self._note_state()
        self._event(starts, [Value(Who.ON_TURN)])
        with self._maybe(any(isinstance(found, logic.EndTurn) for found in self.game.statements())):
            self._event(takes, [Value(Who.ON_TURN)])
        self._note_state()
        self._event(ends, [Value(Who.ON_TURN)])
        self.now.end_turn(self.is_lasting)
        with self._maybe():
            self._event(builtin["round_ends"], [])
        self.now.end_turn(self.is_lasting)

    def _note_state(self) -> None:
        """An event that is read apart may begin here."""
        stored: dict[Hashable, Value] = {
            n: v for n, v in self.now.names.items() if isinstance(n, CardsInState)
        }
        if stored:
            self._before_apart.join(evolve(self.now, names=stored))

    def _event_apart(self, event: int) -> None:
        self.now, slots = self._before_apart.copy(), self.game.events[event].slots
        hidden, before = self._apart[event], dict(self.now.names)
        values = [
            Value(n, homes=lost(slot.type), behind=self.untraced((event, n)) if n in hidden else frozenset())
            for n, slot in enumerate(slots)
        ]
        if slots and slots[0].type == PLAYER:
            values[0] = Value(Who.ON_TURN)
        self._event(event, values)
        for name, value in self.now.names.items():
            if isinstance(name, CardsInState):
                added = evolve(value, behind=value.behind - before.get(name, Value(name)).behind)
                self._after_apart.join(evolve(self.now, names={name: added}))

    def _event(self, event: int, slots: list[Value]) -> None:
        self._read_events.add(event)
        self._under_way.append(event)
        # The slots of the event around it wait under other names, so that their cards are still followed.
        depth, names = len(self._under_way), self.now.names
        outer = [n for n in names if isinstance(n, int) and n < logic.FIRST_FREE_LOCAL]
        names.update([((depth, n), names.pop(n)) for n in outer])
        kept = set(names)
        if event in self._secret_events:
            slots = [slot.reading(by_chance(n).reads) for n, slot in enumerate(slots)]
        names.update(enumerate(slots))
        replacing = []
        for reaction in self._reactions.get(event, ()):
            guard = [self.value(reaction.guard)] if reaction.guard else []
            if self.reads_secrets(guard) or event in self._secret_events:
                self._guarded.add(reaction)
            if reaction.timing == "instead":
                before = self.now.copy()
                self._block(reaction.body, frozenset())
                replacing.append(self.now)
                self.now = before
            else:
                with self._maybe(not _is_formality(reaction.guard, reaction.body)):
                    self._block(reaction.body, frozenset())
        for other in replacing:
            self.now.join(other)
        self.now.names = {n: v for n, v in self.now.names.items() if n in kept or isinstance(n, CardsInState)}
        self.now.names.update([(n, self.now.names.pop((depth, n))) for n in outer])
        self._under_way.pop()

    def _announce(self, announce: logic.Announce, values: list[Value]) -> None:
        # All are told of an event, but for the faces of its cards.
        slots = [
            evolve(value, reads=frozenset())
            if value.is_pile
            else Value(value.key, homes=lost(slot.type), behind=self._held(value, slot))
            for value, slot in zip(values, announce.slots, strict=True)
        ]
        is_new = announce.event not in self._under_way and len(self._under_way) < _DEEPEST
        if is_new and self.has_spare_work and not self.game.events[announce.event].builtin:
            self._event(announce.event, slots)
            return
        faces = (slot.reading(map(Read, slot.behind)) for slot in slots)
        self._apart[announce.event].update(n for n, face in enumerate(faces) if self.reads_secrets([face]))
        self._interrupt(announce)

    def _interrupt(self, statement: Stmt) -> None:
        """Rules that are read apart may run here."""
        self._note_state()
        self.now.join(evolve(self._after_apart, shown=self.now.shown))
        if any(event in self._reactions for event in events_raised_by(statement)):
            self.now.disturb(None, statement)

    def _held(self, value: Value, expr: Expr) -> frozenset[PilePart]:
        """What may hide a card that state or an event is given."""
        if expr.type.innermost != CARD:
            return frozenset()
        is_picked = Loose.LISTED in value.homes and self.reads_secrets([value])
        return frozenset(value.cards).union(self.untraced(expr) if is_picked else ())

    # ---- Statements

    @contextmanager
    def _maybe(self, may_be_skipped: bool = True) -> Iterator[None]:
        before = self.now.copy() if may_be_skipped else None
        yield
        if before:
            self.now.join(before)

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

    def _block(self, block: Iterable[Stmt], steering: frozenset[Read]) -> None:
        for statement in block:
            self.parts_left -= 1
            if isinstance(statement, logic.Choose):
                self._choice(statement, steering)
                is_sure = not (statement.optional or statement.orelse)
                self._branches(statement, steering, is_sure=is_sure)
                continue
            values = [self.value(operand) for operand in statement.operands]
            self._note_dependence(statement, values)
            self._statement(statement, values, steering)
            inner = steering.union(*(value.reads for value in values))
            match statement:
                case logic.IfElse():
                    is_sure = not statement.orelse and _is_formality(statement.condition, statement.body)
                    self._branches(statement, inner, is_sure=is_sure)
                case logic.ForEach() | logic.WhileLoop() | logic.Repeat() | logic.RaceFor():
                    self._loop(statement, values, inner)

    def _branches(
        self, fork: logic.IfElse | logic.Choose, steering: frozenset[Read], *, is_sure: bool
    ) -> None:
        before = self.now.copy()
        self._block(fork.body, steering)
        if not is_sure:
            taken, self.now = self.now, before
            self._block(fork.orelse, steering)
            self.now.join(taken)

    def _loop(
        self,
        loop: logic.ForEach | logic.WhileLoop | logic.Repeat | logic.RaceFor,
        values: list[Value],
        steering: frozenset[Read],
    ) -> None:
        for found in statements_in(loop.body):
            if isinstance(found, logic.Shuffle):
                self.now.lose_places({home.pile for home in self.value(found.pile).piles})
        times = (
            loop.count.value
            if isinstance(loop, logic.Repeat) and isinstance(loop.count, logic.Literal)
            else 0
        )
        with self._maybe(not (times or isinstance(loop, logic.ForEach))):
            self._block(loop.body, steering)
            # The next time round finds the cards and the state as this one left them.
            if self.has_spare_work and times != 1:
                with self._maybe():
                    if isinstance(loop, logic.ForEach | logic.RaceFor):
                        # What was shown in the loop stands for all of its passes.
                        self.outdate(loop.local, with_shown=False)
                    self._statement(loop, values, steering)
                    self._block(loop.body, steering)

    def _note_dependence(self, statement: Stmt, values: list[Value]) -> None:
        if isinstance(statement, logic.Sees):
            if isinstance(statement.shown, logic.StateOf):
                values = [values[0], *map(self.value, statement.shown.operands)]
            self.dependent.update([statement] * self.reads_secrets(values))
        elif statement.blocks and self.reads_secrets(values):
            self._depend(chain(*statement.blocks.values()))
            if isinstance(statement, logic.RaceFor) and isinstance(choice := statement.body[0], logic.Choose):
                self.dependent_choices.add(choice.choice)

    def _statement(self, statement: Stmt, values: list[Value], steering: frozenset[Read]) -> None:
        now = self.now
        if isinstance(statement, logic.Shuffle | logic.PutAll) or getattr(statement, "under", False):
            self.mixed.update(home.pile for home in values[-1].piles)
        match statement:
            case logic.Let():
                self._bind(statement.local, values[0])
            case logic.ForEach() | logic.RaceFor():
                self._bind(statement.local, evolve(values[0], key=statement.local))
                now.varying.add(statement.local)
                self._each_player.update([statement.local] * _is_everybody(statement.operands[0]))
            case (
                logic.SetTo(target=logic.LocalName() as name) | logic.AddTo(target=logic.LocalName() as name)
            ):
                changed = merged(statement, values).reading(steering)
                if name.type == PLAYER:
                    self.outdate(statement)
                now.names[name.number] = self._assigned[name.number] = changed
            case logic.SetTo(target=logic.StateOf() as cell) | logic.AddTo(target=logic.StateOf() as cell):
                self._store(statement, cell, values)
            case logic.Roll() if statement in self.chance.confidants:
                self._bind(statement.local, by_chance(statement))
            case logic.Shuffle():
                now.shuffle({home.pile for home in values[0].piles}, statement)
            case logic.RollDice():
                now.disturb({home.pile for home in values[0].cards}, statement)
            case logic.Draw():
                self._draw(statement, values)
            case logic.Put() | logic.PutAll():
                moved = self.cards_of(values[0], Part.ALL).cards
                if Loose.LISTED in values[0].homes:
                    moved += self.untraced(statement)
                now.move(moved, values[1].piles, statement, has_more=False)
            case logic.Sees():
                self._show(statement, values[1])
            case _ if not statement.blocks:
                self._tell(values)
                if isinstance(statement, logic.Announce):
                    self._announce(statement, values)
                elif any_has(Effect.RAISES, [statement]):
                    self._interrupt(statement)
                if any_has(Effect.RAISES, [statement]):
                    self.now.lose_places(None)

    def _tell(self, values: list[Value]) -> None:
        """What a rule puts into the open is no secret any more, unlike what that was worked out from."""
        if told := {value.key: value.reads for value in values if value.reads}:
            names = self.now.names.items()
            self.now.names = {n: evolve(v, reads=v.reads.difference(told.get(v.key, ()))) for n, v in names}

    def _store(self, statement: Stmt, cell: logic.StateOf, values: list[Value]) -> None:
        holder, name, now = self.value(cell.holder).key, CardsInState(cell.variable), self.now
        if cell.type.innermost == CARD:
            behind = self._held(values[1], statement.operands[1])
            if cell.holder.type != GAME:
                behind = frozenset(renamed(cards, holder, Who.OWN) for cards in behind)
            # All cells of one name are followed as one, so the cards of the others stay.
            if (cell.key or cell.holder.type != GAME) and name in now.names:
                behind |= now.names[name].behind
            now.names[name] = Value(name, behind=behind)
        elif values[1].is_pile:
            piles = (
                evolve(p, holder=p.holder if self.is_lasting(p.holder) else Who.UNKNOWN)
                for p in values[1].piles
            )
            homes = now.names.get(name, Value(name)).homes.union(piles)
            now.names[name] = Value(name, homes=homes, is_pile=True)
        if secret_target(self.game, statement):
            now.overwrite(kept := SecretCell(cell.variable, holder))
            # From now on, to read what chance gave for this value is to read that cell.
            if luck := {read for read in values[1].reads if read.is_chance}:
                now.names = {
                    n: v.reading([Read(kept)]) if v.reads & luck else v for n, v in now.names.items()
                }
        elif cell.type.innermost != CARD:
            self._tell([values[1], *map(self.value, cell.operands)])
        if (cause := ("state", cell.variable)) in self.deciding:
            self.outdate(cause)

    def _draw(self, draw: logic.Draw, values: list[Value]) -> None:
        now, tops = self.now, self.cards_of(values[1], Part.TOP).piles
        is_one = isinstance(draw.count, logic.Literal) and draw.count.value == 1
        self._note_state()
        now.move(tops, values[2].piles, draw, has_more=not is_one)
        if draw.local is not None:
            seers = frozenset.intersection(*map(now.knowers, tops)) if tops else ()
            drawn = self.cards_of(values[2], draw if draw.under else Part.TOP).piles
            self._bind(draw.local, Value(draw.local, homes=frozenset(card.seen_by(seers) for card in drawn)))

    def _show(self, sees: logic.Sees, value: Value) -> None:
        shown = sees.shown
        holders = [part.holder for part in shown.walk() if isinstance(part, logic.Held | logic.StateOf)]
        for seer in self._seers(sees.viewers, holders):
            if isinstance(shown, logic.StateOf):
                holder, key = self.value(shown.holder).key, shown.key and self.value(shown.key).key
                self.now.show_cell(SecretCell(shown.variable, holder, frozenset([seer]), key))
            self.now.show_cards(value.cards, seer)
        for part in shown.walk():
            # Who is shown the card of their own state knows it in later turns too.
            is_state = isinstance(part, logic.StateOf) and isinstance(sees.viewers, logic.ListOf)
            if is_state and self.value(part.operands[0]).key == self.value(sees.viewers.operands[0]).key:
                self.now.show_cards(value.cards, Who.OWN)

    def _seers(self, viewers: Expr, holders: list[Expr]) -> Iterator[Hashable]:
        if not isinstance(viewers, logic.ListOf):
            yield Who.EVERYBODY if _is_everybody(viewers) else viewers
            return
        for key in (self.value(viewer).key for viewer in viewers.items):
            if isinstance(key, int) and key in self._each_player:
                own = [holder for holder in holders if self.value(holder).key in self.now.varying]
                yield EachPlayer(key, own[0]) if own else Who.EVERYBODY
            yield key

    def _bind(self, name: int | None, value: Value) -> None:
        self._bound.add(name)
        self.now.names[name] = (
            merged(name, [value, self._assigned[name]]) if name in self._assigned else value
        )

    # ---- Choices

    def _choice(self, choice: logic.Choose, steering: frozenset[Read]) -> None:
        chooser, options = self.value(choice.player), self.value(choice.options)
        self.now.names[choice.local] = options
        others = (*choice.counts, *filter(None, [choice.condition]))
        options = options.reading(read for part in others for read in self.value(part).reads)
        self.dependent.update([choice] * self.reads_secrets([chooser]))
        self.dependent_choices.update([choice.choice] * self.reads_secrets([options]))
        if Loose.LISTED in options.homes and self._is_singled_out(choice, chooser.key, options, steering):
            options = evolve(options, homes=options.homes | {Loose.LOST})
        self.offers[choice.choice].add(offer := self._offer(choice, chooser.key, options))
        chosen = some_of(
            Value(choice.local, frozenset(), options.homes, options.behind, options.is_pile), choice
        )
        if offer in (Offer.BY_FACE, Offer.UNPLACED):
            seers = [chooser.key] * offer.shows_faces
            behind = {cards.seen_by(seers) for cards in chosen.cards}
            behind.update(self.untraced(choice, *seers) if Loose.LISTED in options.homes else ())
            chosen = Value(choice.local, homes=lost(CARD), behind=frozenset(behind))
        self.now.names[choice.local] = chosen

    def _is_singled_out(
        self, choice: logic.Choose, chooser: Hashable, options: Value, steering: frozenset[Read]
    ) -> bool:
        """Whether secret chance, or a test of secrets around the choice, may have picked cards of a set."""
        names = (part for part in choice.options.walk() if isinstance(part, logic.LocalName))
        is_held = any(name.type == CARD and name.number in self._bound for name in names)
        is_steered = any(read.is_chance or self.is_hidden(read, chooser) for read in steering)
        return (is_held and is_steered) or any(read.is_chance for read in options.reads)

    def _is_aloud(self, choice: logic.Choose, options: Value) -> bool:
        """Whether the card is only named, and to hear which does not give away what the chooser holds."""

        def keeps(found: Stmt) -> bool:
            if isinstance(found, logic.SetTo | logic.AddTo):
                is_open = isinstance(found.target, logic.StateOf) and not secret_target(self.game, found)
                return not is_open or found.target.type == CARD
            return isinstance(found, logic.Put | logic.PutAll | logic.Announce | logic.Sees)

        tells = any(not read.is_absence and self.is_hidden(read, None) for read in options.reads)
        return not (choice.secret or tells or any(map(keeps, statements_in(choice.body))))

    def _offer(self, choice: logic.Choose, chooser: Hashable, options: Value) -> Offer:
        unseen = [read for read in options.reads if self.is_hidden(read, chooser)]
        homes, hidden = options.homes, [read for read in unseen if not self.was_shown(read, chooser)]
        if homes == {Loose.LISTED}:
            if hidden:
                return Offer.BLIND
            return Offer.NAMED if self._is_aloud(choice, options) else Offer.BY_FACE
        # To pick fitting cards out of a pile of nobody's is to search it, which shows them.
        shared = {(home.pile, home.holder) for home in options.piles if self.now.sight(home) != "owner"}

        def is_search(read: Read) -> bool:
            cards = read.of
            is_among = isinstance(cards, PilePart) and (cards.pile, cards.holder) in shared
            return (
                is_among
                and read.side != WHICH
                and any(self.now.covers(home, cards) for home in options.piles)
            )

        if not all(map(is_search, hidden)):
            return Offer.BLIND
        if any(map(is_search, unseen)):
            return Offer.BY_FACE
        is_mixed = Loose.LISTED in homes or Loose.LOST in homes
        return Offer.UNPLACED if is_mixed and choice.options.type.item == CARD else Offer.PLAIN


def _is_everybody(players: Expr) -> bool:
    return isinstance(players, logic.Status) and players.fact is Fact.PLAYERS


def _is_formality(condition: Expr | None, body: Sequence[Stmt]) -> bool:
    """Whether it asks no more than that there is the card or pile that each line of the block is about."""
    if condition is None:
        return True
    if not (isinstance(condition, logic.Compare) and isinstance(condition.right, logic.Literal)):
        return False
    # If a line that sets something is skipped, the old value stays.
    if any(isinstance(line, logic.SetTo) for line in statements_in(body)):
        return False
    pile = logic.argument_of(Builtin.PILE_SIZE, condition.left)
    is_there = condition.sign == "!=" and condition.right.value == (0 if pile else None)
    texts = ({part.span.text for part in logic.expressions_in([line])} for line in body)
    return is_there and all((pile or condition.left).span.text in own for own in texts)
