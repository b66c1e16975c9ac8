"""Puts a choice to a person in words."""

from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from rulekit.engine.machine import Machine
from rulekit.engine.offered import is_by_lot
from rulekit.engine.sources import Pick, Race
from rulekit.loader.secrets.offers import Offer, offers
from rulekit.loader.secrets.rules import unnamed_rules
from rulekit.model import logic
from rulekit.model.logic import statements_in
from rulekit.model.types import YESNO
from rulekit.play.lifting import lifted
from rulekit.play.numbers import Numbers, numbers_of
from rulekit.view.build import MOST_LISTED, question_for
from rulekit.view.data import Option
from rulekit.view.options import options_of
from rulekit.view.wording import Wording, listed


@frozen
class Decision:
    """`rule` is the sentence of the rule that asks. `refusal` is the label for declining, if one may.

    A decision with `numbers` lists no options. `hint` says what the clever bot would answer.
    `lifted` is the piece that the player has just picked, and may put down again.
    """

    text: str
    rule: str
    options: Sequence[Option]
    refusal: str = ""
    hint: Callable[[], str] | None = None
    numbers: Numbers | None = None
    lifted: Option | None = None

    @property
    def refusal_word(self) -> str:
        """What is typed to decline where 0 will not do. It is the same whatever the game calls that."""
        return self.refusal if self.refusal in ("", "no", "done") else "pass"

    def numbered(self) -> dict[str, tuple[str, int | None]]:
        """For each number or name that can be typed, its label and its answer."""
        scattered = len({option.place for option in self.options}) > 1
        names = [option.name for option in self.options]
        # The same number or space may be offered twice. Two cards on one square need the list.
        if not all(names) or len({(o.name, o.label, o.thing) for o in self.options}) > len(set(names)):
            names = [str(number + 1) for number in range(len(names))]
        listing: dict[str, tuple[str, int | None]] = {
            name: (option.label + f" ({option.place})" * bool(scattered and option.place), option.index)
            for name, option in zip(names, self.options, strict=True)
        }
        declining = self.refusal_word if "0" in listing else "0"
        return listing | ({declining: (self.refusal, None)} if self.refusal else {})

    def worded(self, answers: Sequence[int | None], *, is_typed: bool) -> str:
        """The first of some like answers that is listed. Where options are typed, it says what to type."""
        if self.numbers:
            return self.refusal if answers[0] is None else f"{self.numbers.options[answers[0]]:,}"
        listing = self.numbered()
        key = next(key for answer in answers for key in listing if listing[key][1] == answer)
        return ", ".join(filter(None, [key, self.labels()[key]])) if is_typed else listing[key][0]

    def labels(self) -> dict[str, str]:
        """The label beside each, or nothing where that only repeats a name."""
        named = {option.name for option in self.options}
        return {
            key: label * (label.removeprefix("space ") != key or key not in named)
            for key, (label, _) in self.numbered().items()
        }

    def described(self) -> dict[str, str]:
        """The labels, each with what is printed on its card."""
        printed: dict[int | None, str] = {o.index: f" {o.printed}" for o in self.options if o.printed}
        listing = self.numbered()
        return {key: label + printed.get(listing[key][1], "") for key, label in self.labels().items()}


def is_square(name: str) -> bool:
    return name[0].isalpha() and name[-1].isdigit()


def decision_for(machine: Machine, request: Pick) -> Decision:
    words, rule = Wording.of(machine), sentence_for(machine, request)
    asked = question_for(machine, request.seat, request.choice, several=bool(request.several))
    text, refusal = f"{words.player(request.seat)}: {asked}", words.parts.look(request.choice).decline
    is_blind = offers(machine.game)[request.choice] is Offer.BLIND
    is_lone = request.type == YESNO and request.optional and len(request.options) == 1
    if is_lone and (request.options[0] or is_blind):
        return Decision(text, rule, [Option(0, "yes")], refusal or "no")
    numbers = numbers_of(machine.game, request)
    options = [] if numbers else _options(machine, request)
    if request.optional and len(options) == 1 and asked.endswith("?") and f" {options[0].label} " in asked:
        options = [evolve(options[0], label="yes")]
    decision = Decision(text, rule, options, (refusal or "pass") * request.optional, numbers=numbers)
    if request.several:
        return _one_of_several(machine, request, decision)
    return evolve(decision, lifted=lifted(machine, request))


def _options(machine: Machine, request: Pick) -> list[Option]:
    """In a long list, an option that comes again is left out."""
    if len(request.options) <= MOST_LISTED or offers(machine.game)[request.choice] is Offer.BLIND:
        return options_of(machine, (request.seat,), request.choice, request.options)
    first: dict[int, int] = {}
    for index, option in enumerate(request.options):
        first.setdefault(option, index)
    places, options = [*first.values()], options_of(machine, (request.seat,), request.choice, [*first])
    return [evolve(option, index=places[option.index]) for option in options]


def how_many(machine: Machine, request: Pick) -> str:
    several = request.several
    assert several
    if is_by_lot(machine.game, request.choice):
        return "some"
    most = min(several.most, len(several.chosen) + len(request.options))
    return str(most) if several.fewest >= most else f"{several.fewest} to {several.most}"


def _one_of_several(machine: Machine, request: Pick, question: Decision) -> Decision:
    if is_by_lot(machine.game, request.choice):
        return question
    several, count = request.several, how_many(machine, request)
    assert several
    chosen = [option.label for option in options_of(machine, (request.seat,), request.choice, several.chosen)]
    text = f"{question.text} Choose {count}, one at a time." + f" So far: {listed(chosen)}." * bool(chosen)
    return evolve(question, text=text, refusal="done" * request.optional if chosen else question.refusal)


def sentence_for(machine: Machine, request: Pick | Race) -> str:
    offering = {
        rule.name
        for rule, reaction in machine.game.reactions()
        for statement in statements_in(reaction.body)
        if isinstance(statement, logic.Choose) and statement.choice == request.choice
    }
    is_doubtful = len(offering) > 1 and request.rule in unnamed_rules(machine.game)
    asking = (rule.sentence for rule in machine.game.rules if rule.name == request.rule)
    return "" if is_doubtful else next(asking, "")
