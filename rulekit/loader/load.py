"""From a reference to a checked Game."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from os import PathLike, fspath
from pathlib import Path
from typing import TypeVar

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, in_file_order, without_repeats
from rulekit.base.errors import LoadError
from rulekit.base.spans import SourceFile, Span
from rulekit.base.stack import collector_paused
from rulekit.loader.analysis import Analysis
from rulekit.loader.components.assemble import build_components
from rulekit.loader.components.column_use import ColumnUse
from rulekit.loader.components.looks import build_looks
from rulekit.loader.file_sources import DISK
from rulekit.loader.lint.idle_cells import find_idle_cells
from rulekit.loader.lint.warnings import find_warnings
from rulekit.loader.placeholders import Sentences
from rulekit.loader.printed_counts import printed_counts, tables_of
from rulekit.loader.scope import Names
from rulekit.loader.typecheck.defines import check_without_use, declare_define
from rulekit.loader.typecheck.events import declare_event
from rulekit.loader.typecheck.examples import ExampleChecker
from rulekit.loader.typecheck.hint_names import tailored
from rulekit.loader.typecheck.rules import BehaviourChecker
from rulekit.loader.typecheck.shown import declare_shown, implied_score
from rulekit.loader.variants.declarations import Declaration, Key
from rulekit.loader.variants.layers import COMMAND_LINE, Layer, LayerReader
from rulekit.loader.variants.merge import Merged
from rulekit.model.builtin_events import BUILTIN_EVENTS
from rulekit.model.game import SCORE, Game, Remark, Rule
from rulekit.model.logic import AddTo, SetTo, StateOf
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.paths import Sources

T = TypeVar("T")


def load(game: str | PathLike[str], *, settings: Mapping[str, int | bool | str] | None = None) -> Game:
    """Loads a shipped id, the path of a rule file, or variants joined with `+`.

    `settings` act like `set` lines in one more variant. Raises LoadError with every mistake found.
    """
    spelt = {True: "yes", False: "no"}
    overrides = [f"{name}={spelt[v] if isinstance(v, bool) else v}" for name, v in (settings or {}).items()]
    return load_with_overrides(fspath(game), overrides)


def load_with_overrides(
    reference: str, overrides: Sequence[str] = (), *, addition: str = "", sources: Sources = DISK
) -> Game:
    """Takes what `analyse` does, and raises LoadError with every mistake found."""
    analysis = analyse(reference, overrides, addition=addition, sources=sources)
    if analysis.game is None:
        raise LoadError(analysis.diagnostics)
    return analysis.game


def load_again(game: Game, overrides: Sequence[str], *, addition: str = "") -> Game:
    """From the same files, with these overrides in place of its own."""
    return load_with_overrides(game.reference, overrides, addition=addition, sources=game.sources)


def load_base(game: Game) -> Game | None:
    """A base may have a mistake that its variant mends. Then there is nothing to compare with."""
    return analyse(str(game.base), sources=game.sources).game if game.base else None


def analyse(
    reference: str, overrides: Sequence[str] = (), *, addition: str = "", sources: Sources = DISK
) -> Analysis:
    """A load that raises nothing, and keeps all that it has learnt.

    `overrides` are written as on the command line: `NAME=VALUE`.
    `addition` is more declarations, read as one more variant.
    """

    def read(mistakes: Mistakes) -> Layer:
        return LayerReader(mistakes, sources).from_reference(reference, overrides, addition)

    return analyse_layers(read, reference, overrides)


def analyse_layers(read: Callable[[Mistakes], Layer], reference: str, overrides: Sequence[str]) -> Analysis:
    """`read` gives the topmost layer. It reads again where a guess about a table proves wrong."""

    def attempt(use: ColumnUse) -> Analysis:
        mistakes = Mistakes()
        analysis = Analysis(Names(mistakes, use))
        try:
            with collector_paused():
                analysis.merged = Merged(read(mistakes), mistakes, use)
                analysis.checked = _build(analysis.merged, analysis.names, reference, tuple(overrides))
                found = tailored(mistakes.found, analysis.names.parts) if mistakes.found else ()
                analysis.diagnostics = tuple(found) or analysis.checked.warnings
                analysis.game = None if mistakes.found else analysis.checked
        except Rejected:
            analysis.diagnostics = tuple(without_repeats(mistakes.found))
        except LoadError as error:
            analysis.diagnostics = error.diagnostics
        except RecursionError:
            analysis.diagnostics = (
                Diagnostic(Code.PAST_A_LIMIT, "Defines stand too deep inside each other."),
            )
        return analysis

    first = attempt(use := ColumnUse())
    if (better := use.corrected()) and _is_sound(second := attempt(better)):
        return second
    if not _is_sound(first) and use.has_interpreted and _misses_a_name(first.diagnostics):
        return literal if _is_sound(literal := attempt(ColumnUse(is_literal=True))) else first
    return first


def _is_sound(analysis: Analysis) -> bool:
    """Whether it loads, or will after `check --fix`."""
    return analysis.game is not None or all(found.upgrade for found in analysis.diagnostics)


def _misses_a_name(diagnostics: Sequence[Diagnostic]) -> bool:
    """A look, an example or a rule may name the row or the column that was taken for something else."""
    return any(found.code in (Code.UNKNOWN_NAME, Code.BAD_VALUE, Code.TABLE_CELL) for found in diagnostics)


def _build(merged: Merged, names: Names, reference: str, overrides: tuple[str, ...]) -> Game:
    """If there are mistakes, the game has only what could be checked."""
    mistakes, top = merged.mistakes, merged.top
    _stop_at_conflicts(mistakes)
    players, turn_limit = _players(merged), _turn_limit(merged)
    names.players = players

    def built(check: Callable[[Declaration], T], *kinds: str) -> tuple[T, ...]:
        results = []
        for declaration in merged.all(*kinds):
            with mistakes.declaring(declaration.node.span):
                results.append(check(declaration))
        return tuple(results)

    build_components(names, merged)
    _stop_at_conflicts(mistakes)
    names.events += BUILTIN_EVENTS
    built(lambda it: declare_event(names, it.node, is_hook=("event", it.name) in merged.hooks), "event")
    built(lambda define: declare_define(names, define.node), "define")
    built(lambda shown: declare_shown(names, shown.node), "shown")
    sentences = Sentences(names.parts, names.space_numbers)
    for name, setting in names.parts.settings.items():
        names.parts.settings[name] = evolve(
            setting, sentence=sentences.fill_text(setting.sentence, setting.span)
        )
    checker = BehaviourChecker(names, merged, sentences)
    rules = built(checker.rule, "rule")
    settings_outside_rules = frozenset(names.parts.settings.keys() - names.used)
    if mistakes.found:
        # A choice inside a rule that failed is unknown through no fault of the bots and examples.
        mistakes.excused.update(w for rule in merged.all("rule") for w in _words_after_as(rule.node.text))
    values = [found.name for found in merged.all("shown")]
    built(lambda looks: build_looks(names, looks, values, inherited=looks.layer is not top), "looks")
    _hide_idle_hooks(names, merged, rules)
    bots, reports = built(checker.bot, "bot"), built(checker.report, "report")
    shown = built(checker.shown, "shown")
    if all(found.name != SCORE for found in shown):
        shown += implied_score(names, rules)
    used_in_play = names.used | {name for _, name in merged.hooks}
    laws = built(checker.law, "law")
    examples = built(ExampleChecker(checker.statements, merged, sentences).check, "example")
    for define in merged.all("define"):
        if define.layer is top and define.name in names.define_nodes:
            with suppress(Rejected):
                check_without_use(names, define.node, checker.expressions.check)

    def remark(found: Declaration) -> Remark:
        node = found.node
        return Remark(
            node.kind, found.name, sentences.fill(node[1]), node.span, tables_of(names, merged, found)
        )

    game = Game(
        id=top.id,
        title=top.title,
        about="".join(built(lambda about: sentences.fill(about.node[0]), "about")),
        players=players,
        turn_limit=turn_limit,
        parts=names.parts,
        events=tuple(names.events),
        choices={name: of for name, (of, _) in names.choices.items()},
        defines=tuple(names.defines),
        rules=rules,
        laws=laws,
        waivers={
            law: evolve(w, reason=sentences.fill_text(w.reason, w.span)) for law, w in merged.waivers.items()
        },
        bots=bots,
        examples=examples,
        accepted=merged.accepted,
        reports=reports,
        shown=shown,
        remarks=built(remark, "credit", "note", "flaw", "reconstructed"),
        printed_counts=tuple(printed_counts(names, merged)),
        declarations=_declared_at(merged),
        files=_files(merged),
        base=base_path(top),
        reference=reference,
        overrides=overrides,
        sources=top.sources,
        settings_outside_rules=settings_outside_rules,
    )
    if mistakes.found:
        return game
    warnings = [
        *find_warnings(game, used_in_play, top.own_file),
        *find_idle_cells(game, merged),
    ]
    warnings += merged.use.remarks
    tables = (table for found in merged.declarations.values() for table in found.tables())
    warnings += [remark for table in tables for remark in table.remarks]
    mistakes.found += [found for found in warnings if found.severity == "error"]
    return evolve(game, warnings=tuple(in_file_order([*warnings, *sentences.warnings])))


def _hide_idle_hooks(names: Names, merged: Merged, rules: Sequence[Rule]) -> None:
    """State that waits for a house rule is not on the table until one changes it."""
    parts = names.parts
    targets = (s.target for rule in rules for s in rule.statements() if isinstance(s, SetTo | AddTo))
    changed = {parts.variables[target.variable].name for target in targets if isinstance(target, StateOf)}
    for name in {key.rpartition(".")[2] for kind, key in merged.hooks if kind == "state"} - changed:
        parts.looks[name] = evolve(parts.look(name), show="never")


def _stop_at_conflicts(mistakes: Mistakes) -> None:
    """Whatever else is wrong with a game that is half one variant and half another is no news."""
    if mistakes.has(Code.VARIANT_CONFLICT):
        raise Rejected


def _words_after_as(text: str) -> list[str]:
    return re.findall(r"\bas\s+(\w+)", text.lower())


def _players(merged: Merged) -> range:
    mistakes = merged.mistakes
    declared = next(merged.all("players"), None)
    if declared is None:
        if "players" not in mistakes.excused:
            place = Span(merged.top.lineage()[0].file, 0, 1)
            hint = "Add a line such as: players 2 to 4"
            mistakes.add(Code.FILE_HEAD, "The game does not say how many can play.", place, hint)
        return range(1, limits.PLAYERS + 1)
    fewest, most = declared.node
    players = range(int(fewest.text), int((most or fewest).text) + 1)
    with suppress(Rejected):
        if not players or players[0] < 1:
            title = "A game has at least 1 player, and the lower number comes first."
            mistakes.reject(Code.BAD_VALUE, title, declared.node.span)
        if players[-1] > limits.PLAYERS:
            mistakes.too_much("These are too many players.", limits.PLAYERS, (most or fewest).span)
        return players
    return range(1, limits.PLAYERS + 1)


def _turn_limit(merged: Merged) -> int:
    for declared in merged.all("limit"):
        if 1 <= (turns := int(declared.node[0].text)) <= limits.TURNS:
            return turns
        merged.mistakes.add(
            Code.PAST_A_LIMIT, f"A game has 1 to {limits.TURNS:,} turns.", declared.node[0].span
        )
    return limits.DEFAULT_TURNS


def _declared_at(merged: Merged) -> dict[Key, tuple[Span, ...]]:
    """For each declaration its text, then the text of each later edit, new sentence or new value."""
    return {
        key: (
            found.node.span,
            *(edit.node.span for edit in found.edits),
            *([found.new_sentence.span] if found.new_sentence else []),
            *(value.span for value, _ in found.new_values[-1:]),
            *([found.new_end.span] if found.new_end else []),
        )
        for key, found in merged.declarations.items()
    }


def _files(merged: Merged) -> tuple[SourceFile, ...]:
    """Rule files, the original game first, and then tables."""
    files = [layer.file for layer in merged.top.lineage()]
    for found in merged.declarations.values():
        files += [table.file for table in found.tables()]
    return tuple(file for file in dict.fromkeys(files) if file.path)


def base_path(top: Layer) -> Path | None:
    if top.file.name == COMMAND_LINE and top.bases[0].file.path:
        return base_path(top.bases[0]) or top.bases[0].file.path
    if len(top.bases) == 1 and top.bases[0].file.path:
        return top.bases[0].file.path
    return top.lineage()[0].file.path if top.bases else None
