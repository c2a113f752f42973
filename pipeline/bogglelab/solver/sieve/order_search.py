"""Improving the order in which words grow, by a local search on the cost of the whole trie.

Each string hangs from one of its two parents. It is *live*, and so in the trie, if it is a word or
has a live child. A move hangs some strings from their other parents, and is charged for every
ancestor that it brings to life or frees. A move that does not lower the cost is undone.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.jit import inline, kernel, recursive
from bogglelab.solver.bits import signed
from bogglelab.solver.limits import BATCH_SIZE, Pause
from bogglelab.solver.sieve.growth import LONGEST_ORDERED, Order, growth_steps, path_counts
from bogglelab.solver.sieve.substrings import (
    DROP_FIRST,
    Letters,
    Nodes,
    find_substrings,
    reads_backwards,
)
from bogglelab.solver.sieve.tile_trie import TrieSettings


class Costs(NamedTuple):
    """What a kernel spends, in cycles. Only the proportions matter."""

    test: float  # on testing one path for one tile
    path: float  # on making a path that goes further
    visit: float  # on coming to a node at all, once a batch


ROW_COSTS, COLUMN_COSTS = Costs(0.55, 6.0, 100.0), Costs(1.3, 2.4, 50.0)

_MOST_JOINS_A_WORD = 0.1  # of letters that one tile can cover, which the costs leave out
_ROUNDS = 2
_MOST_CHILDREN_MOVED = 16
_DEEPEST_CHOICE = 4  # dead ancestors whose own parents are chosen afresh
_STRINGS_PER_CALL = 400_000
_LEAST_GAIN = 1e-12

_NODE = np.dtype(
    [
        ("parents", np.int32, 2),
        ("test", np.float32),  # the cost of each live child
        ("make", np.float32),  # the cost of having any
        ("references", np.uint16),  # its live children, and one if it is a word
        ("children", np.uint16),
        ("choice", np.uint8),  # of its parents
    ],
    align=True,
)
# What a node was before a move changed it. The first entry's `node` holds the next free entry.
_CHANGE = np.dtype([(name, np.int32) for name in ("node", "references", "children", "choice")])
_MOST_CHANGES = 2 * 512 * (2 * LONGEST_ORDERED + 1)  # any string has at most 512 children


def search_order(settings: TrieSettings, costs: Costs, pause: Pause) -> Order:
    """Improve the quick order, unless the words are too many or too often cut in several ways."""
    starts, lengths, topology = settings.words.starts, settings.words.lengths, settings.topology
    tilings, _, longest = settings.tilings()
    letters, (_, order) = tilings.letters, growth_steps(tilings, starts, longest, topology)
    if tilings.is_joined.sum() > _MOST_JOINS_A_WORD * len(lengths):
        return order
    ids = np.flatnonzero(lengths <= min(longest, LONGEST_ORDERED))
    graph = find_substrings(letters, starts[ids], lengths[ids], pause)
    if graph is None:
        return order
    nodes, paths = np.zeros(len(graph.sizes), _NODE), path_counts(topology, LONGEST_ORDERED)
    nodes["parents"] = graph.parents
    _price(letters, graph.firsts, graph.sizes, tilings.chances, paths, costs, nodes)
    longest_first = np.argsort(graph.sizes, kind="stable").astype(np.int32)[:0:-1].copy()
    places, words, chosen = (starts[ids], lengths[ids]), graph.words, order[ids]
    del graph

    child_starts, children = np.zeros(len(nodes) + 1, np.int32), np.zeros(2 * len(nodes), np.int32)
    _list_children(nodes, child_starts, children)
    journal = np.zeros(_MOST_CHANGES, _CHANGE)
    _hang_words(letters, *places, words, chosen, nodes, journal)
    for _ in range(_ROUNDS):
        for at in range(0, len(longest_first), _STRINGS_PER_CALL):
            pause()
            strings = longest_first[at : at + _STRINGS_PER_CALL]
            _try_moves(strings, child_starts, children, nodes, journal)
    _read_order(letters, tilings.is_joined, *places, words, nodes, chosen)
    order[ids] = chosen
    return order


@kernel
def _price(
    letters: Letters,
    firsts: NDArray[np.uint32],
    sizes: NDArray[np.uint8],
    chances: NDArray[np.float32],
    paths_of_size: NDArray[np.float64],
    costs: Costs,
    nodes: NDArray[Any],
) -> None:
    """Set each string's costs for one board, from how many paths are expected to spell it."""
    for node in range(len(nodes)):
        paths = paths_of_size[sizes[node]]
        for at in range(firsts[node], firsts[node] + sizes[node]):
            paths *= chances[letters[at]]
        paths += 1e-20  # clear of subnormal numbers, which are slow
        # A board that has one path often has several, so a little fewer boards have any.
        visit = costs.visit / BATCH_SIZE * -np.expm1(-0.8 * BATCH_SIZE * paths)
        nodes[node].test = costs.test * paths + visit
        nodes[node].make = costs.path * paths + 3 * visit


@kernel
def _list_children(nodes: NDArray[Any], starts: Nodes, children: Nodes) -> None:
    """List the strings that could hang from each node, and that have another parent too."""
    for node in nodes:
        if node.parents[0] != node.parents[1]:
            starts[node.parents[0]] += 1
            starts[node.parents[1]] += 1
    for at in range(1, len(starts)):
        starts[at] += starts[at - 1]
    for child in range(len(nodes)):
        if nodes[child].parents[0] != nodes[child].parents[1]:
            for side in range(2):
                parent = nodes[child].parents[side]
                starts[parent] -= 1
                children[starts[parent]] = child


@kernel
def _hang_words(
    letters: Letters,
    firsts: NDArray[np.int64],
    sizes: NDArray[np.int64],
    words: Nodes,
    order: Order,
    nodes: NDArray[Any],
    journal: NDArray[Any],
) -> None:
    """Bring each word to life, along the parents that the order gives it."""
    nodes[0].references = 1
    for word in range(len(words)):
        node, first, size = words[word], firsts[word], sizes[word]
        is_new = nodes[node].references == 0
        while nodes[node].references == 0:
            drops_first = order[word] >> (size - 1) & 1
            nodes[node].choice = (1 - drops_first) ^ reads_backwards(letters, first, size)
            node, first, size = _parent(nodes, node), first + drops_first, size - 1
        nodes[words[word]].references = nodes[words[word]].children + 1
        if is_new:
            journal[0].node = 1
            _link(nodes, journal, words[word])


@kernel
def _read_order(
    letters: Letters,
    is_joined: NDArray[np.bool_],
    firsts: NDArray[np.int64],
    sizes: NDArray[np.int64],
    words: Nodes,
    nodes: NDArray[Any],
    order: Order,
) -> None:
    """Follow each word's parents, but keep the letters of a long tile together."""
    for word in range(len(words)):
        node, first, bits = words[word], firsts[word], 0
        drops_first = False
        for size in range(sizes[word], 0, -1):
            is_reversed, here = reads_backwards(letters, first, size), nodes[node]
            if is_joined[first] or is_joined[first + size]:
                drops_first = is_joined[first]
            elif here.parents[0] != here.parents[1]:  # a palindrome stays at the same end
                drops_first = (here.choice == DROP_FIRST) != is_reversed
            bits |= drops_first << (size - 1)
            node, first = here.parents[signed(drops_first == is_reversed)], first + drops_first
        order[word] = bits


@kernel
def _try_moves(
    strings: Nodes, starts: Nodes, children: Nodes, nodes: NDArray[Any], journal: NDArray[Any]
) -> None:
    """Move each string; then move all of its children away or, if it has none, bring some in."""
    for node in strings:
        here = nodes[node]
        if here.references and here.parents[0] != here.parents[1]:
            journal[0].node = 1
            _settle(nodes, journal, _move(nodes, journal, node))

        journal[0].node, change = 1, 0.0
        start, stop = starts[node], starts[node + 1]
        if 0 < here.children <= _MOST_CHILDREN_MOVED:
            for at in range(start, stop):
                child = children[at]
                if nodes[child].references and _parent(nodes, child) == node:
                    change += _move(nodes, journal, child)
        elif here.children == 0 and _count_live(nodes, children, start, stop) >= 2:
            for at in range(start, stop):
                child = children[at]
                if nodes[child].references:
                    other = nodes[_parent(nodes, child)]
                    if other.children == 1 or other.test > here.test:
                        change += _move(nodes, journal, child)
        _settle(nodes, journal, change)


@inline
def _count_live(nodes: NDArray[Any], children: Nodes, start: int, stop: int) -> int:
    count = 0
    if stop - start >= 2:  # which saves most look-ups
        for at in range(start, stop):
            count += nodes[children[at]].references > 0
    return count


@inline
def _parent(nodes: NDArray[Any], node: int) -> Any:
    return nodes[node].parents[nodes[node].choice]


@inline
def _move(nodes: NDArray[Any], journal: NDArray[Any], node: int) -> float:
    """Hang a live string from its other parent. Return the change in cost."""
    saved = _unlink(nodes, journal, node)
    _note(nodes, journal, node)
    nodes[node].choice ^= 1
    _choose_ancestors(nodes, signed(_parent(nodes, node)), signed(_DEEPEST_CHOICE))
    return _link(nodes, journal, node) - saved


@recursive
def _choose_ancestors(nodes: NDArray[Any], node: int, depth: int) -> float:
    """Choose the cheapest way to bring a string to life. Return the price of a child of it."""
    here = nodes[node]
    price = 0.0 if here.children else float(here.make)
    price += float(here.test)
    if here.references:
        return price
    if depth == 0:
        return price + _choose_ancestors(nodes, signed(here.parents[here.choice]), depth)
    first = _choose_ancestors(nodes, signed(here.parents[0]), depth - 1)
    second = _choose_ancestors(nodes, signed(here.parents[1]), depth - 1)
    here.choice = second < first
    return price + min(first, second)


@inline
def _link(nodes: NDArray[Any], journal: NDArray[Any], node: int) -> float:
    """Count a string as its parent's child, and so on up while they are dead. Return the cost."""
    cost = 0.0
    while True:
        node = _parent(nodes, node)
        _note(nodes, journal, node)
        here = nodes[node]
        here.children += 1
        here.references += 1
        cost += float(here.test)
        if here.children == 1:
            cost += float(here.make)
        if here.references > 1:
            return cost


@inline
def _unlink(nodes: NDArray[Any], journal: NDArray[Any], node: int) -> float:
    """Do the opposite of `_link`, and return what that saves."""
    saved = 0.0
    while True:
        node = _parent(nodes, node)
        _note(nodes, journal, node)
        here = nodes[node]
        here.children -= 1
        here.references -= 1
        saved += float(here.test)
        if here.children == 0:
            saved += float(here.make)
        if here.references > 0:
            return saved


@inline
def _note(nodes: NDArray[Any], journal: NDArray[Any], node: int) -> None:
    entry, here = journal[journal[0].node], nodes[node]
    entry.node, entry.choice = node, here.choice
    entry.references, entry.children = here.references, here.children
    journal[0].node += 1


@inline
def _settle(nodes: NDArray[Any], journal: NDArray[Any], change: float) -> None:
    """Undo what the journal lists, unless it lowered the cost."""
    if change > -_LEAST_GAIN:
        for at in range(journal[0].node - 1, 0, -1):
            entry = journal[at]
            here = nodes[entry.node]
            here.choice = entry.choice
            here.references, here.children = entry.references, entry.children
