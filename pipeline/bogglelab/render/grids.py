"""A board drawn as a grid, in text or in HTML, with its bonuses, holes and hexagons."""

from html import escape

from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import Board, Shape
from bogglelab.game.sources import BonusCounts
from bogglelab.messages import counted
from bogglelab.render.terminal import bold

BONUS_NAMES = ("", *BonusCounts._fields)
_BONUS_COLOURS = ("#f3ead7", "#cfe6f7", "#8fc4ea", "#f8d3c4", "#ef9f86")
_CELL_STYLE = (
    "display:inline-flex;flex-direction:column;align-items:center;justify-content:center;"
    "flex:none;height:2.8em;margin:1px;color:#222;line-height:1.1;"
)
_HEXAGON = "clip-path:polygon(50% 0,100% 25%,100% 75%,50% 100%,0 75%,0 25%);margin-bottom:-.6em"


def text_rows(shape: Shape, cells: list[str], *, is_hex: bool) -> list[str]:
    """Align a text for each cell. Odd rows of hexagons sit half a cell to the right."""
    pitch = max(2, *map(len, cells)) + 1
    if is_hex and pitch % 2:
        pitch += 1
    rows = []
    for row in range(shape.rows):
        indent = " " * (pitch // 2) if is_hex and row % 2 else ""
        own = cells[row * shape.cols : (row + 1) * shape.cols]
        rows.append((indent + "".join(cell.ljust(pitch) for cell in own)).rstrip())
    return rows


def text_grid(board: Board, *, is_hex: bool) -> str:
    """Draw a board for a terminal."""
    return "\n".join(map(bold, text_rows(board.shape, labels(board), is_hex=is_hex)))


def labels(board: Board) -> list[str]:
    """Return each cell's tile, followed by its bonus, as in `E:DL`."""
    pairs = zip(board.tiles, _bonuses(board), strict=True)
    return [f"{tile}:{BONUS_NAMES[bonus]}" if bonus else tile for tile, bonus in pairs]


def html_grid(board: Board, *, is_hex: bool) -> str:
    """Draw a board in HTML, with inline styles alone."""
    width = max(2.8, 0.6 * max(map(len, board.tiles)))
    style = f"{_CELL_STYLE}width:{width:g}em;{_HEXAGON if is_hex else 'border-radius:.3em'}"
    cells = [
        f'<span style="{style};background:{_BONUS_COLOURS[bonus]};'
        f'opacity:{0.15 if tile == BLOCKED else 1}"><b>{escape(tile)}</b>'
        f'<small style="font-size:.65em">{BONUS_NAMES[bonus]}</small></span>'
        for tile, bonus in zip(board.tiles, _bonuses(board), strict=True)
    ]
    rows, cols = board.shape
    return "".join(
        f'<div style="display:flex;margin-left:{width / 2 if is_hex and row % 2 else 0:g}em">'
        f"{''.join(cells[row * cols : (row + 1) * cols])}</div>"
        for row in range(rows)
    )


def html_solution(board: Board, points: dict[str, int], *, is_hex: bool) -> str:
    """Draw the grid, the totals and, folded away, the words with the most valuable first."""
    words = ", ".join(f"{w} {points[w]:,}" for w in sorted(points, key=lambda w: -points[w]))
    totals = f"{counted(len(points), 'word')}, {counted(sum(points.values()), 'point')}"
    return (
        f'<div role="img" aria-label="{escape(str(board))}">{html_grid(board, is_hex=is_hex)}</div>'
        f'<details style="margin-top:1em"><summary>{totals}</summary>{escape(words)}</details>'
    )


def _bonuses(board: Board) -> tuple[int, ...]:
    return board.bonuses or (0,) * len(board.tiles)
