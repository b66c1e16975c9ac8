"""Results as JSON and CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

from attrs import asdict

from rulekit.base.spreadsheets import as_text
from rulekit.stats.estimates import Estimate, share
from rulekit.stats.options import OptionFigures
from rulekit.stats.simulation import Simulation, tally_of
from rulekit.stats.verdicts import Fairness, Verdict

PERCENTILES = (10, 25, 50, 75, 90, 99)


def json_of(found: Simulation) -> dict[str, Any]:
    finished, no_figure = found.games - found.unfinished, [None] * found.players
    return {
        "game": found.game.id,
        "title": found.game.title,
        "set": list(found.game.overrides),
        "players": found.players,
        "seats": [asdict(seat) for seat in found.seats],
        "seed": found.seed,
        "games": found.games,
        "turn_limit": found.game.turn_limit,
        "unfinished": found.unfinished,
        "unfinished_share": figure_of(share(found.unfinished, found.games)),
        "turns": {
            **figure_of(found.turns),
            "shortest": found.percentile(0),
            "longest": found.percentile(100),
            "percentiles": {str(percent): found.percentile(percent) for percent in PERCENTILES},
            "histogram": [[turns, games] for turns, games in found.lengths.items()],
        },
        "turns_each": figure_of(found.turns_each),
        "gap": figure_of(found.gap),
        "wins": [wins.value for wins in found.wins] or no_figure,
        "wins_intervals": [[wins.low, wins.high] for wins in found.wins] or no_figure,
        "shared_wins": [wins.value for wins in found.shared_wins] or no_figure,
        "shared_wins_intervals": [[wins.low, wins.high] for wins in found.shared_wins] or no_figure,
        "shared": figure_of(share(tally_of(found).shared_games, finished) if finished else None),
        "nobody_wins": figure_of(found.nobody_wins),
        "rules": {name: figure_of(mean) for name, mean in found.rules.items()},
        "reports": {name: figure_of(mean) for name, mean in found.reports.items()},
        "scores": [figure_of(mean) for mean in found.scores],
    }


def options_json(found: Simulation) -> list[dict[str, Any]]:
    return [
        asdict(one, recurse=False) | {k: figure_of(e) for k, e in _rates(one).items()}
        for one in found.options
    ]


def options_csv(found: Simulation) -> str:
    """A row an option."""
    rows = (asdict(one, recurse=False) for one in found.options)
    return _csv([row | _columns(_rates(one)) for row, one in zip(rows, found.options, strict=True)])


def _rates(one: OptionFigures) -> dict[str, Estimate | None]:
    return {"offered": one.offered, "taken": one.taken, "taker_wins": one.taker_wins}


def figure_of(estimate: Estimate | None) -> dict[str, float | None]:
    numbers = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    finite = [number if number is not None and isfinite(number) else None for number in numbers]
    return dict(zip(("mean", "low", "high"), finite, strict=True))


def csv_of(rows: Sequence[tuple[Simulation, Verdict | None]], fairness: Sequence[Fairness] = ()) -> str:
    """A row a game. A game that lacks another's rule or report has empty cells there."""
    records = [_record(found, verdict) for found, verdict in rows]
    for record, judged in zip(records, fairness, strict=False):
        record["fairness"] = judged.text
    return _csv(records)


def _csv(records: Sequence[Mapping[str, object]]) -> str:
    columns = list(dict.fromkeys(name for record in records for name in record))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([columns, *([_cell(record.get(name)) for name in columns] for record in records)])
    return text.getvalue()


def _record(found: Simulation, verdict: Verdict | None) -> dict[str, object]:
    record: dict[str, object] = {
        "game": found.game.id,
        "title": found.game.title,
        "set": " ".join(found.game.overrides),
        "verdict": verdict.text if verdict else "",
        "players": found.players,
        "seed": str(found.seed) if found.seed >= 10**15 else found.seed,
        "games": found.games,
        "unfinished": found.unfinished,
        **_columns({"turns": found.turns}),
        **{f"turns_p{percent}": found.percentile(percent) for percent in (0, *PERCENTILES, 100)},
    }
    for name, shares in (("wins", found.wins), ("shared_wins", found.shared_wins)):
        record |= _columns({f"{name}_{n + 1}": shares[n] if shares else None for n in range(found.players)})
    record |= _columns({"nobody_wins": found.nobody_wins})
    record |= _columns({f"report:{name}": mean for name, mean in found.reports.items()})
    record |= _columns({f"rule:{name}": mean for name, mean in found.rules.items()})
    scores = {f"score_{seat}": mean for seat, mean in enumerate(found.scores, 1)}
    return record | _columns({"turns_each": found.turns_each, "gap": found.gap, **scores})


def _columns(figures: Mapping[str, Estimate | None]) -> dict[str, object]:
    return {
        name if part == "mean" else f"{name}:{part}": number
        for name, estimate in figures.items()
        for part, number in figure_of(estimate).items()
    }


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return round(value, 6) if isinstance(value, float) else value
