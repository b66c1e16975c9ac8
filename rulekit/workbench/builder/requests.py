"""The builder's requests. The page keeps the draft, and sends it with each click.

`sort` is `rule` or `law`. `name` is that of the one that was opened, if any, and `sentence` the author's own.
"""

from rulekit.base.errors import InputError
from rulekit.conform.demonstration import demonstrate
from rulekit.editor.rule_text import RuleText
from rulekit.view.english.failures import without_code
from rulekit.view.wording import capitalised, spaced
from rulekit.workbench.builder.building import Building
from rulekit.workbench.builder.drafts import Draft, Opening, json_of
from rulekit.workbench.builder.phrases import OTHERWISE, Piece, takes_numbers, unused
from rulekit.workbench.builder.writing import agreeing, spoken, words_of
from rulekit.workbench.edits import analysed, edit
from rulekit.workbench.request import Handler, Json, Request, source_json
from rulekit.workbench.step_through import step_through

_QUESTIONS = {
    "event": "When does it happen?",
    "test": "Only if…",
    "action": "What happens?",
    "promise": "What kind of law?",
    "number": "How many?",
    "player": "Who?",
    "pawn": "Which one?",
    "space": "Which space?",
    "pile": "Which pile?",
    "card": "Which card?",
}


def _build(request: Request) -> Json:
    """With `at`, a click on that place: `pick` is one of its offers, or else what is there is taken away."""
    building, at = Building(request), request.fields.get("at")
    draft, opened = building.draft, building.opened
    text, game = building.tried() if at is None else building.click(at, request.fields.get("pick"))
    openings = [*draft.openings()]
    missing = [opening.at for opening in openings if opening.is_missing]
    # Once the event is known, a condition is asked for, which may be passed over.
    guards = [(*at[:-1], "tests")] if at and at[-1] == "event" and missing else []
    old = {found.title for found in building.game.warnings}
    return {
        "draft": json_of(draft.root),
        "words": agreeing(spoken(draft.root)),
        "openings": [_opening(draft, opening) for opening in openings],
        "next": [found.at for found in openings if found.at in guards and not found.owner.filled["tests"]]
        + missing,
        "sentence": building.sentence,
        "made_sentence": building.made_sentence,
        "lines": building.lines_in(text),
        "warnings": [found.title for found in game.warnings if found.title not in old and not missing],
        "outdated": [] if missing else building.outdated_examples(),
        "is_own": bool(building.own),
        "original": source_json(opened.span) if opened and not building.own else None,
    }


def _opening(draft: Draft, opening: Opening) -> Json:
    def offer(heading: str, piece: Piece) -> Json:
        return {
            "heading": heading,
            "words": words_of(piece),
            "hint": piece.phrase.hint,
            "pick": json_of(piece),
        }

    is_law = opening.owner.phrase.sort == "promise" and not (
        opening.hole == "tests" and "event" in opening.owner.filled
    )
    question = "What is so?" if is_law and opening.sort == "test" else _QUESTIONS.get(opening.sort, "Which?")
    return {
        "at": opening.at,
        "question": "And if not?" if opening.hole == OTHERWISE else question,
        "sort": opening.sort,
        "is_missing": opening.is_missing,
        "is_otherwise": opening.hole == OTHERWISE,
        "takes_numbers": takes_numbers(opening.sort),
        "now": opening.piece and opening.piece.phrase.key,
        "offers": [offer(*found) for found in draft.offers(opening)],
    }


def _write(request: Request, _: RuleText) -> RuleText:
    """The `example` is added, and those that the change outdates go, unless it `keeps_examples`."""
    building, example = Building(request), request.fields.get("example")
    text, _game = building.whole([] if request.fields.get("keeps_examples") else building.outdated_examples())
    return text.appended(str(example)) if example else text


def _remove(request: Request, _: RuleText) -> RuleText:
    return Building(request).removed()


def _show(request: Request) -> Json:
    building = Building(request)
    if building.sort != "rule":
        raise InputError("A law is shown by the check.")
    (_, game), name = building.whole(building.examples), building.name
    without = analysed(request, building.removed()).game or building.game
    titles = {example.key.replace(" ", "_") for example in building.game.examples}
    if not (found := demonstrate(game, without, name, capitalised(spaced(unused(name, titles))))):
        return {"stepper": None}
    steps = step_through(game, found.replay, 0, law="")
    own = [number for number, frame in enumerate(steps["frames"]) if frame["rule"] == name]
    last = own[-1] if own and not found.fault else len(steps["frames"]) - 1
    return {
        "stepper": steps | {"seen_at": last, "turns_left_out": 0},
        "fault": found.fault and without_code(game, found.fault, ""),
        "example": found.example,
        "rules": {r.name: {"sentence": r.sentence, "source": source_json(r.span)} for r in game.rules},
    }


HANDLERS: dict[str, Handler] = {
    "build": _build,
    "write_built": edit(_write),
    "remove_built": edit(_remove),
    "show_built": _show,
}
