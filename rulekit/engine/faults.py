"""Finds out from a traceback which rule was at fault."""

from collections import Counter
from traceback import walk_tb

from rulekit import limits
from rulekit.engine.compiler.program import FILE_NAME, Program
from rulekit.engine.compiler.unit import Site
from rulekit.engine.state import TooDeep
from rulekit.engine.turns import EndlessGoAgain
from rulekit.errors import LimitReached, Overworked, RuleFault

FAULTS = (RuleFault, TooDeep, EndlessGoAgain)


def located(error: Exception, program: Program) -> RuleFault:
    """One of FAULTS as a RuleFault with its rule and line."""
    lines = (line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE_NAME)
    sites = [site for line in lines if (site := program.sites[line])]
    if isinstance(error, EndlessGoAgain):
        site = program.sites[error.site]
        assert site
        limit = f"the limit of {limits.WORK_PER_TURN:,} units of work"
        return Overworked(
            f"This turn does not end within {limit}: `go again` is still said.", str(site), site.span
        )
    if isinstance(error, TooDeep):
        circle = _circle(sites)
        problem = f"Events are nested deeper than the limit of {limits.EVENT_DEPTH:,}."
        if circle:
            names = " -> ".join(site.name for site in [*circle, circle[0]])
            problem += f" These rules set each other off: {names}."
        blamed = circle[0] if circle else sites[-1]
        return LimitReached(problem, str(blamed), blamed.span)
    assert isinstance(error, RuleFault)
    if error.span or not sites:
        return error
    return type(error)(error.problem, str(sites[-1]), sites[-1].span)


def _circle(sites: list[Site]) -> list[Site]:
    """The rules that recur, in the order in which they first came."""
    counts = Counter(sites[len(sites) // 2 :])
    return [site for site in dict.fromkeys(sites) if counts[site] > 1]
