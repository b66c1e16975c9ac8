"""Puts a program, its driver and the runtime together as the text of one module.

Only numbers go in, and no word of a rule file.
"""

import re
from collections.abc import Iterable
from functools import cache, partial
from importlib.resources import files
from itertools import count

from rulekit.backends.wasm.compiler import FunctionWriter, ModuleFunctions
from rulekit.backends.wasm.driver import DRIVER, Driver
from rulekit.backends.wasm.layout import MemoryMap
from rulekit.backends.wasm.terms import runtime_calls
from rulekit.base.stack import room_for
from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Call, Command, Const, Function, Local
from rulekit.core.program import SCORE_ENTRY, Program

_FRAMES = 10_000
_ANSWERS = "<answers>"
# wasmtime inlines nothing itself, and these cost less than a call.
_SMALL_PRIMITIVES = re.compile(
    r"call \$(new_list|copy_cells|list_of_cells|list_copy|list_extend|cut_list|lowest_bit|trap)\b"
)


@room_for(_FRAMES)
def module_text(program: Program, driver: Driver, layout: MemoryMap) -> str:
    """Each entry is exported under its index. It gives its result, and whether it raised."""
    entries = [DRIVER + name for name in driver.entries]
    known = {**program.functions, **driver.all_functions()}
    module = ModuleFunctions(_reachable(known, entries, faults_trap=driver.only_counts), layout)
    parts = [_export(number, name, module) for number, name in enumerate(entries)]
    # `called` grows as calls are written.
    parts += (FunctionWriter(module, name, []).text() for name in module.called)
    primitives: set[str] = set()
    for at, part in enumerate(parts):
        parts[at] = _with_primitives_inlined(part)
        for name in re.findall(r"call \$([a-z_]+)\b", parts[at]):
            if name not in primitives:
                primitives.add(name)
                parts.append(_primitives()[name])
    head = (
        f'(module (memory (export "memory") {layout.pages} {layout.pages})',
        "(global $top (mut i32) (i32.const 0)) (global $halting (mut i32) (i32.const 0))",
    )
    return "\n".join([*head, *parts, ")"]).format_map(layout.addresses())


def _export(number: int, name: str, module: ModuleFunctions) -> str:
    function = module.functions.get(name)
    arity = (
        len(function.parameters) if function else _primitives()[name.removeprefix(DRIVER)].count("(param ")
    )
    return (
        f'(func (export "{number}") (param{" i64" * arity}) (result i64 i32)\n'
        f"(global.set $top (i32.const {module.layout.arena})) (global.set $halting (i32.const 0))\n"
        + "".join(f"local.get {at} " for at in range(arity))
        + f"call {module.symbol(name)}{'' if module.effects[name].raises else ' i32.const 0'})"
    )


@cache
def _primitives() -> dict[str, str]:
    """The first line of each declares its parameters, its result and its locals."""
    text = files("rulekit.backends.wasm.runtime").joinpath("primitives.wat").read_text(encoding="utf-8")
    return {found.split()[1][1:]: found.strip() for found in text.split("\n\n")[1:]}


def _with_primitives_inlined(function: str) -> str:
    declared: list[str] = []
    copies = count()

    def written_out(call: re.Match[str]) -> str:
        head, _, body = _primitives()[call[1]].removesuffix(")").partition("\n")
        suffix = f".{next(copies)}"
        names = re.findall(r"\((param|local) (\S+) (\w+)\)", head)
        declared.extend(f" (local {name}{suffix} {of})" for _, name, of in names)
        binding = "".join(
            f"local.set {name}{suffix} " for sort, name, _ in reversed(names) if sort == "param"
        )
        body = re.sub(r"local\.\w+ \$\w+", lambda use: use[0] + suffix, body)
        return f"{binding}\n{_SMALL_PRIMITIVES.sub(written_out, body)}"

    head, _, body = function.partition("\n")
    body = _SMALL_PRIMITIVES.sub(written_out, body)
    return f"{head}{''.join(declared)}\n{body}"


def _under_a_try(known: dict[str, Function]) -> list[str]:
    """The functions whose faults the program itself may catch, as it does those of a score."""
    found = [SCORE_ENTRY] * (SCORE_ENTRY in known)
    for name in found:
        calls = (
            command.function for command in core.commands_in(known[name].body) if isinstance(command, Call)
        )
        found += {callee for callee in calls if callee not in found}
    return found


def _reachable(
    known: dict[str, Function], entries: Iterable[str], *, faults_trap: bool
) -> dict[str, Function]:
    """What the entries call, with a Call in place of each Ask and Emit."""

    def calling(body: Body, traps: bool) -> Body:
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
            # Shortcuts count too much work, so that fault is never caught.
            elif isinstance(command, core.Fault) and (traps or (faults_trap and command.code == "work")):
                commands.append(Call(None, f"{DRIVER}trap", ()))
            elif core.inner_bodies(command):
                commands.append(core.map_command(command, lambda term: term, partial(calling, traps=traps)))
            else:
                commands.append(command)
        return tuple(commands)

    tried = _under_a_try(known) if faults_trap else ()
    functions: dict[str, Function] = {}
    pending = list(entries)
    for name in pending:
        if name in functions or (name not in known and name.removeprefix(DRIVER) in _primitives()):
            continue
        functions[name] = Function(
            name, known[name].parameters, calling(known[name].body, faults_trap and name not in tried)
        )
        commands = list(core.commands_in(functions[name].body))
        pending += [found.function for found in commands if isinstance(found, Call)]
        pending += runtime_calls(commands)
    return functions
