"""However a real file is damaged, it is refused with its mistakes or it plays: never a traceback or a hang.

For a longer search, set RULEKIT_DAMAGE_ROUNDS to the number of damaged files to try.
"""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from rulekit.base.errors import LoadError, RuleFault
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.library import shipped_games
from rulekit.loader.load import load
from rulekit.syntax.grammar import spellings
from rulekit.view.narrator import history_of
from rulekit.view.story_text import story_lines

ROUNDS = int(os.environ.get("RULEKIT_DAMAGE_ROUNDS", "100"))
ODD_PIECES = [
    "0",
    "-1",
    "999999999999",
    "none",
    "[]",
    "players",
    "box",
    "game",
    "yes",
    "1 to 3",
    "old(1)",
    "x",
]
ODD_PIECES += [*'"“„{}()[]|#:,.\\\t\n\x00\x1b²İ', "\n  ", "\n\n"]


def damaged(text, random):
    """One slip of a hand or an editor. Most put one word for another, since those get past the parser."""
    lines, pieces = text.split("\n"), re.findall(r'"[^"\n]*"|\w+|\s+|.', text)
    words = [index for index, piece in enumerate(pieces) if re.match(r"\w", piece)] or [0]
    line, other_line = random.randrange(len(lines)), random.randrange(len(lines))
    word, anywhere = random.choice(words), random.randrange(len(pieces))
    match random.randrange(12):
        case 0:
            del lines[line]
        case 1:
            lines.insert(line, lines[other_line])
        case 2:
            lines[line] = random.choice([" ", "  ", "\t", ""]) + lines[line].removeprefix("  ")
        case 3:
            return "".join(pieces[: anywhere + 1])
        case 4:
            pieces[anywhere] = ""
        case 5:
            pieces.insert(anywhere, random.choice([*ODD_PIECES, *spellings().values()]))
        case 6 | 7:
            pieces[word] = random.choice(ODD_PIECES)
        case _:
            pieces[word] = pieces[random.choice(words)]
    return ("\n".join(lines) if lines != text.split("\n") else "".join(pieces)) or "\n"


def loads_and_plays(path, random):
    try:
        game = load(path)
    except LoadError as error:
        assert error.diagnostics
        assert not re.search(r"_NL|_INDENT|_DEDENT|\$END|__ANON|LPAR", str(error))
        return False
    assert all(warning.render() for warning in game.warnings)
    watched = random.random() < 0.5
    program = prepare(game, trace=watched, laws=watched, coverage=watched, examples=True)
    run_examples(program)
    machine = Machine(program, random.choice(game.players))
    with suppress(RuleFault):
        machine.start(Seeded(machine, 1))
        machine.play_turns(12)
        machine.reports()
    list(story_lines(history_of(machine, machine.steps)))
    return True


@pytest.fixture
def samples(tmp_path):
    """Copies of the shipped files and tables and of the small files here, each with its game."""
    spec = Path(shutil.copytree(shipped_games()["ladybug"].parent, tmp_path / "spec"))
    small = Path(shutil.copytree(Path(__file__).parent, tmp_path / "small"))
    found = []
    for game in sorted([*spec.rglob("*.rules"), *small.glob("*/*.rules")]):
        text = game.read_text(encoding="utf-8")
        if not re.search("# error|# fault: (This turn|more than)", text):
            tables = [game.parent / name for name in re.findall(r'from "(.*?)"', text)]
            found += [(game, file) for file in (game, *tables)]
    return found


def test_a_damaged_file_is_refused_or_plays(samples):
    played = 0
    for seed in range(ROUNDS):
        random = Random(seed)
        game, file = random.choice(samples)
        original = text = file.read_text(encoding="utf-8")
        for _ in range(random.choice([1, 1, 1, 2, 5])):
            text = damaged(text, random)
        file.write_text(text, encoding="utf-8")
        try:
            played += loads_and_plays(game, random)
        except Exception as error:
            error.add_note(f"Seed {seed} left {file} damaged.")
            raise
        file.write_text(original, encoding="utf-8")
    assert ROUNDS / 20 < played < ROUNDS * 9 / 10
