"""How each option of each choice fares in a simulation."""

from attrs import frozen

from rulekit.batch.tallies import OptionCounts, OptionKey, Sums, Tally
from rulekit.model.game import Game
from rulekit.model.types import CARD, YESNO
from rulekit.stats.estimates import Estimate, mean_of, ratio_of
from rulekit.view.wording import Wording

CAUTION = "This shows association, and not cause: an option may just be taken by those who are ahead."


@frozen
class OptionFigures:
    """`offered` is how often in a game, and `taken` is a share of that. `takers` counts each player once in
    a game, and `taker_wins` is the share of them who won or shared the win.
    """

    choice: str
    option: str
    times_offered: int
    times_taken: int
    takers: int
    offered: Estimate
    taken: Estimate
    taker_wins: Estimate | None


def figures_of(game: Game, tally: Tally) -> tuple[OptionFigures, ...]:
    """Choice by choice, in the order of the rule file, with declining last."""
    words, choices, finished = Wording(game), [*game.choices], tally.lengths.total()

    def place(key: OptionKey) -> tuple[int, bool, int]:
        choice, value = key
        number = abs(value or 0) if game.choices[choice] == CARD else value or 0
        return (
            choices.index(choice),
            value is None,
            number,
        )

    def figures(key: OptionKey, counts: OptionCounts) -> OptionFigures:
        taking, winning = counts.taking, counts.winning
        return OptionFigures(
            *(key[0], _label(words, *key), taking.whole, taking.part, winning.whole),
            offered=mean_of(Sums(finished, taking.whole, taking.whole_squares)),
            taken=ratio_of(taking),
            taker_wins=ratio_of(winning) if winning.whole else None,
        )

    return tuple(figures(key, tally.options[key]) for key in sorted(tally.options, key=place))


def _label(words: Wording, choice: str, value: int | None) -> str:
    of = words.game.choices[choice]
    if value is None:
        return words.parts.look(choice).decline or ("no" if of == YESNO else "pass")
    if of == CARD and value < 0:
        face = words.parts.faces[-1 - value]
        return f"a die showing {words.value(words.parts.dice[face.die].type, face.value)}"
    return words.value(of, bool(value) if of == YESNO else value)
