"""The sieve's trie: words spelled in tiles, each in whichever order is cheapest to look for.

Words that end at one node, as TEN and NET do, share an *ending* and are found together.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.board import TileSet
from bogglelab.game.rules import RuleKeys
from bogglelab.game.topology import Topology
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.jit import kernel
from bogglelab.solver.letter_codes import LetterCodes
from bogglelab.solver.sieve.growth import TURN, Order, growth_steps, rarest_first
from bogglelab.solver.sieve.symbols import Symbols, Tilings, tile_words

# The trie is stored as its edges, in preorder. A node has several if several tiles can end there.
EDGE = np.dtype(
    [
        ("skip", np.uint32),  # the first edge that is not of this node or below it
        ("ending", np.uint32),  # or 0 if no word ends here
        ("spelling", np.uint16),
        ("tile", np.uint8),
        ("source", np.uint8),  # the level whose paths may step onto the tile
        ("level", np.uint8),
        ("flags", np.uint8),
    ]
)
AT_TAIL = 1  # the end of the path that grows; otherwise its head
FIRST, LAST = 2, 4  # of the node's edges
LEAF = 8  # no word goes on from here
ONE_CELL = 16  # it matters which cell is taken: it is the first, or the tile is needed again below
JUMPED = 32  # by a long tile, so the node may be empty and yet have a child that is not

_BLOCK = 1 << 16  # letters that are counted at once, which keeps them in the cache
_MOST_WORDS_AN_ENDING = 255
_MOST_WORDS_TO_REORDER = 1_000_000  # more would take many seconds, and are spelled forwards

# A letter of the word that was laid out last. Its level is -1 if no tile can end there.
_STEP = np.dtype([(name, np.int64) for name in ("step", "end", "level", "top", "stop", "words")])


class TileTrie(NamedTuple):
    """The words as a trie whose edges are tiles, in the order that the sieve visits them."""

    edges: NDArray[Any]
    values: NDArray[np.int64]  # [spelling]
    endings: NDArray[np.int32]  # [word]; 0 for one that the tiles cannot spell


NO_TRIE = TileTrie(np.empty(0, EDGE), np.empty(0, np.int64), np.empty(0, np.int32))


class TrieSettings(NamedTuple):
    """What a trie is built from. The tiles' `frequencies` steer only the speed."""

    words: WordList
    rules: RuleKeys
    topology: Topology
    tiles: TileSet
    frequencies: NDArray[np.float64]

    @property
    def can_reorder(self) -> bool:
        return not self.topology.is_any_order and len(self.words) <= _MOST_WORDS_TO_REORDER

    def tilings(self) -> tuple[Tilings, NDArray[np.int64], int]:
        """Return the words as symbols, each spelling's value, and the most letters on a path."""
        codes = LetterCodes(self.words)
        spellings = codes.spellings(self.tiles, self.rules)
        tilings = tile_words(codes, spellings, self.frequencies)
        longest = self.topology.shape.cells * int(tilings.symbols.sizes.max(initial=1))
        return tilings, spellings.values, min(longest, MAX_WORD_LETTERS)


def build_tile_trie(settings: TrieSettings, searched: Order | None = None) -> TileTrie:
    """Build the trie, with the words in a `searched` order or else in one that is quick to find."""
    words, topology, tiles = settings.words, settings.topology, settings.tiles
    tilings, values, longest = settings.tilings()
    symbols, order = tilings.symbols, np.flatnonzero(words.lengths <= longest)
    if topology.is_any_order:
        steps = rarest_first(tilings, words.starts)
        order = _sorted(order, words, steps)
    elif len(order) <= _MOST_WORDS_TO_REORDER:
        steps, _ = growth_steps(tilings, words.starts, longest, topology, searched)
        order = _sorted(order, words, steps)
    else:
        steps = tilings.forwards << np.uint16(1)
    del tilings  # which a list of millions makes large
    edges_a_step = np.diff(symbols.starts).repeat(2)
    blocks = np.array_split(steps, len(steps) // _BLOCK + 1)
    room = sum(int(edges_a_step.take(block).sum()) for block in blocks)
    # Pages that are never touched cost nothing.
    edges, endings = np.zeros(room, EDGE), np.zeros(len(words), np.int32)
    path = np.zeros(MAX_WORD_LETTERS + 1, _STEP)
    edges = edges[: _lay_out(steps, words.starts, order, symbols, path, edges, endings)]
    _look_below(edges, np.full(len(tiles), len(edges), np.int64))
    return TileTrie(edges, values, endings)


def _sorted(
    ids: NDArray[np.int64], words: WordList, steps: NDArray[np.uint16]
) -> NDArray[np.int64]:
    """Order words by as many steps as fit 64 bits, and the few that tie by as many again."""
    bits = max(int(steps.max(initial=0)).bit_length(), 1)

    def keys_of(ids: NDArray[np.int64], skipped: int) -> NDArray[np.uint64]:
        keys, places, ends = np.zeros(len(ids), u64), words.starts[ids], words.starts[ids + 1] - 1
        places += skipped
        for _ in range(64 // bits):
            keys <<= u64(bits)
            keys |= steps[np.minimum(places, ends)]
            places += 1
        return keys

    keys = keys_of(ids, 0)
    order = np.argsort(keys)
    ids, keys = ids[order], keys[order]
    is_repeat = np.append(keys[1:] == keys[:-1], False)[: len(keys)]
    tied = np.flatnonzero(is_repeat | np.roll(is_repeat, 1))
    ids[tied] = ids[tied][np.lexsort((keys_of(ids[tied], 64 // bits), keys[tied]))]
    return ids


@kernel
def _lay_out(
    steps: NDArray[np.uint16],
    starts: NDArray[np.int64],
    order: NDArray[np.int64],
    symbols: Symbols,
    path: NDArray[Any],
    edges: NDArray[Any],
    endings: NDArray[np.int32],
) -> int:
    """Write the edges that each word does not share with the one before. Return their number."""
    count = depth = ending = 0
    for word in order:
        start, length, shared = starts[word], starts[word + 1] - starts[word] - 1, 0
        while shared < depth and shared < length and steps[start + shared] == path[shared + 1].step:
            shared += 1
        shared -= shared == length and path[length].words == _MOST_WORDS_AN_ENDING
        at = count
        for size in range(shared + 1, length + 1):
            here, parent, step, first = path[size], path[size - 1], steps[start + size - 1], at
            here.step, here.end, here.words = step, parent.end ^ step & TURN, 0
            for n in range(symbols.starts[step >> 1], symbols.starts[(step >> 1) + 1]):
                spelling = symbols.spellings[n]
                source = size - symbols.sizes[spelling]
                if path[source].level < 0:
                    continue
                edge = edges[at]
                edge.spelling, edge.tile, edge.ending = spelling, symbols.tiles[spelling], 0
                edge.source, edge.level = path[source].level, parent.top + 1
                edge.flags = AT_TAIL * here.end | FIRST * (at == first)
                for jumped in range(source + 1, size):
                    if path[jumped].level >= 0:
                        edges[path[jumped].stop - 1].flags |= JUMPED
                at += 1
            here.top, here.stop = parent.top + (at > first), at
            here.level = here.top if at > first else -1
        if path[length].level < 0:
            depth = shared
            continue
        count, depth, last = at, length, edges[path[length].stop - 1]
        if not last.ending:
            last.ending = ending = ending + 1
        endings[word] = last.ending
        path[length].words += 1
    return count


@kernel
def _look_below(edges: NDArray[Any], next_with_tile: NDArray[np.int64]) -> None:
    """Give each edge what depends on the edges after it."""
    skip = ending = flags = 0
    for at in range(len(edges) - 1, -1, -1):
        edge = edges[at]
        if at + 1 == len(edges) or edges[at + 1].flags & FIRST:
            skip, ending = at + 1, edge.ending
            while skip < len(edges) and edges[skip].level > edge.level:
                skip = edges[skip].skip
            flags = LEAF * (skip == at + 1)
            edge.flags |= LAST
        edge.skip, edge.ending = skip, ending
        edge.flags |= flags | ONE_CELL * (next_with_tile[edge.tile] < skip or not edge.source)
        next_with_tile[edge.tile] = at
