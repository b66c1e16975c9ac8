"""The steps in which the owner of a game enters their copy: one for each part that is reconstructed."""

from attrs import asdict

from rulekit.model.game import Game, Remark
from rulekit.view.wording import spaced
from rulekit.workbench.request import Json


def guesses(game: Game) -> dict[str, Remark]:
    return {remark.name: remark for remark in game.remarks if remark.tables}


def guide(game: Game, base: Game | None) -> Json:
    """A step is done once the variant has dropped the remark."""
    left = guesses(game)
    steps = [
        {
            "name": name,
            "title": spaced(name),
            "sentence": remark.sentence,
            "tables": remark.tables,
            "is_done": name not in left,
        }
        for name, remark in (guesses(base) if base else {}).items()
    ]
    return {"steps": steps, "counts": [asdict(count) for count in game.printed_counts]}
