"""Words a choice: the question that is put, and what is told of the answer."""

from collections.abc import Callable, Mapping

from rulekit.model.components import IN_BRACES
from rulekit.model.types import YESNO
from rulekit.view.english.grammar import plural
from rulekit.view.english.names import Vocabulary
from rulekit.view.wording import Wording, capitalised, indefinite

# A choice is named by a verb, a question word or a noun, and each needs another sentence.
_VERBS = frozenset(
    """accept accuse add adopt answer ask attack banish bank bet bid block borrow build bury buy call
    capture challenge claim collect cross declare defend destroy discard donate double draw drop eat
    eliminate end exchange explore feed fill flip fold give go grab guess heal hire hit hold invite jump
    keep knock lay lead leave lend look make move name open pass pay peek pick place play protect push
    put raise recruit remove reroll rescue return reveal ring rob roll score sell send shoot show skip
    snap sow spend stand start stay steal stick stop suggest swap take throw trade turn twist use""".split()  # noqa: SIM905
)
_NO_NOUNS = frozenset(
    ["how", "what", "where", "which", "who", "whom", "whose", "at", "from", "of", "on", "to"]
)


def _label(words: Wording, choice: str) -> tuple[str, str]:
    """With what it is: a `verb`, a `deed` of several words, a `noun`, or nothing that can be told."""
    first, _, rest = (label := words.label(choice)).partition(" ")
    # What a player does in one of the game's events is a verb too.
    deeds = (event.phrase[1:2] for event in words.game.events)
    is_verb = first.lower() in _VERBS or (plural(first.lower()),) in deeds
    if is_verb and not rest.startswith(("to ", "for ", "of ")):
        return first.lower() + label[len(first) :], "deed" if rest else "verb"
    if first.lower() in _NO_NOUNS or label.endswith(("?", ".", "!")) or words.game.choices[choice] == YESNO:
        return label, ""
    return label if first.lower() in ("a", "an", "the", "your") else f"the {label}", "noun"


def question(
    words: Wording, choice: str, values: Callable[[], Mapping[str, str]], *, several: bool = False
) -> str:
    """`values` gives those that the chooser may see, by name."""
    if written := words.parts.look(choice).question:
        return capitalised(IN_BRACES.sub(lambda name: values().get(name[1], "something hidden"), written))
    (label, sort), of = _label(words, choice), words.game.choices[choice]
    if of == YESNO and sort:
        return f"Do you want to {label}?"
    if sort == "verb":
        noun = Vocabulary(words).noun(of)
        return f"Choose {plural(noun) if several else indefinite(noun)} to {label}."
    return f"Choose {label}." if sort == "noun" else capitalised(label.rstrip("?")) + "?"


def answer_sentence(words: Wording, choice: str, form: str, said: dict[str, str]) -> str:
    """For a step of the form `agreed`, `chosen` or `declined`. It adds to what is `said`."""
    said["choice"], sort = _label(words, choice)
    if form == "chosen":
        forms = {"verb": "{who} chooses to {choice} {what}", "noun": "{who} chooses {what} as {choice}"}
        return forms.get(sort, "{who} chooses {what}")
    if form == "agreed":
        return "{who} chooses to {choice}" if sort in ("verb", "deed") else '{who} says yes to "{choice}"'
    if refusal := words.parts.look(choice).decline:
        said["choice"] = refusal.rstrip(".")
        return '{who} says "{choice}"'
    if sort in ("verb", "deed"):
        return "{who} chooses not to {choice}"
    return '{who} says no to "{choice}"' if words.game.choices[choice] == YESNO else "{who} passes"
