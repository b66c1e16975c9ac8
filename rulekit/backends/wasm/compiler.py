"""Writes a core program and its driver as WebAssembly text. Only numbers go in, and no word of a rule file.

Every function takes and gives cells. One that may raise also gives whether it did, and the global `$halting`
tells a Halt from a Fault. A module traps when it runs out of room, or when the host has set the stop flag.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import assert_never

from rulekit.backends.wasm.driver import DRIVER, Driver
from rulekit.backends.wasm.effects import Effects
from rulekit.backends.wasm.layout import STOP_FLAG, MemoryMap
from rulekit.backends.wasm.terms import TermWriter, runtime_calls
from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Call, Command, Const, EditOp, Function, ListOp, Local, Term
from rulekit.core.program import Program
from rulekit.stack import room_for

_FRAMES = 5_000
_POLL = f"(if (i32.load (i32.const {STOP_FLAG})) (then unreachable))"
_ANSWERS = "<answers>"


@room_for(_FRAMES)
def module_text(program: Program, driver: Driver, layout: MemoryMap) -> str:
    """Each entry is exported under its index. It gives its result, and whether it raised."""
    entries = [DRIVER + name for name in driver.entries]
    functions = _reachable({**program.functions, **driver.all_functions()}, entries)
    effects = Effects(functions)
    names = {DRIVER + name: f"${name}" for name in _primitives()}
    names |= {name: f"$f{number}" for number, name in enumerate(functions)}
    parts = [_FunctionWriter(layout, names, effects, function).text() for function in functions.values()]
    for number, name in enumerate(entries):
        count = len(functions[name].parameters) if name in functions else _parameter_count(name)
        parts.append(
            f'(func (export "{number}") (param{" i64" * count}) (result i64 i32)\n'
            f"(global.set $top (i32.const {layout.arena})) (global.set $halting (i32.const 0))\n"
            + "".join(f"local.get {at} " for at in range(count))
            + f"call {names[name]}{'' if effects[name].raises else ' i32.const 0'})"
        )
    code = "\n".join(parts)
    primitives = "\n".join(_primitives_called(code)).format_map(layout.addresses())
    return (
        f'(module (memory (export "memory") {layout.pages} {layout.pages})\n'
        "(global $top (mut i32) (i32.const 0)) (global $halting (mut i32) (i32.const 0))\n"
        f"{primitives}\n{code})"
    )


@cache
def _primitives() -> dict[str, str]:
    text = files("rulekit.backends.wasm.runtime").joinpath("primitives.wat").read_text(encoding="utf-8")
    return {found.split()[1][1:]: found for found in text.split("\n\n")[1:]}


def _parameter_count(primitive: str) -> int:
    return _primitives()[primitive.removeprefix(DRIVER)].count("(param ")


def _primitives_called(code: str) -> Iterator[str]:
    pending, found = [code], set()
    for text in pending:
        for name in re.findall(r"call \$([a-z_]+)\b", text):
            if name not in found:
                found.add(name)
                pending.append(_primitives()[name])
                yield pending[-1]


def _reachable(known: dict[str, Function], entries: Iterable[str]) -> dict[str, Function]:
    """What the entries call, with a Call in place of each Ask and Emit."""

    def calling(body: Body) -> Body:
        commands: list[Command] = []
        for command in body:
            if isinstance(command, core.Ask):
                result, *more = command.results or (None,)
                arguments = Const(command.question), *command.arguments
                commands.append(Call(_ANSWERS if more else result, f"{DRIVER}ask_{command.kind}", arguments))
                for at, name in enumerate(command.results if more else ()):
                    commands.append(core.Assign(name, core.At(Local(_ANSWERS), Const(at))))
            elif isinstance(command, core.Emit):
                if (listener := f"{DRIVER}on_{command.kind}") in known:
                    commands.append(Call(None, listener, command.arguments))
            elif core.inner_bodies(command):
                commands.append(core.map_command(command, lambda term: term, calling))
            else:
                commands.append(command)
        return tuple(commands)

    functions: dict[str, Function] = {}
    pending = list(entries)
    for name in pending:
        if name in functions or (name not in known and name.removeprefix(DRIVER) in _primitives()):
            continue
        functions[name] = Function(name, known[name].parameters, calling(known[name].body))
        commands = list(core.commands_in(functions[name].body))
        pending += [found.function for found in commands if isinstance(found, Call)]
        pending += runtime_calls(commands)
    return functions


class _FunctionWriter(TermWriter):
    """A raise branches to the nearest `$raised`, and a Break to the nearest `$break`."""

    def __init__(
        self, layout: MemoryMap, names: dict[str, str], effects: Effects, function: Function
    ) -> None:
        super().__init__(layout, names, function.parameters)
        self._function = function
        self._effects = effects
        self._facts = effects.facts[function.name]
        self._raises = effects[function.name].raises
        self._marking, self._freeing = self._arena_mark(self._facts.frees)

    def text(self) -> str:
        function = self._function
        body = self._body((*function.body, core.Return()))
        results, raising = (" i32", "i64.const 0 i32.const 1") if self._raises else ("", "unreachable")
        parameters = " i64" * len(function.parameters)
        return (
            f"(func {self.names[function.name]} (param{parameters}) (result i64{results})"
            f" (local {' '.join(self.local_types[len(function.parameters) :])})\n"
            f"{self._marking} block $raised\n{body}\nend {self._freeing} {raising})"
        )

    def _arena_mark(self, is_wanted: bool) -> tuple[str, str]:
        """The code that notes the top of the arena, and the code that goes back to it."""
        if not is_wanted:
            return "", ""
        mark = self.temporary("i32")
        return f"global.get $top local.set {mark}", f"local.get {mark} global.set $top"

    def _body(self, body: Body) -> str:
        return "\n".join(map(self._command, body))

    def _command(self, command: Command) -> str:
        match command:
            case core.Assign():
                return f"{self.value(command.value)} local.set {self.local(command.local)}"
            case core.Store():
                return self._store(command)
            case core.Mutate():
                return self._mutate(command)
            case core.If(test, (core.Fault(),), otherwise):
                return f"{self.test(test)} br_if $raised\n{self._body(otherwise)}"
            case core.If(test, then, otherwise):
                rest = f"\nelse\n{self._body(otherwise)}" if otherwise else ""
                return f"{self.test(test)} if\n{self._body(then)}{rest}\nend"
            case core.For():
                return self._for(command)
            case core.While(test, body):
                marking, freeing = self._arena_mark(self._facts.frees_each_pass(body))
                return (
                    f"{marking} block $break loop $pass {_POLL} {self.test(test)} i32.eqz br_if $break\n"
                    f"{self._body(body)}\n{freeing} br $pass end end"
                )
            case core.Break():
                return "br $break"
            case Call(result, name, arguments):
                checking = " br_if $raised" if self._effects[name].raises else ""
                keeping = f"local.set {self.local(result)}" if result else "drop"
                return f"{self.values(arguments)} call {self.names[name]}{checking} {keeping}"
            case core.Return(value):
                status = " i32.const 0" if self._raises else ""
                return f"{self.value(value or core.NONE)} {self._freeing}{status} return"
            case core.Fault():
                return "br $raised"
            case core.Halt():
                return "(global.set $halting (i32.const 1)) br $raised"
            case core.Try(body, fault, handler):
                passing_on = (
                    "(br_if $raised (global.get $halting))"
                    if fault
                    else "(br_if $raised (i32.eqz (global.get $halting))) (global.set $halting (i32.const 0))"
                )
                return (
                    f"block $tried block $raised\n{self._body(body)}\nbr $tried end {passing_on}\n"
                    f"{self._body(handler)}\nend"
                )
            case core.Ask() | core.Emit():
                raise AssertionError("these have become Calls")
            case _:
                assert_never(command)

    def _store(self, store: core.Store) -> str:
        if self.layout.regions[store.array].has_headers:
            header = self.header(core.Load(store.array, store.index))
            if store.value in (Const(()), core.OnList(ListOp.MAKE, ())):
                return f"{header} i64.const 0 i64.store"
            return f"{header} {self.header(store.value)} call $list_store"
        address, offset = self.place(store.array, store.index)
        return f"{address} {self.value(store.value)} i64.store offset={offset}"

    def _mutate(self, mutate: core.Mutate) -> str:
        if mutate.op is EditOp.SET:
            index, value = mutate.arguments
            return f"{self.item_address(mutate.items, index)} {self.value(value)} i64.store"
        if mutate.op is EditOp.REMOVE:
            return f"{self.runtime('list_remove', mutate.items, *mutate.arguments)} drop"
        header = self.temporary("i32")
        finding = f"{self.header(mutate.items)} local.tee {header}"
        if mutate.op is EditOp.POP:
            return f"{finding} local.get {header} i64.load i64.const 1 i64.sub i64.store"
        length = self.temporary("i64")
        return (
            f"{finding} i64.load local.tee {length} local.get {header} i64.load offset=16 i64.eq"
            f" if local.get {header} call $list_grow end"
            f" local.get {header} i32.load offset=8"
            f" local.get {length} i32.wrap_i64 i32.const 3 i32.shl i32.add"
            f" {self.value(mutate.arguments[0])} i64.store"
            f" local.get {header} local.get {length} i64.const 1 i64.add i64.store"
        )

    def _for(self, loop: core.For) -> str:
        """It counts through a range's numbers, or through the addresses of a list's items."""
        if ends := self.as_range(loop.items):
            of, less, stride, reading = "i64", "lt_s", 1, ""
            at, end = self.temporary(of), self.temporary(of)
            opening = f"{self.value(ends[0])} local.set {at} {self.value(ends[1])} local.set {end}"
        else:
            of, less, stride, reading = "i32", "lt_u", 8, " i64.load"
            at, end = self.temporary(of), self.temporary(of)
            opening = (
                f"{self.header(loop.items)} local.tee {end} i32.load offset=8 local.tee {at}"
                f" local.get {end} i32.load i32.const 3 i32.shl i32.add local.set {end}"
            )
        marking, freeing = self._arena_mark(self._facts.frees_each_pass(loop.body))
        going_on = f"local.get {end} {of}.{less}"
        return (
            f"{opening} {marking} local.get {at} {going_on} if $break loop $pass"
            f" {_POLL if _may_be_slow(loop.body) else ''}"
            f" local.get {at}{reading} local.set {self.local(loop.local)}\n{self._body(loop.body)}\n{freeing}"
            f" local.get {at} {of}.const {stride} {of}.add local.tee {at} {going_on} br_if $pass end end"
        )


def _may_be_slow(body: Body) -> bool:
    commands = list(core.commands_in(body))
    terms: Iterable[Term] = core.terms_in(commands)
    return any(isinstance(found, Call | core.For | core.OnList) for found in (*commands, *terms))
