"""Lowers choices and races."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from attrs import evolve

from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core import option_log
from rulekit.core.lowering.expressions import EMPTY, ExpressionWriter, Reader
from rulekit.core.lowering.unit import Writer, local
from rulekit.core.nodes import NONE, ONE, YES, ZERO, AskKind, Binary, Const, EditOp, Len, Local, Term
from rulekit.core.program import Question, Site, policy_entry
from rulekit.core.translate import HOOK, with_array
from rulekit.loader.race_calls import Branch, race_calls
from rulekit.loader.secrets.offers import dependence
from rulekit.model import logic
from rulekit.model.logic import Effect, Expr, Stmt, effect_of, is_local
from rulekit.model.types import CARD


class ChoiceWriter(ExpressionWriter, ABC):
    """`role` and `name` are those of the rule, the law or the example at hand."""

    role: str
    name: str

    @abstractmethod
    def block(self, statements: Iterable[Stmt]) -> None: ...

    def _bind(self, number: int | None, value: Term) -> None:
        if number is not None:
            self.add(core.Assign(local(number).name, value))

    def _branches(self, statement: logic.IfElse | logic.Choose, test: Term, *binding: core.Command) -> None:
        with self.apart() as then:
            self.add(*binding)
            self.count(statement, "then")
            self.call_try((statement, True))
            self.block(statement.body)
        with self.apart() as otherwise:
            self.count(statement, "else")
            self.call_try((statement, False))
            self.block(statement.orelse)
        self.add(core.If(test, tuple(then), tuple(otherwise)))

    def call_try(self, branch: Branch) -> None:
        """Tells that a try in a race is right or wrong, and why. It reveals no card and costs no work."""
        calls = race_calls(self.unit.game) if self.unit.mode.trace and not self.unit.mode.coverage else {}
        if not (call := calls.get(branch)):
            return
        work, reader, self.reader = self.variable(core.scalar("work")), self.reader, Reader.LAW
        for number, reason in enumerate(call.reasons):
            with self.inside(lambda body: core.Try(body, "fault", ())):
                test = self.term(reason.test)
                with self.when(test if reason.holds else core.negation(test)):
                    self.tell("reason", Const(number), *self.terms(reason.parts))
        self.reader = reader
        self.add(core.Store("work", ZERO, work))
        self.tell("called", Const([*calls].index(branch)), local(call.racer))

    def _question(self, kind: AskKind, choice: logic.Choose) -> int:
        of, site = self.unit.game.choices[choice.choice], Site(self.role, self.name, choice.span)
        question = Question(kind, choice.choice, of, choice.optional, site=site)
        return self.unit.question(evolve(question, several=bool(choice.counts), secret=choice.secret))

    def _choose(self, choice: logic.Choose) -> None:
        seat, options, *counts = map(self.held, self.terms([choice.player, choice.options, *choice.counts]))
        question = self._question(AskKind.PICK, choice)
        self.tell("asking")
        with self._in_secret(choice, core.OnList(core.ListOp.MAKE, (seat,))):
            if counts:
                chosen = self._several(choice, question, seat, options, counts)
                has_chosen = Binary(">", Len(chosen), ZERO)
            else:
                chosen = self._one(choice, question, seat, options)
                has_chosen = Binary("!=", chosen, NONE)
            binding = [] if choice.local is None else [core.Assign(local(choice.local).name, chosen)]
            self._branches(choice, has_chosen, *binding)

    def _keep_private(self, statement: logic.Choose | logic.Sees) -> None:
        """Where a secret decides who chooses in secret or sees something, the others are not told of it."""
        if self.unit.mode.trace and statement in dependence(self.unit.game).statements:
            self.tell("private")

    @contextmanager
    def _in_secret(self, choice: logic.Choose, seats: Term) -> Iterator[None]:
        if choice.secret:
            self._keep_private(choice)
            self.tell("secret", seats)
        yield
        if choice.secret:
            self.tell("secret_over")

    def _log(self, kind: int, seat: Term, value: Term = ZERO) -> None:
        self.add(core.Emit("option", (Binary("+", Const(kind * limits.PLAYERS), seat), value)))

    def _log_asked(self, choice: logic.Choose) -> None:
        self._log(option_log.ASKED, ZERO, Const([*self.unit.game.choices].index(choice.choice)))

    def _log_each(self, kind: int, choice: logic.Choose, seat: Term, options: Term) -> None:
        with self.each(option := self.fresh(), options):
            value: Term = option
            if self.unit.game.choices[choice.choice] == CARD and self.unit.game.parts.faces:
                face = self.variable(core.Load("faces", option))
                value = core.Select(Binary("==", face, NONE), option, Binary("-", Const(-1), face))
            self._log(kind, seat, value)

    def _log_decision(self, choice: logic.Choose, seat: Term, options: Term, taken: Term) -> None:
        if not self.unit.mode.options:
            return
        taken = self.held(taken)
        self._log_asked(choice)
        self._log_each(option_log.OFFERED, choice, seat, options)
        self._log_each(option_log.TAKEN, choice, seat, taken)
        if choice.optional:
            self._log(option_log.MAY_DECLINE, seat)
            with self.when(Binary("==", Len(taken), ZERO)):
                self._log(option_log.DECLINED, seat)

    def _one(self, choice: logic.Choose, question: int, seat: Term, options: Term) -> Local:
        option = self.variable(NONE)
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
            taken = core.Select(Binary("==", index, NONE), EMPTY, core.OnList(core.ListOp.MAKE, (option,)))
            self._log_decision(choice, seat, options, taken)
        return option

    def _several(
        self, choice: logic.Choose, question: int, seat: Term, listed: Term, counts: list[Term]
    ) -> Local:
        self.spend(1, Len(listed))
        options, fewest = self.variable(core.OnList(core.ListOp.DISTINCT, (listed,))), counts[0]
        most, chosen = self.call("upper_count", fewest, counts[-1], options, self.site), self.variable(EMPTY)
        if choice.condition:
            with self.when(Binary(">=", Len(options), Const(limits.SETS.bit_length()))):
                self.run("count_sets", Len(options), fewest, most, Const(question), self.site)
        sets = self._sets(choice, options, fewest, most)
        with self.when(Binary(">", Len(sets), ZERO) if choice.condition else Binary("<=", fewest, most)):
            self.run(HOOK + "check_laws")
            request = seat, options, fewest, most, Const(choice.optional), sets
            if self.unit.mode.seeded:
                indices = self.call(policy_entry("decide_several", choice.choice), *request)
            else:
                self.unit.writers[with_array(HOOK + "pick", str(question))] = partial(self._picker, question)
                self.add(core.Emit("several", request))
                indices = self.call(with_array("ask_one_by_one", str(question)), *request)
            self.add(core.Assign(chosen.name, self.call("items_at", options, indices)))
            self.tell("choices", Const(question), seat, chosen)
            self._log_decision(choice, seat, options, chosen)
        return chosen

    def _sets(self, choice: logic.Choose, options: Term, fewest: Term, most: Term) -> Local:
        """Every answer that meets the choice's condition."""
        sets, size = self.variable(EMPTY), self.fresh()
        if choice.condition:
            with self.each(size, core.OnList(core.ListOp.RANGE, (fewest, Binary("+", most, ONE)))):
                indices = self.variable(core.OnList(core.ListOp.RANGE, (ZERO, size)))
                with self.inside(partial(core.While, Binary(">", Len(indices), ZERO))):
                    self.spend(limits.PASS_COST)
                    self._bind(choice.local, self.call("items_at", options, indices))
                    with self.when(self.term(choice.condition)):
                        self.add(core.Mutate(EditOp.APPEND, sets, (indices,)))
                    self.add(core.Assign(indices.name, self.call("next_set", indices, Len(options))))
        return sets

    def _picker(self, number: int) -> core.Function:
        """Asks for one more item, with or without leave to stop."""
        writer, parameters = Writer(self.unit), (Local("seat"), Local("options"), Local("optional"))
        for optional in (True, False):
            question = self.unit.question(evolve(self.unit.questions[number], optional=optional))
            with writer.when(parameters[2] if optional else YES):
                writer.add(core.Return(*writer.ask(question, *parameters[:2])))
        return writer.finish(with_array(HOOK + "pick", str(number)), *parameters)

    def _race(self, race: logic.RaceFor) -> None:
        """What is left for each racer is worked out anew after one has acted."""
        (choice,), racer = race.body, local(race.local)
        assert isinstance(choice, logic.Choose)
        listed, question = self.term(race.racers), self._question(AskKind.RACE, choice)
        is_everybody = isinstance(race.racers, logic.Status) and race.racers.fact is logic.Fact.PLAYERS
        racers = self.variable(listed if is_everybody else core.OnList(core.ListOp.DISTINCT, (listed,)))
        if "SITS_OUT" in self.unit.flags:
            racers = self.call("racing", racers)
        waiting, notes = self.variable(core.OnList(core.ListOp.JOIN, (racers, EMPTY))), self.variable(EMPTY)
        self.tell("asking")
        with (
            self._in_secret(choice, racers),
            self.inside(partial(core.While, Binary(">", Len(waiting), ZERO))),
        ):
            if race.until:
                self.leave_if(self.term(race.until))
            able, offers = self._offers(choice.options, race.local, waiting)
            self.run(HOOK + "check_laws")
            if self.unit.mode.options:
                self._log_racers(choice, able, offers)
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
            option = self.variable(core.At(_offered_to(seat, able, offers), index))
            if self.unit.mode.options:
                self._log_each(option_log.TAKEN, choice, seat, core.OnList(core.ListOp.MAKE, (option,)))
            self.add(core.Assign(racer.name, seat), core.Mutate(EditOp.REMOVE, waiting, (seat,)))
            self._bind(choice.local, option)
            self.tell("choice", Const(question), seat, option)
            self.spend(limits.PASS_COST)
            self.count(choice, "then")
            self.block(choice.body)
        with self.when(core.NO if choice.secret else Binary("==", Len(waiting), Len(racers))):
            self.tell("no_racer", Const(question))

    def _log_racers(self, choice: logic.Choose, able: Term, offers: Term) -> None:
        """Each try is a decision. Who does not act may have been too slow, and so has not declined."""
        self._log_asked(choice)
        with self.each(seat := self.fresh(), able):
            self._log_each(option_log.OFFERED, choice, seat, _offered_to(seat, able, offers))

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


def _offered_to(seat: Term, able: Term, offers: Term) -> Term:
    is_shared = Binary("==", Len(offers), ONE)
    return core.At(offers, core.Select(is_shared, ZERO, core.OnList(core.ListOp.INDEX, (able, seat))))
