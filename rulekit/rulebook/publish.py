"""Puts a site into its folder. Only files that an earlier build listed are ever replaced or removed."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rulekit.base.errors import InputError
from rulekit.base.files import holds, is_left_over, remove, write_over

LIST_OF_FILES = ".rulekit-site"


def files_made(folder: Path) -> set[str]:
    """What an earlier build wrote. Refuses a folder that holds anything, unless rulekit made it."""
    try:
        if (folder / LIST_OF_FILES).is_file():
            return set((folder / LIST_OF_FILES).read_text(encoding="utf-8", errors="replace").splitlines())
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, and is left as it is. Name a folder with --out.")
        if folder.exists() and not all(map(is_left_over, folder.iterdir())):
            raise InputError(
                f"{folder} holds files that rulekit did not make, and is left as it is. "
                "Name a new or empty folder with --out."
            )
    except (OSError, ValueError) as error:
        raise _unwritable(folder, error) from None
    return set()


def publish(site: Mapping[str, bytes], folder: Path) -> None:
    earlier = files_made(folder)
    try:
        top = folder.resolve()
        for name in (LIST_OF_FILES, *site):
            foreign = name in site and name not in earlier and (top / name).exists()
            if foreign or not _is_inside(top, name):
                raise InputError(
                    f"{folder / name} is not rulekit's, and is left as it is. Move it, or use --out."
                )
        top.mkdir(parents=True, exist_ok=True)
        # Listed before they are written, so that a build which is cut short can be repeated.
        _write_list(top, earlier | site.keys())
        # Pages go last, so that none of them shows a picture that is not there yet.
        for name in sorted(site, key=lambda name: name.endswith(".html")):
            if not holds(top / name, site[name]):
                (top / name).parent.mkdir(parents=True, exist_ok=True)
                write_over(top / name, site[name])
        for name in earlier - site.keys():
            with suppress(OSError, ValueError):
                if _is_inside(top, name):
                    (top / name).unlink()
        # They would be published with the site.
        for path in filter(is_left_over, top.rglob(".*")):
            remove(path)
        _write_list(top, set(site))
    except (OSError, ValueError) as error:
        raise _unwritable(folder, error) from None


def _is_inside(top: Path, name: str) -> bool:
    """Neither a link nor `..` may lead anywhere else."""
    return (top / name).resolve() == top / name and (top / name).is_relative_to(top)


def _write_list(top: Path, names: set[str]) -> None:
    write_over(top / LIST_OF_FILES, "".join(f"{name}\n" for name in sorted(names)).encode())


def _unwritable(folder: Path, error: Exception) -> InputError:
    return InputError(f"Cannot write into {folder}: {getattr(error, 'strerror', None) or error}.")
