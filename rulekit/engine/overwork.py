"""Says what has used up the work of a turn. Play counts only the total, so this reads the rules."""

from collections.abc import Iterator, Sequence
from math import comb

from rulekit.base import limits
from rulekit.base.errors import LimitReached, Overworked, RuleFault
from rulekit.base.spans import Span
from rulekit.core.program import Site
from rulekit.model import logic
from rulekit.model.builtin_events import events_raised_by
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import Expr, Stmt, statements_in
from rulekit.model.types import Type

_WORK = f"the limit of {limits.WORK_PER_TURN:,} units of work"
_LOOPS = {logic.WhileLoop: "while", logic.Repeat: "repeat", logic.ForEach: "for"}
_MOST_NAMED = 3
# Picking this many of twice as many gives more sets than the limit on numbers.
_COUNTLESS = 64


def too_many_sets(site: Site, of: Type, options: int, fewest: int, most: int) -> RuleFault:
    sets = 0
    for size in range(fewest, most + 1):
        if (sets := sets + comb(options, min(size, options - size, _COUNTLESS))) > limits.NUMBER:
            break
    how_many = f"{sets:,}" if sets <= limits.NUMBER else f"more than {limits.NUMBER:,}"
    counts = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    things = "options" if of.is_kind else f"{of.name}s"
    problem = (
        f"`so that` is tried on every set of {counts} of these {options:,} {things}, and there are "
        f"{how_many} sets. The limit is {limits.SETS:,}.\n"
        "Offer fewer with `if`, lower the upper count, or ask in two steps: first what they have in common."
    )
    return Overworked(problem, str(site), site.span)


def overworked(game: Game, site: Site, late_go: Site | None, *, in_setup: bool) -> RuleFault:
    """`late_go` is the `go again` that is to blame, if earlier goes took most of the work."""
    what = "The setup" if in_setup else "This turn"
    if late_go and site.role in ("rule", "example"):
        problem = f"{what} does not end within {_WORK}: `go again` is still said."
        return Overworked(problem, str(late_go), late_go.span)
    reaction, path = _place(game, site.span)
    loops = [found for found in (*reversed(path), *_leading_to(game, reaction)) if type(found) in _LOOPS]
    causes = [_cause(game, site.span, path), _inside(site.span, path, loops), _circle(game, reaction)]
    details = "".join(f" {cause}" for cause in causes if cause)
    if site.role == "law":
        return LimitReached(f"The laws of this turn take more than {_WORK}.{details}", str(site), site.span)
    if site.role not in ("rule", "example"):
        return LimitReached(f"This {site.role} takes more than {_WORK}.{details}", str(site), site.span)
    is_open_ended = any(isinstance(loop, logic.WhileLoop) for loop in loops) and not _too_long(game, path)
    verb = "does not end within" if is_open_ended else "takes more than"
    if path and isinstance(path[-1], logic.GoAgain):
        verb = "does not end within"
    return Overworked(f"{what} {verb} {_WORK}.{details}", str(site), site.span)


def _place(game: Game, span: Span) -> tuple[Reaction | None, list[Stmt]]:
    """The rule's part that the span lies in, and the statements from the outermost down to it."""
    parts = [*(r for _, r in game.reactions()), *(r for law in game.laws for r in law.reactions)]
    reaction = next((part for part in parts if _holds(part.span, span)), None)
    block = reaction.body if reaction else [step for example in game.examples for step in example.steps]
    return reaction, [found for found in statements_in(block) if _holds(found.span, span)]


def _holds(outer: Span, inner: Span) -> bool:
    return outer.file is inner.file and outer.start <= inner.start and inner.end <= outer.end


def _leading_to(game: Game, reaction: Reaction | None) -> Iterator[Stmt]:
    """The statements of rules that may set it off, and those that they stand in, the nearest first."""
    events = [reaction.event] if reaction else []
    for event in events:
        for _, other in game.reactions():
            for outer in statements_in(other.body):
                if any(event in events_raised_by(inner) for inner in statements_in([outer])):
                    events += [other.event] * (other.event not in events)
                    yield outer


def _circle(game: Game, reaction: Reaction | None) -> str:
    leading = {*_leading_to(game, reaction)}
    if not reaction or leading.isdisjoint(reaction.body):
        return ""
    return f"This rule can set itself off again, through `{game.events[reaction.event]}`."


def _inside(span: Span, path: Sequence[Stmt], loops: Sequence[Stmt]) -> str:
    def named(loop: Stmt) -> str:
        elsewhere = f" of {loop.span.file.name}" * (loop.span.file is not span.file)
        return f"the `{_LOOPS[type(loop)]}` on line {loop.span.line}{elsewhere}"

    own = [named(loop) for loop in loops if loop in path[:-1]]
    others = [*dict.fromkeys(named(loop) for loop in loops if loop not in path)]
    sentences = [f"It is done in every pass of {' and '.join(own)}."] * bool(own)
    more = f", or {len(others) - _MOST_NAMED} more loops" * (len(others) > _MOST_NAMED)
    sentences += [f"It may be set off in every pass of {' or '.join(others[:_MOST_NAMED])}{more}."] * bool(
        others
    )
    return " ".join(sentences)


def _cause(game: Game, span: Span, path: Sequence[Stmt]) -> str:
    if too_long := _too_long(game, path):
        return too_long
    match path[-1] if path else None:
        case logic.WhileLoop(condition=condition):
            return f"`{condition.span.headline}` still holds."
        case logic.GoAgain():
            return "`go again` is still said."
        case logic.Choose(condition=condition) if condition:
            return "It ran out while `so that` was tried on every set of the options."
        case logic.Repeat(count=count):
            return f"It ran out on the `{count.span.headline}` passes of this `repeat`."
        case logic.ForEach(items=items):
            return f"It ran out on a pass of this `for` for each of `{items.span.headline}`."
        case logic.Draw(count=count) if not (isinstance(count, logic.Literal) and count.value == 1):
            return f"It ran out on drawing `{count.span.headline}` cards."
        case logic.Move(steps=steps):
            return f"It ran out on a walk of `{steps.span.headline}` spaces."
        case logic.Announce() as announce:
            return f"It ran out on raising `{game.events[announce.event]}`."
    parts = [
        part for operand in (path[-1].operands if path else _tests(game, span)) for part in operand.walk()
    ]
    lists = (logic.Comprehension, logic.Leaders, logic.Range, logic.Join)
    costly = next((part for part in game.with_defines(parts) if isinstance(part, lists)), None)
    return f"It ran out in a line that goes through `{costly.span.headline}`." if costly else ""


def _tests(game: Game, span: Span) -> list[Expr]:
    """The expressions there that stand in no statement."""
    every = [
        *(part.guard for owner in (*game.rules, *game.laws) for part in owner.reactions),  # type: ignore[attr-defined]
        *(test for law in game.laws for test in (*law.always, *law.sometimes)),
        *(test for bot in game.bots for test in bot.accepts.values()),
        *(report.value for report in game.reports),
    ]
    return [test for test in every if test and _holds(span, test.span)]


def _too_long(game: Game, path: Sequence[Stmt]) -> str:
    """A count or a range in the last statement that is known to be too much by itself."""
    match path[-1] if path else None:
        case logic.Repeat(count=logic.Literal(value=passes)) if (
            passes * limits.PASS_COST > limits.WORK_PER_TURN
        ):
            return f"This `repeat` has {passes:,} passes, of {limits.PASS_COST} units each."
        case None:
            return ""
    for part in game.with_defines(part for operand in path[-1].operands for part in operand.walk()):
        match part:
            case logic.Range(low=logic.Literal(value=int(low)), high=logic.Literal(value=int(high))):
                is_looped = isinstance(path[-1], logic.ForEach) and path[-1].items is part
                cost = limits.STEP_COST + limits.PASS_COST * is_looped
                if (high + 1 - low) * cost > limits.WORK_PER_TURN:
                    return f"`{part.span.headline}` has {high + 1 - low:,} items, of {cost} units each."
    return ""
