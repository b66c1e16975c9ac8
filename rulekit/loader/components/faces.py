"""Refuses the names that a kind's values or a die's faces cannot have, and offers some that they can."""

from collections.abc import Sequence

from rulekit.base.diagnostics import Code, Fix, respelling
from rulekit.base.spans import Span
from rulekit.loader.components.cells import value_name
from rulekit.loader.components.rows import Row
from rulekit.loader.scope import Names
from rulekit.loader.variants.declarations import Declaration


def refuse_taken_names(names: Names, declaration: Declaration, rows: Sequence[Row]) -> None:
    def check(row: Row) -> None:
        if earlier := names.values.get(name := value_name(row.cells["name"])):
            instead = _face_name(names, name) if declaration.node.kind == "die" else ""
            names.refuse_twice(name, row.span, earlier.span, instead=instead)

    names.mistakes.each(check, rows)


def refuse_mixed_faces(names: Names, die: Declaration, kind: str, rows: Sequence[Row]) -> None:
    """In a die's list of faces, either all are values of `kind` or none is."""
    values = names.kind_values[kind]
    others = [row for row in rows if value_name(row.cells["name"]) not in values]
    if not others:
        return

    def title(row: Row) -> str:
        return f"Other faces of this die are values of `{kind}`, and `{row.cells['name']}` is not."

    if all(respelling(row.span, values) for row in others):
        names.mistakes.each(
            lambda row: names.mistakes.misspelt(Code.BAD_VALUE, title(row), row.span, values), others
        )
    faces = [value_name(row.cells["name"]) for row in rows]
    cells = [("name", kind), *((_face_name(names, face), face if face in values else "") for face in faces)]
    left, right = (max(map(len, column)) for column in zip(*cells, strict=True))
    table = ":" + "".join(f"\n  | {name:{left}} | {value:{right}} |" for name, value in cells)
    name, listed = die.node
    hint = (
        f"To mix them, give the die a table, with a column `{kind}` that only some rows fill. "
        f"Rules then read `face.{kind}`.\ndie {name.text}{table}"
    )
    fix = Fix(Span(name.span.file, name.span.end, listed[-1].span.end), table)
    names.mistakes.reject(Code.BAD_VALUE, title(others[0]), others[0].span, hint, fix=fix)


def _face_name(names: Names, wanted: str) -> str:
    while wanted in names.values:
        wanted += "_face"
    return wanted
