"""The inner loops. Each runs in C if that was built, or else as its twin here, to the same bit."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from unseen import compiled

Array = np.ndarray[Any, Any]
_WITHIN_POINTS = re.compile(rb"\.(\d\d?)\.")
_DOUBTFUL = re.compile(
    rb"[nft<\\\0].{0,7}"
    rb"|(?!.*\..*\.|.*e.*e)(?=.*e|.*\.(?:\D*\d){9})-?(?:[\d.+]|e-?)*",
    re.DOTALL,
)
_LEAST_GAIN = 1e-9
_USUAL_DEPTH = 7  # from here on, so many rows have reached a leaf that it pays to leave them behind


class Nodes(NamedTuple):
    """Each array has an entry for each node of some trees. The first nodes are the roots."""

    features: Array
    lows: Array
    highs: Array
    children: Array
    """A row goes to this node, or to the next if its feature is from `low` to below `high`.
    A leaf is its own child."""
    means: Array
    """For each class, over the rows that grew it."""
    gains: Array


class Growth(NamedTuple):
    candidates: int
    """How many random splits are tried at each node."""
    least_split: int
    least_leaf: int = 1
    deepest: int = 16
    seed: int = 0


def mixed(numbers: Array) -> Array:
    """The last step of SplitMix64. It keeps 0."""
    numbers = (numbers ^ numbers >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(numbers ^ numbers >> np.uint64(31))


def cell_hashes(data: bytes, end: bytes, parting: bytes, ignored: bytes) -> tuple[Array, Array]:
    """For each cell, which has that byte at its `end`, a hash of the sum of its words' CRCs.

    Words lie between the `parting` bytes, or the points of a date. It also says which cells may be
    a word for a blank or a truth value, or a float with many digits.
    """
    if compiled.kernels:
        found = np.empty(count := data.count(end), np.uint64), np.empty(count, bool)
        compiled.kernels.cell_hashes(data, end[0], _roles(parting, ignored), *found)
        return found
    doubtful = np.array([bool(_DOUBTFUL.fullmatch(own)) for own in data.split(end)[:-1]], bool)
    spaces = bytes.maketrans(parting, b" " * len(parting))
    data = _WITHIN_POINTS.sub(rb" \1 ", data).translate(spaces, ignored)
    words = data.replace(end, b" ").split(b" ")[:-1]
    codes = np.frombuffer(data, np.uint8)
    lasts = np.flatnonzero(codes[(codes == ord(" ")) | (codes == end[0])] == end[0])
    sums = mixed(np.fromiter(map(crc32, words), np.uint64, len(words))).cumsum()[lasts]
    return mixed(np.diff(sums, prepend=np.uint64(0))), doubtful


def row_hashes(columns: Sequence[Array]) -> Array:
    """For each row of these floats. All NaNs are equal, and so are 0 and -0."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for values in map(_floats, columns):
        if compiled.kernels:
            compiled.kernels.row_hashes(values, hashes)
            continue
        hashes ^= np.where(values == values, values + 0.0, -0.5).view(np.uint64)
        for _ in range(2):
            hashes = (hashes ^ hashes >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return hashes


def codes(axis: Array, values: Array) -> Array:
    """Each value's place among these d in order, d for any other, and d + 1 for NaN."""
    if compiled.kernels:
        found = np.empty(np.shape(values), np.int64)
        compiled.kernels.codes(_floats(axis), _floats(values), found)
        return found
    places = axis.searchsorted(values)
    known = np.append(axis, np.nan).take(places) == values
    return np.where(known, places, len(axis) + (values != values))


def before_real(bits: Array, order: Array, are_real: Array) -> Array:
    """For each packed bit, how many rows in this order have it before a real one does."""
    if compiled.kernels:
        counts = np.zeros(8 * bits.shape[1], np.int64)
        compiled.kernels.before_real(bits, _indices(order), np.ascontiguousarray(are_real), counts)
        return counts
    own = bits[order]
    own &= ~np.bitwise_or.accumulate(own * are_real[order, None], axis=0)
    rows, places = np.nonzero(own)
    hits, offsets = np.nonzero(np.unpackbits(own[rows, places][:, None], axis=1))
    return np.bincount(8 * places[hits] + offsets, minlength=8 * bits.shape[1])


def leaves(nodes: Nodes, columns: Sequence[Array], rows: Array, trees: Array) -> Array:
    """Where each of these rows ends in each of these trees. There is a column for each feature."""
    if compiled.kernels:
        ends, own = np.empty(len(rows), np.int64), tuple(map(_floats, columns))
        compiled.kernels.leaves(own, _indices(rows), _indices(trees), *nodes[:4], ends)
        return ends
    flat, offsets = np.concatenate(columns, dtype=float), nodes.features * len(columns[0])
    at, ends, going, depth = trees, trees.astype(np.int64), np.arange(len(rows)), 0
    while len(going):
        values = flat.take(rows + offsets.take(at))
        inside = (values < nodes.highs.take(at)) & (values >= nodes.lows.take(at))
        at, depth = nodes.children.take(at) + inside, depth + 1
        if depth >= _USUAL_DEPTH and depth % 2:
            ends[going] = at
            left = np.flatnonzero(nodes.children.take(at) != at)
            going, rows, at = going.take(left), rows.take(left), at.take(left)
    return ends


def grow(
    features: Array,
    values: Array,
    classes: Array,
    samples: Array,
    thresholds: Array,
    are_words: Array | None,
    growth: Growth,
) -> Nodes:
    """A tree from each row of `samples`. The `thresholds` part the chances of the features."""
    if not compiled.kernels:
        return _grow(features, values, classes, samples, thresholds, are_words, growth)
    room, kinds = 2 * samples.size, int(classes.max()) + 1
    indices, floats = np.empty((2, room), np.int64), np.empty((3, room))
    nodes = Nodes(indices[0], floats[0], floats[1], indices[1], np.empty((room, kinds)), floats[2])
    given = _floats(features), _floats(values), _indices(classes), _indices(samples).copy()
    words = None if are_words is None else np.ascontiguousarray(are_words, bool)
    sizes = len(samples), kinds, *growth
    count = compiled.kernels.grow(*given, _floats(thresholds), words, sizes, tuple(nodes))
    return Nodes(*(own[:count].copy() for own in nodes))


def _grow(
    features: Array,
    values: Array,
    classes: Array,
    samples: Array,
    thresholds: Array,
    are_words: Array | None,
    growth: Growth,
) -> Nodes:
    """All the nodes of one depth, in all the trees, are split at once."""
    flat, width, first = features.ravel(), features.shape[1], 0
    kinds, tries = int(classes.max()) + 1, growth.candidates
    rows, nodes = samples.ravel(), np.arange(len(samples)).repeat(samples.shape[1])
    levels: list[Nodes] = []
    while len(rows):  # the rows are kept in the order of their nodes
        size = len(counts := np.bincount(nodes))
        sums = np.bincount(nodes * kinds + classes[rows], values[rows], size * kinds)
        sums = sums.reshape(size, kinds)
        # Each candidate is a feature, and its value in a random row of the node.
        start = (growth.seed << 40) + 2 * first * tries
        chances = _uniform(start, start + 2 * size * tries).reshape(size, tries, 2)
        tried = thresholds.searchsorted(chances[..., 0])
        members = (chances[..., 1] * counts[:, None]).astype(int)
        highs = features[rows[(counts.cumsum() - counts)[:, None] + members], tried].astype(float)
        lows = np.full(tried.shape, -np.inf)
        if are_words is not None:
            # Every other split takes in the value itself. Otherwise a feature that is nearly
            # always 0 would seldom be split at all.
            lows[:, ::2] = np.where(are_words[tried[:, ::2]], highs[:, ::2], -np.inf)
            highs[:, ::2] = np.nextafter(highs[:, ::2], np.inf)
        may_split = (counts >= growth.least_split) & (len(levels) < growth.deepest)
        may_split &= np.count_nonzero(sums, axis=1) >= min(kinds, 2)
        rows, nodes, used = rows[may_split[nodes]], nodes[may_split[nodes]], counts * may_split
        cells = flat.take(rows[:, None] * width + tried.repeat(used, axis=0))
        inside = (cells < highs.repeat(used, axis=0)) & (cells >= lows.repeat(used, axis=0))
        places, ways = np.divmod(np.flatnonzero(inside), tries)
        splits = (nodes * tries).take(places) + ways
        within = np.bincount(splits, minlength=tried.size).reshape(tried.shape)
        parts = np.bincount(
            splits * kinds + classes[rows].take(places) if kinds > 1 else splits,
            values[rows].take(places),
            tried.size * kinds,
        ).reshape(size, tries, kinds)
        without = counts[:, None] - within
        gains = (
            _squares(parts) / np.maximum(within, 1)
            + _squares(sums[:, None] - parts) / np.maximum(without, 1)
            - (_squares(sums) / counts)[:, None]
        ) * (np.minimum(within, without) >= growth.least_leaf)
        best = np.arange(size), gains.argmax(axis=1)
        is_split = gains[best] > _LEAST_GAIN
        below = 2 * (is_split.cumsum() - 1)
        levels.append(
            Nodes(
                tried[best] * is_split,
                np.where(is_split, lows[best], -np.inf),
                np.where(is_split, highs[best], -np.inf),
                first + np.where(is_split, size + below, np.arange(size)),
                sums / counts[:, None],
                np.where(is_split, gains[best], 0),
            )
        )
        going, sides = is_split[nodes], inside[np.arange(len(rows)), best[1][nodes]]
        children = (below[nodes] + sides)[going]
        order = np.argsort(children, kind="stable")
        rows, nodes, first = rows[going][order], children[order], first + size
    return Nodes(*map(np.concatenate, zip(*levels, strict=True)))


@cache
def _roles(parting: bytes, ignored: bytes) -> bytes:
    return bytes(0 if own in ignored else 1 if own in parting else 2 for own in range(256))


def _squares(sums: Array) -> Array:
    """Added up class by class, since NumPy's own order would round otherwise than C's."""
    return sum((own * own for own in np.moveaxis(sums, -1, 0)), np.zeros(sums.shape[:-1]))


def _uniform(start: int, stop: int) -> Array:
    """Those numbers of SplitMix64, from 0 to below 1."""
    numbers = np.arange(start + 1, stop + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed(numbers) >> np.uint64(11)) / 2.0**53


def _floats(values: Array) -> Array:
    return np.ascontiguousarray(values, np.float64)


def _indices(values: Array) -> Array:
    return np.ascontiguousarray(values, np.int64)
