"""The manual stays short, and its links lead somewhere."""

import re
from functools import cache
from pathlib import Path

import pytest
from markdown import Markdown

ROOT = Path(__file__).parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
README = ROOT / "README.md"


def attributes(page, names):
    markdown = Markdown(extensions=["toc", "tables", "pymdownx.superfences"])
    return re.findall(rf'<\w[^<>]* (?:{names})="([^"]*)"', markdown.convert(page.read_text(encoding="utf-8")))


def dead_links(page):
    for link in attributes(page, "href|src"):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.is_file() or (anchor and anchor not in ids_of(target)):
                yield link


@cache
def ids_of(page):
    return attributes(page, "id")


def test_the_manual_has_at_most_20_pages_and_under_42_000_words():
    assert len(MANUAL) <= 20
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in MANUAL) < 42_000


def test_the_readme_links_to_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} <= set(attributes(README, "href"))


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.stem)
def test_every_link_and_anchor_resolves(page):
    assert list(dead_links(page)) == []


def test_dead_links_are_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Top\n\n[a](#top) [b](page.md#top) [c](#gone) [d](gone.md) ![e](gone.png)\n")
    assert list(dead_links(page)) == ["#gone", "gone.md", "gone.png"]
