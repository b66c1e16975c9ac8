"""Holds `prove`, `odds` and `odds --best` to what playing a tiny game in every way shows.

`python -m conformance.prove.judge FIRST END` judges those seeds, and `python -m conformance.prove.judge SEED`
prints one game.
"""

import sys
from collections import Counter
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import monotonic
from traceback import format_exc
from unittest.mock import patch

from conformance.prove.plain_play import AT_LIMIT, CUT, ENDED, FAULTED, best_scores, can_get_stuck, every_game
from conformance.prove.tiny_games import tiny_game
from rulekit import InputError, RuleFault, Seat, load, odds
from rulekit.base.stack import collect_seldom
from rulekit.engine.machine import prepare
from rulekit.explore import explorer
from rulekit.explore.size import TooLarge
from rulekit.prove.exhaustive import visit_all
from rulekit.prove.induction import induct
from rulekit.prove.proof import prove_laws

# The solver and the search for games are slow, so only one game in so many gets each.
_INDUCTION, _WHOLE_PROOF = 5, 100
# Time never decides: this is far more than any tiny game takes.
_SECONDS = 600
# `prove` searches for as long as it is let. With less time it leaves more open, which is never wrong.
_SECONDS_TO_PROVE = 6
# Every other time, short lists are followed as roughly as long ones, and the guesses come from too few games.
_ROUGH = {
    "backends.smt.executor._MOST_PASSES": 0,
    "backends.smt.piles._MOST_ONE_BY_ONE": 0,
    "prove.guesses._GAMES": 3,
}
_POSITIONS, _EFFORT = 600, 30_000


class Case:
    """`wrong` has each disagreement. `counts` says what was compared and what was refused."""

    def __init__(self, path, seed=0):
        self.text, self.game, self.random = path.read_text(encoding="utf-8"), load(path), Random(seed)
        self.seed, self.players, self.wrong, self.counts = seed, self.game.players[0], [], Counter(games=1)
        # A program with examples is not optimised, so it shares less with what it judges.
        program = prepare(self.game, laws=True, seeded=True, examples=True)
        anybody = (Seat("random"),) * self.players
        self.seats = self._some_seats() if self.game.bots or "race for" in self.text else anybody
        self.tables = {seats: every_game(program, seats) for seats in {anybody, self.seats}}
        self.any_play, self.points = self.tables[anybody], program.points
        games = [game for found in self.tables.values() for game in found]
        ends = {game.end for game in games}
        self.broken = {law for game in games for law in game.broken} | {*["no_faults"] * (FAULTED in ends)}
        self.met = {law for game in games for law in game.met}
        self.hopes = {law.name for law in self.game.laws if law.sometimes}
        self.is_cut, self.reaches_limit = CUT in ends, AT_LIMIT in ends
        self.is_stuck = "turn_number" not in self.text and can_get_stuck(self.any_play)

    def _some_seats(self):
        choice, bots = self.random.choice, self.game.bot_names
        errors = choice([[0], [0], [0, 0.25, 0.25, 1]])
        # The last bot is `random`, which every game is played with anyway.
        names = choice(bots[:-1] or bots), choice([*bots, bots[0]])
        return tuple(Seat(name, choice([1, 3]), choice(errors)) for name in names[: self.players])

    def expect(self, kind, is_right, *details):
        self.counts[kind] += 1
        if not is_right:
            self.wrong.append(" ".join(map(str, (f"{kind}:", *details))))

    def judge(self):
        """Tiny games are explored in Python, so one in four is made to go through WebAssembly."""
        quick = 0 if self.seed % 4 == 2 else explorer._QUICK_EFFORT
        with patch.object(explorer, "_QUICK_EFFORT", quick):
            self._judge()

    def _judge(self):
        self.judge_visit()
        if self.seed % _INDUCTION == 0:
            self.judge_induction()
        if self.seed % _WHOLE_PROOF == 1:
            self.judge_proof()
        # A game without end is refused sooner. Heavy work counts as effort, so it gets more.
        with patch(
            "rulekit.probability.odds._EFFORT",
            _EFFORT * (1000 if "000 " in self.text.replace("2000000", "") else 1),
        ):
            self.judge_odds(self.seats, self.tables[self.seats])
            self.judge_best()

    def _judge_proved(self, way, laws):
        for law in laws:
            if law == "game_ends":
                self.expect(f"proved by {way}", not self.is_stuck, law)
            elif law in self.hopes:
                self.expect(f"met by {way}", law in self.met or self.is_cut, law)
            else:
                self.expect(f"proved by {way}", law not in self.broken, law)

    def judge_visit(self):
        try:
            visit = visit_all(self.game, self.players, positions=_POSITIONS, seconds=_SECONDS)
        except TooLarge:
            self.counts["visit refused"] += 1
            return
        self._judge_proved("visit", visit.holds)
        if "game_ends" in visit.holds and not visit.has_circles:
            self.expect("ends in time by visit", not self.reaches_limit)
        self.counts["left open by visit"] += len(visit.unknown)
        for law in visit.broken:
            is_right = self.reaches_limit if law == "game_ends" else law in self.broken
            self.expect("broken by visit", is_right or self.is_cut, law)
        for law in (self.points[number].owner for number in visit.never_met):
            self.expect("never met by visit", law not in self.met, law)

    def judge_induction(self):
        laws = [law.name for law in self.game.laws if law.name not in self.hopes] + ["no_faults", "game_ends"]
        with ExitStack() as patches:
            for name, value in _ROUGH.items() if self.seed % (2 * _INDUCTION) else ():
                patches.enter_context(patch(f"rulekit.{name}", value))
            found = induct(self.game, self.players, laws, monotonic() + _SECONDS_TO_PROVE)
        self._judge_proved("induction", found.proved)
        self.counts["left open by induction"] += len(found.doubts)
        self.counts["helpers proved by induction"] += len(found.helpers)
        if "game_ends" in found.proved and not found.ending.has_circles:
            self.expect("ends in time by induction", not self.reaches_limit)

    def judge_proof(self):
        found = prove_laws(self.game, seconds=_SECONDS_TO_PROVE, seed=self.seed)
        self._judge_proved("prove", found.proved)
        self.counts["left open by prove"] += len(found.open)
        for law in found.broken:
            is_right = self.reaches_limit if law == "game_ends" else law in self.broken
            self.expect("broken by prove", is_right or self.is_cut, law)

    def _odds(self, kind, games, **asked):
        """The odds, unless they are refused or there is a fault."""
        ends = {game.end for game in games}
        try:
            found = odds(self.game, **asked)
        except RuleFault as fault:
            self.expect(f"fault in {kind}", ends != {ENDED}, asked, fault)
        except InputError as error:
            self.counts[
                f"{kind} refused as {'too large' if isinstance(error, TooLarge) else 'not open'}"
            ] += 1
        else:
            if FAULTED not in ends:
                return found
            self.expect(f"fault in {kind}", False, asked, "is not reported")
        return None

    def judge_odds(self, seats, games):
        if not (found := self._odds("odds", games, seats=seats)):
            return
        ended = [game for game in games if game.end == ENDED]
        unknown = 1 - sum(game.chance for game in ended)
        figures = found.fractions or {
            name: getattr(found, name) for name in ("wins", "nobody_wins", "turns", "reports")
        }

        def compare(name, figure, value_of, slack=unknown):
            least = sum(game.chance * value_of(game) for game in ended)
            is_right = least - Fraction(found.error) <= figure <= least + slack + Fraction(found.error)
            self.expect(
                "odds within bounds" if unknown else "odds", is_right, seats, name, figure, "is not", least
            )

        for seat, figure in enumerate(figures["wins"]):
            compare(f"seat {seat + 1}", figure, lambda game, seat=seat: seat in game.winners)
        compare("nobody", figures["nobody_wins"], lambda game: not game.winners)
        self.expect("past the limit", found.past_limit <= unknown + 1e-9, seats, found.past_limit)
        if not unknown:
            compare("turns", figures["turns"], lambda game: game.turns)
            for n, (name, figure) in enumerate(figures["reports"].items()):
                compare(name, figure, lambda game, n=n: game.reports[n])

    def judge_best(self):
        if found := self._odds("best", self.any_play, best=True):
            if not (scores := best_scores(self.game, self.players)):
                self.expect("best", False, "is not refused, though a choice is hidden from the other player")
                return
            least, most = scores
            score, error = Fraction((found.fractions or {}).get("score", found.score)), Fraction(found.error)
            is_right = least - error <= score <= most + error
            self.expect(
                "best" if least == most else "best within bounds",
                is_right,
                score,
                "is not",
                least,
                "to",
                most,
            )


def judge_seeds(seeds, folder, tell=lambda line: None):
    """Every disagreement, and the counts."""
    wrong, counts = [], Counter()
    for seed in seeds:
        (path := Path(folder) / f"tiny-{seed}.rules").write_text(tiny_game(seed), encoding="utf-8")
        try:
            (case := Case(path, seed)).judge()
            counts += case.counts
            found = case.wrong
        except Exception:
            found = [format_exc(-3)]
        for line in found:
            wrong.append(f"seed {seed}: {line}")
            tell(wrong[-1])
    return wrong, counts


if __name__ == "__main__":
    numbers = [*map(int, sys.argv[1:])]
    if not numbers[1:]:
        print(tiny_game(*numbers))
        sys.exit()
    collect_seldom()
    with TemporaryDirectory() as folder:
        wrong, counts = judge_seeds(range(*numbers), folder, lambda line: print(line, flush=True))
    print(
        *(f"{count:>7,} {kind}" for kind, count in sorted(counts.items())),
        f"{len(wrong):>7,} wrong",
        sep="\n",
    )
    sys.exit(bool(wrong))
