"""Writes the core's expressions as WebAssembly text, in its flat form: operands first."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from rulekit.backends.wasm.driver import DRIVER
from rulekit.backends.wasm.effects import WORK, FunctionFacts
from rulekit.backends.wasm.layout import CELL_BYTES, MemoryMap, as_bits
from rulekit.backends.wasm.runtime.lists import HEADER_BYTES
from rulekit.core import nodes as core
from rulekit.core.nodes import Binary, Command, Const, EditOp, ListOp, Load, Local, OnList, Term

_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt_s", "<=": "le_s", ">": "gt_s", ">=": "ge_s", "is": "eq"}
_ARITHMETIC = {
    **{"+": "add", "-": "sub", "*": "mul"},
    # Only drivers and shortcuts have these.
    **{"&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr_s", "shifted": "shr_u"},
}
_ON_BITS = {"ones": "popcnt", "lowest": "ctz"}
_ON_FLOATS = {"+.": "add", "-.": "sub", "*.": "mul"}
_RUNTIME = {
    ListOp.RANGE: "list_range",
    ListOp.REVERSED: "list_reversed",
    ListOp.SORTED: "list_sorted",
    ListOp.DISTINCT: "list_distinct",
    ListOp.EQUAL: "values_equal",
    ListOp.CONTAINS: "list_contains",
    ListOp.INDEX: "list_find",
}
# A list that begins empty is about to be built.
_FIRST_ROOM = 16
EMPTY_LISTS = (Const(()), OnList(ListOp.MAKE, ()))
_MOST_COMPARED_IN_PLACE = 8


def runtime_calls(commands: Sequence[Command]) -> Iterator[str]:
    """The functions of `runtime/lists.py` that the code for these commands may call."""
    if any(isinstance(found, core.Mutate) and found.op is EditOp.REMOVE for found in commands):
        yield DRIVER + "list_remove"
    for term in core.terms_in(commands):
        if isinstance(term, OnList) and term.op in _RUNTIME:
            yield DRIVER + _runtime_name(term)
        elif isinstance(term, core.Copy):
            yield DRIVER + "list_copies"


def _runtime_name(term: OnList) -> str:
    is_deep = term.depth and term.op in (ListOp.CONTAINS, ListOp.INDEX)
    return "list_find_deep" if is_deep else _RUNTIME[term.op]


class TermWriter(ABC):
    """For one function. `value` leaves an i64, `test` an i32 that is 0 or 1, and `header` an address."""

    def __init__(self, layout: MemoryMap, facts: FunctionFacts, local_types: list[str]) -> None:
        self.layout = layout
        self.local_types = local_types
        # The local that stands for WORK, in a function that uses it.
        self.work = -1
        self._definitions = facts.definitions
        self._compact = facts.compact_lists()
        self._locals: dict[str, int] = {}

    @abstractmethod
    def call(self, function: str, arguments: Sequence[Term]) -> str: ...

    def temporary(self, of: str) -> int:
        self.local_types.append(of)
        return len(self.local_types) - 1

    def local(self, name: str) -> int:
        if name not in self._locals:
            self._locals[name] = self.temporary("i64")
        return self._locals[name]

    def values(self, terms: Iterable[Term]) -> str:
        return " ".join(map(self.value, terms))

    def runtime(self, function: str, *arguments: Term) -> str:
        return self.call(DRIVER + function, arguments)

    def value(self, term: Term) -> str:
        match term := self._known(term):
            case Local():
                return f"local.get {self.local(term.name)}"
            case Const():
                return f"i64.const {self.layout.cell(term.value)}"
            case Load(WORK.array):
                return f"local.get {self.work}"
            case Load():
                if self.layout.regions[term.array].has_headers:
                    return f"{self.header(term)} i64.extend_i32_u"
                address, offset = self.place(term.array, term.index)
                return f"{address} i64.load offset={offset}"
            case Binary(sign, left, right) if sign in _ARITHMETIC:
                return f"{self.value(left)} {self.value(right)} i64.{_ARITHMETIC[sign]}"
            case Binary(sign, left, right) if sign in _ON_FLOATS:
                operands = " ".join(f"{self.value(side)} f64.reinterpret_i64" for side in (left, right))
                operands = operands.replace(" i64.reinterpret_f64 f64.reinterpret_i64", "")
                return f"{operands} f64.{_ON_FLOATS[sign]} i64.reinterpret_f64"
            case Binary("//" | "%"):
                return self._division(term)
            case core.Unary("-", operand):
                return f"i64.const 0 {self.value(operand)} i64.sub"
            case core.Unary(sign, operand) if sign in _ON_BITS:
                return f"{self.value(operand)} i64.{_ON_BITS[sign]}"
            case core.Unary("abs", operand):
                held = self.temporary("i64")
                return (
                    f"i64.const 0 {self.value(operand)} local.tee {held} i64.sub"
                    f" local.get {held} local.get {held} i64.const 0 i64.lt_s select"
                )
            case Binary() | core.Unary() | core.Logic() | OnList(ListOp.CONTAINS):
                return f"{self.test(term)} i64.extend_i32_u"
            case core.Select(test, Load(one, index), Load(other, same)) if index == same and self._in_memory(
                one, other
            ):
                first, second = (self.layout.regions[array].address for array in (one, other))
                return (
                    f"i32.const {first} i32.const {second} {self.test(test)} select"
                    f" {self.value(index)} i32.wrap_i64 i32.const 3 i32.shl i32.add i64.load"
                )
            case core.Select(test, then, otherwise):
                if self.is_cheap(then) and self.is_cheap(otherwise):
                    return f"{self.value(then)} {self.value(otherwise)} {self.test(test)} select"
                return (
                    f"{self.test(test)} if (result i64) {self.value(then)} else {self.value(otherwise)} end"
                )
            case core.Len():
                return f"{self.header(term.items)} i64.load"
            case core.At():
                address, offset = self.item_place(term.items, term.index)
                return f"{address} i64.load offset={offset}"
            case core.Copy():
                region = self.layout.regions[term.array]
                if region.has_headers:
                    return self.runtime("list_copies", Const(region.address), Const(region.length))
                return f"i32.const {region.address} i64.const {region.length} call $list_of_cells"
            case OnList():
                return self._on_list(term)
            case _:
                assert_never(term)

    def test(self, term: Term) -> str:
        match term:
            case Binary(sign, left, right) if sign in _COMPARISONS:
                return f"{self.value(left)} {self.value(right)} i64.{_COMPARISONS[sign]}"
            case core.Unary("not", operand):
                return f"{self.test(operand)} i32.eqz"
            case core.Logic(sign, operands):
                code = [self.test(operands[0])]
                for operand in operands[1:]:
                    if self.is_cheap(operand):
                        code.append(f"{self.test(operand)} i32.{sign}")
                    elif sign == "and":
                        code.append(f"if (result i32) {self.test(operand)} else i32.const 0 end")
                    else:
                        code.append(f"if (result i32) i32.const 1 else {self.test(operand)} end")
                return " ".join(code)
            case OnList(ListOp.CONTAINS):
                return self._contains(term)
            case Binary("&" | "|" as sign, left, right) if self._is_bit(left) and self._is_bit(right):
                return f"{self.test(left)} {self.test(right)} i32.{_ARITHMETIC[sign]}"
            case Load(array) if self.layout.holds_yes_or_no(array):
                return f"{self.value(term)} i32.wrap_i64"
        # `none` is no, as is 0, and has no bit but the highest.
        return f"{self.value(term)} i64.const 1 i64.shl i64.const 0 i64.ne"

    def _is_bit(self, term: Term) -> bool:
        if isinstance(term, Binary):
            return term.sign in _COMPARISONS or (
                term.sign in ("&", "|") and self._is_bit(term.left) and self._is_bit(term.right)
            )
        if isinstance(term, Load):
            return self.layout.holds_yes_or_no(term.array)
        return isinstance(term, core.Logic) or (isinstance(term, core.Unary) and term.sign == "not")

    def header(self, items: Term) -> str:
        if isinstance(items, Load) and (region := self.layout.regions[items.array]).has_headers:
            index = f"{self.value(items.index)} i32.wrap_i64"
            return f"{index} i32.const {HEADER_BYTES} i32.mul i32.const {region.address} i32.add"
        return f"{self.value(items)} i32.wrap_i64"

    def place(self, array: str, index: Term) -> tuple[str, int]:
        """The code for an address, and the offset from it of that cell."""
        address = self.layout.regions[array].address
        if (
            isinstance(index := self._known(index), Const)
            and isinstance(index.value, int)
            and index.value >= 0
        ):
            return "i32.const 0", (address + index.value * CELL_BYTES) % 2**32
        return f"{self.value(index)} i32.wrap_i64 i32.const 3 i32.shl", address

    def item_place(self, items: Term, index: Term) -> tuple[str, int]:
        """Likewise, of a list's item."""
        scaled, source = f"{self.value(index)} i32.wrap_i64 i32.const 3 i32.shl", self._source(items)
        if isinstance(source, Const) and isinstance(source.value, tuple):
            return scaled, self.layout.cell(source.value) + HEADER_BYTES
        if isinstance(items, Load) and (region := self.layout.regions[items.array]).has_headers:
            number = items.index.value if isinstance(items.index, Const) else None
            if isinstance(number, int) and 0 <= number < region.length:
                return scaled, self.layout.items_address(region, number)
        is_constant = isinstance(source, Load) and source.array in self.layout.constants
        if is_constant or (isinstance(items, Local) and items.name in self._compact):
            return f"{self.header(items)} {scaled} i32.add", HEADER_BYTES
        return f"{self.header(items)} i32.load offset=8 {scaled} i32.add", 0

    def _in_memory(self, *arrays: str) -> bool:
        """Whether a Load of each is no more than reading a cell."""
        return not any(self.layout.regions[array].has_headers or array == WORK.array for array in arrays)

    def _source(self, items: Term) -> Term:
        """For a local that is assigned in one place only, its value there."""
        return self._known(self._definitions.get(items.name, items) if isinstance(items, Local) else items)

    def as_range(self, items: Term) -> Sequence[Term]:
        """Its start and stop, if the list is a range."""
        match items if isinstance(items, OnList) else self._source(items):
            case OnList(ListOp.RANGE, ends) as made if made is items:
                return ends
            case Const((int(first), *_) as listed) if listed == tuple(range(first, first + len(listed))):
                return Const(first), Const(first + len(listed))
        return ()

    def _known(self, term: Term) -> Term:
        """As a module is for one number of players, it has more constants than the program."""
        if isinstance(term, Load) and isinstance(term.index, Const) and isinstance(term.index.value, int):
            values = self.layout.constants.get(term.array, ())
            return Const(values[term.index.value]) if 0 <= term.index.value < len(values) else term
        if isinstance(term, core.Len) and isinstance(items := self._source(term.items), Const):
            return Const(len(items.value)) if isinstance(items.value, tuple) else term
        return term

    def is_cheap(self, term: Term) -> bool:
        """Whether it cannot trap, and costs less than a branch round it."""
        match term:
            case Const() | Local():
                return True
            case Load(array, Const(index)):
                return index in range(self.layout.regions[array].length)
            case Binary(sign, left, right):
                return sign not in ("//", "%") and self.is_cheap(left) and self.is_cheap(right)
            case core.Unary():
                return self.is_cheap(term.operand)
        return False

    def _division(self, term: Binary) -> str:
        """WebAssembly rounds towards zero, and the core down."""
        left, right = self.value(term.left), self._known(term.right)
        known = right.value if isinstance(right, Const) and isinstance(right.value, int) else 0
        if known > 0 and known.bit_count() == 1:
            shifting = f"i64.const {known.bit_length() - 1} i64.shr_s"
            return f"{left} {shifting if term.sign == '//' else f'i64.const {known - 1} i64.and'}"
        dividend, divisor, quotient, rest = (self.temporary("i64") for _ in range(4))
        dividing = (
            f"{left} local.tee {dividend} {self.value(right)} local.tee {divisor} i64.div_s"
            f" local.set {quotient}"
            f" local.get {dividend} local.get {quotient} local.get {divisor} i64.mul i64.sub local.set {rest}"
        )
        # -1 if the remainder has the wrong sign, and otherwise 0.
        excess = f"local.get {rest} i64.const 63 i64.shr_s"
        if known <= 0:
            excess = (
                f"local.get {rest} local.get {divisor} i64.xor i64.const 63 i64.shr_s"
                f" i64.const 0 local.get {rest} i64.const 0 i64.ne select"
            )
        if term.sign == "//":
            return f"{dividing} local.get {quotient} {excess} i64.add"
        return f"{dividing} local.get {rest} {excess} local.get {divisor} i64.and i64.add"

    def _contains(self, term: OnList) -> str:
        items, item = self._known(term.operands[0]), term.operands[1]
        if term.depth:
            return f"{self._on_list(term)} i64.const 0 i64.ge_s"
        held = self.temporary("i64")
        if bits := self._bits(items):
            return (
                f"{bits} {self.value(item)} local.tee {held} i64.shr_u i32.wrap_i64"
                f" local.get {held} i64.const 64 i64.lt_u i32.and"
            )
        listed: Sequence[Term] = ()
        if isinstance(items, Const) and isinstance(items.value, tuple):
            listed = [*map(Const, items.value[: _MOST_COMPARED_IN_PLACE + 1])]
        elif isinstance(items, OnList) and items.op is ListOp.MAKE:
            listed = items.operands
        if not 0 < len(listed) <= _MOST_COMPARED_IN_PLACE:
            return f"{self._on_list(term)} i32.wrap_i64"
        tests = (f"local.get {held} {self.value(other)} i64.eq i32.or" for other in listed)
        return f"{self.value(item)} local.set {held} i32.const 0 {' '.join(tests)}"

    def _bits(self, items: Term) -> str | None:
        """The code for a bit for each item, if the list is known to have them."""
        if isinstance(items, Const) and (bits := as_bits(items.value)) is not None:
            return f"i64.const {bits}"
        if isinstance(source := self._source(items), Load) and self.layout.holds_bits(source.array):
            return f"{self.header(items)} i64.load offset=16"
        return None

    def _on_list(self, term: OnList) -> str:
        if term.op is ListOp.MAKE:
            return self._new_list(term.operands)
        if term.op is ListOp.JOIN and term.operands[1] in EMPTY_LISTS:
            return f"{self.value(term.operands[0])} call $list_copy"
        if term.op is ListOp.JOIN:
            return f"{' '.join(map(self.header, term.operands))} call $list_join"
        name = _runtime_name(term)
        depths = {"values_equal": term.depth + 1, "list_distinct": term.depth, "list_find_deep": term.depth}
        return self.runtime(name, *term.operands, *([Const(depths[name])] if name in depths else []))

    def _new_list(self, items: Sequence[Term]) -> str:
        header, room = self.temporary("i32"), len(items) or _FIRST_ROOM
        cells = [
            f"i64.const {len(items)}",
            f"local.get {header} i32.const {HEADER_BYTES} i32.add i64.extend_i32_u",
            f"i64.const {room}",
            *map(self.value, items),
        ]
        return " ".join(
            [
                f"global.get $top local.tee {header} i32.const {HEADER_BYTES + room * CELL_BYTES} i32.add",
                "global.set $top",
                *(
                    f"local.get {header} {cell} i64.store offset={CELL_BYTES * at}"
                    for at, cell in enumerate(cells)
                ),
                f"local.get {header} i64.extend_i32_u",
            ]
        )
