"""Switches a shipped house rule on or off. Where two clash, it asks one question."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from rulekit.base.diagnostics import Code
from rulekit.base.errors import InputError
from rulekit.base.spans import Span
from rulekit.editor.rule_text import RuleText
from rulekit.loader.components.cards import spelling
from rulekit.view.wording import Wording, listed, spaced
from rulekit.workbench.edits import Inquiry, analysed, edit, errors_of, name_in, with_dependents_out
from rulekit.workbench.request import Handler, Request
from rulekit.workbench.shelf import family_of, shipped, title_in_family


def _title(name: str) -> str:
    return f"“{title_in_family(shipped()[name])}”"


def _built_on(text: RuleText, names: Sequence[str], *, in_order: bool = False) -> RuleText:
    """A base that the file has already keeps its spelling."""
    bases = text.bases()
    spans = [node.span for node in bases.values()]
    named = Span(spans[0].file, spans[0].start, spans[-1].end)
    joiner = " then " if in_order or "then" in named.text.lower().split() else ", "
    return text.replaced(named, joiner.join(bases[name].text if name in bases else name for name in names))


def _mixed(request: Request, text: RuleText, names: Sequence[str]) -> RuleText | None:
    """None if they clash. Where their order matters, it is that in which they were switched on."""
    for in_order in (False, True):
        analysis = analysed(request, mixed := _built_on(text, names, in_order=in_order))
        if analysis.game:
            return mixed
        if all(error.code != Code.ORDER_MATTERS for error in errors_of(analysis)):
            break
    return None


def _switch(request: Request, text: RuleText) -> RuleText | Inquiry:
    name, bases = name_in(request), text.bases()
    if name not in shipped() or not bases:
        raise InputError("Only a variant can take in a shipped house rule.")
    others = [base for base in bases if base != name]
    if not request.get("on", bool):
        without = _built_on(text, others or [family_of(shipped()[name])])
        return with_dependents_out(request, without, f"Switch off {_title(name)}?", "Switch it off")
    if mixed := _mixed(request, text, [*others, name]):
        return mixed
    if not analysed(request, text).game:
        return _built_on(text, [*others, name])
    head = RuleText(text.find("variant")[0].span.headline + "\n")
    if not (together := _mixed(request, head, [*others, name])):
        return _clash(request, text, head, others, name)
    # It is this file's own lines that are in the way, or that settle a clash.
    in_order = "then" in together.text.split()
    with_it = _built_on(text, [*others, name], in_order=in_order)
    return with_dependents_out(request, with_it, f"Switch on {_title(name)}?", "Switch it on")


def _clash(request: Request, text: RuleText, head: RuleText, others: list[str], name: str) -> Inquiry:
    house_rules = [base for base in others if base in shipped() and shipped()[base].base]
    rivals = [base for base in house_rules if not _mixed(request, head, [base, name])]
    if question := len(rivals) == 1 and _which_value(request, text, [*others, name], rivals[0], name):
        return question
    for out in _fewest_first(rivals, house_rules):
        if _mixed(request, head, kept := [*(base for base in others if base not in out), name]):
            break
    else:
        raise InputError(f"Nothing was changed, as {_title(name)} does not go with this file's base.")
    theirs = listed([_title(base) for base in out])
    words = f"{_title(name)} cannot be played together with {theirs}."
    if things := _both_change(request, _built_on(head, [*others, name])):
        words += f" They each change {things}."
    switched = _mixed(request, text, kept) or with_dependents_out(request, _built_on(text, kept), "", "")
    if isinstance(switched, Inquiry):
        words, switched = f"{words} {switched.words}", switched.choices[""]
    return Inquiry("Which do you want?", words, {f"Switch to {_title(name)}": switched}, f"Keep {theirs}")


def _fewest_first(rivals: list[str], house_rules: list[str]) -> Iterator[list[str]]:
    """Some clash only when there are three of them."""
    rest = [base for base in house_rules if base not in rivals]
    for count in dict.fromkeys((0, 1, len(rest))):
        yield from (out for more in combinations(rest, count) if (out := [*rivals, *more]))


def _conflicts(request: Request, text: RuleText) -> list[tuple[str, str]]:
    """The sort and the name of each thing that two bases change."""
    errors = (e for e in errors_of(analysed(request, text)) if e.code == Code.VARIANT_CONFLICT)
    things = (error.title.rpartition(" both change ")[2].split("`") for error in errors)
    return [(thing[0].strip(), thing[-2]) for thing in things if len(thing) > 2]


def _both_change(request: Request, text: RuleText) -> str:
    things = [
        f"the rule “{spaced(name)}”" if sort == "rule" else f"the {spaced(name)}"
        for sort, name in _conflicts(request, text)
        if sort != "example"
    ]
    return listed(list(dict.fromkeys(things))) if things else ""


def _which_value(request: Request, text: RuleText, names: list[str], old: str, new: str) -> Inquiry | None:
    """Two that only differ in settings can both stay on."""
    settings = [name for sort, name in _conflicts(request, _built_on(text, names)) if sort == "setting"]
    choices: dict[str, RuleText] = {}
    for source in (old, new):
        parts, settled = shipped()[source].parts, text
        if not settings or not parts.settings.keys() >= {*settings}:
            return None
        values = [spelling(parts, parts.settings[name].type, parts.settings[name].value) for name in settings]
        for name, value in zip(settings, values, strict=True):
            settled = settled.appended(f"set {name} = {value}")
        if not (mixed := _mixed(request, settled, names)):
            return None
        choices[f"{listed(values)}, as in {_title(source)}"] = mixed
    labels = listed([Wording(shipped()[new]).label(name).rpartition("/")[2] for name in settings])
    words = f"{_title(old)} and {_title(new)} can be played together, but they each set the {labels}."
    return Inquiry(f"Which {labels} do you want?", words, choices)


HANDLERS: dict[str, Handler] = {"switch_house_rule": edit(_switch)}
