"""Plays bots against each other, and ranks them."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from time import perf_counter

from attrs import evolve, field, frozen

from rulekit.backends import ENGINES
from rulekit.base.errors import InputError
from rulekit.batch.batching import DEFAULT_COUNTS, usual_count
from rulekit.batch.driver import MOST_DEALS
from rulekit.batch.function_bots import runner_for
from rulekit.batch.numbered_games import Batch, BatchPlayer
from rulekit.batch.runner import AnyExecutor, Progress, TaskRunner
from rulekit.batch.tallies import NOT_FINISHED, Tally
from rulekit.engine.bots.seeded import Seat, is_hosted
from rulekit.model.game import Game
from rulekit.stats.entrants import entrants_of
from rulekit.stats.estimates import Estimate, with_margin
from rulekit.stats.scores import Schedule, Scores
from rulekit.stats.simulation import check_games, setups_for
from rulekit.stats.sweeps import Ranges
from rulekit.stats.verdicts import FALSE_ALARM

MOST_SEATINGS = 5_000
# By default a tournament plays as many games as this many simulations, or about this many with a clever bot.
_SIMULATIONS, _CLEVER_GAMES, _FEWEST_DEALS = 100, 200, 10
_TRIAL_DEALS, _CLEVER_DEALS_AT_ONCE, _GAMES_HELD = 100, 2, 500_000
# Leads of the best bot over `random`, as differences of their shares.
_GREAT, _CLEAR, _SMALL = 0.5, 0.2, 0.1


@frozen
class Entrant:
    """`score` is the bot's share of the points in its matches, and `against` has that for each rival.

    Its true place is from `best_place` to `worst_place`. It is measurably better than those that it `beats`.
    """

    name: str
    score: Estimate
    best_place: int
    worst_place: int
    beats: tuple[str, ...]
    against: Mapping[str, Estimate] = field(hash=False)


@frozen
class Tournament:
    """`standings` has the best first, and `seats` each seat's share of the points.

    If the players win or lose `together`, a score is the share of games won by a table full of that bot.
    `skill` and `fairness` are sentences, or empty where there is nothing to say.
    """

    game: Game = field(eq=False)
    players: int
    seed: int
    deals: int
    games: int
    unfinished: int
    together: bool
    standings: tuple[Entrant, ...]
    seats: tuple[Estimate, ...]
    skill: str
    fairness: str


def tournament(
    game: Game,
    *,
    bots: Sequence[Seat | str] = (),
    sweep: Ranges | None = None,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: AnyExecutor | None = None,
    progress: Progress | None = None,
    engine: str = ENGINES[0],
) -> Tournament:
    """Every two `bots` play the same `games` deals in every seating.

    By default they are the game's own, random and clever. `sweep` has values for settings that only bots
    read. The other arguments are those of `simulate`.
    """
    (setup,) = setups_for([game], players, Seat("random"), seed, engine)
    check_games(games)
    runner = TaskRunner(jobs, executor)
    with_copies, entrants = entrants_of(game, bots, sweep or {})
    player, seats = BatchPlayer(evolve(setup, game=with_copies), deals=True), [*entrants.values()]
    schedule = Schedule(len(seats), len(setup.seats), _is_played_together(player))
    if schedule.size > MOST_SEATINGS:
        raise InputError(
            f"That is {schedule.size:,} seatings, and the limit is {MOST_SEATINGS:,}. Take fewer bots."
        )
    seatings = [tuple(seats[entrant] for entrant in seating) for seating in schedule.seatings()]
    slow = sum(any(is_hosted(with_copies, seat) for seat in seating) for seating in seatings)
    deals = games or _usual_deals(player, len(seatings), slow)
    scores = Scores(schedule)
    _play(player, seatings, seed, deals, scores, runner_for(seats, runner), progress)
    names = [*entrants]
    return Tournament(
        game=game,
        players=schedule.players,
        seed=seed,
        deals=deals,
        games=deals * len(seatings),
        unfinished=scores.unfinished,
        together=schedule.together,
        standings=_standings(names, scores, schedule),
        seats=() if schedule.together else tuple(map(scores.seats.of, range(schedule.players))),
        skill=_skill(names, scores, schedule)
        if game.choices
        else "Nobody has a choice, so skill plays no part.",
        fairness="" if schedule.together else _fairness(scores, schedule.players),
    )


def _is_played_together(player: BatchPlayer) -> bool:
    """Whether random play never sets one player above another. The trial is the same for every seed."""
    seats = player.setup.seats
    endings = {*Batch(player, seats, 0, range(_TRIAL_DEALS)).play().endings} - {NOT_FINISHED}
    return len(seats) == 1 or (bool(endings) and endings <= {0, (1 << len(seats)) - 1})


def _usual_deals(player: BatchPlayer, seatings: int, slow: int) -> int:
    if slow:
        return max(_FEWEST_DEALS, _CLEVER_GAMES // slow)
    usual = usual_count(player)
    fitting = min(usual, _SIMULATIONS * usual // seatings)
    return next((count for count in DEFAULT_COUNTS if count <= fitting), _FEWEST_DEALS)


def _play(
    player: BatchPlayer,
    seatings: Sequence[tuple[Seat, ...]],
    seed: int,
    deals: int,
    scores: Scores,
    runner: TaskRunner,
    progress: Progress | None,
) -> None:
    """Some deals at a time, in each seating. A deal has a number of its own, so all begin it alike."""
    has_hosted = any(is_hosted(player.setup.game, seat) for seating in seatings for seat in seating)
    step = _CLEVER_DEALS_AT_ONCE if has_hosted else min(MOST_DEALS, _GAMES_HELD // len(seatings))
    batches = (
        Batch(player, seating, seed, range(first, min(deals, first + step)))
        for first in range(0, deals, step)
        for seating in seatings
    )
    rows: list[list[int]] = []
    start = perf_counter()

    def add(batch: Batch, begun: Tally) -> None:
        rows.append(batch.finish(begun).endings)
        done = batch.numbers.start * len(seatings) + len(batch.numbers) * len(rows)
        if not has_hosted:
            player.expect((perf_counter() - start) * (deals * len(seatings) - done) / done)
        if progress:
            progress(done, deals * len(seatings))
        if len(rows) == len(seatings):
            scores.add(rows)
            rows.clear()

    runner.run(Batch.begin, batches, add, is_compiled=bool(player.module) and not has_hosted)


def _standings(names: Sequence[str], scores: Scores, schedule: Schedule) -> tuple[Entrant, ...]:
    order = sorted(range(len(names)), key=lambda n: -scores.bots.of(n).value)
    pairs = [*permutations(order, 2)]
    better = {pair for pair in pairs if scores.bots.lead(*pair, FALSE_ALARM / len(pairs)).low > 0}
    return tuple(
        Entrant(
            name=names[n],
            score=scores.bots.of(n),
            best_place=1 + sum((rival, n) in better for rival in order),
            worst_place=len(names) - sum((n, rival) in better for rival in order),
            beats=tuple(names[rival] for rival in order if (n, rival) in better),
            against={
                names[rival]: scores.matches.of((n, rival))
                for rival in order
                if rival != n and not schedule.together
            },
        )
        for n in order
    )


def _skill(names: Sequence[str], scores: Scores, schedule: Schedule) -> str:
    """By the bot that does best against `random`. The test allows for its having been picked."""
    if "random" not in names:
        return ""
    if schedule.together and {scores.bots.of(n).value for n in range(len(names))} in ({0}, {1}):
        return "Every game ended alike, so wins say nothing of skill. Its length or its reports may."
    random, rivals = names.index("random"), len(names) - 1

    def lead(entrant: int, tail: float = FALSE_ALARM / rivals) -> Estimate:
        if schedule.together:
            return scores.bots.lead(entrant, random, tail)
        share = scores.matches.of((entrant, random), tail)
        return Estimate(2 * share.value - 1, 2 * share.low - 1, 2 * share.high - 1)

    others = [entrant for entrant in range(len(names)) if entrant != random]
    best = max(others, key=lambda entrant: lead(entrant).value)
    if schedule.together:
        won, by_luck = (with_margin(scores.bots.of(entrant)) for entrant in (best, random))
        seen = f"{names[best]} wins {won} of its games, and random {by_luck}"
    else:
        taken = with_margin(scores.matches.of((best, random)))
        seen = f"{names[best]} takes {taken} of the points against random, where an equal takes 50%"
    if lead(best).low > 0:
        size = lead(best).value
        how_much = "a great deal" if size >= _GREAT else "somewhat" if size >= _CLEAR else "a little"
        return f"Skill matters {how_much}: {seen}."
    if all(lead(entrant).high < _SMALL for entrant in others):
        return f"Skill makes no measurable difference among these bots: {seen}."
    return f"The games are too few to tell whether skill matters: {seen}."


def _fairness(scores: Scores, players: int) -> str:
    pairs = [*permutations(range(players), 2)]
    leads = {pair: scores.seats.lead(*pair, FALSE_ALARM / len(pairs)) for pair in pairs}
    seat, rival = max(pairs, key=lambda pair: leads[pair].low)
    if leads[seat, rival].low > 0:
        return f"Seat {seat + 1} does measurably better than seat {rival + 1}."
    return "Chance could explain the differences between the seats."
