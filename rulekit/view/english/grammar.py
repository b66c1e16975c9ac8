"""Sentences and claims as data, and the little English grammar that they need. Nothing here knows a game."""

import re
from collections.abc import Iterable, Iterator

from attrs import frozen

from rulekit.view.wording import capitalised, is_plural

YOU = "you"
# Verbs that take `not` without `do`, for one and for several. "have done" is the `have` of "have paid".
_AUXILIARIES = {"be": ("is", "are"), "have done": ("has", "have")}
_IRREGULAR = {"is": "are", "has": "have", "does": "do", "goes": "go", "was": "were"}
_AFTER_THE_HEAD = re.compile(r" (?:of|in|on|for|from|among|after|before|that|who|whose|where|with) | \(")
_ONE = re.compile(
    r"an? |(exactly|at least|at most|more than|fewer than) (1|one) |1 |no \S+(?<![s\d])(?<!dice)( |$)"
)
_LONGEST_CONDITION = 130


@frozen
class Sentence:
    """One that has `parts` ends with a colon, and they are listed under it."""

    text: str
    parts: tuple["Sentence", ...] = ()


def sentence(words: str, parts: Iterable[Sentence] = ()) -> Sentence:
    under = tuple(parts)
    return Sentence(capitalised(words) + (":" if under else "."), under)


def indented_lines(sentences: Iterable[Sentence]) -> Iterator[str]:
    for each in sentences:
        yield each.text
        yield from (f"  {line}" for line in indented_lines(each.parts))


@frozen
class Assertion:
    """A clause that is true or false. `verb` is an infinitive, which is denied unless it `holds`."""

    subject: str
    verb: str
    rest: str = ""
    holds: bool = True

    @property
    def predicate(self) -> str:
        many = not _ONE.match(self.rest) if self.subject == "there" else is_many(self.subject)
        if self.verb in _AUXILIARIES:
            verb = _AUXILIARIES[self.verb][many] + ("" if self.holds else " not")
        elif self.holds:
            verb = self.verb if many else "has" if self.verb == "have" else plural(self.verb)
        else:
            verb = f"{'do' if many else 'does'} not {self.verb}"
        return f"{verb} {self.rest}".rstrip()

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate}"


@frozen
class Compound:
    """`joiner` is "and", "or" or "exactly when". A `lead`, such as "for every card", covers all parts."""

    joiner: str
    parts: tuple["Assertion | Compound", ...]
    lead: str = ""

    def __str__(self) -> str:
        texts = [
            f"({part})" if self.parts[1:] and isinstance(part, Compound) else str(part) for part in self.parts
        ]
        joined = f"{',' * (len(texts) > 2)} {self.joiner} ".join(texts)
        return f"{self.lead}, {joined}" if self.lead else joined


Proposition = Assertion | Compound


def led_by(lead: str, condition: Proposition) -> Compound:
    if isinstance(condition, Assertion):
        return Compound("and", (condition,), lead)
    return Compound(condition.joiner, condition.parts, ", ".join(filter(None, [lead, condition.lead])))


def with_condition(before: str, condition: Proposition, body: Iterable[Sentence] = ()) -> list[Sentence]:
    """`before` and the condition in one sentence or, if that would be hard to follow, over a list."""
    if isinstance(condition, Assertion) or not _needs_a_list(condition):
        return [sentence(f"{before} {condition}".lstrip(), body)]
    which = "all of these are so" if condition.joiner == "and" else "at least one of these is so"
    head = " ".join(filter(None, [before, condition.lead and f"{condition.lead},", which]))
    listing = sentence(head, (line for part in condition.parts for line in with_condition("", part)))
    return [listing, sentence("then", then)] if (then := tuple(body)) else [listing]


def _needs_a_list(condition: Compound) -> bool:
    is_nested = any(isinstance(part, Compound) for part in condition.parts)
    is_list = condition.joiner in ("and", "or") and len(condition.parts) > 1
    return is_list and (is_nested or len(str(condition)) > _LONGEST_CONDITION)


def is_many(phrase: str) -> bool:
    """Whether its verb is in the plural."""
    head = _AFTER_THE_HEAD.split(phrase)[0]
    return (
        head == YOU
        or head.endswith("dice")
        or (is_plural(head) and not re.search(" (plus|minus|times) ", phrase))
    )


def plural(noun: str) -> str:
    if noun == "die":
        return "dice"
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "sh", "ch", "x")) else "s")


def after_you(verb: str) -> str:
    """From `plays` to `play`."""
    stem = re.sub(r"(?<=..)ies$", "y", verb)
    return _IRREGULAR.get(verb) or re.sub(r"(?<=ss|sh|ch|.x)es$|(?<=[^su])s$", "", stem)


def possessive(owner: str, thing: str) -> str:
    """`your hand`, `Player 1's hand` or, after a longer name, `the hand of the player after you`."""
    if owner == YOU:
        return f"your {thing}"
    is_short = owner.count(" ") < 3 and not _AFTER_THE_HEAD.search(owner) and not owner.endswith('"')
    return f"{owner}'s {thing}" if is_short else f"the {thing} of {owner}"


def ordinal(number: int) -> str:
    if 1 <= number <= 3:
        return ("first", "second", "third")[number - 1]
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
