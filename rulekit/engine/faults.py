"""Finds out from a traceback which rule was at fault."""

from traceback import walk_tb

from rulekit import limits
from rulekit.engine.compiler.program import FILE_NAME, Program
from rulekit.engine.compiler.unit import Site
from rulekit.engine.turns import EndlessGoAgain
from rulekit.errors import LimitReached, RuleFault

FAULTS = (RuleFault, RecursionError, EndlessGoAgain)


def located(error: Exception, program: Program) -> RuleFault:
    """One of FAULTS as a RuleFault with its rule and line."""
    lines = (line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE_NAME)
    sites = [site for line in lines for site in _outermost_first(program.sites[line])]
    if isinstance(error, EndlessGoAgain):
        site = program.sites[error.site]
        assert site
        problem = f"This turn does not end: `go again` is still said after {limits.WORK_PER_TURN:,} steps."
        return LimitReached(problem, str(site), site.span)
    if isinstance(error, RecursionError):
        if not sites:
            raise error
        circle = _circle(sites)
        names = " -> ".join(site.name for site in [*circle, circle[0]])
        return RuleFault(f"These rules set each other off for ever: {names}.", str(circle[0]), circle[0].span)
    assert isinstance(error, RuleFault)
    if error.span or not sites:
        return error
    return type(error)(error.problem, str(sites[-1]), sites[-1].span)


def _outermost_first(site: Site | None) -> list[Site]:
    return [*_outermost_first(site.within), site] if site else []


def _circle(sites: list[Site]) -> list[Site]:
    """The rules that recur, in the order in which they first came."""
    deepest = sites[len(sites) // 2 :]
    recurring = {site for site in set(deepest) if deepest.count(site) > 1}
    return [site for site in dict.fromkeys(sites) if site in recurring] or sites[-1:]
