"""Works out an expression that no game changes, for all values of its locals, with the Python back end."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from attrs import evolve, frozen

from rulekit.backends.python.compiler import Compiled, as_python, as_tuples
from rulekit.backends.wasm.shortcuts.domains import Domain
from rulekit.base.errors import RuleFault
from rulekit.core import nodes as core
from rulekit.core.lowering.expressions import ExpressionWriter, Reader
from rulekit.core.lowering.unit import Unit, local
from rulekit.core.nodes import Value
from rulekit.core.optimise import reachable
from rulekit.core.program import Program
from rulekit.core.state import Lifetime
from rulekit.model.logic import Expr, LocalName

MOST_ENTRIES = 30_000
# For one table and for all. Python does about 50,000,000 units a second.
_MOST_WORK, _ALL_WORK = 5_000_000, 15_000_000
_ENTRY_COST = 40
_MOST_ITEMS = 100_000


@frozen(eq=False)
class Tabulation:
    """What faults has no result. `price` is the most work that any result takes."""

    domains: tuple[Domain, ...]
    results: Mapping[tuple[Value, ...], Value]
    price: int = 0

    @property
    def may_fault(self) -> bool:
        return len(self.results) < prod(len(domain.values) for domain in self.domains)


class _Failed(RuleFault):
    def __init__(self, *_: object) -> None:
        pass


class Tabulator:
    """The unit is its own, and is given only the arrays that never change."""

    def __init__(self, unit: Unit, plain: Program, players: int) -> None:
        self._unit = unit
        self._plain = plain
        self._players = players
        self._work_left = _ALL_WORK
        self._arrays: dict[str, list[Any]] = {"work": [0]}
        self._compiled: Compiled | None = None

    def table(self, expr: Expr, names: Sequence[LocalName], domains: tuple[Domain, ...]) -> Tabulation | None:
        """None if it takes too much."""
        left = allowed = min(_MOST_WORK, self._work_left)
        if prod(len(domain.values) for domain in domains) * _ENTRY_COST > allowed:
            return None
        function, work = self._function(expr, names), self._arrays["work"]
        results: dict[tuple[Value, ...], Value] = {}
        price = items = 0
        for arguments in product(*(domain.values for domain in domains)):
            work[0] = left = left - _ENTRY_COST
            try:
                result = function(*arguments)
            except _Failed:
                pass
            else:
                if isinstance(result, list):
                    items += sum(len(item) if isinstance(item, list) else 1 for item in result)
                    result = as_tuples(result) if items <= _MOST_ITEMS else None
                results[arguments], price = result, max(price, left - work[0])
            if (left := work[0]) < 0 or items > _MOST_ITEMS:
                results = {}
                break
        self._work_left -= allowed - max(0, left)
        return Tabulation(domains, results, price) if results else None

    def _function(self, expr: Expr, names: Sequence[LocalName]) -> Any:
        unit, writer = self._unit, ExpressionWriter(self._unit, Reader.RULE)
        writer.add(core.Return(writer.term(expr)))
        entry = f"table {len(unit.functions)}"
        unit.functions[entry] = writer.finish(entry, *(local(name.number) for name in names))
        functions = reachable([entry], unit.function, unit.array)
        for name, array in unit.arrays.items():
            if array.lifetime is Lifetime.CONSTANT and name not in self._arrays:
                self._arrays[name] = [*map(as_python, array.initial(self._players))]
        program = evolve(self._plain, arrays=unit.arrays, functions=functions, entries=(entry,))
        self._compiled = Compiled(program, self._compiled)
        return self._compiled.instance(self._arrays, _unasked, _unasked, _Failed)[entry]


def _unasked(_: object) -> Any:
    raise AssertionError("what no game changes neither asks nor tells")
