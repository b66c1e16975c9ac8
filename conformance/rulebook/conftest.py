"""Fixtures for the tests that build a site."""

from functools import partial

import pytest

from rulekit.conform.search import Search
from rulekit.rulebook import law_search


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    """Most tests are not about rare failures, and the whole search would take most of their time."""
    monkeypatch.setattr(law_search, "Search", partial(Search, engine="python", effort=100_000))


@pytest.fixture
def whole_search(short_search, monkeypatch):
    monkeypatch.setattr(law_search, "Search", Search)


@pytest.fixture(autouse=True, scope="session")
def theme_read_once():
    """Each build would list the theme's many icons and compile its templates anew, which is half its time."""
    from mkdocs.theme import Theme

    read, environments = Theme.get_env, {}

    def get_env(theme):
        key = (*theme.dirs, str(theme.locale))
        if key not in environments:
            environment = environments[key] = read(theme)
            names = [name for name in environment.list_templates() if not name.startswith(".icons/")]
            environment.loader.list_templates = lambda: names
        return environments[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Theme, "get_env", get_env)
        yield
