"""Following a hint leads to no other mistake: every fix is applied, and the result is loaded."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from rulekit.base.errors import LoadError
from rulekit.loader.load import load

HERE = Path(__file__).resolve().parent
WRONG = [
    path
    for path in sorted(HERE.glob("*/*.rules"))
    if re.search(r"# (error|warning) ", path.read_text("utf-8"))
]
# Where a slip stands, the slip with `|` for a new line, and after `=>` some words of its hint.
SLIPS = [line.split(" => ") for line in (HERE / "hints" / "slips.list").read_text("utf-8").splitlines()]
OPENINGS = {
    "statement": 'rule r "R.":\n  when player plays card:\n    ',
    "trigger": 'rule r "R.":\n  ',
    "game": "the game has:\n  ",
    "player": "each player has:\n  ",
    "top": "",
}


def reported(path):
    """Whether the file loads, and what is said of it."""
    try:
        return True, load(path).warnings
    except LoadError as error:
        return False, error.diagnostics


def apply_fixes(diagnostics):
    fixes = {fix for found in diagnostics for fix in found.fixes}
    for fix in sorted(fixes, key=lambda fix: -fix.span.start):
        path = fix.span.file.path
        text = path.read_text("utf-8")
        assert text[fix.span.start : fix.span.end] == fix.span.text, "two fixes overlap"
        path.write_text(text[: fix.span.start] + fix.text + text[fix.span.end :], "utf-8")


@pytest.mark.parametrize("original", WRONG, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_fixes_mend_their_mistakes_and_make_no_new_one(original, tmp_path):
    path = shutil.copytree(original.parent, tmp_path / "copy") / original.name
    loaded, before = reported(path)
    assert not [found.render() for found in before if "Did you mean" in found.hint and not found.fixes]
    apply_fixes(before)
    loads, after = reported(path)
    unmended = Counter((found.code, found.title) for found in before if not found.fixes)
    # Warnings are given only once a file has no errors.
    after = after if loads == loaded else ()
    new = Counter((found.code, found.title) for found in after) - unmended
    assert not new, "\n\n".join(found.render() for found in after if (found.code, found.title) in new)


def variant(tmp_path, text):
    shutil.copy(HERE / "hints" / "_table.rules", tmp_path)
    path = tmp_path / "mine.rules"
    path.write_text(f'variant "Mine" of _table\n{text}\n', "utf-8")
    return path


@pytest.mark.parametrize(("slip", "offered"), SLIPS, ids=[slip for slip, _ in SLIPS])
def test_a_slip_is_one_mistake_and_its_fix_loads(slip, offered, tmp_path):
    place, _, lines = slip.partition(": ")
    text = OPENINGS[place] + lines.replace("|", "\n")
    path = variant(tmp_path, text + "\n      nothing" * text.endswith(":"))
    loads, (found,) = reported(path)
    assert not loads
    assert offered in found.hint
    apply_fixes([found])
    assert reported(path)[0] == bool(found.fixes)


def test_a_name_that_is_misspelt_throughout_is_one_mistake_with_a_fix_for_each_use(tmp_path):
    path = variant(tmp_path, OPENINGS["statement"] + "\n    ".join(["add 1 to player.scroe"] * 6))
    _, (found,) = reported(path)
    assert (len(found.fixes), "It is used 3 more times, first, at" in found.render()) == (6, True)
    apply_fixes([found])
    assert reported(path)[0]


def test_json_gives_a_fix_by_line_and_column(cli, tmp_path):
    path = variant(tmp_path, "set goal to 6  # Shorter.")
    ((fix,),) = (found["fixes"] for found in cli("check", path, "--json").json["diagnostics"])
    assert fix.pop("file").endswith("mine.rules")
    assert fix == {"line": 2, "column": 1, "end_line": 2, "end_column": 14, "text": "set goal = 6"}
