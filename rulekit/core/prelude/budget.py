"""The limits of play. They are part of the language, so every back end faults at the same step."""

from rulekit.base import limits
from rulekit.core.prelude.primitives import RaisedFault, state


def spend(units: int, site: int) -> None:
    state.work -= units
    if state.work < 0:
        raise RaisedFault(site, "work")


def passes(count: int, site: int) -> int:
    # Cut down first, as the cost of a huge count may not fit into 64 bits.
    spend(min(max(0, count), limits.WORK_PER_TURN) * limits.PASS_COST, site)
    return count


def deeper(site: int) -> None:
    state.trail.append(site)
    if len(state.trail) > limits.EVENT_DEPTH:
        raise RaisedFault(site, "depth")


def shallower() -> None:
    state.trail.pop()


def swap_budgets() -> None:
    """Laws work on a budget of their own."""
    work = state.work
    state.work = state.law_work
    state.law_work = work
