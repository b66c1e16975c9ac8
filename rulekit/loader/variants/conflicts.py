"""Finds the things that two combined variants both change."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeVar

from rulekit.base.diagnostics import Code
from rulekit.base.spans import Span
from rulekit.loader.library import as_base
from rulekit.loader.variants.layers import Layer
from rulekit.syntax.mistakes import Mistakes

Thing = TypeVar("Thing", bound=Hashable)
Changers = dict[Layer, Span]


class Changes(Generic[Thing]):
    """For each thing, the files whose change no later file has built on. Several are a conflict."""

    def __init__(self) -> None:
        self.latest: dict[Thing, Changers] = defaultdict(dict)

    def note(self, thing: Thing, layer: Layer, span: Span) -> None:
        standing = {other: at for other, at in self.latest[thing].items() if other not in layer.ancestors}
        self.latest[thing] = standing | {layer: span}

    def is_contested(self, thing: Thing, layer: Layer) -> bool:
        """Whether `layer` is to settle a conflict over the thing, or is about to be in one."""
        changers = self.latest[thing]
        return len(changers) > 1 or any(map(layer.is_beside, changers))


def report_conflict(mistakes: Mistakes, thing: str, changers: Changers) -> None:
    if len(changers) < 2:
        return
    first, second, *_ = changers
    mistakes.add(
        Code.VARIANT_CONFLICT,
        f"{first.file.name} and {second.file.name} both change {thing}.",
        changers[second],
        "To settle it, change it yourself in a file that begins:\n"
        f'  variant "Both" of {as_base(first.id)}, {as_base(second.id)}',
        [("The other change is", changers[first])],
    )
