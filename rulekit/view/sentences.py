"""Chooses the sentence that tells a step. It is a format, so no name or label goes into it as text."""

import re

from rulekit.engine.steps import Mention, Step
from rulekit.model.components import MAP, Components
from rulekit.model.rule_analysis import is_won_by_finishing
from rulekit.model.types import BOX, CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type
from rulekit.view.english.conditions import marked
from rulekit.view.questions import answer_sentence
from rulekit.view.wording import OUT_OF_THE_GAME, Wording, is_plural, listed, spaced

# For each form of step. The other forms get theirs from `sentence_of`.
_SENTENCES = {
    "turn": "{who}'s turn",
    "missed": "{who} misses this turn",
    "go_again": "{who} will go again",
    "end_turn": "{who} may not go on this turn",
    "pass_turn": "{who} is to play next",
    "miss_turn": "{who} will miss a turn",
    "miss_no_turn": "{who} will not miss a turn after all",
    "sit_out": "{who} will sit out the next race",
    "sit_in": "{who} will not sit out after all",
    "left_out": "{who} sits out this race",
    "reverse": "play now goes the other way",
    "return": "everybody is back in",
    "finish": "{who} finishes, in place {place}",
    "secret": "{who} chooses in secret",
    "nobody": "nobody reacts",
    "roll": "{who} rolls {what}",
    "random": "{what} is picked at random",
    "shuffle": "{what} is shuffled",
    "dealt": "{who} is dealt {what} from {where}",
    "taken": "{who} draws {what} from {where}",
    "drawn": "{who} draws {what} onto {where}",
    "laid": "{who} lays {what} on {where}",
    "walked": "{what} moves from {origin} to {where}",
    "walked_back": "{what} moves back from {origin} to {where}",
    "jumped": "{what} jumps from {origin} to {where}",
    "sent": "{what} is sent from {origin} to {where}",
    "stay": "{what} stays on {where}",
}
# A name such as `came_from`, `asked` or `is_over` takes no "the".
_NO_NOUN = re.compile(r"^(is|has|was|can|may) |(^| )(from|to|at|in|on|by|of|up|so far|led|\w\w+[^e]ed)$")


def sentence_of(words: Wording, step: Step, said: dict[str, str], *, is_shown: bool) -> tuple[str, str]:
    """The step's form, more exactly, and its sentence, which is empty for bookkeeping.

    It may add to what is `said`. Unless a secret that somebody sees `is_shown`, its value is left out.
    """
    form, facts = step.form, step.facts
    parts = words.parts
    if step.kind in ("move", "shuffle") and _is_bookkeeping(parts, facts["what"]):
        return form, ""
    if "slot" in facts and parts.is_bookkeeping(parts.variables[facts["index"]].name):
        return form, ""
    match form:
        case "agreed" | "chosen" | "declined":
            return form, answer_sentence(words, step.event[1], form, said)
        case "dealt" | "taken" | "drawn" | "laid" | "went":
            return _of_cards(words, step, said)
        case "roll" if step.event[0] == "roll" and words.is_spinner(step.event[1]):
            return form, "{who} spins {what}"
        case "tokens":
            return "spread" if _holder(facts["where"]) == SPACE else form, _of_tokens(words, step, said)
        case "swept":
            said["what"] = words.tokens(step.event[1], facts["moved"])
            go = "goes" if facts["moved"] == 1 else "go"
            return form, f"{{what}} on the cards of {{origin}} {go} back to the box"
        case "set" if "card" in facts:
            return form, _of_a_cards_state(words, step, said)
        case "set":
            return _of_state(words, step, said)
        case "event":
            return form, _of_event(words, step, said)
        case "sent" if _follows_overshoot(words, step):
            return "sent_back", _SENTENCES[form]
        case "jumped" if _follows_a_link(parts, *step.spaces):
            return form, _SENTENCES["walked"]
        case "finish" if not is_won_by_finishing(words.game):
            return form, "{who} takes no more turns"
        case "end":
            said["who"] = listed([words.player(seat) for seat in facts["who"].value]) or "nobody"
            return form, "{who} win" if len(facts["who"].value) > 1 else "{who} wins"
        case "sees" if _is_bookkeeping(words.parts, facts["where"]):
            return form, _see(step) + " {what}"
        case "sees":
            return form, _see(
                step
            ) + f" {{what}} {'on' if _on_a_space(words, step, said) else 'in'} {{where}}"
        case "sees_state":
            verb = _cell(words, step, said)
            return form, _see(step) + (f" that {{cell}} {verb} {{what}}" if is_shown else " {cell}")
    return form, _SENTENCES[form]


def _is_bookkeeping(parts: Components, fact: object) -> bool:
    if not isinstance(fact, Mention) or fact.of not in (PAWN, PILE) or fact.value is None:
        return False
    return parts.is_bookkeeping((parts.pawns if fact.of == PAWN else parts.piles)[fact.value].name)


def _follows_a_link(parts: Components, origin: int, target: int) -> bool:
    track = parts.tracks.get(parts.spaces[origin].track)
    return bool(track and track.shape == MAP and target in track.links[origin])


def _follows_overshoot(words: Wording, step: Step) -> bool:
    rule = next((rule for rule in words.game.rules if rule.name == step.rule), None)
    return bool(rule and all(words.game.events[r.event].builtin == "overshoots" for r in rule.reactions))


def _on_a_space(words: Wording, step: Step, said: dict[str, str], role: str = "where") -> bool:
    """A space's only pile is called as the space is."""
    piles, fact = words.parts.piles, step.facts.get(role)
    if not fact or (pile := piles[fact.value]).holder != SPACE or pile.owner not in words.parts.spaces:
        return False
    if is_alone := all(other.name == pile.name for other in piles if other.holder == SPACE):
        said[role] = words.space(pile.owner)
    return is_alone


def _of_cards(words: Wording, step: Step, said: dict[str, str]) -> tuple[str, str]:
    form, facts, where = step.form, step.facts, step.facts["where"]
    is_spread, _ = (_on_a_space(words, step, said, role) for role in ("where", "origin"))
    if form != "went":
        pile = words.parts.piles[where.value]
        if _is_bookkeeping(words.parts, where):
            return form, "{who} sets {what} aside" if form == "laid" else _SENTENCES[form].rsplit(" ", 2)[0]
        if form == "laid" and (pile.holder, pile.owner) == (PLAYER, facts["who"].value):
            said["where"] = f"their {words.label(pile.name)}"
        return form, _SENTENCES[form]
    ending, has_origin = "s" * (len(facts["what"]) == 1), not _is_bookkeeping(words.parts, facts["origin"])
    go, origin = "goes" if ending else "go", " from {origin}" if facts["origin"] and has_origin else ""
    if _is_bookkeeping(words.parts, where):
        return form, f"{{what}}{origin} {'is' if ending else 'are'} set aside" * has_origin
    if facts["origin"] == where:
        return form, f"{{what}} {go} to the {'bottom' if facts['under'] else 'top'} of {{where}}"
    if said["where"] == f"the cards {OUT_OF_THE_GAME}":
        return form, f"{{what}}{origin} leave{ending} the game"
    way = "under" if facts["under"] else "to"
    return "spread" if is_spread else form, f"{{what}} {go}{origin} {way} {{where}}"


def _holder(fact: object) -> Type:
    return fact.of if isinstance(fact, Mention) else CARD


def _of_a_cards_state(words: Wording, step: Step, said: dict[str, str]) -> str:
    state = words.parts.variables[step.facts["index"]]
    said["label"] = words.label(state.name).replace("{n}", "").strip()
    if state.type == YESNO:
        return "{card} is now {label}" if step.facts["what"].value else "{card} is no longer {label}"
    return f"the {{label}} of {{card}} {'are' if is_plural(said['label']) else 'is'} now {{what}}"


def _of_tokens(words: Wording, step: Step, said: dict[str, str]) -> str:
    facts, giver, taker = step.facts, _holder(step.facts["origin"]), _holder(step.facts["where"])
    said["what"] = words.tokens(step.event[1], facts["moved"])
    said |= {role: f"the {said[role]}" for role in ("origin", "where") if _holder(facts[role]).is_kind}
    what = "{what}, as there are no more" if facts["moved"] < facts["due"] else "{what}"
    if giver == BOX:
        return f"{{where}} gets {what} (now {{now}})"
    if taker == BOX:
        return f"{{origin}} {'pays' if giver == PLAYER else 'loses'} {what} (now {{left}})"
    if giver == PLAYER:
        return f"{{origin}} gives {what} to {{where}}"
    total = " (now {now})" * (facts["now"] != facts["moved"])
    return f"{{where}} {'takes' if taker == PLAYER else 'gets'} {what} from {{origin}}{total}"


def _of_event(words: Wording, step: Step, said: dict[str, str]) -> str:
    phrase = words.game.events[step.facts["index"]].phrase
    parts = [spaced(part) if isinstance(part, str) else said[str(at)] for at, part in enumerate(phrase)]
    first = step.facts.get("0")
    is_deed = isinstance(first, Mention) and first.of == PLAYER and first.value is not None and parts[1:]
    said |= {"who": parts[0], "what": " ".join(parts[1:] if is_deed else parts)}
    return "{who} {what}" if is_deed else "{what}"


def _of_state(words: Wording, step: Step, said: dict[str, str]) -> tuple[str, str]:
    """The form is `claimed` if a player has made something their own, which is then `what` is said.

    It is `set_shared` for a value that is the game's alone.
    """
    state, what = words.parts.variables[step.facts["index"]], step.facts["what"]
    (owner, key), verb = state.cell(step.facts["slot"]), _cell(words, step, said)
    holder, label = "the " * state.holder.is_kind + words.value(state.holder, owner), words.label(state.name)
    value = what.value if isinstance(what, Mention) else what
    which = words.value(state.each, key) if state.each else ""
    if state.type == YESNO:
        claim = marked("it", label, which, is_player=state.holder == PLAYER, holds=bool(value))
        said |= {"who": holder, "what": which, "deed": claim.predicate}
        return "claimed" if value and which else "set", "{who} {deed}"
    owning = [v for v in words.parts.variables if (v.holder, v.type, v.each) == (SPACE, PLAYER, None)]
    if owning == [state]:
        said |= {"who": "nobody" if value is None else said["what"], "what": holder}
        return "claimed", "{who} now has {what}"
    said |= {"holder": holder, "label": label + f" for {which}" * bool(which)}
    if state.holder == GAME and not words.parts.look(state.name).label and _NO_NOUN.search(label):
        return "set", "{label}: {what}"
    if value is None:
        return "set", "there is no {label} now" if state.holder == GAME else "{holder} has no {label} now"
    form = "set_shared" if state.holder == GAME and not which else "set"
    return form, "{what} is now {cell}" if state.type == PLAYER else f"{{cell}} {verb} now {{what}}"


def _cell(words: Wording, step: Step, said: dict[str, str]) -> str:
    """Adds what a cell of state is called, and gives its verb."""
    variable = words.parts.variables[step.facts["index"]]
    name = words.label(variable.name)
    said["cell"] = words.state_cell(
        variable, step.facts["slot"], f'"{name}"' if variable.type == YESNO else name
    )
    return "are" if variable.type == NUMBER and is_plural(name) else "is"


def _see(step: Step) -> str:
    who = step.facts["who"]
    return "everybody sees" if who is None else "{who} see" if len(who.value) > 1 else "{who} sees"
