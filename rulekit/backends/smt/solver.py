"""Puts formulas to z3. It is given only those that a question depends on."""

from collections.abc import Container, Sequence
from math import inf
from time import monotonic
from typing import Any
from weakref import finalize

import z3
from attrs import define

from rulekit.backends.smt.formulas import Formula, Formulas, GaveUp, Num

OUT_OF_TIME = "the time ran out"
_MEGABYTES = 1_500
_LONGEST_TIMEOUT = 2**31
_ROUNDS_OF_INSTANCES = 6
_INSTANCES_A_ROUND = 40
# What it takes to put a question, which z3 does not count.
_STEPS_TO_ASK = 3_000


@define
class Effort:
    """Counts z3's own `steps`, which are the same on any computer. The `deadline` is only an outer stop."""

    steps: int
    deadline: float = inf
    spent: int = 0

    def check_time(self) -> None:
        if monotonic() > self.deadline:
            raise GaveUp(OUT_OF_TIME)


class Solver:
    def __init__(self, formulas: Formulas, effort: Effort) -> None:
        self.effort, self._counted = effort, 0
        self._formulas = formulas
        self._context = z3.Context()
        # z3 takes very long to delete a large context whose terms are still held. This makes it go last.
        finalize(self, id, self._context)
        self._held = z3.AstVector(ctx=self._context)
        self._ref = self._context.ref()
        self._int, self._bool = z3.IntSort(self._context), z3.BoolSort(self._context)
        self._terms: dict[Formula, Any] = {}
        self._numbers: dict[Num, Any] = {}
        self._functions: dict[int, Any] = {}
        self._assumed: list[Num] = []
        # For each test that was found impossible, the sets of other tests that it took.
        self._impossible: dict[Num, list[set[Num]]] = {0: [set()]}
        self._instances: set[tuple[int, int]] = set()
        self._model: Any = None
        self.start_afresh()

    def start_afresh(self) -> None:
        """Keeps what is assumed. What earlier questions brought in would only slow down unrelated ones."""
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set("max_memory", _MEGABYTES)
        # Else z3 takes Ctrl-C for itself, and answers as if its time had run out.
        self._solver.set("ctrl_c", False)
        self._involved: set[Formula] = set()
        self._facts_read = 0
        self._facts_waiting: dict[Formula, list[Num]] = {}
        self._details_told: set[int] = set()
        self._to_assert = [*self._assumed]

    def assume(self, test: Num) -> None:
        if test != 1:
            self._assumed.append(test)
            self._to_assert.append(test)

    def possible(
        self,
        test: Num,
        steps: int,
        *,
        given: Sequence[Num] = (),
        reading: Sequence[Num] = (),
        in_detail: bool = True,
        with_instances: bool = False,
    ) -> bool | None:
        """None if that is not known within so many steps. What is found impossible helps later questions.

        `reading` are the formulas whose `value` is wanted, if the test does not have them.
        """
        tests = [found for found in dict.fromkeys((*given, test)) if found != 1]
        if 0 in tests or any(needed.issubset(tests) for needed in self._impossible.get(test, ())):
            return False
        end, rounds = self.effort.spent + steps, _ROUNDS_OF_INSTANCES * with_instances
        try:
            for x in (*tests, *reading):
                self._involve(x)
            while answer := self._check(tests, end):
                if not (in_detail and self._add_details()) and not (
                    (rounds := rounds - 1) >= 0 and self._add_instances()
                ):
                    break
            if answer is False:
                needed = self._needed(tests)
                self._impossible.setdefault(test, []).append(set(needed))
                self._to_assert.append(self._formulas.no(self._formulas.both(*needed)))
        except z3.Z3Exception:
            raise GaveUp("the solver ran out of memory") from None
        return answer

    def _needed(self, tests: list[Num]) -> list[Num]:
        """Those of the tests that z3 found impossible together. All, if it names them in other words."""
        named = {found.get_id() for found in self._solver.unsat_core()}
        own = {x: z3.Z3_get_ast_id(self._ref, self._test(x)) for x in tests}
        return [x for x in tests if own[x] in named] if named.issubset(own.values()) else tests

    def value(self, x: Num) -> int:
        """In the case that the last question found possible."""
        if isinstance(x, int):
            return x
        self._translate(x)
        if self._model is None:
            self._model = self._solver.model()
        found = self._model.eval(z3.ArithRef(self._number(x), self._context), model_completion=True)
        # The solver has not heard of the interval of what the question does not depend on.
        return max(x.low, min(x.high, int(found.as_long())))

    def _check(self, tests: Sequence[Num], end: int) -> bool | None:
        effort = self.effort
        effort.check_time()
        if (steps := min(end, effort.steps) - effort.spent) <= 0:
            return None
        self._catch_up()
        self._model = None
        self._solver.set("rlimit", min(steps, _LONGEST_TIMEOUT))
        self._solver.set(
            "timeout", int(min(_LONGEST_TIMEOUT, 1000 * max(0, effort.deadline - monotonic()) + 2))
        )
        terms = (z3.Ast * len(tests))(*map(self._test, tests))
        answer = z3.Z3_solver_check_assumptions(self._ref, self._solver.solver, len(tests), terms)
        counted, self._counted = self._counted, int(self._solver.statistics().get_key_value("rlimit count"))
        # z3's count is of 32 bits.
        effort.spent += (self._counted - counted) % 2**32 + _STEPS_TO_ASK
        if answer == z3.Z3_L_UNDEF:
            effort.check_time()
            return None
        return bool(answer == z3.Z3_L_TRUE)

    def _catch_up(self) -> None:
        for about, fact in self._formulas.facts[self._facts_read :]:
            waits = about not in self._involved
            (self._facts_waiting.setdefault(about, []) if waits else self._to_assert).append(fact)
        self._facts_read = len(self._formulas.facts)
        while self._to_assert:
            self._involve(fact := self._to_assert.pop())
            self._assert(self._test(fact))

    def _add_details(self) -> bool:
        told = len(self._details_told)
        for number, (about, detail) in enumerate(self._formulas.details):
            if about in self._involved and number not in self._details_told:
                self._details_told.add(number)
                self._to_assert.append(detail)
        return len(self._details_told) > told

    def _add_instances(self) -> bool:
        """What holds of all items of a list is said of those that the case at hand has singled out."""
        f, involved = self._formulas, self._involved
        loops = [n for n, u in enumerate(f.universals) if u.about in involved and self.value(u.applies)]
        items = [
            n for n, (is_real, x) in enumerate(f.witnesses) if loops and x in involved and self.value(is_real)
        ]
        pairs = [(loop, item) for item in items for loop in loops]
        pairs += ((n, own) for n in loops for own in f.universals[n].own if self.value(f.witnesses[own][0]))
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._instances]
        for loop, item in new[:_INSTANCES_A_ROUND]:
            self._instances.add((loop, item))
            universal, (is_real, x) = f.universals[loop], f.witnesses[item]
            f.note(universal.about, universal.instance(is_real, x))
        return bool(new)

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
                else self._counted_test(x)
            )
        return self._numbers[x]

    def _counted_test(self, test: Formula) -> Any:
        """1 or 0, as the sum of its last part and a change. In a cell that may be set, that is what it held.

        z3 then sees that a count over many cells is the old count but for one, without trying every case.
        """
        number = self._number

        def either(choice: Any, one: Num, usual: Num) -> Any:
            change = self._of_all(z3.Z3_mk_sub, [number(one), number(usual)])
            return self._of_all(
                z3.Z3_mk_add, [number(usual), self._call(z3.Z3_mk_ite, choice, change, number(0))]
            )

        if test.op == "not":
            return self._of_all(z3.Z3_mk_sub, [number(1), number(test.args[0])])
        if test.op != "and":
            return self._call(z3.Z3_mk_ite, self._terms[test], number(1), number(0))
        match [
            part.args[0].args if part.op == "not" and part.args[0].op == "and" else () for part in test.args
        ]:
            case [(choice, one), (opposite, other)] if opposite.op == "not" and opposite.args[0] is choice:
                return self._of_all(z3.Z3_mk_sub, [number(1), either(self._terms[choice], one, other)])
        *first, last = test.args
        return either(
            self._call(z3.Z3_mk_not, self._of_all(z3.Z3_mk_and, [*map(self._test, first)])), 0, last
        )

    def _translate(self, root: Num) -> None:
        for x in _parts(root, self._terms):
            self._terms[x] = self._term(x)

    def _involve(self, root: Num) -> None:
        for x in _parts(root, self._involved):
            if x not in self._terms:
                self._terms[x] = self._term(x)
            self._involved.add(x)
            self._to_assert += self._facts_waiting.pop(x, ())
            if x.op in ("var", "apply"):
                self._assert(self._call(z3.Z3_mk_le, self._number(x.low), self._terms[x]))
                self._assert(self._call(z3.Z3_mk_le, self._terms[x], self._number(x.high)))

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


def size_of(root: Num, most: float = inf) -> int:
    """How many formulas it is made of, counted no further than `most`."""
    return len(_parts(root, (), most))


def _parts(root: Num, known: Container[Formula], most: float = inf) -> list[Formula]:
    """Those that are not known yet. Each comes after its own parts."""
    pending, found = [root], set[Formula]()
    while pending and len(found) < most:
        x = pending.pop()
        if isinstance(x, Formula) and x not in known and x not in found:
            found.add(x)
            pending += [part for part, _ in x.args[1]] if x.op == "sum" else x.args
    return sorted(found, key=lambda part: part.number)
