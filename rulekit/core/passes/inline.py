"""Writes small functions out in place, folding each term and branch on the way. It visits a command once."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, count

from rulekit.core import nodes as core
from rulekit.core.nodes import Assign, Body, Call, Command, Const, Function, If, ListOp, Local, Return, Term
from rulekit.core.passes.fold import TermFolder
from rulekit.core.passes.ranges import Ranges

_MOST_INLINED = 60
# Python nests at most 20 loops, and a rule's own may take 16.
_DEEPEST_LOOP_INLINED = 8
_DEEPEST_CHAIN = 30
SELDOM_CALLED = ("reveal", "reveal_all", "refill", "win")
# `spend` is left for `charges.py`.
_NOT_INLINED = ("spend", *SELDOM_CALLED)
_LEAVING = (Return, core.Break, core.Fault, core.Halt)
_FOUND = Local("is found")


class Template:
    """A function, with what inlining needs to know of it."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.commands = commands = list(core.commands_in(function.body))
        assigned = chain.from_iterable(map(core.assigned_by, commands))
        self.times_assigned = Counter([*function.parameters, *assigned])
        edited = (command.items for command in commands if type(command) is core.Mutate)
        self.edited = {items.name for items in edited if isinstance(items, Local)}
        # But for a story, a program tells the host only of a breach.
        self.is_cold = any(type(command) is core.Emit for command in function.body)

    @cached_property
    def tail_returning(self) -> Body | None:
        return _returning_last(self.function.body)

    @cached_property
    def loops(self) -> int:
        return _loop_depth(self.function.body)


class Templates:
    """A program's functions, and which of them are inlined."""

    def __init__(self, function: Callable[[str], Function]) -> None:
        self._function = function
        self._templates: dict[str, Template] = {}
        self._sizes: dict[str, int | None] = dict.fromkeys(_NOT_INLINED)
        self._under_way: list[str] = []

    def __getitem__(self, name: str) -> Template:
        if name not in self._templates:
            self._templates[name] = Template(self._function(name))
        return self._templates[name]

    def inlined_size(self, name: str) -> int | None:
        """In commands. None for a function that stays a call, as one in every cycle does."""
        if name not in self._sizes:
            if name in self._under_way or len(self._under_way) > _DEEPEST_CHAIN:
                return self._sizes.setdefault(name, None)
            self._under_way.append(name)
            template = self[name]
            size = sum(
                self.inlined_size(c.function) or 1 if type(c) is Call else 1 for c in template.commands
            )
            fits = size <= _MOST_INLINED and not template.is_cold and template.tail_returning is not None
            self._sizes.setdefault(self._under_way.pop(), size if fits else None)
        return self._sizes[name]


class Inliner:
    """Writes one function. Each inlined copy has locals of its own."""

    def __init__(self, templates: Templates, ranges: Ranges, first_number: int = 1) -> None:
        self.templates = templates
        self.ranges = ranges
        self.numbers = count(first_number)

    def body_of(self, name: str) -> Body:
        template = self.templates[name]
        copy = _Copy(self, template, "")
        self.ranges.values |= {p: () for p in template.function.parameters if copy.is_steady(p)}
        return copy.block(template.function.body, 0)

    def written_out(self, name: str, arguments: Sequence[Term], loops: int, result: str | None) -> Body:
        template = self.templates[name]
        copy = _Copy(self, template, f".{next(self.numbers)}", result)
        opening: list[Command] = []
        for parameter, argument in zip(template.function.parameters, arguments, strict=True):
            if isinstance(argument, Local) and template.times_assigned[parameter] == 1:
                copy.names[parameter] = argument
            else:
                opening += copy.assignment(parameter, argument)
        body = copy.block(template.tail_returning or (), loops)
        if result:
            self.ranges.values[result] = copy.returned
        return (*opening, *body)


class _Copy:
    """An inlined copy has a `suffix` on its locals, and gives the local `result` what it returns."""

    def __init__(self, inliner: Inliner, template: Template, suffix: str, result: str | None = None) -> None:
        self._inliner = inliner
        self._values = inliner.ranges.values
        self._template = template
        self._suffix = suffix
        self._result = result
        self.returned: list[Term] = []
        self.names: dict[str, Term] = {
            name: Local(name + suffix) for name in (*template.times_assigned, _FOUND.name)
        }
        self._fold = TermFolder(inliner.ranges, self.names)

    def is_steady(self, local: str) -> bool:
        return self._template.times_assigned[local] == 1 and local not in self._template.edited

    def assignment(self, local: str, value: Term) -> Body:
        if self.is_steady(local):
            if isinstance(value, Const) or (isinstance(value, Local) and value.name in self._values):
                self.names[local] = value
                return ()
            self._values[local + self._suffix] = (value,)
        elif local in self._template.edited and isinstance(value, Const) and value.value is not None:
            value = core.OnList(ListOp.JOIN, (value, core.OnList(ListOp.MAKE, ())))
        return (Assign(local + self._suffix, value),)

    def block(self, body: Body, loops: int) -> Body:
        commands: list[Command] = []
        for command in body:
            commands += self._command(command, loops)
            if commands and type(commands[-1]) in _LEAVING:
                break
        return tuple(commands)

    def _command(self, command: Command, loops: int) -> Body:
        term = self._fold.term
        match command:
            case If():
                if isinstance(test := term(command.test), Const):
                    return self.block(command.then if test.value else command.otherwise, loops)
                return (If(test, self.block(command.then, loops), self.block(command.otherwise, loops)),)
            case Assign():
                return self.assignment(command.local, term(command.value))
            case core.Store():
                return (core.Store(command.array, term(command.index), term(command.value)),)
            case Call() if self._inlines(command.function, loops):
                return self._inlined(command, loops)
            case Return() if self._suffix:
                self.returned.append(term(command.value or core.NONE))
                return (Assign(self._result, self.returned[-1]),) if self._result else ()
            case core.For():
                items = self._fold.items(command.items)
                if self.is_steady(command.local):
                    self._values[command.local + self._suffix] = (core.At(items, Local("")),)
                return (core.For(command.local + self._suffix, items, self.block(command.body, loops + 1)),)
            case Call() | core.Ask():
                self._values |= {n + self._suffix: () for n in core.assigned_by(command) if self.is_steady(n)}
        return (
            core.map_command(command, term, lambda b: self.block(b, loops + 1), lambda n: n + self._suffix),
        )

    def _inlines(self, function: str, loops: int) -> bool:
        templates = self._inliner.templates
        if templates.inlined_size(function) is None:
            return False
        return not templates[function].loops or loops + templates[function].loops <= _DEEPEST_LOOP_INLINED

    def _inlined(self, call: Call, loops: int) -> Body:
        result = call.result and f"result.{next(self._inliner.numbers)}"
        body = self._inliner.written_out(
            call.function, [*map(self._fold.term, call.arguments)], loops, result
        )
        if not (call.result and result) or (body and type(body[-1]) in _LEAVING):
            return body
        value: Term = Local(result)
        match self._values[result], body[-1:]:
            case [only], [Assign() as last] if last.local == result:
                body, value = body[:-1], only
            case [Const() as first, *others], _ if all(other == first for other in others):
                value = first
        return (*body, *self.assignment(call.result, value))


def _returning_last(body: Body) -> Body | None:
    """The same body with nothing after any `return` but the way out, or None if that cannot be had."""
    for at, command in enumerate(body):
        if isinstance(command, Return):
            return body[: at + 1]
        if _returns(command):
            match command, body[at + 1 :]:
                case core.For(), [Return(Const()) as otherwise]:
                    return _as_search(body[:at], command, otherwise)
                case If(), rest if not rest or _leaves(command.then) or _leaves(command.otherwise):
                    then, other = (
                        _returning_last(b if _leaves(b) else b + rest) for b in core.inner_bodies(command)
                    )
                    return (
                        None if then is None or other is None else (*body[:at], If(command.test, then, other))
                    )
            return None
    return body


def _as_search(before: Body, loop: core.For, otherwise: Return) -> Body | None:
    """A loop that returns a constant as soon as it finds something, with `break` in place of `return`."""
    commands = list(core.commands_in([loop]))
    values = [found.value for found in commands if isinstance(found, Return)]
    if (
        not all(isinstance(value, Const) and value != otherwise.value for value in values)
        or not otherwise.value
    ):
        return None
    leave_if_found = If(core.Binary("!=", _FOUND, otherwise.value), (core.Break(),))

    def breaking(body: Body) -> Body:
        written: list[Command] = []
        for command in body:
            if isinstance(command, Return):
                written += (Assign(_FOUND.name, command.value or core.NONE), core.Break())
            elif _returns(command):
                written.append(core.map_command(command, lambda term: term, breaking))
                written += [leave_if_found] * isinstance(command, core.For | core.While)
            else:
                written.append(command)
        return tuple(written)

    return (*before, Assign(_FOUND.name, otherwise.value), breaking((loop,))[0], Return(_FOUND))


def _returns(command: Command) -> bool:
    return type(command) in core.NESTING and any(type(c) is Return for c in core.commands_in([command]))


def _leaves(body: Body) -> bool:
    last = body[-1] if body else None
    if isinstance(last, If):
        return _leaves(last.then) and _leaves(last.otherwise)
    return isinstance(last, Return | core.Fault | core.Halt)


def _loop_depth(body: Body) -> int:
    depths = (_loop_depth(inner) + (not isinstance(c, If)) for c in body for inner in core.inner_bodies(c))
    return max(depths, default=0)
