"""Reads the rules in the order of play. Where the way forks, only what holds on every way counts."""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain

from rulekit.loader.secrets.effects import StatementReader, piles_of
from rulekit.loader.secrets.knowledge import (
    ALL,
    ANYWHERE,
    EVERYBODY,
    HOLDER,
    WHOLE,
    Knowledge,
    Lying,
    Read,
    Token,
    Value,
    merged,
)
from rulekit.loader.secrets.values import DICE, ORDER, TURN, UNKNOWN, WORLD, Pass, in_state
from rulekit.model import logic
from rulekit.model.builtin_events import MOVEMENT, events_raised_by
from rulekit.model.game import Game, Reaction, in_firing_order
from rulekit.model.logic import Block, Builtin, Expr, Fact, Stmt, statements_in
from rulekit.model.types import CARD, NUMBER, PILE, SPACE

# Events inside events that are read where they are raised.
_DEEPEST = 8
# Of one block's names that have cards or secrets, so many are followed. Nobody knows the earlier ones.
_MOST_NAMES = 40
# Of the drawn card, while it moves.
_DRAWN = "drawn"


class RuleReader(StatementReader, ABC):
    """An event of movement, or one inside itself, is read *apart*: once, with nothing shown."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.dependent: set[Stmt] = set()
        self.dependent_choices: set[str] = set()
        self._walked: set[Stmt] = set()
        self._guarded: set[Reaction] = set()
        self._secret_events = {e.event for e in self.chance.events if isinstance(e, logic.Announce)}
        self._builtin = {event.builtin: index for index, event in enumerate(game.events)}
        self._kinds = {type(statement) for statement in game.statements()}
        self._reactions = defaultdict[int, list[Reaction]](list)
        for _, reaction in in_firing_order(list(game.reactions())):
            self._reactions[reaction.event].append(reaction)
        self._under_way: list[int] = []
        self._read_events: set[int] = set()
        self._apart: list[int] = []
        # The events that nobody is told of, and that a secret may set off.
        self._steered: set[int] = set()
        self._found: object = None
        # What state, and each slot of an event, may hold as an event that is read apart begins or ends.
        self._held: dict[Hashable, Value] = {}
        self._changed_in = defaultdict[Hashable, set[Hashable]](set)
        self._set_off: dict[int, list[Stmt]] = {}
        self._own: dict[int, tuple[dict[Hashable, Stmt], set[int]]] = {}

    @abstractmethod
    def choice(self, choice: logic.Choose) -> None: ...

    def found(self) -> object:
        """All that another reading might add to."""
        held = {name: value[1:] for name, value in self._held.items()}
        piles = {*self.mixed}, {*self.stirred}, {*self.dice_piles}
        return held, len(self._apart), {*self._steered}, piles, self.hides_boxes, self._secret_counters()

    def _secret_counters(self) -> frozenset[int]:
        upkeep = (found for _, own in self.game.reactions() if own.is_upkeep for found in own.body)
        cells = (
            found.target for found in self.dependent.intersection(upkeep) if isinstance(found, logic.AddTo)
        )
        return frozenset(cell.variable for cell in cells if isinstance(cell, logic.StateOf))

    def read(self) -> None:
        self._read_to_rest()
        # Only examples raise these.
        self._apart += [event for event in self._reactions if event not in self._read_events]
        self._read_to_rest()
        # The guard of an `instead of` rule also decides whether the event's other rules run.
        replaced = {reaction.event for reaction in self._guarded if reaction.timing == "instead"}
        for _, reaction in self.game.reactions():
            if reaction.event in replaced and reaction.timing != "before":
                self._depend(reaction.body)
        self._read_to_rest()

    def _read_to_rest(self) -> None:
        piles = self.game.parts.piles
        while self._found != (found := self.found()):
            self._found, self.counters = found, self._secret_counters()
            self._begin()
            self.now.most = {n: 0 for n in self.piles if not (piles[n].starts_with or piles[n].is_box)}
            self._event(self._builtin["setup"], [])
            self._repeatedly(TURN, self._turn, (), is_sure=False)
            for event in self._apart:
                self._event_apart(event)

    def _begin(self) -> None:
        states = {in_state(number): state for number, state in enumerate(self.game.parts.variables)}
        things = WORLD, ORDER, TURN, DICE, *states, *((PILE, pile) for pile in self.piles)
        self.now = Knowledge({thing: Token() for thing in things})
        for name, state in states.items():
            if state.type in (CARD, PILE):
                first = Value(Token()) if state.initial is None else self.anything(state.type)
                self.now.names[name] = Value(first.token, cards=first.cards, is_pile=state.type == PILE)

    # ---- Forks and loops

    @contextmanager
    def _tested(self, secrets: frozenset[Read]) -> Iterator[None]:
        """A name that is set under a test hangs on it."""
        before = {name: value.token for name, value in self.now.names.items() if isinstance(name, int)}
        self.tests.append((Token().born, secrets))
        yield
        self.tests.pop()
        for name, token in before.items() if secrets else ():
            if self.now.names[name].token is not token:
                self.now.names[name] = self.now.names[name].reading(secrets)

    @contextmanager
    def _maybe(self, may_be_skipped: bool = True) -> Iterator[None]:
        before = self.now.copy() if may_be_skipped else None
        yield
        if before:
            self.now.join(before)

    def _repeatedly(self, loop: Hashable, once: Callable[[], None], body: Block, *, is_sure: bool) -> None:
        """Reads a pass until it begins as generally as any pass ends. `is_sure` says that there is one."""
        head, changed = self.now, self._changed_in[loop]
        while True:
            self.now = head
            # With no work left to read it again, it begins with the worst that its passes might do.
            if is_last := self.parts_left <= 0 and bool(body):
                self._suppose_the_worst(body)
            self.now = head.copy()
            self.now.renew(changed)
            start, count = self.now.copy(), len(changed)
            once()
            changed |= start.differences(self.now)
            if not (head.absorb(self.now) or len(changed) > count) or is_last:
                break
        if not is_sure:
            self.now = head
            head.renew(changed)

    def _suppose_the_worst(self, body: Block) -> None:
        own = list(statements_in(body))
        events = {event for statement in own for event in events_raised_by(statement)}
        self.upset(every := own + [found for event in events for found in self._statements_of(event)])
        for found in every:
            if isinstance(found, logic.SetTo | logic.AddTo):
                for name in self.now.names.keys() & self.changed_by(found):
                    self.now.names[name] = self.anything(found.target.type)

    # ---- Events

    def _turn(self) -> None:
        def happen(event: str) -> None:
            self.now.renew([WORLD])
            self._event(self._builtin[event], [Value(self.now.versions[TURN])] * (event != "round_ends"))

        self.now.renew([TURN])
        with self._maybe(logic.MissTurn in self._kinds):
            happen("starts")
            with self._maybe(not self._kinds.isdisjoint([logic.EndTurn, logic.Finish])):
                if logic.GoAgain in self._kinds:
                    self._repeatedly("takes", partial(happen, "takes"), (), is_sure=True)
                else:
                    happen("takes")
        happen("ends")
        with self._maybe():
            happen("round_ends")

    def _event(self, event: int, slots: list[Value]) -> None:
        self._read_events.add(event)
        self._under_way.append(event)
        self.depth += 1
        self.now.names.update({self.name(number): slot for number, slot in enumerate(slots)})
        # Once a rule has moved the pawn, the others are skipped.
        is_movement, replacing = self.game.events[event].builtin in MOVEMENT, []
        # With a secret number of steps, nobody can tell whether a pawn had any to spare.
        is_unseen = self.game.events[event].builtin == "overshoots" and self.secrets(slots)
        for reaction in self._reactions.get(event, ()):
            secrets = self.secrets([self.value(reaction.guard)] if reaction.guard else [])
            if secrets or is_unseen or event in self._secret_events:
                self._guarded.add(reaction)
                self._depend(reaction.body)
            if reaction.timing == "instead":
                before = self.now.copy()
                self.tests.append((Token().born, secrets))
                self.block(reaction.body)
                replacing.append(self.now)
                self.now = before
                if reaction.may_go_on:
                    self.now.join(replacing[-1])
                    going_on = (
                        found for found in statements_in(reaction.body) if isinstance(found, logic.AsUsual)
                    )
                    if not self.dependent.isdisjoint(going_on):
                        self._guarded.add(reaction)
                        self.tests[-1] = self.tests[-1][0], secrets | {UNKNOWN}
            else:
                with self._maybe(is_movement):
                    self._branches(reaction.guard, secrets, reaction.body, ())
        for other in replacing:
            self.now.join(other)
            self.tests.pop()
        for number in range(len(slots)):
            del self.now.names[self.name(number)]
        self.depth -= 1
        self._under_way.pop()

    def _raise(self, event: int, slots: list[Value]) -> None:
        if not self._reactions.get(event):
            return
        is_new = event not in self._under_way and self.depth < _DEEPEST and self.parts_left > 0
        if is_new and self.game.events[event].builtin not in MOVEMENT:
            self._event(event, slots)
            return
        self._apart += [event] * (event not in self._apart)
        self._hold({(event, number): slot for number, slot in enumerate(slots)})
        for name in self.upset(self._statements_of(event)) & self._held.keys():
            self.now.names[name] = merged(Token(), [self.now.names[name], self._held[name]])

    def _statements_of(self, event: int) -> list[Stmt]:
        """One of each sort that may run because of it, but for those that set a name of their own rule."""
        if event not in self._set_off:
            events, met, found = [event], {event}, dict[Hashable, Stmt]()
            for raised in events:
                own, onward = self._doings(raised)
                found |= own
                events += onward - met
                met |= onward
            self._set_off[event] = [*found.values()]
        return self._set_off[event]

    def _doings(self, event: int) -> tuple[dict[Hashable, Stmt], set[int]]:
        """The statements of its own rules, and the events that they raise."""
        if event not in self._own:
            own, onward = self._own.setdefault(event, ({}, set()))
            for statement in statements_in(chain(*(r.body for r in self._reactions.get(event, ())))):
                onward.update(events_raised_by(statement))
                cell = statement.target if isinstance(statement, logic.SetTo | logic.AddTo) else None
                if not isinstance(cell, logic.LocalName):
                    own[cell.variable if cell else type(statement).__name__] = statement
        return self._own[event]

    def _hold(self, slots: dict[Hashable, Value]) -> None:
        """Notes them and the state, as far as that is true at any time."""
        states = {name: value for name, value in self.now.names.items() if name in self.now.versions}
        for name, value in (states | slots).items():
            cards = (
                Lying(c.pile if value.is_pile else ANYWHERE, c.side, seers=c.seers & {EVERYBODY, HOLDER})
                for c in value.cards
            )
            old = self._held.get(name, Value(Token(), is_pile=value.is_pile))
            reads = old.reads.union([UNKNOWN] * bool(self.secrets([value])))
            self._held[name] = old._replace(reads=reads, cards=old.cards.union(cards))

    def _event_apart(self, event: int) -> None:
        def held(name: Hashable) -> Value:
            return self._held.get(name, Value(Token()))._replace(token=Token())

        self._begin()
        self.now.names.update({name: held(name) for name in self.now.names if name in self._held})
        with self._tested(frozenset([UNKNOWN] * (event in self._steered))):
            self._event(event, [held((event, n)) for n in range(len(self.game.events[event].slots))])
        self._hold({})

    def _announce(self, announce: logic.Announce, values: list[Value]) -> None:
        if announce in self.chance.events or self.game.events[announce.event].is_hook:
            # Nobody is told of it.
            steering = self.steering() if announce in self.dependent else []
            self._steered.update([announce.event] * bool(steering))
            self._raise(announce.event, [value.reading(steering) for value in values])
            return
        for value in values:
            if value.reads and (value.is_pile or not value.cards):
                self.now.show(value.token, WHOLE, ALL)
        self._raise(announce.event, [self.told(value) for value in values])

    def _walk(self, statement: Stmt, values: list[Value]) -> None:
        """All see where the pawn goes, but not how many steps it had to spare."""
        hidden = [*self.secrets(values[1:]), *self.steering()] if isinstance(statement, logic.Move) else []
        steps = Value(Token()).reading(hidden)
        for event in events_raised_by(statement):
            slots = self.game.events[event].slots
            self._raise(event, [steps if slot.type == NUMBER else Value(Token()) for slot in slots])

    # ---- Statements

    def _depend(self, block: Iterable[Stmt]) -> None:
        """All are told of an open choice that is made, so what follows from it is no secret."""
        pending = list(block)
        while pending:
            if (found := pending.pop()) in self._walked:
                continue
            self._walked.add(found)
            self.dependent.add(found)
            if isinstance(found, logic.Announce) and self.game.events[found.event].is_hook:
                pending += chain(*(reaction.body for reaction in self._reactions.get(found.event, ())))
            is_open = isinstance(found, logic.Choose) and not found.secret
            pending += found.blocks["orelse"] if is_open else chain(*found.blocks.values())

    def block(self, block: Sequence[Stmt]) -> None:
        outer, followed = {*self.now.names}, deque[int]()
        for statement in block:
            self.parts_left -= 1
            if len(followed) > _MOST_NAMES:
                del self.now.names[followed.popleft()]
            if isinstance(statement, logic.Choose):
                self.choice(statement)
            else:
                self._statement(statement, [self.value(operand) for operand in statement.operands])
                if isinstance(statement, logic.Let | logic.Draw | logic.Roll) and statement.local is not None:
                    value = self.now.names[statement.local]
                    followed += [statement.local] * bool(value.cards or value.reads)
        self.now.names = {name: value for name, value in self.now.names.items() if name in outer}

    def _statement(self, statement: Stmt, values: list[Value]) -> None:
        names = self.now.names
        match statement:
            case logic.IfElse():
                if secrets := self.secrets(values):
                    self._depend([*statement.body, *statement.orelse])
                self._branches(statement.condition, secrets, statement.body, statement.orelse)
            case logic.ForEach() | logic.WhileLoop() | logic.Repeat() | logic.RaceFor():
                self._loop(statement, values[0])
            case logic.Let():
                names[statement.local] = values[0]
            case logic.Roll():
                names[statement.local] = self.luck(statement)
            case logic.SetTo(target=logic.LocalName() as name):
                names[self.name(name.number)] = values[1]
            case logic.AddTo(target=logic.LocalName() as name):
                names[self.name(name.number)] = merged(Token(), values)
            case logic.SetTo(target=logic.StateOf() as cell) | logic.AddTo(target=logic.StateOf() as cell):
                self.store(statement, cell, values[1])
            case logic.Sees():
                shown = statement.shown
                which = [*map(self.value, shown.operands)] if isinstance(shown, logic.StateOf) else values[1:]
                self.dependent.update([statement] * bool(self.secrets([values[0], *which])))
                self.show(statement, *values)
            case logic.Announce():
                self._announce(statement, values)
            case logic.Shuffle():
                self.shuffle(values[0])
            case logic.RollDice():
                self.roll(piles_of(values[0]))
                self.mixed |= piles_of(values[0])
            case logic.Put() | logic.PutAll():
                is_one = isinstance(statement, logic.Put)
                self.move(self.cards_of(values[0]), values[1], is_one=is_one, under=statement.under)
            case logic.Draw(count=logic.Literal(value=1)):
                self._draw(statement, *values[1:])
            case logic.Draw():
                self._repeatedly(statement, partial(self._draw, statement, *values[1:]), (), is_sure=False)
            case _:
                self.upset([statement])
                self._walk(statement, values)

    def _branches(self, test: Expr | None, secrets: frozenset[Read], body: Block, orelse: Block) -> None:
        if test is None:
            self.block(body)
            return
        with self._tested(secrets):
            before = self.now.copy()
            self.block(body)
            taken, self.now = self.now, before
            self.fail(test)
            self.block(orelse)
            self.now.join(taken)

    def _loop(
        self, loop: logic.ForEach | logic.WhileLoop | logic.Repeat | logic.RaceFor, first: Value
    ) -> None:
        since, head, items = Token().born, loop.operands[0], list[Token]()
        name = loop.local if isinstance(loop, logic.ForEach | logic.RaceFor) else (loop, Pass)

        passes = Pass(since)

        def once() -> None:
            if isinstance(loop, logic.RaceFor):
                self.now.renew([WORLD])
            test = loop.condition if isinstance(loop, logic.WhileLoop) else getattr(loop, "until", None)
            if secrets := self.secrets([first, *([self.value(test)] if test else [])]):
                self._depend(loop.body)
                if isinstance(loop, logic.RaceFor) and isinstance(choice := loop.body[0], logic.Choose):
                    self.dependent_choices.add(choice.choice)
            with self._tested(secrets):
                items.append(item := Token())
                names = self.now.names
                names[name] = self.by_place(names[loop])._replace(token=item)
                for varying in names.keys() & {name, *self._changed_in[loop]} - self.now.versions.keys():
                    names[varying] = names[varying].reading(
                        [Read(passes, ids=frozenset([names[varying].token]))]
                    )
                self.block(loop.body)
                del self.now.names[name]

        is_all = isinstance(head, logic.Status) and head.fact is Fact.PLAYERS
        known = head.value if isinstance(head, logic.Literal) else getattr(head, "items", None)
        if isinstance(loop, logic.Repeat):
            is_sure = isinstance(known, int) and known > 0
        else:
            is_sure = isinstance(loop, logic.ForEach) and bool(is_all or known)
        # The list waits under a name, so that its cards are still followed.
        self.now.names[loop], most = first, dict(self.now.most)
        if isinstance(loop, logic.Repeat) and known == 1:
            once()
        else:
            self._repeatedly(loop, once, loop.body, is_sure=is_sure)
        del self.now.names[loop]
        for held, value in self.now.names.items():
            if value.reads:
                self.now.names[held] = value._replace(
                    reads=frozenset(r for r in value.reads if r.sort != passes)
                )
        is_keys = isinstance(head, logic.Literal) and (of := head.type.item) and (of.is_kind or of == SPACE)
        if is_sure and isinstance(loop, logic.ForEach) and (is_all or is_keys):
            self.generalise(items[-1], self.every(None if is_all else known), since)
        if is_all and isinstance(loop, logic.ForEach):
            self._count_for_each(loop, most)

    def _count_for_each(self, loop: logic.ForEach, before: dict[int, int]) -> None:
        """Where each player turns up one card or clears their pile, no card is covered."""
        match loop.body:
            case [logic.Draw(count=logic.Literal(value=1), target=logic.Held() as pile)]:
                is_alone = before.get(pile.first) == 0 and not self._reactions.get(self._builtin["runs_out"])
                most = 1
            case [logic.PutAll(cards=logic.Held() as pile, target=logic.Held() as target)]:
                is_alone, most = target.first != pile.first, 0
            case _:
                return
        if is_alone and logic.is_local(pile.holder, loop.local):
            self.now.most[pile.first] = most

    def _draw(self, draw: logic.Draw, source: Value, target: Value) -> None:
        # The pile runs out only if it has no top card.
        top = self.cards_of(source, Builtin.TOP).token
        with self._maybe(bool(self._reactions.get(event := self._builtin["runs_out"]))):
            self._raise(event, [self.told(source)])
        card, rest = self.cards_of(source, Builtin.TOP), self.cards_of(source).token
        self.now.names[_DRAWN] = card
        self.move(card, target, is_one=True, under=draw.under)
        card = self.now.names.pop(_DRAWN)
        for side in self.sides:
            self.now.show(top, side, self.now.seers([card.token], side))
            # Who was shown the whole pile knows what is left of it.
            if not any(place.may_be_in(piles_of(source)) for place in target.cards):
                self.now.show(self.cards_of(source).token, side, self.now.seers([rest], side))
        if draw.local is not None:
            self.now.names[draw.local] = card
