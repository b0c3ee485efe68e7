"""As much of the layouts as it takes to hand tensors over. Where elements lie in a tile is under test."""

from collections.abc import Sequence
from typing import NamedTuple


class Tile(NamedTuple):
    columns: int  # Or channels.
    rows: int


class Placement(NamedTuple):
    layout: str = "row"
    ld: int | None = None


STRIDED = ("row", "col", "channels_last", "strided")
TILES = {
    "col32": Tile(32, 1),
    "col4_4r2_8c": Tile(32, 8),
    "col32_2r_4r4": Tile(32, 32),
    "vnni4": Tile(4, 1),
    "chw32": Tile(32, 1),
    "chw4": Tile(4, 1),
    "128x4": Tile(4, 128),
}


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def panels_of(layout: str, shape: Sequence[int], ld: int) -> tuple[int, int, int]:
    """A tiled buffer as equal panels: how many, the elements that each owns, and their pitch."""
    tile = TILES[layout]
    if 0 in shape:
        return 0, 0, 0
    if layout == "128x4":
        count = round_up(shape[0], tile.rows) * round_up(shape[1], tile.columns)
        return 1, count, count
    if len(shape) == 2:
        return (
            round_up(shape[1], tile.columns) // tile.columns,
            tile.columns * round_up(shape[0], tile.rows),
            ld,
        )
    count = shape[0] * round_up(shape[1], tile.columns) * shape[2] * shape[3]
    return 1, count, count


def has_placement(shape: Sequence[int], strides: Sequence[int], placement: Placement) -> bool:
    """Whether strides, in elements, put every element where the placement does."""
    inner_first = {"row": range(len(shape))[::-1], "col": (0, 1), "channels_last": (1, 3, 2, 0)}
    axes = inner_first.get(placement.layout)
    if axes is None or len(axes) != len(shape):
        return False
    expected = 1
    for position, axis in enumerate(axes):
        if shape[axis] > 1 and strides[axis] != expected and 0 not in shape:
            return False
        expected *= max(placement.ld or 0, shape[axis]) if position == 0 else shape[axis]
    return True


def placement_of(shape: Sequence[int], strides: Sequence[int], asked: Placement) -> Placement | None:
    """The placement that an array has. An axis of 1 lets it have several, so the asked one is tried first."""
    candidates = [asked, Placement("row"), Placement("col"), Placement("channels_last")]
    if len(shape) >= 2:
        candidates += [Placement("row", strides[-2]), Placement("col", strides[-1])]
    return next((placement for placement in candidates if has_placement(shape, strides, placement)), None)
