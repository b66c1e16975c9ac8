"""Looks into an instance's memory, to compare it with the Python back end's arrays."""

from rulekit.backends.wasm.layout import CELL_BYTES, NONE_CELL
from rulekit.backends.wasm.runtime.lists import HEADER_BYTES


def read_array(instance, array):
    """A copy of an array that play changes, as the Python back end holds it."""
    region = instance.module.layout.regions[array]

    def values(address, length):
        cells = instance._running.view(address, length * CELL_BYTES).cast("q")
        return [None if cell == NONE_CELL else cell for cell in cells]

    if not region.has_headers:
        return values(region.address, region.length)
    headers = (values(region.address + at * HEADER_BYTES, 2) for at in range(region.length))
    return [values(address, length) for length, address in headers]
