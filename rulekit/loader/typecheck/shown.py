"""Checks shown values. Each is a define of `player`, which a name stands for if nothing else has it."""

from collections.abc import Iterable

from attrs import evolve

from rulekit.base.spans import SourceFile, Span
from rulekit.loader.scope import SHOWN, Names, Scope
from rulekit.loader.typecheck.builtin_names import BUILTIN_MEMBERS
from rulekit.loader.typecheck.coercion import fit, mismatch
from rulekit.loader.typecheck.defines import Check, call_define
from rulekit.loader.typecheck.names import player_meant
from rulekit.model import logic
from rulekit.model.game import SCORE, Define, Rule, Shown
from rulekit.model.logic import Builtin, Effect, Expr, any_has, argument_of, is_local
from rulekit.model.types import NUMBER, PILE, PLAYER
from rulekit.syntax.tree import Node


def declare_shown(names: Names, node: Node) -> None:
    player = Node("NAME", Span(SourceFile(node.span.file.name, "player"), 0, len("player")))
    parts = node[0], Node("parameters", node.span, (player,)), node[1]
    names.shown_nodes[SHOWN + node[0].name] = Node("define", node.span, parts)


def check_shown(names: Names, node: Node, label: str, check: Check) -> Shown:
    name = node[0].name
    define = names.defines[_use(names, name, node[0].span, check).define]
    value = define.body
    if name == SCORE and value.type != NUMBER:
        mismatch(names, value, "a number", "`score` is the total. Give any other value another name.")
    if value.type == PILE:
        mismatch(
            names, value, "a value", "Piles are on the table already. Show its `size(...)` or `top(...)`."
        )
    label = label or name.replace("_", " ").capitalize()
    is_repeat = _held_name(names, value).replace("_", " ") == label.lower()
    return Shown(name, label, value, _player_of(define), node.span, is_repeat)


def shown_alone(names: Names, node: Node, scope: Scope, check: Check) -> Expr:
    """One that is each player's is that of `player`."""
    use = _use(names, node.name, node.span, check)
    if _player_of(names.defines[use.define]) is None:
        return use
    return evolve(use, arguments=(player_meant(names, node, scope, f"Each player has a `{node.text}`"),))


def shown_member(names: Names, holder: Expr, node: Node, check: Check) -> Expr | None:
    """What `p.NAME` means, if it is a shown value. State `for each` always has brackets, so it hides none."""
    name, key = node[1].name, (PLAYER, node[1].name)
    if holder.type != PLAYER or SHOWN + name not in names.shown_nodes:
        return None
    held = names.members.get(key)
    has_cells = isinstance(held, logic.StateOf) and names.parts.variables[held.variable].each
    others = key in BUILTIN_MEMBERS or name in names.parts.settings or name in names.parts.tokens
    if (held or others) and not has_cells:
        return None
    return evolve(_use(names, name, node.span, check), arguments=(fit(names, holder, PLAYER),))


def implied_score(names: Names, rules: Iterable[Rule]) -> tuple[Shown, ...]:
    """What the game's only `leaders(...) wins` compares, if that means something outside its rule."""
    wins = (found.players for rule in rules for found in rule.statements() if isinstance(found, logic.Win))
    rankings = [found for players in wins if isinstance(found := _unwrapped(names, players), logic.Leaders)]
    if len(rankings) != 1:
        return ()
    (first, *more), score = rankings[0].clauses, rankings[0].score
    parts = [*score.walk()]
    clauses = (c for p in parts if isinstance(p, logic.Comprehension | logic.Leaders) for c in p.clauses)
    bound = {first.name.number, *(clause.name.number for clause in clauses)}
    # Among those who lead already, it only breaks a tie.
    is_tie_break = isinstance(_unwrapped(names, first.source), logic.Leaders | logic.LocalName)
    if (
        more
        or is_tie_break
        or (first.name.type, score.type) != (PLAYER, NUMBER)
        or any(isinstance(part, logic.LocalName) and part.number not in bound for part in parts)
        or any_has(Effect.ASKS_CHANCE, parts)
    ):
        return ()
    is_of_a_team = isinstance(score, logic.StateOf) and score.holder.type.is_kind and score.key is None
    is_repeat = is_of_a_team or bool(_held_name(names, score))
    return (Shown(SCORE, "Score", score, first.name.number, score.span, is_repeat),)


def _use(names: Names, name: str, span: Span, check: Check) -> logic.UseDefine:
    anyone = logic.Literal(PLAYER, names.shown_nodes[SHOWN + name][1][0].span, 0)
    return call_define(names, SHOWN + name, [anyone], span, check)


def _player_of(define: Define) -> int | None:
    (player,) = define.parameters
    return player if any(is_local(part, player) for part in define.body.walk()) else None


def _unwrapped(names: Names, expr: Expr) -> Expr:
    while isinstance(expr, logic.UseDefine) and not expr.arguments:
        expr = names.defines[expr.define].body
    return expr


def _held_name(names: Names, value: Expr) -> str:
    """The name of the state, tokens or pile that the value merely reads off."""
    match argument_of(Builtin.PILE_SIZE, value) or value:
        case logic.StateOf(holder=logic.LocalName() | logic.Literal(), variable=variable, key=None):
            return names.parts.variables[variable].name
        case logic.TokensOf(holder=logic.LocalName(), tokens=tokens):
            return tokens
        case logic.Held(holder=logic.LocalName(), first=first) as held if held.type == PILE:
            return names.parts.piles[first].name
    return ""
