"""A step's sentence as a form and what fills it, so that steps can be joined without reading their words."""

import re
from enum import Enum
from functools import cache

from attrs import frozen

from rulekit.view.wording import A_CARD, capitalised


class Form(Enum):
    DEALT = "{who} is dealt {what} from {where}"
    TAKEN = "{who} draws {what} from {where}"
    DRAWN = "{who} draws {what} onto {where}"
    LAID = "{who} lays {what} on {where}"
    AGREED = '{who} chooses "{how}"'
    CHOSEN = '{who} chooses "{how}": {what}'
    WALKED = "{what} moves from {origin} to {where}"
    WALKED_BACK = "{what} moves back from {origin} to {where}"
    JUMPED = "{what} jumps from {origin} to {where}"
    SENT = "{what} is sent from {origin} to {where}"
    GOES = "{what} goes{origin} {way} {where}"
    GO = "{what} go{origin} {way} {where}"
    DID = "{who} {what}"
    OTHER = "{what}"


@frozen
class Phrase:
    """`who` is a player, and always comes first. Only `what` may name cards."""

    form: Form = Form.OTHER
    what: str = ""
    who: str = ""
    where: str = ""
    origin: str = ""
    way: str = ""
    how: str = ""

    @property
    def text(self) -> str:
        return capitalised(self._filled(self.form.value)) + "."

    @property
    def deed(self) -> str:
        return self._filled(self.form.value.removeprefix("{who} "))

    def _filled(self, form: str) -> str:
        return form.format(
            what=self.what, who=self.who, where=self.where, origin=self.origin, way=self.way, how=self.how
        )


# A replay file has only the text of each step, so these two have to read it.


def saved_phrase(kind: str, text: str) -> Phrase:
    forms = Form if kind in ("draw", "cards", "choice", "move") else [Form.DID] * (kind == "event")
    found = (Phrase(form, **m.groupdict()) for form in forms if (m := _pattern(form).fullmatch(text)))
    return next(found, Phrase())


def without_cards(text: str) -> str:
    return re.sub(r"\[[^\[\]]*\]", A_CARD, text)


@cache
def _pattern(form: Form) -> re.Pattern[str]:
    slots = {"who": r"Player \d+", "what": ".*", "how": '[^"]*', "way": "to|under"}
    groups = {name: f"(?P<{name}>{slots.get(name, '[^]]*')})" for name in (*slots, "where", "origin")}
    return re.compile(form.value.format(**groups) + r"\.")
