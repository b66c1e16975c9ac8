"""What a name means in an expression, alone or after a dot."""

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.base.spans import SourceFile, Span
from rulekit.loader.components.cells import value_name
from rulekit.loader.scope import SHOWN, Names, Scope
from rulekit.loader.typecheck.builtin_names import BUILTIN_MEMBERS, CONSTANTS, STATUS, members_of, table_words
from rulekit.loader.typecheck.coercion import builtin, fit, present
from rulekit.loader.typecheck.unknown_names import refuse_member, refuse_name
from rulekit.model import logic
from rulekit.model.components import Variable, holder_count
from rulekit.model.logic import Builtin, Expr, Fact
from rulekit.model.types import (
    BOX,
    CARD,
    GAME,
    NONE,
    NUMBER,
    PAWN,
    PILE,
    PLAYER,
    SPACE,
    TEXT,
    YESNO,
    Type,
)
from rulekit.syntax.tree import Node

_MOST_WORDS_IN_A_NAME, _MOST_NAMES_SHOWN = 4, 20


def knows(names: Names, name: str, scope: Scope) -> bool:
    return hides_table_word(names, name, scope) or name in table_words(scope)


def hides_table_word(names: Names, name: str, scope: Scope) -> bool:
    return hides_shown(names, name, scope) or SHOWN + name in names.shown_nodes


def hides_shown(names: Names, name: str, scope: Scope) -> bool:
    """Whether the name has any meaning other than a shown value."""
    return any(
        name in place
        for place in (scope.locals, names.values, names.define_nodes, names.built_in, CONSTANTS, STATUS)
    )


def look_up(names: Names, node: Node, scope: Scope) -> Expr:
    """Any name but a define's."""
    name, span = node.name, node.span
    names.lookups[span] = scope
    if local := scope.locals.get(name):
        return logic.LocalName(local.type, span, local.number, optional=local.optional)
    names.used.add(name)
    if isinstance(meaning := names.values.get(name) or names.built_in.get(name), logic.ForSeat):
        holder = player_meant(names, node, scope, f"`{node.text}` differs from seat to seat")
        return evolve(meaning, span=span, holder=holder)
    if meaning:
        return evolve(meaning, span=span)
    if name in CONSTANTS:
        of, value = CONSTANTS[name]
        return logic.Literal(of, span, value, optional=of == NONE)
    if name in STATUS:
        return logic.Status(STATUS[name], span, Fact(name))
    refuse_name(names, node, scope)


def player_meant(names: Names, name: Node, scope: Scope, why: str) -> Expr:
    """For a name that needs a player and stands alone. `why` it does begins the refusal."""
    if not (player := scope.locals.get("player")) or player.type != PLAYER:
        hint = f"Say whose, as in `p.{name.text}` or `current_player.{name.text}`."
        title = f"{why}, and nothing here says whose is meant."
        names.mistakes.reject(Code.MISPLACED, title, name.span, hint)
    unwritten = Span(SourceFile(name.span.file.name, "player"), 0, len("player"))
    return present(logic.LocalName(PLAYER, unwritten, player.number, optional=player.optional))


def _how_to_read(names: Names, holder: Type, column: str) -> str:
    """A column holds the values of the kind that has its name, unless its heading says otherwise."""
    cells = (row.get(column) for row in names.parts.rows_of(holder).values())
    words = list(dict.fromkeys(value_name(cell) for cell in cells if cell))
    if words and all(word in names.space_numbers for word in words):
        return f"Its words are spaces, so head it `{column}: space`."
    if column in names.parts.kinds:
        return f"To let rules read it, head it `{column}: {column}`."
    if not words or any(word.count("_") >= _MOST_WORDS_IN_A_NAME for word in words):
        return "Rules cannot read a sentence. Add a column of numbers, of yes and no, or of a `kind`."
    shown, rest = ", ".join(words[:_MOST_NAMES_SHOWN]), len(words) - _MOST_NAMES_SHOWN
    more = f" and its {rest} other word{'s' * (rest > 1)}" if rest > 0 else ""
    return f"To let rules read it, declare `kind {column}: {shown}`{more}, and head it just `{column}`."


def member(names: Names, holder: Expr, name: Node, span: Span) -> Expr:
    key, holder = (holder.type, name.name), present(holder)
    names.lookups[name.span] = holder.type
    if meaning := names.members.get(key):
        return evolve(meaning, span=span, holder=holder)
    if holder.type == CARD and (shown := _face_type(names, name)):
        holders = (CARD, *(die.type for die in names.parts.dice.values()))
        names.column_use.checked_reads.update((each, name.name) for each in holders)
        return logic.FaceOf(
            shown, span, holder, name.name, optional=name.name == "face" or shown not in (NUMBER, YESNO)
        )
    if column := names.parts.columns_of(holder.type).get(name.name):
        if column.type == TEXT:
            hint = _how_to_read(names, holder.type, name.name)
            names.mistakes.reject(Code.WRONG_TYPE, f"The column `{name.text}` is only text.", name.span, hint)
        names.column_use.checked_reads.add(key)
        optional = column.type not in (NUMBER, YESNO) and not column.type.item
        return logic.ColumnOf(column.type, span, holder, name.name, optional=optional)
    if holder.type.is_kind and name.name == "number":
        return logic.ColumnOf(NUMBER, span, holder, "number")
    if holder.type == BOX and (cards := names.parts.card_sets.get(name.name)):
        return builtin(Builtin.PILE_SIZE, NUMBER, logic.Literal(PILE, span, cards.box))
    # Files may have settings and tokens that are older than this built-in name.
    is_own = name.name == "sitting_out" and name.name in (*names.parts.settings, *names.parts.tokens)
    if key in BUILTIN_MEMBERS and not is_own:
        function, of = BUILTIN_MEMBERS[key]
        return logic.Apply(of, span, function, (holder,), optional=function is Builtin.PAWN_OWNER)
    if holder.type == PAWN:
        space = fit(names, holder, SPACE)
        if name.name == "space":
            return evolve(space, span=span)
        if (SPACE, name.name) in names.members or name.name in (
            "number",
            "row",
            "column",
            *names.parts.space_columns,
        ):
            return member(names, space, name, span)
    if (
        holder.type == NUMBER
        and name.name != "number"
        and names.parts.spaces
        and name.name in members_of(names, SPACE)
    ):
        return member(names, fit(names, holder, SPACE), name, span)
    if holder.type == PLAYER and name.name in names.parts.settings:
        names.used.add(name.name)
        setting = names.parts.settings[name.name]
        return logic.ForSeat(
            setting.type, span, holder, name.name, setting.by_seat or (setting.value,) * names.most_players
        )
    if name.name in names.parts.tokens and holds_heaps(holder.type):
        heap(names, holder.type, name.name, name.span)
        return logic.TokensOf(NUMBER, span, holder, name.name)
    refuse_member(names, holder, name, span)


def _face_type(names: Names, name: Node) -> Type | None:
    """The type of what is read through a die in a pile, if some die has that."""
    if name.name not in names.parts.face_columns:
        return None
    column = names.parts.card_columns.get(name.name)
    types = (names.parts.face_columns[name.name] | ({column.type} if column else set())) - {TEXT}
    if len(types) > 1:
        sorts = " on some and ".join(sorted(map(str, types)))
        title = f"`{name.text}` is {sorts} on others of the dice and cards."
        hint = "Read `number`, or give each die a table with a column of a name of its own."
        names.mistakes.reject(Code.WRONG_TYPE, title, name.span, hint)
    return next(iter(types), None)


def holds_heaps(holder: Type) -> bool:
    return holder in (GAME, SPACE, CARD) or holder.is_kind


def heap(names: Names, holder: Type, tokens: str, span: Span) -> None:
    """The game, spaces, cards or a kind's values hold those tokens once a file says so."""
    parts = names.parts
    if (holder, tokens) in names.members or tokens in parts.columns_of(holder):
        title = f"{str(holder).capitalize()} has a `{tokens}` already, and so cannot hold those tokens."
        names.mistakes.reject(Code.DECLARED_TWICE, title, span, "Give one of them another name.")
    if parts.heap(holder, tokens) is None:
        if holder_count(parts, holder, 0) * (len(parts.variables) + 1) > limits.HOLDINGS:
            names.mistakes.too_much("There is too much to keep track of.", limits.HOLDINGS, span)
        parts.variables.append(Variable(tokens, holder, NUMBER, 0, parts.tokens[tokens].span, tokens=True))
