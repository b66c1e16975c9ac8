"""Keeps the pictures that a page uses."""

from hashlib import sha256

from attrs import Factory, define, frozen

from rulekit.pictures.svg import Picture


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
        """Equal pictures share a file, so a variant adds only what it changes."""
        document = picture.document()
        path = f"pictures/{sha256(document.encode()).hexdigest()[:16]}.svg"
        self.files[path] = document
        return Image(path, round(picture.width), round(picture.height), picture.alt)
