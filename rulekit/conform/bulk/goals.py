"""Decides, between rounds, which goals are worth steering towards and which conditions need watching."""

from collections.abc import Collection, Sequence
from enum import IntEnum

from rulekit.conform.bulk.driver.corpus import UNREACHED
from rulekit.conform.bulk.lane import Lane
from rulekit.core.conditions import NESTED, Condition

_RULE, _LAW, _MET, _SIDELINE = 64, 32, 32, 1
# A goal that one random game in so many meets has been tried often enough.
_RARE = 2_000
# Steering has little to build on if most games come as near as any.
_LESS_IF_COMMON = 8
# The distance between two numbers that differ by 1.
_NEXT_TO = 2


class Prospect(IntEnum):
    """How likely it is that more effort will show something new."""

    NONE = 0
    SOME = 1
    MUCH = 2


def weigh_goals(
    lanes: Sequence[Lane], conditions: Sequence[Condition], unmet: Collection[str]
) -> list[Prospect]:
    """Sets each lane's weights, and gives its prospect. `unmet` are the laws with an open `sometimes`."""
    nearest = [lane.instance.scratch("nearest") for lane in lanes]
    goals = range(2 * len(conditions))
    is_met = [any(near[goal] == 0 for near in nearest) for goal in goals]
    is_usual = [any(_is_usual(lane, goal) for lane in lanes) for goal in goals]
    prospects = []
    for lane, near in zip(lanes, nearest, strict=True):
        weights, rare_weights, is_common = map(
            lane.instance.scratch, ("weights", "rare_weights", "is_common")
        )
        prospect = Prospect.NONE
        for goal in range(len(weights)):
            weight, worth = _SIDELINE, Prospect.NONE
            if goal in goals:
                condition = conditions[goal // 2]
                is_skipped = condition.is_trigger and goal % 2 == condition.negated
                if condition.role == "sometimes" and condition.owner not in unmet:
                    weight = 0
                elif is_met[goal] and not is_usual[goal]:
                    weight, worth = _MET, Prospect.SOME
                elif not is_met[goal]:
                    is_due = condition.role in ("rule", "sometimes") and not is_skipped
                    weight = _RULE if is_due else _LAW
                    worth = Prospect(is_due) if is_common[goal] else Prospect.MUCH
            rare_weights[goal] = weight
            weights[goal] = weight // (1 if not is_common[goal] else _LESS_IF_COMMON if worth else _LAW)
            if near[goal] != UNREACHED:
                prospect = max(prospect, worth)
        prospects.append(prospect)
    return prospects


def _is_usual(lane: Lane, goal: int) -> bool:
    nearest, is_common, ties = (
        lane.instance.scratch(name)[goal] for name in ("nearest", "is_common", "ties")
    )
    return nearest == 0 and bool(is_common or ties * _RARE > lane["games"])


def watch_conditions(
    lane: Lane, conditions: Sequence[Condition], unmet: Collection[str], *, sparingly: bool
) -> None:
    """A condition that often comes out both ways is left alone, unless a watched one is measured by it.

    `sparingly` also leaves alone what no report names, if it usually is as near to its edge as it gets.
    """
    nearest, is_common = map(lane.instance.scratch, ("nearest", "is_common"))
    wanted: set[int] = set()
    for number, condition in enumerate(conditions):
        goals = 2 * number, 2 * number + 1
        gap = max(nearest[goal] for goal in goals)
        is_minor = condition.role != "rule" or (
            condition.is_trigger and nearest[goals[not condition.negated]] == 0
        )
        is_flat = gap <= _NEXT_TO or condition.measure == NESTED or condition.is_trigger
        is_plain = all(is_common[goal] for goal in goals) and (
            not gap or (sparingly and is_minor and is_flat)
        )
        if not is_plain and (condition.role != "sometimes" or condition.owner in unmet):
            wanted.add(number)
            if condition.measure == NESTED and (gap < UNREACHED or condition.role == "rule"):
                wanted |= condition.inner
    watched = lane.instance.cells("watched")
    for number in range(len(conditions)):
        watched[number] = number in wanted
