"""Lowers events: the laws and rules that each one runs, and what it costs to raise one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from graphlib import CycleError, TopologicalSorter

from rulekit.base import limits
from rulekit.base.spans import Span
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import SITE
from rulekit.core.lowering.statements import AS_USUAL, REMEMBER, ROUTE, StatementWriter, raising
from rulekit.core.lowering.unit import Unit, Writer, local
from rulekit.core.nodes import NONE, YES, Binary, Const, Function, Local, Term
from rulekit.core.translate import HOOK
from rulekit.model import logic
from rulekit.model.builtin_events import MOVEMENT, PAWN_SLOT, SPACE_SLOT, events_raised_by
from rulekit.model.game import Reaction, Slot, in_firing_order
from rulekit.model.logic import Effect, any_has, effect_of, statements_in

NewWriter = Callable[[Unit, str, Sequence[Slot]], StatementWriter]


def declare_events(unit: Unit, writer: NewWriter) -> None:
    """Names the functions of every event, among them those that the prelude calls."""
    nests = _may_nest_too_deep(unit)
    for index, event in enumerate(unit.game.events):
        unit.writers[f"rules {index}"] = partial(_rules, unit, index, writer)
        unit.writers[f"event {index}"] = partial(_event, unit, index, f"event {index}", writer)
        unit.writers[raising(index)] = partial(_raising, unit, index, raising(index), nests)
        if event.builtin in (*MOVEMENT, "runs_out"):
            unit.writers[HOOK + event.builtin] = partial(_raising, unit, index, HOOK + event.builtin, nests)
        elif event.builtin:
            unit.writers[HOOK + event.builtin] = partial(_event, unit, index, HOOK + event.builtin, writer)
    unit.writers[HOOK + "check_laws"] = partial(_standing_laws, unit, writer)


def _may_nest_too_deep(unit: Unit) -> bool:
    """If no event can lead back to itself, their depth need not be counted."""
    leads_to = {
        event: {
            raised
            for _, reaction in rules
            for statement in statements_in(reaction.body)
            for raised in events_raised_by(statement)
        }
        for event, rules in unit.rules_of.items()
    }
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError:
        return True
    return sum(map(bool, unit.rules_of.values())) > limits.EVENT_DEPTH


def _slots(unit: Unit, index: int) -> list[Local]:
    return [local(number) for number in range(len(unit.game.events[index].slots))]


def _raising(unit: Unit, index: int, name: str, nests: bool) -> Function:
    """Only an event that a rule listens for costs work, so that laws make no difference."""
    writer, slots = Writer(unit, SITE), _slots(unit, index)
    heard: Term = Const(bool(unit.rules_of[index]))
    watched: Term = Const(bool(unit.laws_of[index]))
    if unit.game.events[index].builtin in MOVEMENT:
        heard = unit.among(slots[SPACE_SLOT], unit.heard(index))
        watched = unit.among(slots[SPACE_SLOT], unit.watched(index) - unit.heard(index))
    with writer.apart() as for_rules:
        writer.spend(limits.STEP_COST)
        if nests:
            writer.run("deeper", SITE)
        route = writer.call(f"event {index}", *slots)
        if nests:
            writer.run("shallower")
        writer.add(core.Return(route))
    with writer.apart() as for_laws:
        writer.add(core.Return(writer.call(f"event {index}", *slots)))
    writer.add(core.If(heard, tuple(for_rules), (core.If(watched, tuple(for_laws), (core.Return(NONE),)),)))
    return writer.finish(name, *slots, SITE)


def _event(unit: Unit, index: int, name: str, new_writer: NewWriter) -> Function:
    event, slots, laws = unit.game.events[index], _slots(unit, index), unit.laws_of[index]
    writer = new_writer(unit, "law", [part for part in event.phrase if isinstance(part, Slot)])

    def check(timing: str) -> None:
        for law, reaction in laws:
            if reaction.timing == timing:
                with writer.when(_on_its_spaces(unit, reaction)), _watching(writer, law.name, reaction.span):
                    writer.spend(limits.STEP_COST)
                    with writer.when(writer.term(reaction.guard) if reaction.guard else YES):
                        writer.count(reaction, "law")
                        writer.block(reaction.body)

    check("when")
    running = core.Call(ROUTE.name, f"rules {index}", tuple(slots))
    if any(reaction.timing == "after" for _, reaction in laws):
        # An `after` law is also checked when the event has ended the game.
        halted = writer.variable(core.NO)
        writer.add(REMEMBER, core.Assign(ROUTE.name, NONE))
        writer.add(core.Try((running,), None, (core.Assign(halted.name, YES),)))
        check("after")
        writer.add(core.If(halted, (core.Halt(),)))
    else:
        writer.add(running)
    writer.add(core.Return(ROUTE))
    return Function(name, tuple(slot.name for slot in slots), writer.remembering(writer.commands))


@contextmanager
def _watching(writer: StatementWriter, law: str, span: Span, *, may_fault: bool = False) -> Iterator[None]:
    """A law changes nothing: neither its faults nor its work disturb the game. A fault breaks the law."""
    writer.name = law
    # Once the laws' budget is spent, the law that spent it is broken, and no other is tried in that turn.
    with writer.at(span), writer.when(Binary(">=", core.scalar("law_work"), core.ZERO)):
        with writer.apart() as handler:
            is_spent = Binary("<", core.scalar("work"), core.ZERO)
            with writer.when(is_spent if may_fault else YES), writer.first_breach():
                writer.add(core.Emit("law_faulted", (writer.site, Local("fault"))))
        writer.run("swap_budgets")
        with writer.inside(lambda body: core.Try(body, "fault", tuple(handler))):
            yield
        writer.run("swap_budgets")


def _standing_laws(unit: Unit, new_writer: NewWriter) -> Function:
    writer = new_writer(unit, "law", ())
    for law in unit.game.laws if unit.mode.laws else ():
        for condition in law.always:
            with _watching(writer, law.name, condition.span):
                writer.expect(condition)
        for condition in law.sometimes:
            hits = unit.hits_of(condition, "sometimes")
            assert hits
            # One that cannot be worked out is merely not met, unless it leaves no work for the other laws.
            with (
                writer.when(Binary("==", hits, core.ZERO)),
                _watching(writer, law.name, condition.span, may_fault=True),
                writer.when(writer.term(condition)),
            ):
                writer.count(condition, "sometimes")
    return writer.finish(HOOK + "check_laws")


def _rules(unit: Unit, index: int, new_writer: NewWriter) -> Function:
    """Gives the route, which matters for `leaves` and `enters`."""
    writer, moving = new_writer(unit, "rule", ()), unit.game.events[index].builtin in MOVEMENT
    rules = unit.rules_of[index]
    effects = (effect_of(found) for _, reaction in rules for found in statements_in(reaction.body))
    steers = any(Effect.WRITES_ROUTE in effect for effect in effects)
    leaving = core.Return(ROUTE if steers else NONE)
    if steers:
        writer.add(core.Assign(ROUTE.name, NONE))
    moves = core.Load("moves", local(PAWN_SLOT))
    stamp = writer.variable(moves) if moving else core.ZERO
    for rule, reaction in in_firing_order(rules):
        writer.name = rule.name
        with (
            writer.at(reaction.span),
            writer.when(_on_its_spaces(unit, reaction)),
            writer.when(writer.term(reaction.guard) if reaction.guard else YES),
        ):
            writer.tell("enter_rule", Const(unit.rule_numbers[rule.name]))
            writer.count(reaction, "rule")
            writer.call_try(reaction)
            if reaction.may_go_on:
                writer.add(core.Assign(AS_USUAL.name, core.NO))
            writer.block(reaction.body)
            writer.tell("leave_rule")
            if reaction.may_go_on:
                writer.add(core.If(core.negation(AS_USUAL), (leaving,)))
            if reaction.timing == "instead" and not reaction.may_go_on:
                writer.add(leaving)
            elif moving and any_has(Effect.WRITES_PAWNS | Effect.RAISES, statements_in(reaction.body)):
                writer.add(core.If(Binary("!=", moves, stamp), (leaving,)))
    writer.add(leaving)
    return writer.finish(f"rules {index}", *_slots(unit, index))


def _on_its_spaces(unit: Unit, reaction: Reaction) -> Term:
    """A guard that can fail or cost work is read only on its own spaces."""
    if unit.game.events[reaction.event].builtin not in MOVEMENT or reaction.guard is None:
        return YES
    plain = (logic.Literal, logic.LocalName, logic.Compare, logic.ColumnOf, logic.And, logic.Or, logic.Not)
    if all(isinstance(part, plain) and not part.type.item for part in reaction.guard.walk()):
        return YES
    return unit.among(local(SPACE_SLOT), unit.spaces_of(reaction))
