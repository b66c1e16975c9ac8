"""Input past a stated limit is refused, and a stranger's file reaches nothing outside its folder."""

from pathlib import Path

import pytest

from rulekit.base import limits
from rulekit.base.errors import LoadError
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.load import load

HEAD = 'game "Large"\nplayers 2\n'
RULE = 'rule large "Large.":\n when setup:\n'


def numbered(line, count):
    return "".join(line.format(n=n, after=n + 1) + "\n" for n in range(count))


def nested(opener, depth):
    return (
        RULE
        + "".join(f"{' ' * (level + 2)}{opener}\n" for level in range(depth))
        + " " * (depth + 2)
        + "nothing\n"
    )


TOO_MUCH = {
    "bytes": ("#" * limits.FILE_BYTES, limits.FILE_BYTES),
    "blocks": (nested("if yes:", limits.BLOCK_NESTING), limits.BLOCK_NESTING),
    "parts of an expression": ("define deep = " + "not " * 5000 + "yes", limits.TREE_DEPTH),
    "lists in lists": ("define deep = " + "[" * 2000 + "1" + "]" * 2000, limits.TREE_DEPTH),
    "digits": ("setting large = " + "9" * 10_000, limits.NUMBER),
    "a product": ("setting large = 1000000 * 1000000 * 1000001", limits.NUMBER),
    "combinations": ("kind a: 1 to 1000\nkind b: 1 to 1000\ncards pack: every a, b", limits.CARDS),
    "copies": ("kind a: 1 to 2\ncards pack: 999999999999 times every a", limits.CARDS),
    "faces": ("die large: 1 to 999999999999", limits.KIND_VALUES),
    "columns": ("cards pack:\n|" + "".join(f"c{n}|" for n in range(101)), limits.COLUMNS),
    "columns of all cards": (numbered("cards pack{n}:\n| c{n} |\n| 1 |", 101), limits.COLUMNS),
    "edits": ("cards pack:\n| n |\n| 1 |\n" + "remove from pack if n > 1\n" * 101, limits.TABLE_EDITS),
    "pawns": ("track road 0 to 9\neach player has:\n  21 pawns on road", limits.PAWNS_EACH),
    "holdings": ("track road 0 to 10000\neach space has:\n" + numbered("  s{n} = 0", 11), limits.HOLDINGS),
    "defines in defines": (numbered("define d{n} = d{after}", 30) + "define d30 = 1", limits.DEFINE_DEPTH),
    "defines that double": (
        numbered("define d{n} = d{after} + d{after}", 18) + "define d18 = 1",
        limits.DEFINE_SIZE,
    ),
    "work": (
        'kind a: 1 to 999\ncards pack: 10 times every a\npile deck\nexample "Many":\n  given:\n'
        + "    stack deck with 10000 times 1\n" * 1000,
        limits.WORK_PER_LOAD,
    ),
    "stacked rolls": (
        'die d6: 1 to 6\nexample "Many":\n  given: stack d6 with 999999999 times 1\n  expect yes',
        limits.CARDS,
    ),
}


def mistakes_in(path):
    with pytest.raises(LoadError) as raised:
        load(path)
    return raised.value.diagnostics


@pytest.mark.parametrize("what", TOO_MUCH)
def test_too_much_is_refused_with_the_limit(write, what):
    text, limit = TOO_MUCH[what]
    first = mistakes_in(write("large.rules", HEAD + text + "\n"))[0]
    assert first.code == "E104"
    assert first.title.endswith(f"The limit is {limit:,}.")


@pytest.mark.parametrize("opener", ["for p in [1]:", "repeat 1 times:", "seat(1) may as go:"])
def test_the_deepest_nesting_that_is_allowed_plays(write, opener):
    game = load(write("deep.rules", HEAD + "limit 3 turns\n" + nested(opener, limits.BLOCK_NESTING - 1)))
    machine = Machine(prepare(game, trace=True, laws=True, coverage=True), 2)
    assert machine.play(Seeded(machine, 1)).turns == 3


def test_variants_build_on_each_other_up_to_the_limit(write):
    write("v0.rules", HEAD)
    for n in range(1, limits.VARIANT_DEPTH + 2):
        write(f"v{n}.rules", f'variant "V" of v{n - 1}')
    assert len(load(f"v{limits.VARIANT_DEPTH}").files) == limits.VARIANT_DEPTH + 1
    assert "Too many variants" in mistakes_in(f"v{limits.VARIANT_DEPTH + 1}")[0].title


def test_tables_count_towards_the_limits_on_files_and_bytes(write):
    write("small.csv", "n\n1\n")
    write("large.csv", "n\n1\n" + ("," + " " * 100_000 + "\n") * 9)
    many = mistakes_in(write("many.rules", HEAD + numbered('cards c{n} from "small.csv"', 200)))
    large = mistakes_in(write("large.rules", HEAD + numbered('cards c{n} from "large.csv"', 50)))
    assert [found.title.partition(".")[0] for found in (*many, *large)] == [
        "Too many files make up this game",
        "Together this game's files have too many bytes",
    ]


def test_a_long_line_gets_a_short_message(write):
    (found,) = mistakes_in(write("long.rules", HEAD + RULE + "  announce " + "word " * 5000))
    assert len(found.render()) < 800


def test_a_flood_of_mistakes_is_cut_short(write):
    found = mistakes_in(write("prose.rules", "Once upon a time.\n" * 10_000))
    assert len(found) == limits.MISTAKES_REPORTED + 1
    assert found[-1].title == "Stopped after 50 mistakes. There may be more."


@pytest.mark.parametrize(
    ("line", "link", "target"),
    [
        (HEAD + 'cards pack from "cards.csv"', "cards.csv", "private.csv"),
        (HEAD + 'cards pack from "up/private.csv"', "up", "."),
        ('variant "Nosy" of base', "base.rules", "private.rules"),
    ],
)
def test_a_link_does_not_lead_out_of_the_folder(folder, write, line, link, target):
    write("private.csv", "name\nsecret\n")
    write("private.rules", HEAD)
    path = write("gift/nosy.rules", line)
    (folder / "gift" / link).symlink_to(folder / target)
    assert [found.code for found in mistakes_in(path)] == ["E103"]


def test_only_tables_are_read_as_tables(write):
    write(".settings", "the secret word\n")
    (found,) = mistakes_in(write("nosy.rules", HEAD + 'cards pack from ".settings"'))
    assert found.code == "E101"
    assert "secret" not in found.render()


def test_files_below_the_folder_are_read(write):
    write("games/tables/cards.csv", "steps\n1\n")
    write("games/My game.rules", HEAD + r'cards pack from "tables\cards.csv"')
    assert len(load(write("house.rules", 'variant "House" of "games/My game"')).parts.cards) == 1


@pytest.mark.parametrize("python", ["__import__(os)", "exec(1)", "open(box)", "player.__class__", "state"])
def test_pythons_names_mean_nothing(write, python):
    found = mistakes_in(
        write("python.rules", f"{HEAD}define run(player) = {python}\nreport r = run(seat(1))")
    )
    assert {each.code for each in found} == {"E401"}


def test_names_that_the_engine_uses_itself_are_free(write):
    lets = "".join(
        f"  let {name} = 1\n" for name in ("state", "__builtins__", "piles", "lambda", "e0", "win")
    )
    game = load(write("names.rules", HEAD + RULE + lets + "  seat(state + win) wins"))
    machine = Machine(prepare(game), 2)
    assert machine.play(Seeded(machine, 1)).winners == (1,)


def test_the_manual_states_every_limit_of_the_language():
    pages = [
        Path(__file__).parents[2] / "docs" / name for name in ("files.md", "language.md", "publishing.md")
    ]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    of_commands = {"REPLAY_BYTES", "GAMES", "JOBS"}
    stated = {
        name: value for name, value in vars(limits).items() if name.isupper() and name not in of_commands
    }
    assert [name for name, value in stated.items() if f" {value:,} " not in manual] == []
