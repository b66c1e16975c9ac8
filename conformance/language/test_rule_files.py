"""Runs the small rule files in the folders below, one folder for each feature.

A file's own examples must pass. A comment says what is expected of its line instead:

    # error E401: words      loading fails here, and the message or its hint has those words
    # warning W601: words    the same for a warning
    # note N701: words       the same for a note
    # fault: words           an example ends in a fault here
    # broken                 an example breaks the law or the expectation here

Nothing else may be reported. A file whose name begins with `_` is only a base for others.
"""

import re
from pathlib import Path

import pytest

from rulekit.base.diagnostics import Code
from rulekit.base.errors import LoadError
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import prepare
from rulekit.loader.load import load
from rulekit.view.card_marks import breach_values

HERE = Path(__file__).resolve().parent
FILES = sorted(path for path in HERE.glob("*/*.rules") if not path.name.startswith("_"))
EXPECTATION = re.compile(r"# (?:(?:error|warning|note) (\w+)|(fault|broken))(?:: (.*))?$")


def expected_in(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), start=1)
    found = [(number, EXPECTATION.search(line)) for number, line in lines]
    return {(path.name, number, match[1] or match[2]): match[3] or "" for number, match in found if match}


def reported_for(path):
    """Each report as (span, code, text), and how many of the file's own examples passed."""
    try:
        game = load(path)
    except LoadError as error:
        return [(found.span, str(found.code), found.render()) for found in error.diagnostics], 0
    reports = [(found.span, str(found.code), found.render()) for found in game.warnings]
    # What a base declares for its other variants may well be idle in this one.
    reports = [report for report in reports if report[0].file.path == path]
    runs = [run for run in run_examples(prepare(game, examples=True)) if not run.example.inherited]
    reports += [(run.fault.span, "fault", str(run.fault)) for run in runs if run.fault]
    reports += [
        (run.breach.site.span, "broken", str(breach_values(game, run.breach))) for run in runs if run.breach
    ]
    return reports, sum(run.passed for run in runs)


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_file_does_what_it_says(path):
    expected = expected_in(path)
    reports, examples_passed = reported_for(path)
    everything = "\n\n".join(text for _, _, text in reports)
    places = [(span.file.path.name, span.line, code) for span, code, _ in reports]
    # A conflict is shown in a base, which cannot know of it. The head line stands in for it.
    places = [
        (path.name, 1, code) if code.startswith("E5") else (name, line, code) for name, line, code in places
    ]

    assert sorted(places) == sorted(expected), everything
    for place, (_, _, text) in zip(places, reports, strict=True):
        without_source = re.sub(r"(?m)^ +\d+ \|.*", "", text)
        assert expected[place] in without_source, text
    assert expected or examples_passed, "the file checks nothing"


def test_every_code_is_shown_by_a_file_and_explained_in_the_manual():
    shown = {code for path in FILES for _, _, code in expected_in(path)}
    manual = (HERE.parents[1] / "docs" / "mistakes.md").read_text(encoding="utf-8")
    assert shown - {"fault", "broken"} == set(Code)
    assert set(re.findall(r"(?m)^\| ([EWN]\d{3}) ", manual)) == set(Code)
