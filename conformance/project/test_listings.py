"""Runs every listing in the README and the manual, each page in an empty folder of its own.

- A fence with `title="NAME"` is written to that file. A rule file must load, unless a later command
  shows it being refused.
- A `rules` fence without a title is an excerpt of a file in spec/, or is added to the latest rule file.
- In a `console` fence each `$ rulekit` line is run, and the lines below it must be in its output, in
  that order. `...` stands for any text.
- A `python` fence is run. The fences of a page share their names.
"""

import io
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent, indent

import pytest

from rulekit.base.errors import LoadError
from rulekit.loader.load import load

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *(`{3,})(\w*)([^\n`]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
REFUSED = 2


@dataclass
class Listing:
    line: int
    language: str
    title: str
    text: str


def listings_in(page):
    for fence in FENCE.finditer(page):
        title = re.search(r'title="([^"]+)"', fence[3])
        line = page.count("\n", 0, fence.start()) + 1
        yield Listing(line, fence[2], title[1] if title else "", dedent(fence[4]))


def is_excerpt(text):
    """Whether all its passages stand in one shipped file."""
    passages = [passage.strip("\n") + "\n" for passage in text.split("\n\n")]
    files = ("\n" + path.read_text(encoding="utf-8") for path in (ROOT / "spec").rglob("*.rules"))
    return any(
        all("\n" + indent(passage, "  " * depth) in file for passage in passages)
        for file in files
        for depth in range(4)
    )


def first_missing(lines, output):
    position = 0
    for line in (line for line in lines if line.strip() not in ("", "...")):
        pieces = (r"[ \t]+".join(map(re.escape, piece.split())) for piece in line.split("..."))
        pattern = re.compile(r"^[ \t]*" + ".*?".join(pieces) + r"[ \t]*$", re.MULTILINE | re.DOTALL)
        if not (found := pattern.search(output, position)):
            return line
        position = found.end()
    return None


class Reader:
    """Does what a page says, from top to bottom."""

    def __init__(self, name, cli):
        self.name = name
        self.cli = cli
        self.latest = None
        self.untried = {}
        self.broken = {}
        self.python_names = {"__name__": "listing"}

    def fail(self, line, problem):
        pytest.fail(f"{self.name}:{line}: {problem}", pytrace=False)

    def follow(self, page):
        for listing in listings_in(page):
            # A rule file may come before the table that it reads.
            if listing.language != "csv":
                self.try_loading()
            if listing.title:
                self.write(listing.title, listing.text, listing.line)
            elif listing.language == "rules" and not is_excerpt(listing.text):
                self.continue_latest(listing)
            if listing.language == "console":
                self.run_commands(listing)
            elif listing.language == "python":
                exec(compile("\n" * listing.line + listing.text, self.name, "exec"), self.python_names)
        self.try_loading()
        for line, error in self.broken.values():
            self.fail(line, error)

    def write(self, title, text, line):
        if title in self.broken:
            self.fail(*self.broken[title])
        Path(title).parent.mkdir(parents=True, exist_ok=True)
        Path(title).write_text(text, encoding="utf-8")
        if title.endswith(".rules"):
            self.latest, self.untried[title] = title, line

    def continue_latest(self, listing):
        if self.latest is None:
            self.fail(listing.line, "This is not in spec/, and there is no rule file for it to continue.")
        earlier = Path(self.latest).read_text(encoding="utf-8")
        self.write(self.latest, f"{earlier}\n{listing.text}", listing.line)

    def try_loading(self):
        for title, line in self.untried.items():
            try:
                load(title)
            except LoadError as error:
                self.broken[title] = (line, f"{title} does not load with this listing.\n{error}")
        self.untried.clear()

    def run_commands(self, listing):
        before, *commands = re.split(r"^\$ ", listing.text, flags=re.MULTILINE)
        if before.strip():
            self.fail(listing.line, "A console listing begins with a command.")
        for command in commands:
            self.run_command(listing.line, *command.splitlines())

    def run_command(self, line, command, *shown):
        program, *words = shlex.split(command, comments=True)
        if program != "rulekit":
            self.fail(line, f"`{command}` is no rulekit command. Show it in an `sh` fence.")
        ran = self.cli(*words)
        report = f"It exits with {ran.code}, and prints:\n{ran.out}"
        if missing := first_missing(shown, ran.out):
            self.fail(line, f"`{command}` does not print:\n{missing}\n{report}")
        if ran.code and not "".join(shown).strip(". "):
            self.fail(line, f"`{command}` fails, and the page does not show it. {report}")
        if ran.code == REFUSED:
            named = {Path(part).stem for word in words for part in word.split("+")}
            self.broken = {title: why for title, why in self.broken.items() if Path(title).stem not in named}


@pytest.fixture
def follow(cli, monkeypatch):
    def at_a_terminal(*words):
        """Nobody types anything, and both streams end up on one screen."""
        with monkeypatch.context() as patch:
            patch.setenv("COLUMNS", "80")
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
            patch.setattr(sys, "stderr", sys.stdout)
            return cli(*words)

    return lambda name, page: Reader(name, at_a_terminal).follow(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_listing_of_a_page_does_what_the_page_shows(page, follow):
    text = page.read_text(encoding="utf-8")
    assert text.startswith("# ")
    follow(page.relative_to(ROOT).as_posix(), text)


SOUND = '```rules title="mine.rules"\nvariant "Mine" of pig\n```\n'
MISSPELT = '```rules title="mine.rules"\nvariant "Mine" of pig\nset gaol = 50\n```\n'


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        (MISSPELT, "does not load"),
        (MISSPELT + SOUND, "does not load"),
        (SOUND + "```rules\nset gaol = 50\n```\n", "does not load"),
        ("```rules\nsetting goal = 99\n```\n", "not in spec/"),
        ("```console\n$ rulekit list\nno such line\n```\n", "does not print"),
        ("```console\n$ rulekit list\n...pig...\n...crazy-eights...\n```\n", "does not print"),
        ("```console\n$ rulekit check nothing.rules\n...\n```\n", "does not show it"),
        ("```console\n$ ls\n```\n", "no rulekit command"),
    ],
)
def test_a_page_that_shows_something_untrue_is_caught(page, complaint, follow):
    with pytest.raises(pytest.fail.Exception, match=complaint):
        follow("page.md", page)
