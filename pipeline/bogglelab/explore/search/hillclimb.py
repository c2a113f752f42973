"""Hill climbing: from random boards, keep a pool of the best, and try random changes to them."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.search.candidates import Candidates, Evaluator
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.symmetry import BONUS_BITS, BONUS_MASK, PackedBoards, packed
from bogglelab.explore.search.word_mover import WordMover
from bogglelab.explore.search.word_placer import WordPlacer
from bogglelab.game.alphabet import BLANK
from bogglelab.game.board import Boards
from bogglelab.generate.roller import Roller, with_bonuses
from bogglelab.solver.limits import Pause

# Chosen by how soon climbs reached the 4×4 and 5×5 records.
_POOL_SIZE = 50
_BOARDS_PER_STEP = 3000
_PATIENCE = 6  # steps without a better board before the climb ends
_SWAP_CHANCE = 0.5  # a change is a swap of two tiles, or else a new tile
_AGAIN_CHANCE = 0.2  # of one more change to the same board
_BONUS_CHANCE = 0.3  # that a change moves a bonus instead, where they are placed at random
_WORD_CHANCE = 0.4  # that a board has a required word laid anew, and no other change
_LAST_MOVE_CHANCE = 0.3  # that a move of that word is its last
_MOVES_PER_LETTER = 4  # which scatter a word at the start of a climb


class Climber:
    """Makes climbs, on any number of threads. Climb n depends only on the goal, the seed and n."""

    def __init__(self, goal: Goal, seed: int, pause: Pause) -> None:
        self._goal, self._seed, source = goal, seed, goal.source
        self._evaluate = Evaluator(goal, "sieve", pause)
        self._chances, self._step_size = _tile_chances(goal), _step_size(goal)
        self._open = np.array(source.open_cells)
        self._unblocked = np.delete(np.arange(source.shape.cells), source.holes)
        self._mover = None
        if goal.required and not goal.topology.is_any_order:
            self._mover = WordMover(goal)

    def prepare(self) -> None:
        """Compile now, so that the time limit need not pay for it."""
        cells = self._starts(np.random.default_rng([self._seed, 0]))
        self._goal.symmetry.keys(cells[:1])
        self._evaluate.prepare(cells)

    def climb(self, number: int) -> Iterator[Candidates]:
        """Yield, for each step, the new boards that meet the goal."""
        rng = np.random.default_rng([self._seed, number])
        seen = _SeenBoards(self._goal.symmetry.keys)
        new = pool = self._evaluate(*seen.fresh(self._starts(rng)))
        best, stalled = None, 0
        while stalled < _PATIENCE:
            valid = new.valid()
            yield valid
            if self._goal.wants_variety and valid:
                return  # to go on would only find boards like these
            merit = np.zeros(len(pool)) if self._goal.wants_variety else pool.value
            order = np.lexsort((pool.keys, -merit, pool.distance, pool.faults))[:_POOL_SIZE]
            leader = pool.faults[order[0]], pool.distance[order[0]], merit[order[0]]
            best, stalled = leader, stalled + 1 if leader == best else 0
            pool = pool.take(order)
            new = self._evaluate(*seen.fresh(self._changed(pool.cells, rng)), pool.faults[-1])
            pool = pool.joined(new)
        yield new.valid()

    def _starts(self, rng: np.random.Generator) -> PackedBoards:
        source = self._goal.source
        if dice := source.as_dice():
            codes = Roller(dice, int(rng.integers(1 << 63))).boards(0, self._step_size).codes
        else:
            codes = np.empty((self._step_size, source.shape.cells), np.uint8)
            codes[:, self._open] = self._tiles((self._step_size, len(self._open)), rng)
        for cell, tile in [*source.fixed, *(WordPlacer(self._goal, rng).place() or {}).items()]:
            codes[:, cell] = source.tiles.index(tile)
        if self._mover:
            tiles, moves = codes.astype(np.uint16), np.zeros(len(codes), np.int64)
            # Some boards stay as they were laid, since to move one word may break another.
            moves[len(codes) // 4 :] = _MOVES_PER_LETTER * max(map(len, self._goal.required))
            self._mover.move(tiles, moves, rng)
            codes = tiles.astype(np.uint8)
        seed = int(rng.integers(1 << 63)) if source.random_bonuses else None
        self._keep_to_cells(codes, rng)
        return packed(with_bonuses(Boards(source.shape, source.tiles, codes), source, seed, 0))

    def _changed(self, pool: PackedBoards, rng: np.random.Generator) -> PackedBoards:
        cells = pool[rng.integers(len(pool), size=self._step_size)]
        tiles, bonuses = cells >> BONUS_BITS, cells & BONUS_MASK
        boards = np.arange(len(cells))
        if self._mover:
            moves_word = rng.random(len(cells)) < _WORD_CHANCE
            moves = rng.geometric(_LAST_MOVE_CHANCE, len(cells))
            self._mover.move(tiles, np.where(moves_word, moves, 0), rng)
            boards = boards[~moves_word]
        while len(boards):
            moves_bonus = np.zeros(len(boards), np.bool_)
            if self._goal.source.random_bonuses:
                moves_bonus = rng.random(len(boards)) < _BONUS_CHANCE
                self._swap_bonuses(bonuses, boards[moves_bonus], rng)
            self._change_tiles(tiles, boards[~moves_bonus], rng)
            boards = boards[rng.random(len(boards)) < _AGAIN_CHANCE]
        self._keep_to_cells(tiles, rng)
        return tiles << BONUS_BITS | bonuses

    def _keep_to_cells(self, tiles: PackedBoards, rng: np.random.Generator) -> None:
        """Replace each tile that its cell may not hold with one that it may."""
        if self._goal.cells:
            for cell, allowed in enumerate(self._goal.cell_codes):
                is_barred = ~np.isin(tiles[:, cell], allowed)
                tiles[is_barred, cell] = rng.choice(allowed, is_barred.sum())

    def _change_tiles(
        self, tiles: PackedBoards, boards: NDArray[np.int64], rng: np.random.Generator
    ) -> None:
        here, there = self._open[rng.integers(len(self._open), size=(2, len(boards)))]
        swap, old = rng.random(len(boards)) < _SWAP_CHANCE, tiles[boards, here]
        tiles[boards, here] = np.where(swap, tiles[boards, there], self._tiles(len(boards), rng))
        tiles[boards[swap], there[swap]] = old[swap]

    def _swap_bonuses(
        self, bonuses: PackedBoards, boards: NDArray[np.int64], rng: np.random.Generator
    ) -> None:
        pairs = rng.choice(self._unblocked, (2, len(boards)))
        bonuses[boards, pairs] = bonuses[boards, pairs[::-1]]

    def _tiles(self, size: int | tuple[int, int], rng: np.random.Generator) -> NDArray[np.uint8]:
        return rng.choice(len(self._chances), size, p=self._chances).astype(np.uint8)


def _tile_chances(goal: Goal) -> NDArray[np.float64]:
    """How often a change draws each tile: mostly by its use in the word list."""
    text, supply = goal.rules.words.text, set(goal.source.supply())
    spellings = map(goal.rules.alphabet.spellings, goal.source.tiles)
    uses = np.array([sum(map(text.count, each)) / max(len(each), 1) for each in spellings])
    can_draw = np.array([tile in supply for tile in goal.source.tiles])
    weights = np.where(can_draw, (uses + 1) ** 1.5, 0)
    chances: NDArray[np.float64] = 0.95 * weights / weights.sum() + np.where(
        can_draw, 0.05 / len(supply), 0
    )
    return chances


def _step_size(goal: Goal) -> int:
    """Fewer boards where size or blanks make them slow, so that a step takes about a second."""
    blanks = sum(tile == BLANK for _, tile in goal.source.fixed)
    if BLANK in goal.source.supply():
        blanks += sum(BLANK in die for die in goal.dice) or 2
    cost = goal.source.shape.cells**2 * 4 ** min(blanks, 3)
    return min(max(2_000_000 // cost, 4), _BOARDS_PER_STEP)


class _SeenBoards:
    def __init__(self, keys_of: Callable[[PackedBoards], NDArray[np.uint64]]) -> None:
        self._keys_of = keys_of
        self._keys = np.array([np.iinfo(np.uint64).max], np.uint64)  # sorted, with a stop

    def fresh(self, cells: PackedBoards) -> tuple[PackedBoards, NDArray[np.uint64]]:
        """The boards that this climb has not met in any form, once each, and their keys."""
        keys, firsts = np.unique(self._keys_of(cells), return_index=True)
        places = np.searchsorted(self._keys, keys)
        is_new = self._keys[places] != keys
        self._keys = np.insert(self._keys, places[is_new], keys[is_new])
        return cells[firsts[is_new]], keys[is_new]
