"""Writes core functions as WebAssembly text.

Every function takes and gives cells. One that may raise also gives whether it did, and the global `$halting`
tells a Halt from a Fault. A module traps when it runs out of room, or when the host has set the stop flag.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import assert_never

from rulekit.backends.wasm.driver import DRIVER
from rulekit.backends.wasm.effects import WORK, Effects
from rulekit.backends.wasm.layout import STOP_FLAG, MemoryMap
from rulekit.backends.wasm.terms import EMPTY_LISTS, TermWriter
from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Call, Command, EditOp, Function, ListOp, Local, Term
from rulekit.core.passes.inline import SELDOM_CALLED

_POLL = f"(if (i32.load (i32.const {STOP_FLAG})) (then unreachable))"
# In commands: of any function, of one that is called once or in every turn, and in all into one function.
_MOST_INLINED, _MOST_INLINED_ONCE, _MOST_INLINED_IN_TURNS, _MOST_ADDED = 16, 60, 200, 500
_TURN_LOOP = "play_until"


class ModuleFunctions:
    """A name that is not among the `functions` is a primitive's. `called` are those that must be written."""

    def __init__(self, functions: Mapping[str, Function], layout: MemoryMap) -> None:
        self.functions = functions
        self.layout = layout
        self.effects = Effects(functions)
        self.called: list[str] = []
        self._symbols: dict[str, str] = {}
        self._callers = Counter(
            call.function for facts in self.effects.facts.values() for call in facts.calls
        )

    def symbol(self, name: str) -> str:
        if name not in self.functions:
            return f"${name.removeprefix(DRIVER)}"
        if name not in self._symbols:
            self._symbols[name] = f"$f{len(self.called)}"
            self.called.append(name)
        return self._symbols[name]

    def is_worth_inlining(self, name: str, outermost: str) -> bool:
        if name not in self.functions or name in (_TURN_LOOP, *SELDOM_CALLED):
            return False
        most = _MOST_INLINED
        if not name.startswith(DRIVER):
            once = _MOST_INLINED_ONCE if self._callers[name] == 1 else most
            most = _MOST_INLINED_IN_TURNS if outermost == _TURN_LOOP else once
        return self.effects.facts[name].size <= most


class FunctionWriter(TermWriter):
    """A raise branches to the nearest `$raised`, a Break to `$break` and a Return to `$return`."""

    def __init__(self, module: ModuleFunctions, name: str, callers: Sequence["FunctionWriter"]) -> None:
        """`callers` are those into which the function is being inlined, the outermost first."""
        self._facts = module.effects.facts[name]
        super().__init__(module.layout, self._facts, callers[0].local_types if callers else [])
        self._module = module
        self._function = module.functions[name]
        self._writers = [*callers, self]
        self._commands_added = 0
        self._cursors: dict[str, tuple[int, int]] = {}
        self._parameters = [*map(self.local, self._function.parameters)]
        self.work = callers[0].work if callers else self.temporary("i64")

    def text(self) -> str:
        name, arity = self._function.name, len(self._parameters)
        marking, freeing = self._arena_mark(self._facts.frees)
        loading, saving = self._work_in_memory(name)
        body = f"{loading} {marking} block $raised {self._block()} {freeing} {saving}"
        if raises := self._module.effects[name].raises:
            ending = f"i32.const 0 return end {freeing} {saving} i64.const 0 i32.const 1"
        else:
            ending = "return end unreachable"
        return (
            f"(func {self._module.symbol(name)} (param{' i64' * arity}) (result i64{' i32' * raises})"
            f" (local {' '.join(self.local_types[arity:])})\n{body} {ending})"
        )

    def call(self, function: str, arguments: Sequence[Term]) -> str:
        module, outermost, passing = self._module, self._writers[0], self.values(arguments)
        is_recursive = any(writer._function.name == function for writer in self._writers)
        is_full = outermost._commands_added > _MOST_ADDED
        if is_recursive or is_full or not module.is_worth_inlining(function, outermost._function.name):
            loading, saving = self._work_in_memory(function)
            checking = " br_if $raised" * module.effects[function].raises
            return f"{passing} {saving} call {module.symbol(function)} {loading}{checking}"
        inner = FunctionWriter(module, function, self._writers)
        outermost._commands_added += inner._facts.size
        binding = " ".join(f"local.set {parameter}" for parameter in reversed(inner._parameters))
        marking, freeing = self._arena_mark(inner._facts.frees)
        block = inner._block()
        if freeing and module.effects[function].raises:
            block = f"block $freed (result i64) block $raised {block} br $freed end {freeing} br $raised end"
        return f"{passing} {binding} {marking} {block} {freeing}"

    def _work_in_memory(self, function: str) -> tuple[str, str]:
        """The code that loads WORK and the code that saves it, if that function uses it."""
        if not self._module.effects[function].uses_work:
            return "", ""
        address, offset = self.place(WORK.array, WORK.index)
        loading = f"{address} i64.load offset={offset} local.set {self.work}"
        return loading, f"{address} local.get {self.work} i64.store offset={offset}"

    def _block(self) -> str:
        return f"block $return (result i64)\n{self._body((*self._function.body, core.Return()))}\nend"

    def _arena_mark(self, is_wanted: bool) -> tuple[str, str]:
        """The code that notes the top of the arena, and the code that goes back to it."""
        if not is_wanted:
            return "", ""
        mark = self.temporary("i32")
        return f"global.get $top local.set {mark}", f"local.get {mark} global.set $top"

    def _body(self, body: Body) -> str:
        code, empty = [], set[str]()
        for command in body:
            mentions = self._facts.mentions_in([command]) if empty else {}
            filled = [name for name in sorted(empty) if _is_only_filled(name, mentions.get(name, 0), command)]
            code.append(self._filling(filled[0], command) if filled else self._command(command))
            empty.difference_update(mentions)
            if isinstance(command, core.Assign) and command.value == EMPTY_LISTS[1]:
                empty.add(command.local)
        return "\n".join(code)

    def _filling(self, name: str, loop: Command) -> str:
        """While a loop fills a new list, locals say where the next item goes and where its room ends."""
        at, end = self._cursors[name] = self.temporary("i32"), self.temporary("i32")
        code = f"{self._cursor_read(name, at, end)}\n{self._command(loop)}\n{self._cursor_saved(name, at)}"
        del self._cursors[name]
        return code

    def _cursor_read(self, name: str, at: int, end: int) -> str:
        header = self.header(Local(name))
        return " ".join(
            f"{header} i32.load offset=8 {header} i32.load offset={offset}"
            f" i32.const 3 i32.shl i32.add local.set {to}"
            for offset, to in ((0, at), (16, end))
        )

    def _cursor_saved(self, name: str, at: int) -> str:
        header = self.header(Local(name))
        return f"{header} local.get {at} {header} i32.load offset=8 i32.sub i32.const 3 i32.shr_u i32.store"

    def _command(self, command: Command) -> str:
        match command:
            case core.Assign():
                return f"{self.value(command.value)} local.set {self.local(command.local)}"
            case core.Store(WORK.array, _, value):
                return f"{self.value(value)} local.set {self.work}"
            case core.Store():
                return self._store(command)
            case core.Mutate():
                return self._mutate(command)
            case core.If(test, (core.Fault(),), otherwise):
                return f"{self.test(test)} br_if $raised\n{self._body(otherwise)}"
            # Tests of the game's own are hard to guess, so these two take no branch.
            case core.If(test, (core.Mutate(EditOp.APPEND, Local() as items, (item,)),), ()) if self.is_cheap(
                item
            ):
                return self._append(items, item, f"{self.test(test)} i64.extend_i32_u")
            case core.If(test, (core.Assign(name, value),), ()) if self.is_cheap(value):
                local = self.local(name)
                return f"{self.value(value)} local.get {local} {self.test(test)} select local.set {local}"
            case core.If(test, then, otherwise):
                rest = f"\nelse\n{self._body(otherwise)}" if otherwise else ""
                return f"{self.test(test)} if\n{self._body(then)}{rest}\nend"
            case core.For():
                return self._for(command)
            case core.While(test, body):
                marking, freeing = self._arena_mark(self._facts.frees_each_pass(body))
                return (
                    f"{marking} block $break loop $pass {_POLL * _may_be_slow(body)}"
                    f" {self.test(test)} i32.eqz br_if $break\n"
                    f"{self._body(body)}\n{freeing} br $pass end end"
                )
            case core.Break():
                return "br $break"
            case Call(result, name, arguments):
                return (
                    f"{self.call(name, arguments)} {f'local.set {self.local(result)}' if result else 'drop'}"
                )
            case core.Return(value):
                return f"{self.value(value or core.NONE)} br $return"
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
            header = self.header(target := core.Load(store.array, store.index))
            match store.value:
                case empty if empty in EMPTY_LISTS:
                    return f"{header} i64.const 0 i64.store"
                case core.OnList(ListOp.JOIN, (first, second)) if first == target:
                    return f"{header} {self.header(second)} call $list_extend"
            return f"{header} {self.header(store.value)} call $list_store"
        address, offset = self.place(store.array, store.index)
        return f"{address} {self.value(store.value)} i64.store offset={offset}"

    def _mutate(self, mutate: core.Mutate) -> str:
        match mutate.op:
            case EditOp.SET:
                address, offset = self.item_place(mutate.items, mutate.arguments[0])
                return f"{address} {self.value(mutate.arguments[1])} i64.store offset={offset}"
            case EditOp.REMOVE:
                return f"{self.runtime('list_remove', mutate.items, *mutate.arguments)} drop"
            case EditOp.POP:
                header = self.temporary("i32")
                finding = f"{self.header(mutate.items)} local.tee {header} local.get {header}"
                return f"{finding} i64.load i64.const 1 i64.sub i64.store"
            case EditOp.APPEND:
                return self._append(mutate.items, mutate.arguments[0], "i64.const 1")
            case _:
                assert_never(mutate.op)

    def _append(self, items: Term, item: Term, growth: str) -> str:
        """Writes the item behind the last, and adds `growth`, which is 1 or 0, to the length."""
        if isinstance(items, Local) and items.name in self._cursors:
            at, end = self._cursors[name := items.name]
            return (
                f"local.get {at} local.get {end} i32.eq if {self._cursor_saved(name, at)}"
                f" {self.header(items)} call $list_grow {self._cursor_read(name, at, end)} end"
                f" local.get {at} {self.value(item)} i64.store"
                f" local.get {at} {growth} i32.wrap_i64 i32.const 3 i32.shl i32.add local.set {at}"
            )
        header, length = self.temporary("i32"), Local(f"<length {len(self.local_types)}>")
        growing = "unreachable" if isinstance(items, core.Load) else f"local.get {header} call $list_grow"
        address, offset = self.item_place(items, length)
        return (
            f"{self.header(items)} local.tee {header} i64.load local.tee {self.local(length.name)}"
            f" local.get {header} i64.load offset=16 i64.eq if {growing} end"
            f" {address} {self.value(item)} i64.store offset={offset}"
            f" local.get {header} {self.value(length)} {growth} i64.add i64.store"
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


def _is_only_filled(name: str, mentions: int, loop: Command) -> bool:
    """Whether it is a loop that does nothing with that list but append to it."""
    if not (mentions and isinstance(loop, core.For | core.While)):
        return False
    commands = list(core.commands_in([loop]))
    appends = (
        c for c in commands if type(c) is core.Mutate and c.op is EditOp.APPEND and c.items == Local(name)
    )
    return mentions == len([*appends])


def _may_be_slow(body: Body) -> bool:
    commands = list(core.commands_in(body))
    terms: Iterable[Term] = core.terms_in(commands)
    return any(isinstance(found, Call | core.For | core.OnList) for found in (*commands, *terms))
