"""Groups the games that went wrong by their likely cause."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import sqrt
from typing import Generic, TypeVar

from attrs import frozen

from rulekit.logs.pending import Mismatch

T = TypeVar("T")

# How much likelier a turn must be to go wrong with a branch than without it, for the branch to be blamed.
_LEAST_EFFECT = 0.5
# A branch that ran in every wrong turn of a group is blamed if chance would do that less often than this.
_CHANCE = 0.001
_RARE = 0.25


@frozen
class Cause(Generic[T]):
    """`suspect` is the rule that is blamed, if any is."""

    games: int
    shortest: T
    length: tuple[int, ...]
    suspect: str | None


@frozen
class _Symptom:
    """What was wrong, and the branches of the rules that ran in that turn."""

    what: tuple[str, ...]
    branches: frozenset[int]


class Causes(Generic[T]):
    """One mistake in a program shows in many ways, so games are grouped first by the rule to blame.

    That is a rule, or a branch of one, whose turns mostly go wrong while other turns do not. The
    games that no rule accounts for are grouped by what was wrong. `rules` names each branch's rule.
    """

    def __init__(self, rules: Sequence[str]) -> None:
        self._rules = rules
        self._right_turns = 0
        self._right: Counter[int] = Counter()
        self._wrong: Counter[_Symptom] = Counter()
        self._shortest: dict[_Symptom, tuple[tuple[int, ...], T]] = {}

    def add_right(self, turns: Iterable[frozenset[int]]) -> None:
        for branches in turns:
            self._right_turns += 1
            self._right.update(branches)

    def add_wrong(self, game: T, length: tuple[int, ...], mismatch: Mismatch, ran: frozenset[int]) -> None:
        if mismatch.cause:
            symptom = _Symptom((mismatch.cause,), frozenset())
        else:
            symptom = _Symptom(_what(mismatch), ran)
        self._wrong[symptom] += 1
        if symptom not in self._shortest or length < self._shortest[symptom][0]:
            self._shortest[symptom] = length, game

    def found(self) -> list[Cause[T]]:
        """The one that goes wrong soonest comes first."""
        return sorted(self._causes(), key=lambda cause: cause.length)

    def _causes(self) -> Iterator[Cause[T]]:
        blamed: dict[str, list[_Symptom]] = {}
        left = list(self._wrong)
        while (rule := self._suspect(left)) is not None:
            blamed[rule] = [
                one for one in left if any(self._rules[branch] == rule for branch in one.branches)
            ]
            taken = set(blamed[rule])
            left = [one for one in left if one not in taken]
        alike: dict[tuple[str, ...], list[_Symptom]] = {}
        for symptom in left:
            alike.setdefault(symptom.what, []).append(symptom)
        for rule, symptoms in list(blamed.items()):
            # One game that looks like others is more likely one of them than a cause of its own.
            if self._games(symptoms) == 1 and symptoms[0].what in alike:
                alike[symptoms[0].what] += blamed.pop(rule)
        for symptoms in alike.values():
            if (rule := self._rare_in_all(symptoms)) is not None:
                blamed.setdefault(rule, []).extend(symptoms)
            else:
                yield self._cause(symptoms, None)
        yield from (self._cause(symptoms, rule) for rule, symptoms in blamed.items())

    def _suspect(self, symptoms: Collection[_Symptom]) -> str | None:
        wrong: Counter[int] = Counter()
        for symptom in symptoms:
            wrong.update(dict.fromkeys(symptom.branches, self._wrong[symptom]))
        all_wrong = self._games(symptom for symptom in symptoms if symptom.branches)
        scores = {}
        for branch, count in sorted(wrong.items()):
            turns = count + self._right[branch]
            other_turns = all_wrong + self._right_turns - turns
            if other_turns and count / turns - (all_wrong - count) / other_turns >= _LEAST_EFFECT:
                # A branch that always goes wrong beats a commoner one that merely comes with it.
                scores[branch] = (count / turns) ** 2 * sqrt(count)
        return self._rules[max(scores, key=scores.__getitem__)] if scores else None

    def _rare_in_all(self, symptoms: Collection[_Symptom]) -> str | None:
        """Finds a rule that goes wrong only now and then."""
        common = frozenset.intersection(*(symptom.branches for symptom in symptoms))
        if not common:
            return None
        rarest = min(sorted(common), key=self._right.__getitem__)
        share = (self._right[rarest] + 1) / (self._right_turns + 1)
        return self._rules[rarest] if share < _RARE and share ** self._games(symptoms) < _CHANCE else None

    def _games(self, symptoms: Iterable[_Symptom]) -> int:
        return sum(self._wrong[symptom] for symptom in symptoms)

    def _cause(self, symptoms: Collection[_Symptom], suspect: str | None) -> Cause[T]:
        length, game = min((self._shortest[symptom] for symptom in symptoms), key=lambda pair: pair[0])
        return Cause(self._games(symptoms), game, length, suspect)


def _what(mismatch: Mismatch) -> tuple[str, ...]:
    """The same for every player and line."""
    fields = sorted({found.subject.partition(" of ")[0] for found in mismatch.differences})
    return mismatch.law, re.sub(r"\d+", "", mismatch.problem), *(fields if mismatch.law == "state" else ())
