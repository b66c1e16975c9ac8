"""The clicks that write one line: a setting, a rule's switch, an accepted example and a waiver."""

from rulekit.base.errors import InputError
from rulekit.editor.rule_text import RuleText
from rulekit.loader import library
from rulekit.view.wording import Wording
from rulekit.workbench.controls import label_of, least_of
from rulekit.workbench.edits import Question, edit, inherited, loaded, name_in, one_line, with_dependents_out
from rulekit.workbench.request import Handler, Request


def _set(request: Request, text: RuleText) -> RuleText:
    """With no value, the base's comes back."""
    name = name_in(request)
    if request.fields.get("value") is None:
        while lines := text.values_of(name):
            text = text.without(lines[0])
        return text
    value = one_line(request.fields["value"])
    if not value:
        raise InputError("Nothing was changed, as it needs a value.")
    own = text.values_of(name, "setting", "tokens")
    text = text.replaced(own[0][1].span, value) if own else text.appended(f"set {name} = {value}")
    game = loaded(request, text)
    setting = game.parts.settings.get(name)
    if setting and setting.value < 0 and least_of(name, request.load(), inherited(request, text)) == 0:
        raise InputError(f"{label_of(Wording(game), name)} cannot be less than 0.")
    return text


def _switch_rule(request: Request, text: RuleText) -> RuleText | Question:
    name = name_in(request)
    line = text.drops().get(name)
    if request.get("on", bool):
        return text.without(line) if line else text
    if line:
        return text
    return with_dependents_out(request, text.appended(f"drop rule {name}"), "Switch it off?", "Switch it off")


def _accept(request: Request, text: RuleText) -> RuleText:
    for title in request.get("titles", list):
        text = text.appended(f"accept example {library.quoted(' '.join(str(title).split()))}")
    return text


def _waive(request: Request, text: RuleText) -> RuleText:
    reason = " ".join(request.get("reason", str).split())
    return text.appended(f"waive law {name_in(request)} {library.quoted(reason)}")


HANDLERS: dict[str, Handler] = {
    "set": edit(_set),
    "switch_rule": edit(_switch_rule),
    "accept": edit(_accept),
    "waive": edit(_waive),
}
