"""The clicks that write one line: a setting, a switch, a new value, an accepted example or a waiver."""

from rulekit.base.errors import InputError
from rulekit.editor.rule_text import RuleText
from rulekit.loader import library
from rulekit.view.wording import Wording
from rulekit.workbench.controls import label_of, least_of
from rulekit.workbench.edits import (
    Inquiry,
    edit,
    game_of,
    inherited,
    loaded,
    name_in,
    one_line,
    with_dependents_out,
)
from rulekit.workbench.owners_guide import guesses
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
    if setting and setting.value < 0 and least_of(name, game_of(request), inherited(request, text)) == 0:
        raise InputError(f"{label_of(Wording(game), name)} cannot be less than 0.")
    return text


def _switch_rule(request: Request, text: RuleText) -> RuleText | Inquiry:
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


def _confirm_part(request: Request, text: RuleText) -> RuleText:
    """An owner says that a reconstructed part is now as in their copy."""
    name = name_in(request)
    return text.appended(f"drop reconstructed {name}") if name in guesses(game_of(request)) else text


def _add_value(request: Request, text: RuleText) -> RuleText:
    kind, value = name_in(request, "table"), one_line(request.get("value", str))
    if not value:
        raise InputError("Give it a name.")
    table = next((t for t in text.tables("add_rows", named=kind) if t.headings == ("name",)), None)
    return text.with_row(table, [value]) if table else text.with_table(f"add to {kind}", {"name": value})


HANDLERS: dict[str, Handler] = {
    "set": edit(_set),
    "switch_rule": edit(_switch_rule),
    "confirm_part": edit(_confirm_part),
    "add_value": edit(_add_value),
    "accept": edit(_accept),
    "waive": edit(_waive),
}
