"""Keeps the pictures that a page uses."""

from attrs import Factory, define, frozen

from rulekit.rulebook.pictures.svg import Picture

PICTURES = "pictures"


@frozen
class Image:
    """`path` is from the top of the site."""

    path: str
    width: int
    height: int
    alt: str


@define
class Album:
    files: dict[str, str] = Factory(dict)

    def add(self, picture: Picture) -> Image:
        path = f"{PICTURES}/{picture.file_name()}"
        self.files[path] = picture.document()
        return Image(path, round(picture.width), round(picture.height), picture.alt)
