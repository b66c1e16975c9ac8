"""Builds `dice`: a set of cards whose faces can change."""

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.loader.components.cards import add_card_set
from rulekit.loader.scope import Names
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import Card, Column, Face
from rulekit.model.types import NUMBER


def build_dice(names: Names, declaration: Declaration) -> None:
    parts, mistakes = names.parts, names.mistakes
    _, amount, die_name = declaration.node
    count = ExpressionChecker(names).constant(amount, NUMBER).value
    otherwise = f"Declare it first, as in `die {die_name.text}: 1 to 6`."
    die = mistakes.look_up("die", die_name, parts.dice, otherwise=otherwise)
    if count < 0:
        mistakes.reject(Code.BAD_VALUE, "There cannot be fewer than 0 dice.", amount.span)
    if count > limits.CARDS - len(parts.cards):
        mistakes.too_much("There are too many cards and dice.", limits.CARDS, amount.span)

    kind = parts.kinds[die.type.name] if die.type.is_kind else None
    columns = [Column("face", die.type), Column("number", NUMBER), *(kind.columns.values() if kind else ())]
    for column in columns:
        parts.face_columns.setdefault(column.name, set()).add(column.type)
    known = {(face.die, face.value): number for number, face in enumerate(parts.faces)}
    for value in die.faces:
        if known.setdefault((die.name, value), len(parts.faces)) == len(parts.faces):
            parts.faces.append(
                Face(die.name, value, {"face": value, **(kind.rows[value] if kind else {"number": value})})
            )
    faces = tuple(known[die.name, value] for value in die.faces)
    add_card_set(names, declaration, {}, [Card(declaration.name, {}, "die")] * count, faces)
