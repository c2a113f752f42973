"""The walk's kernel: a depth-first search of one board after another."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import LETTER_FACTORS, WORD_FACTORS
from bogglelab.game.points import MAX_POINTS
from bogglelab.jit import inline, kernel
from bogglelab.solver.letter_codes import NO_LETTER, Spellings
from bogglelab.solver.walk.trie import NO_WORD, child

END = -1
USES, STARTS = 0, 1

# One step of the path, and which move and spelling are to be tried next from there.
FRAME = np.dtype(
    [(name, np.int64) for name in ("pile", "cell", "node", "value", "factor", "move", "choice")]
)
WALK_STATE = np.dtype([(name, np.int64) for name in ("board", "depth", "found", "tries", "before")])


class Piles(NamedTuple):
    """Boards as piles of interchangeable cells, each named for its first cell.

    On a grid every cell is a pile. In any-order play, cells with the same tile and bonus are one.
    """

    tiles: NDArray[np.uint8]  # [board, cell]
    bonuses: NDArray[np.uint8]  # [board, cell]
    top: NDArray[np.int32]  # [board, pile]: its next unused cell, or END
    under: NDArray[np.int32]  # [board, cell]: the next cell in its pile, or END
    moves: NDArray[np.int32]  # lists of piles, each closed by END
    first_move: NDArray[np.int32]  # [board, pile], and last where a path's first move is listed


class Finds(NamedTuple):
    """One entry for each word on each board, board after board."""

    ends: NDArray[np.int64]  # [board + 1]: where its entries end
    nodes: NDArray[np.uint32]
    values: NDArray[np.int64]  # of the tiles on the best path, with bonuses
    paths: NDArray[np.int16]  # [entry, step]: that path, closed by END; no steps if not wanted
    cells: NDArray[np.uint8]  # [entry, USES or STARTS, byte]: a bit a cell; no bytes if not wanted


@kernel
def walk(
    nodes: NDArray[Any],
    piles: Piles,
    spellings: Spellings,
    every_path: bool,
    finds: Finds,
    frames: NDArray[Any],
    progress: NDArray[Any],
    most_tries: int,
) -> bool:
    """Go on from `progress`. Return False to be called again, True when done or out of room."""
    state = progress[0]
    board, depth, found, tries = state.board, state.depth, state.found, state.tries
    done, last_try = False, tries + most_tries
    while tries < last_try and not done:
        tried, has_stepped = _step(nodes, piles, spellings, board, frames[depth], frames[depth + 1])
        tries += tried + 1
        if has_stepped:
            depth += 1
            node = nodes[frames[depth].node]
            if node.word != NO_WORD and not node.find:
                finds.nodes[found], finds.values[found] = frames[depth].node, -1
                node.find = found = found + 1
                _note_path(piles, board, finds, node.find - 1, frames, depth)
                if not every_path:
                    _add_words_left(nodes, frames[depth].node, -1)
            elif node.find and every_path:
                _note_path(piles, board, finds, node.find - 1, frames, depth)
                tries += depth
        elif depth:
            piles.top[board, frames[depth].pile] = frames[depth].cell
            depth -= 1
        else:
            for at in range(finds.ends[board], found):
                nodes[finds.nodes[at]].find = 0
                _add_words_left(nodes, finds.nodes[at], int(not every_path))
            board += 1
            finds.ends[board], state.before = found, tries
            done = board == len(piles.tiles) or found + nodes[0].words_left > len(finds.nodes)
            frames[0].move = 0 if done else piles.first_move[board, -1]
    state.board, state.depth, state.found, state.tries = board, depth, found, tries
    return done


@inline
def _step(
    nodes: NDArray[Any], piles: Piles, spellings: Spellings, board: int, frame: Any, step: Any
) -> tuple[int, bool]:
    """Take the next step towards a word that is still wanted, if any. Also count the tries."""
    move, choice, tries = frame.move, frame.choice, 0
    while piles.moves[move] != END:
        pile, tries = piles.moves[move], tries + 1
        cell, tile = piles.top[board, pile], piles.tiles[board, pile]
        first, last = spellings.starts[tile], spellings.starts[tile + 1] - 1
        for spelling in range(first + choice, last + 1 if cell != END else 0):
            node, at = child(nodes, frame.node, spellings.letters[spelling, 0]), 1
            while node and spellings.letters[spelling, at] != NO_LETTER:
                node, at = child(nodes, node, spellings.letters[spelling, at]), at + 1
            if node and nodes[node].words_left:
                frame.move = move + (spelling == last)
                frame.choice = 0 if spelling == last else spelling + 1 - first
                piles.top[board, pile], bonus = piles.under[board, cell], piles.bonuses[board, cell]
                step.pile, step.cell, step.node = pile, cell, node
                step.move, step.choice = piles.first_move[board, pile], 0
                step.value = frame.value + spellings.values[spelling] * _LETTER_FACTORS[bonus]
                # Capped clear of overflow, at a size that will be refused.
                step.factor = min(frame.factor * _WORD_FACTORS[bonus], MAX_POINTS + 1)
                return tries, True
            tries += spelling < last
        move, choice = move + 1, 0
    frame.choice = 0
    return tries, False


_LETTER_FACTORS, _WORD_FACTORS = np.array(LETTER_FACTORS), np.array(WORD_FACTORS)


@inline
def _note_path(
    piles: Piles, board: int, finds: Finds, entry: int, frames: NDArray[Any], depth: int
) -> None:
    value = frames[depth].value * frames[depth].factor
    if value > finds.values[entry]:
        finds.values[entry] = value
        for step in range(depth + 1 if finds.paths.shape[1] else 0):
            finds.paths[entry, step] = frames[step + 1].cell if step < depth else END
    for step in range(depth + 1 if finds.cells.shape[2] else 0):
        kind, cell = USES if step else STARTS, frames[max(step, 1)].pile
        while cell != END and not finds.cells[entry, kind, cell >> 3] >> (cell & 7) & 1:
            finds.cells[entry, kind, cell >> 3] |= 1 << (cell & 7)
            cell = piles.under[board, cell]


@inline
def _add_words_left(nodes: NDArray[Any], node: int, change: int) -> None:
    while node:
        nodes[node].words_left += change
        node = nodes[node].parent
