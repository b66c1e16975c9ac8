"""Where rulekit's own folders are."""

from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped_folder(name: str) -> Path:
    """A wheel holds `spec` and `grammars` inside the package; a checkout holds them beside it."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def cache_folder() -> Path:
    """Caches are pickles, so they belong in the user's own folder and never in a shared one."""
    return user_cache_path("rulekit")
