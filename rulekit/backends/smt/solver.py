"""Puts formulas to z3. It is given only those that a question depends on."""

from collections import defaultdict
from time import monotonic
from typing import Any
from weakref import finalize

import z3

from rulekit.backends.smt.formulas import Formula, Formulas, GaveUp, Num

OUT_OF_TIME = "the time ran out"
_MEGABYTES = 1_500


class Solver:
    """`deadline` is a time of `time.monotonic`."""

    def __init__(self, formulas: Formulas, deadline: float) -> None:
        self.deadline = deadline
        self._formulas = formulas
        self._context = z3.Context()
        # z3 takes very long to delete a large context whose terms are still held. This makes it go last.
        finalize(self, id, self._context)
        self._held = z3.AstVector(ctx=self._context)
        self._ref = self._context.ref()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set("max_memory", _MEGABYTES)
        # Else z3 takes Ctrl-C for itself, and answers as if its time had run out.
        self._solver.set("ctrl_c", False)
        self._int, self._bool = z3.IntSort(self._context), z3.BoolSort(self._context)
        self._terms: dict[Formula, Any] = {}
        self._numbers: dict[Num, Any] = {}
        self._functions: dict[int, Any] = {}
        self._facts_read = 0
        self._facts_waiting: dict[Formula, list[Num]] = defaultdict(list)
        self._details_told: set[int] = set()
        self._to_assert: list[Num] = []
        self._impossible: set[Num] = {0}
        self._model: Any = None

    def seconds_left(self) -> float:
        return self.deadline - monotonic()

    def check_time(self) -> None:
        if self.seconds_left() < 0:
            raise GaveUp(OUT_OF_TIME)

    def assume(self, test: Num) -> None:
        if test != 1:
            self._to_assert.append(test)

    def possible(self, test: Num, seconds: float, *, in_detail: bool = True) -> bool | None:
        """None if that is not known within the time. What is found impossible helps later questions."""
        if test in self._impossible:
            return False
        end = min(self.deadline, monotonic() + seconds)
        try:
            answer = self._check(test, end)
            while answer and in_detail and self._add_details():
                answer = self._check(test, end)
        except z3.Z3Exception:
            raise GaveUp("the solver ran out of memory") from None
        if answer is False:
            self._impossible.add(test)
            self.assume(self._formulas.no(test))
        return answer

    def value(self, x: Num) -> int:
        """In the case that was last found possible."""
        if isinstance(x, int):
            return x
        self._translate(x)
        found = self._model.eval(z3.ArithRef(self._number(x), self._context), model_completion=True)
        # The solver has not heard of the interval of what the question does not depend on.
        return max(x.low, min(x.high, int(found.as_long())))

    def _check(self, test: Num, end: float) -> bool | None:
        self.check_time()
        self._translate(test)
        self._catch_up()
        self._solver.set("timeout", max(1, int(1000 * (end - monotonic()))))
        answer = self._solver.check(z3.BoolRef(self._test(test), self._context))
        if answer == z3.sat:
            self._model = self._solver.model()
        return None if answer == z3.unknown else bool(answer == z3.sat)

    def _catch_up(self) -> None:
        for about, fact in self._formulas.facts[self._facts_read :]:
            (self._to_assert if about in self._terms else self._facts_waiting[about]).append(fact)
        self._facts_read = len(self._formulas.facts)
        while self._to_assert:
            self._translate(fact := self._to_assert.pop())
            self._assert(self._test(fact))

    def _add_details(self) -> bool:
        told = len(self._details_told)
        for number, (about, detail) in enumerate(self._formulas.details):
            if about in self._terms and number not in self._details_told:
                self._details_told.add(number)
                self.assume(detail)
        return len(self._details_told) > told

    # z3's own Python classes take many times as long as the calls beneath them.

    def _call(self, function: Any, *arguments: Any) -> Any:
        """The term lives as long as the solver does."""
        z3.Z3_ast_vector_push(self._ref, self._held.vector, term := function(self._ref, *arguments))
        return term

    def _of_all(self, function: Any, terms: list[Any], *first: Any) -> Any:
        return self._call(function, *first, len(terms), (z3.Ast * len(terms))(*terms))

    def _assert(self, term: Any) -> None:
        z3.Z3_solver_assert(self._ref, self._solver.solver, term)

    def _test(self, x: Num) -> Any:
        if isinstance(x, int):
            return self._call(z3.Z3_mk_true if x else z3.Z3_mk_false)
        return self._terms[x]

    def _number(self, x: Num) -> Any:
        if isinstance(x, Formula) and not x.is_test:
            return self._terms[x]
        if x not in self._numbers:
            self._numbers[x] = (
                self._call(z3.Z3_mk_numeral, str(int(x)), self._int.ast)
                if isinstance(x, int)
                else self._call(z3.Z3_mk_ite, self._terms[x], self._number(1), self._number(0))
            )
        return self._numbers[x]

    def _translate(self, root: Num) -> None:
        pending, needed = [root], set()
        while pending:
            x = pending.pop()
            if isinstance(x, Formula) and x not in self._terms and x not in needed:
                needed.add(x)
                pending += [part for part, _ in x.args[1]] if x.op == "sum" else x.args
        # A formula is made after its parts.
        for x in sorted(needed, key=lambda found: found.number):
            self._terms[x] = term = self._term(x)
            self._to_assert += self._facts_waiting.pop(x, ())
            if x.op in ("var", "apply"):
                self._assert(self._call(z3.Z3_mk_le, self._number(x.low), term))
                self._assert(self._call(z3.Z3_mk_le, term, self._number(x.high)))

    def _term(self, x: Formula) -> Any:
        args, number = x.args, self._number
        match x.op:
            case "var" | "flag":
                return self._call(z3.Z3_mk_fresh_const, "x", (self._bool if x.is_test else self._int).ast)
            case "apply":
                if args[0] not in self._functions:
                    self._functions[args[0]] = z3.Function(f"f{args[0]}", *[self._int] * len(args))
                return self._of_all(z3.Z3_mk_app, [*map(number, args[1:])], self._functions[args[0]].ast)
            case "sum":
                parts = [
                    number(part)
                    if factor == 1
                    else self._of_all(z3.Z3_mk_mul, [number(factor), number(part)])
                    for part, factor in args[1]
                ]
                return self._of_all(z3.Z3_mk_add, [*parts, number(args[0])])
            case "ite":
                return self._call(z3.Z3_mk_ite, self._test(args[0]), number(args[1]), number(args[2]))
            case "times":
                return self._of_all(z3.Z3_mk_mul, [*map(number, args)])
            case "not":
                return self._call(z3.Z3_mk_not, self._test(args[0]))
            case "and":
                return self._of_all(z3.Z3_mk_and, [*map(self._test, args)])
        binary = {"div": z3.Z3_mk_div, "mod": z3.Z3_mk_mod, "le": z3.Z3_mk_le, "eq": z3.Z3_mk_eq}
        return self._call(binary[x.op], *map(number, args))
