"""The state table decides who sees what a rule file declares."""

import pytest
from attrs import evolve

from rulekit import load
from rulekit.core.state import Seen
from rulekit.engine.holdings import holdings


@pytest.mark.parametrize(
    ("seen", "audiences"),
    [(Seen.BY_ALL, [(0,), (1,), (0, 1)]), (Seen.BY_OWNER, [(1,)]), (Seen.BY_NOBODY, [])],
)
def test_a_holding_is_seen_by_those_whom_its_array_names(seen, audiences):
    score = next(
        held for held in holdings(load("pig"), 2) if (held.variable.name, held.owner) == ("score", 1)
    )
    score = evolve(score, array=evolve(score.array, seen=seen))
    assert [seats for seats in [(0,), (1,), (0, 1)] if score.is_seen_by(seats)] == audiences
