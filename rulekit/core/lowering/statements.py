"""Lowers the statements of one rule, law or example."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import assert_never

from rulekit import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import EMPTY, ExpressionWriter, Reader
from rulekit.core.lowering.probes import telling_parts
from rulekit.core.lowering.unit import Unit, local
from rulekit.core.nodes import NONE, ONE, YES, ZERO, AskKind, Binary, Const, EditOp, Len, Local, Term, scalar
from rulekit.core.prelude.walks import STOP
from rulekit.core.program import Check, Question, Site, policy_entry
from rulekit.core.state import tokens_array, variable_array
from rulekit.core.translate import HOOK, with_array
from rulekit.model import logic
from rulekit.model.game import Slot
from rulekit.model.logic import Builtin, Effect, Expr, Stmt, effect_of, is_local
from rulekit.model.types import PILE
from rulekit.spans import Span

# What `stop` and `follow` have said in the event at hand.
ROUTE = Local("route")
# Marks the moment that `old(...)` looks back to. It is replaced before lowering is done.
REMEMBER = core.Emit("remember")
_MOST_PROBES = 8
_MOST_WITNESSES = 3


def raising(event: int) -> str:
    """The function by which a statement raises that event. It takes the slots and a site."""
    return f"raise {event}"


class StatementWriter(ExpressionWriter):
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
                run("shuffle", site)
            case logic.Transfer():
                self._transfer(statement)
            case logic.Move():
                run("move", site)
            case logic.Jump():
                run("jump", site)
            case logic.Place():
                run("place")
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
                face = self.by_chance(Question(AskKind.CHANCE, die.name, die.type), Const(die.faces))
                self._bind(statement.local, face)
            case logic.Announce():
                slots = [self.held(slot) for slot in self.terms(statement.slots)]
                self.tell("event", Const(statement.event), *slots)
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

    def _bind(self, number: int | None, value: Term) -> None:
        if number is not None:
            self.add(core.Assign(local(number).name, value))

    def _transfer(self, statement: logic.Transfer) -> None:
        *amount, giver, taker = self.terms(statement.operands)
        array, giver = tokens_array(statement.tokens), self.held(giver)
        number = Const(list(self.unit.game.parts.tokens).index(statement.tokens))
        self.run(
            with_array("transfer", array),
            *amount or [core.Load(array, giver)],
            giver,
            taker,
            number,
            self.site,
        )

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

    def _branches(self, statement: logic.IfElse | logic.Choose, test: Term, *binding: core.Command) -> None:
        with self.apart() as then:
            self.add(*binding)
            self.count(statement, "then")
            self.block(statement.body)
        with self.apart() as otherwise:
            self.count(statement, "else")
            self.block(statement.orelse)
        self.add(core.If(test, tuple(then), tuple(otherwise)))

    def _question(self, kind: AskKind, choice: logic.Choose) -> int:
        of, site = self.unit.game.choices[choice.choice], Site(self.role, self.name, choice.span)
        return self.unit.question(Question(kind, choice.choice, of, choice.optional, site=site))

    def _choose(self, choice: logic.Choose) -> None:
        seat, options = map(self.held, self.terms(choice.operands))
        option, question = self.variable(NONE), self._question(AskKind.PICK, choice)
        self.tell("asking")
        # A player with nothing to choose is not asked.
        with self.when(Binary(">", Len(options), ZERO)):
            self.run(HOOK + "check_laws")
            if self.unit.mode.seeded:
                index = self.call(
                    policy_entry("decide", choice.choice), seat, options, Const(choice.optional)
                )
            else:
                (index,) = self.ask(question, seat, options)
            with self.when(Binary("!=", index, NONE)):
                self.add(core.Assign(option.name, core.At(options, index)))
            self.tell("choice", Const(question), seat, option)
        binding = [] if choice.local is None else [core.Assign(local(choice.local).name, option)]
        self._branches(choice, Binary("!=", option, NONE), *binding)

    def _race(self, race: logic.RaceFor) -> None:
        """What is left for each racer is worked out anew after one has acted."""
        (choice,), racer = race.body, local(race.local)
        assert isinstance(choice, logic.Choose)
        listed, question = self.term(race.racers), self._question(AskKind.RACE, choice)
        is_everybody = isinstance(race.racers, logic.Status) and race.racers.fact is logic.Fact.PLAYERS
        racers = self.variable(listed if is_everybody else core.OnList(core.ListOp.DISTINCT, (listed,)))
        waiting, notes = self.variable(core.OnList(core.ListOp.JOIN, (racers, EMPTY))), self.variable(EMPTY)
        self.tell("asking")
        with self.inside(partial(core.While, Binary(">", Len(waiting), ZERO))):
            able, offers = self._offers(choice.options, race.local, waiting)
            self.run(HOOK + "check_laws")
            if self.unit.mode.seeded:
                answer = self.call(
                    policy_entry("race", choice.choice), notes, racers, able, offers, Const(choice.optional)
                )
                self.leave_if(Binary("==", answer, NONE))
                seat, index = (
                    self.variable(Binary(sign, answer, Const(limits.PLAYERS))) for sign in ("%", "//")
                )
            else:
                seat, index = self.ask(question, notes, racers, able, offers, answers=2)
                self.leave_if(Binary("==", seat, NONE))
            place = core.Select(
                Binary("==", Len(offers), ONE), ZERO, core.OnList(core.ListOp.INDEX, (able, seat))
            )
            option = self.variable(core.At(core.At(offers, place), index))
            self.add(core.Assign(racer.name, seat), core.Mutate(EditOp.REMOVE, waiting, (seat,)))
            self._bind(choice.local, option)
            self.tell("choice", Const(question), seat, option)
            self.spend(limits.PASS_COST)
            self.count(choice, "then")
            self.block(choice.body)
        with self.when(Binary("==", Len(waiting), Len(racers))):
            self.tell("no_racer", Const(question))

    def _offers(self, options: Expr, racer: int, waiting: Local) -> tuple[Term, Term]:
        """The racers who have options, and theirs. It leaves the race if there are none."""
        if not any(is_local(part, racer) or Effect.ASKS_CHANCE in effect_of(part) for part in options.walk()):
            self.leave_if(Binary("==", Len(shared := self.held(self.term(options))), ZERO))
            return waiting, self.variable(core.OnList(core.ListOp.MAKE, (shared,)))
        able, offers = self.variable(EMPTY), self.variable(EMPTY)
        with (
            self.each(local(racer), waiting),
            self.when(Binary(">", Len(own := self.held(self.term(options))), ZERO)),
        ):
            self.add(
                core.Mutate(EditOp.APPEND, able, (local(racer),)), core.Mutate(EditOp.APPEND, offers, (own,))
            )
        self.leave_if(Binary("==", Len(able), ZERO))
        return able, offers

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
        with self.first_breach():
            work = self.variable(scalar("work"))
            for number, probe in enumerate(probes.values()):
                with self.inside(lambda body: core.Try(body, "fault", ())):
                    self.add(core.Emit("probe", (Const(number), self.term(probe))))
            self.add(core.Store("work", ZERO, work), core.Emit("breach", (check,)))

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
