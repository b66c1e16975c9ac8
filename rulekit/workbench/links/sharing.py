"""Makes the link to a game, and its QR code."""

import io
from pathlib import Path, PurePosixPath, PureWindowsPath

from rulekit.base import limits
from rulekit.base.errors import InputError, LoadError
from rulekit.base.resources import shipped_folder
from rulekit.loader import library
from rulekit.syntax.paths import Sources, plain
from rulekit.workbench.links.format import MARK, pack
from rulekit.workbench.links.rule_files import declarations
from rulekit.workbench.request import Handler, Json, Request


def _share(request: Request) -> Json:
    """`site` is the address before the `#`. With an empty one, or too long a link, there is no `code`."""
    site = request.get("site", str)
    if request.game in library.shipped_games():
        files, parts = {}, [f"{site}#/{request.game}/read"]
    else:
        try:
            request.load()
        except LoadError as error:
            first = error.diagnostics[0]
            raise InputError(
                f"Nobody could play it yet, so mend it first. {first.span or request.game}: {first.title}"
            ) from None
        files = _own_files(request.game, request.sources)
        parts = [site + MARK, pack(files)]
    return {"address": "".join(parts), "files": [*files], "code": _qr_code(parts) if site else None}


def _own_files(game: str, sources: Sources) -> dict[str, bytes]:
    """Each is called as the rules call it, which for a symbolic link is not where it lies."""
    files: dict[str, bytes] = {}

    def add(name: PurePosixPath, path: Path) -> None:
        if path.is_relative_to(shipped_folder("spec")) or plain(str(name)) in map(plain, files):
            return
        content = files[str(name)] = sources.read(path, limits.FILE_BYTES + 1)
        if name.suffix.lower() != library.SUFFIX:
            return
        for named in library.files_named(declarations(str(name), content)):
            if not (found := named.find(path, sources)):
                raise InputError(f"{named.node.span} names `{named.written}`, which is not there.")
            add(name.parent.joinpath(*PureWindowsPath(named.file_name).parts), found)

    path = library.find_game(game, sources)
    if path is None:
        raise InputError(f"`{game}` is not one file. Write a variant of those games, and share that.")
    add(PurePosixPath(path.name), sources.resolve(path))
    return files


def _qr_code(parts: list[str]) -> Json | None:
    """`squares` is its width, with the margin. Each part is encoded in the tightest way that it allows."""
    import segno

    try:
        code = segno.make_qr(parts, error="L")  # type: ignore[arg-type]
    except segno.DataOverflowError:
        return None
    code.save(svg := io.BytesIO(), kind="svg", xmldecl=False, omitsize=True, light="#fff")
    return {"svg": svg.getvalue().decode(), "squares": code.symbol_size()[0]}


HANDLERS: dict[str, Handler] = {"share": _share}
