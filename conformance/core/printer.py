"""A core program as text, for people who work on rulekit."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Command, Term, Value
from rulekit.core.program import Program
from rulekit.core.state import Lifetime


def printed(program: Program) -> str:
    players = program.game.players[0]
    lines = [f"# {program.game.title}, with arrays as for {players}"]
    for array in program.arrays.values():
        kind = "const" if array.lifetime is Lifetime.CONSTANT else array.lifetime.name.lower()
        lines.append(f"{kind} {_name(array.name)} = {_value(tuple(array.initial(players)))}")
    for function in program.functions.values():
        lines += ["", f"def {_name(function.name)}({', '.join(map(_name, function.parameters))}):"]
        lines += _body(function.body)
    return "\n".join(lines) + "\n"


def _name(name: str) -> str:
    return name.replace(" ", "_")


def _value(value: Value) -> str:
    return f"[{', '.join(map(_value, value))}]" if isinstance(value, tuple) else str(value).lower()


def _terms(terms: Iterable[Term]) -> str:
    return ", ".join(map(_term, terms))


def _operand(term: Term) -> str:
    return f"({_term(term)})" if isinstance(term, core.Binary | core.Logic | core.Select) else _term(term)


def _term(term: Term) -> str:
    match term:
        case core.Const():
            return _value(term.value)
        case core.Local():
            return _name(term.name)
        case core.Load():
            return f"@{_name(term.array)}[{_term(term.index)}]"
        case core.Copy():
            return f"copy(@{_name(term.array)})"
        case core.Unary():
            return f"{term.sign}({_term(term.operand)})"
        case core.Binary():
            return f"{_operand(term.left)} {term.sign} {_operand(term.right)}"
        case core.Logic():
            return f" {term.sign} ".join(map(_operand, term.operands))
        case core.Select():
            return f"{_operand(term.then)} if {_operand(term.test)} else {_operand(term.otherwise)}"
        case core.Len():
            return f"len({_term(term.items)})"
        case core.At():
            return f"{_operand(term.items)}[{_term(term.index)}]"
        case core.OnList():
            return f"{term.op}{'*' * term.depth}({_terms(term.operands)})"
        case _:
            assert_never(term)


def _body(body: Body) -> list[str]:
    return [f"  {line}" for command in body for line in _command(command)] or ["  pass"]


def _command(command: Command) -> Iterator[str]:
    assigning = f"{', '.join(map(_name, names))} = " if (names := core.assigned_by(command)) else ""
    match command:
        case core.Assign():
            yield f"{assigning}{_term(command.value)}"
        case core.Store():
            yield f"{_term(core.Load(command.array, command.index))} = {_term(command.value)}"
        case core.Mutate():
            yield f"{_operand(command.items)}.{command.op}({_terms(command.arguments)})"
        case core.If():
            yield from (f"if {_term(command.test)}:", *_body(command.then))
            yield from ("else:", *_body(command.otherwise)) if command.otherwise else ()
        case core.For():
            yield from (f"for {_name(command.local)} in {_term(command.items)}:", *_body(command.body))
        case core.While():
            yield from (f"while {_term(command.test)}:", *_body(command.body))
        case core.Break():
            yield "break"
        case core.Call():
            yield f"{assigning}{_name(command.function)}({_terms(command.arguments)})"
        case core.Return():
            yield f"return {_term(command.value)}" if command.value else "return"
        case core.Fault():
            yield f"fault {command.code}({_terms(command.arguments)}) at {_term(command.site)}"
        case core.Halt():
            yield "halt"
        case core.Try():
            yield from ("try:", *_body(command.body))
            yield from (
                f"on fault {command.fault}:" if command.fault else "on halt:",
                *_body(command.handler),
            )
        case core.Ask():
            yield f"{assigning}ask {command.kind} {command.question}({_terms(command.arguments)})"
        case core.Emit():
            yield f"emit {command.kind}({_terms(command.arguments)})"
        case _:
            assert_never(command)
