"""Lowers the statements of one rule, law or example."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import assert_never

from rulekit.base import limits
from rulekit.base.spans import Span
from rulekit.core import nodes as core
from rulekit.core.lowering.choices import ChoiceWriter
from rulekit.core.lowering.expressions import Reader, between
from rulekit.core.lowering.probes import telling_parts
from rulekit.core.lowering.unit import Unit, local
from rulekit.core.nodes import NONE, ONE, YES, ZERO, AskKind, Binary, Const, Len, Local, Term, scalar
from rulekit.core.prelude.walks import STOP
from rulekit.core.program import Check, Question, Site
from rulekit.core.state import tokens_array, variable_array
from rulekit.loader.secrets.chance import secret_chance
from rulekit.loader.secrets.offers import dependence
from rulekit.model import logic
from rulekit.model.game import Slot
from rulekit.model.logic import Builtin, Expr, Stmt
from rulekit.model.types import PILE

# What `stop` and `follow` have said in the event at hand.
ROUTE = Local("route")
# Whether the `instead of` rule at hand has said `go on as usual`.
AS_USUAL = Local("as_usual")
# Marks the moment that `old(...)` looks back to. It is replaced before lowering is done.
REMEMBER = core.Emit("remember")
_MOST_PROBES = 8
_MOST_WITNESSES = 3


def raising(event: int) -> str:
    """The function by which a statement raises that event. It takes the slots and a site."""
    return f"raise {event}"


class StatementWriter(ChoiceWriter):
    """`slots` are those of the event at hand, which help to explain a failed `expect`."""

    def __init__(self, unit: Unit, role: str, slots: Sequence[Slot] = ()) -> None:
        super().__init__(
            unit, {"law": Reader.LAW, "report": Reader.LAW, "bot": Reader.BOT}.get(role, Reader.RULE)
        )
        self.role = role
        self.name = ""
        self.slots = slots

    @contextmanager
    def at(self, span: Span) -> Iterator[None]:
        outer, self.site = self.site, self.unit.site(Site(self.role, self.name, span))
        yield
        self.site = outer

    def block(self, statements: Iterable[Stmt]) -> None:
        for statement in statements:
            with self.at(statement.span):
                self._statement(statement)

    def _statement(self, statement: Stmt) -> None:
        parts, site = self.unit.game.parts, self.site

        def run(function: str, *more: Term) -> None:
            self.run(function, *self.terms(statement.operands), *more)

        match statement:
            case logic.Put():
                run("put", Const(statement.under))
            case logic.PutAll():
                run("put_pile" if statement.cards.type == PILE else "put_cards", Const(statement.under), site)
            case logic.Draw(count=logic.Literal(value=1)):
                card = self.call("draw", *self.terms(statement.operands[1:]), Const(statement.under), site)
                self._bind(statement.local, card)
            case logic.Draw():
                run("draw_several", Const(statement.under), site)
            case logic.Shuffle():
                self._sweep(pile := self.held(self.term(statement.pile)))
                self.run("shuffle", pile, site)
            case logic.Transfer():
                self._transfer(statement)
            case logic.Move():
                run("move", site)
            case logic.Jump():
                run("jump", site)
            case logic.Place():
                run("place")
            case logic.Swap():
                pawns = [self.variable(pawn) for pawn in self.terms(statement.operands)]
                spaces = [self.variable(core.Load("pawns", pawn)) for pawn in pawns]
                for pawn, space in zip(pawns, reversed(spaces), strict=True):
                    self.run("place", pawn, space)
            case logic.AsUsual():
                self.add(core.Assign(AS_USUAL.name, YES))
            case logic.Stop():
                self.add(core.Assign(ROUTE.name, Const(STOP)))
            case logic.Follow():
                self.add(core.Assign(ROUTE.name, Const(parts.tracks[statement.path].spaces[0])))
            case logic.SetTo():
                value = self.held(self.term(statement.value))
                self._store(statement.target, self.term(statement.target), value)
            case logic.AddTo():
                self._add_to(statement)
            case logic.Let():
                self._bind(statement.local, self.term(statement.value))
            case logic.Roll():
                die = parts.dice[statement.die]
                face = self.by_chance(
                    statement, Question(AskKind.CHANCE, die.name, die.type), Const(die.faces)
                )
                self._bind(statement.local, face)
            case logic.RollDice():
                self._roll_dice(
                    self.variable(core.OnList(core.ListOp.DISTINCT, (self.term(statement.dice),)))
                )
            case logic.Sees(shown=logic.StateOf() as shown):
                viewers, cell = self.terms(statement.operands)
                assert isinstance(cell, core.Load)
                self._keep_private(statement)
                self.tell("sees_state", viewers, Const(shown.variable), cell.index)
            case logic.Sees():
                self._keep_private(statement)
                cards = self.unit.game.parts.cards
                is_unplaced = statement in dependence(self.unit.game).unplaced
                run("show", Const(is_unplaced and len({card.face for card in cards}) < len(cards)), site)
            case logic.Announce():
                slots = [self.held(slot) for slot in self.terms(statement.slots)]
                if not self.unit.game.events[statement.event].is_hook:
                    is_secret = statement in secret_chance(self.unit.game).events
                    self.tell("secret_event" if is_secret else "event", Const(statement.event), *slots)
                self.run(raising(statement.event), *slots, site)
            case logic.Nothing():
                pass
            case logic.GoAgain():
                run("go_again", site)
            case logic.EndTurn():
                run("end_turn")
            case logic.PassTurn():
                run("pass_turn")
            case logic.MissTurn():
                run("miss_turn")
            case logic.MissNoTurn():
                run("miss_no_turn")
            case logic.SitOut():
                run("sit_out")
            case logic.SitIn():
                run("sit_in")
            case logic.ReverseOrder():
                run("reverse_order")
            case logic.EverybodyReturns():
                run("everybody_returns")
            case logic.Win():
                run("win")
            case logic.Finish():
                run("finish")
            case logic.IfElse():
                self._branches(statement, self.term(statement.condition))
            case logic.ForEach():
                self.spend(limits.PASS_COST, Len(items := self.held(self.term(statement.items))))
                with self.each(local(statement.local), items):
                    self.block(statement.body)
            case logic.Repeat():
                count = self.call("passes", self.term(statement.count), site)
                with self.each(self.fresh(), core.OnList(core.ListOp.RANGE, (ZERO, count))):
                    self.block(statement.body)
            case logic.WhileLoop():
                with self.inside(partial(core.While, YES)):
                    self.leave_if(core.negation(self.term(statement.condition)))
                    self.spend(limits.PASS_COST)
                    self.block(statement.body)
            case logic.Choose():
                self._choose(statement)
            case logic.RaceFor():
                self._race(statement)
            case logic.Expect():
                self.expect(statement.condition)
            case logic.StackPile() | logic.StackDie() | logic.GiveAnswers():
                self._stage(statement, *self.terms(statement.operands))
            case logic.Happen():
                self._happen(statement)
            case logic.PlayTurn():
                self.add(core.Store("next", ZERO, self.term(statement.player)))
                self._play_turns(ONE)
            case logic.PlayTurns():
                self._play_turns(self.term(statement.count) if statement.count else None)
            case _:
                assert_never(statement)

    def _transfer(self, statement: logic.Transfer) -> None:
        *amount, giver, taker = map(self.held, self.terms(statement.operands))
        source, target = (
            core.Load(self.tokens_of(holder.type, statement.tokens), index)
            for holder, index in ((statement.giver, giver), (statement.taker, taker))
        )
        asked = amount[0] if amount else self.variable(source)
        moved = self.call("movable", asked, source, self.site)
        for sign, count in (("-", source), ("+", target)):
            self.add(core.Store(count.array, count.index, Binary(sign, count, moved)))
        parts = self.unit.game.parts
        heaps = (
            Const(parts.heap(holder.type, statement.tokens)) for holder in (statement.giver, statement.taker)
        )
        self.tell(
            "transfer", Const(list(parts.tokens).index(statement.tokens)), asked, moved, giver, taker, *heaps
        )

    def _sweep(self, pile: Term) -> None:
        """Tokens would mark their cards through a shuffle, so they go back to the box before it."""
        parts = self.unit.game.parts
        for heap in (found for _, found in parts.card_variables if found.tokens):
            array, total = variable_array(heap), self.variable(ZERO)
            box = core.Load(tokens_array(heap.name), scalar("players"))
            with self.each(card := self.fresh(), core.Load("piles", pile)):
                count = self.variable(core.Load(array, card))
                self.add(core.Assign(total.name, Binary("+", total, count)), core.Store(array, card, ZERO))
                self.add(core.Store(box.array, box.index, Binary("+", box, count)))
            self.tell("swept", Const(list(parts.tokens).index(heap.name)), pile, total)

    def _roll_dice(self, dice: Local) -> None:
        parts, die = self.unit.game.parts, self.fresh()
        self.spend(limits.STEP_COST, Len(dice))
        sets = [found for found in parts.card_sets.values() if found.faces and found.cards]
        with self.each(die, dice):
            with self.when(Binary("==", core.Load("faces", die), NONE)):
                self.add(core.Fault(self.site, "plain"))
            # Games that differ only in the faces about to be lost are then one position in mid-roll.
            for cubes in sets if "OPEN" in self.unit.flags else ():
                with self.when(between(Const(cubes.cards[0]), die, Const(cubes.cards[-1]))):
                    self.add(core.Store("faces", die, Const(cubes.faces[0])))
        with self.each(die := self.fresh(), dice):
            for cubes in sets:
                rolled = parts.dice[parts.faces[cubes.faces[0]].die]
                question = self.unit.question(Question(AskKind.CHANCE, rolled.name, rolled.type))
                with self.when(between(Const(cubes.cards[0]), die, Const(cubes.cards[-1]))):
                    index = self.index_by_chance(question, Const(rolled.faces))
                    self.add(core.Store("faces", die, core.At(Const(cubes.faces), index)))
            if "REMEMBERS" in self.unit.flags:
                self.run("forget_pile", core.Load("where", die))
        self.tell("roll_dice", dice)

    def _add_to(self, statement: logic.AddTo) -> None:
        place = self.term(statement.target)
        if isinstance(place, core.Load):
            place = core.Load(place.array, self.held(place.index))
        before = self.variable(place)
        if statement.target.optional:
            self.require(before, statement.target.span)
        self._store(
            statement.target, place, self.arithmetic(statement.sign, before, self.term(statement.amount))
        )

    def _store(self, target: logic.Assignable, place: Term, value: Term) -> None:
        if isinstance(target, logic.LocalName):
            self._bind(target.number, value)
            return
        assert isinstance(place, core.Load)
        holder, array = (
            self.held(place.index),
            variable_array(self.unit.game.parts.variables[target.variable]),
        )
        self.tell("changing", core.Load(array, holder))
        self.add(core.Store(array, holder, value))
        self.tell("set", Const(target.variable), holder)

    def _stage(self, statement: Stmt, *arguments: Term) -> None:
        site = Site(self.role, self.name, statement.span)
        self.ask(
            self.unit.question(Question(AskKind.STAGE, statement=statement, site=site)), *arguments, answers=0
        )

    def _happen(self, statement: logic.Happen) -> None:
        """The host is told as it begins, with yes, and as it ends, with no."""
        self.add(REMEMBER)
        self._stage(statement, YES)
        with self.inside(lambda body: core.Try(body, None, (core.Call(None, "end_game", ()),))):
            self.block(statement.body)
        self._stage(statement, core.NO)

    def _play_turns(self, count: Term | None) -> None:
        limit = Const(self.unit.game.turn_limit)
        turns = core.Select(Binary("<", count, limit), count, limit) if count else limit
        self.run("play_until", Binary("+", scalar("turn"), turns))

    def expect(self, condition: Expr, witnesses: tuple[Expr, ...] = ()) -> None:
        """Takes `and` and `all` apart, so that a failure names the very part and item that failed."""
        match condition:
            case logic.And():
                for part in condition.parts:
                    self.expect(part, witnesses)
            case logic.Apply(function=Builtin.ALL, arguments=[logic.Comprehension() as each]) if (
                len(witnesses) + len(each.clauses) <= _MOST_WITNESSES
            ):
                named = (*witnesses, *(clause.name for clause in each.clauses))
                self.for_all(each.clauses, lambda: self.expect(each.element, named))
            case _:
                with self.when(core.negation(self.term(condition))):
                    self._breach(condition, witnesses)

    def _breach(self, condition: Expr, witnesses: tuple[Expr, ...]) -> None:
        probes: dict[str, Expr] = {
            slot.name: logic.LocalName(slot.type, condition.span, number)
            for number, slot in enumerate(self.slots)
        }
        for probe in [*witnesses, *telling_parts(condition)]:
            if len(probes) < _MOST_PROBES:
                probes.setdefault(" ".join(probe.span.text.split()), probe)
        described = tuple((text, probe.type) for text, probe in probes.items())
        self.unit.checks.append(Check(Site(self.role, self.name, condition.span), described))
        check = Const(len(self.unit.checks) - 1)

        def explain() -> None:
            work = self.variable(scalar("work"))
            for number, probe in enumerate(probes.values()):
                with self.inside(lambda body: core.Try(body, "fault", ())):
                    self.add(core.Emit("probe", (Const(number), self.term(probe))))
            self.add(core.Store("work", ZERO, work), core.Emit("breach", (check,)), core.Return(NONE))

        with self.first_breach():
            self._outlined(explain)

    @contextmanager
    def first_breach(self) -> Iterator[None]:
        """Only a game's first breach of each law is told. An example has the flag after the laws'."""
        laws = self.unit.law_numbers
        flag = core.Load("broken", Const(laws[self.name] if self.role == "law" else len(laws)))
        with self.when(core.negation(flag)):
            self.add(core.Store(flag.array, flag.index, YES))
            yield

    def remembering(self, body: Iterable[core.Command]) -> core.Body:
        """The body, with the copies that its `old(...)` needs taken wherever it says REMEMBER."""
        copying = [core.Assign(copy.name, core.Copy(array)) for array, copy in self.past.items()]
        return tuple(found for command in body for found in (copying if command is REMEMBER else [command]))
