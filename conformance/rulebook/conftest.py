"""Fixtures for the tests that build a site."""

import pytest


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
