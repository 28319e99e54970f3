"""A donor is the example that a new record takes a cell from. Trees find one that is like it."""

from collections.abc import Sequence

import numpy as np

from unseen.expressions.arrays import Array
from unseen.kernels import Growth
from unseen.model.rules.rulebook import Rulebook
from unseen.model.trees import Forest, TreeTarget, grown, ranks
from unseen.tables.encoders.fields import QUANTITIES, Field, Kind, Records

_TREES = 8
_GROWTH = Growth(candidates=24, least_split=6, least_leaf=3)
_FEWEST_ROWS, _MOST_ROWS = 24, 4000  # how many examples trees are grown from
_BINS = 8  # how many bins a feature, or a label, is reduced to
_MOST_WORDS, _MOST_FEATURES = 48, 20
_EVIDENT = 2.5  # trees are grown only if some feature beats chance by so many standard errors


class Pools:
    """Examples in numbered groups, from which one is picked at random."""

    def __init__(self, rows: Array, groups: Array, size: int) -> None:
        self._rows = rows[np.argsort(groups, kind="stable")]
        self.counts = np.bincount(groups, minlength=size)
        self._starts = self.counts.cumsum() - self.counts

    def picked(self, groups: Array, rng: np.random.Generator) -> Array:
        places = self._starts.take(groups) + rng.random(len(groups)) * self.counts.take(groups)
        return self._rows.take(places.astype(np.intp), mode="clip")


class Predictors:
    """The fields that trees may split on, with coarse bins by which the telling ones are found."""

    def __init__(self, book: Rulebook) -> None:
        self.book, categories = book, {*book.categories, *book.likely_categories}
        self.fields = [
            field
            for field in book.related(*QUANTITIES, Kind.WORD, Kind.FLAG, Kind.PART, Kind.CELL)
            if field.kind is not Kind.CELL or field in categories
        ]
        self._bins: dict[Field, Array] = {}

    def donors(
        self, fields: Sequence[Field], rows: Array, cells: Array, is_label: bool
    ) -> "Donors":
        """Trees that were grown from the same values before serve again."""
        book, arrays = self.book, [rows, cells, *(self.book.records[field] for field in fields)]
        key = (*fields, is_label, frozenset(book.endless), *(hash(own.tobytes()) for own in arrays))
        if key not in book.trees:
            book.trees[key] = Donors(self, fields, rows, cells, is_label)
        return book.trees[key]

    def odds(self, fields: Sequence[Field], rows: Array, target: TreeTarget) -> Array | None:
        """How often each field should be tried. None if none tells anything of the target."""
        kinds, (values, classes) = int(target.classes.max()) + 1, target
        total = np.bincount(classes, values, kinds)
        chance = (total**2).sum() / len(rows)
        variance = max(values @ values - chance, 1e-12) / len(rows)
        # The bins of all the fields are counted at once.
        bins = np.array([self._binned(field) for field in fields])[:, rows]
        size = int(bins.max()) + 1
        bins += size * np.arange(len(fields))[:, None]
        counts = np.bincount(bins.ravel(), minlength=size * len(fields))
        weights = np.tile(values, len(fields))
        sums = np.bincount((bins * kinds + classes).ravel(), weights, len(counts) * kinds)
        gains = (sums.reshape(-1, kinds) ** 2).sum(axis=1) / np.maximum(counts, 1)
        freedom = np.count_nonzero(counts.reshape(-1, size), axis=1) - 1
        excess = (gains.reshape(-1, size).sum(axis=1) - chance) / variance - freedom
        scores = excess / np.sqrt(2 * np.maximum(freedom, 1) / max(kinds - 1, 1))
        if scores.max() < _EVIDENT + max(np.log(len(fields) / _MOST_FEATURES), 0):
            return None
        odds = np.sqrt(np.maximum(excess, 0))
        return odds + 0.25 * odds.mean()

    def _binned(self, field: Field) -> Array:
        if field not in self._bins:
            values = self.book.records[field]
            if is_word(field) and self.book.distinct(field) <= _MOST_WORDS:
                self._bins[field] = self.book.records[self.book.code(field)]
            else:
                self._bins[field] = (ranks(values) * _BINS).astype(np.intp)
        return self._bins[field]


class Donors:
    """`rows` are the examples that can give a cell, and `cells` is what each would give."""

    def __init__(
        self,
        predictors: Predictors,
        fields: Sequence[Field],
        rows: Array,
        cells: Array,
        is_label: bool,
    ) -> None:
        self._rows, self._forest = rows, None
        # Skip fields that grow past all examples, since every record would end in the same leaf.
        fields = [field for field in fields if field.bases.isdisjoint(predictors.book.endless)]
        if not fields or len(rows) < _FEWEST_ROWS:
            return
        rng, book = np.random.Generator(np.random.PCG64(0)), predictors.book
        target = TreeTarget.of(_few_classes(cells) if is_label else cells, is_label)
        sample = rng.permutation(len(rows))[:_MOST_ROWS]
        if (odds := predictors.odds(fields, rows[sample], target.rows(sample))) is None:
            return
        best = np.sort(np.argsort(-odds, kind="stable")[:_MOST_FEATURES])
        self._fields, odds = [fields[at] for at in best], odds[best]
        # A tree grows from one half and gives donors from the other. Were they the same rows, it
        # would fit their noise, and new records would lie nearer to them than real ones do.
        halves = [np.array_split(rng.permutation(len(sample)), 2) for _ in range(_TREES // 2)]
        growers = np.array([half[: len(sample) // 2] for pair in halves for half in pair])
        if book.generated:  # these are generated rows, so closeness to them reveals nothing
            growers = np.tile(np.arange(len(sample)), (_TREES // 2, 1))
        self._trees, words = len(growers), np.array(list(map(is_word, self._fields)))
        features = np.array(self._columns(book.records), float).T[rows]
        forest = grown(features[sample], target.rows(sample), growers, odds, _GROWTH, words)
        self._forest = forest
        self._pools = self._filled(forest, features, sample, growers)

    def like(self, records: Records, rng: np.random.Generator) -> Array:
        """For each record, an example from its leaf in a random tree."""
        if self._forest is None:
            return self.any(records.count, rng)
        trees = rng.integers(self._trees, size=records.count)
        leaves = self._forest.leaves(self._columns(records), np.arange(records.count), trees)
        return self._pools.picked(leaves, rng)

    def any(self, count: int, rng: np.random.Generator) -> Array:
        return self._rows.take(evenly(len(self._rows), count, rng))

    def _columns(self, records: Records) -> list[Array]:
        return [records[field] for field in self._fields]

    def _filled(self, forest: Forest, features: Array, sample: Array, growers: Array) -> Pools:
        """The donors of each leaf: the rows that did not grow its tree, or else those that did."""
        is_grower = np.zeros((self._trees, len(sample)), bool)
        np.put_along_axis(is_grower, growers, True, axis=1)
        others = np.delete(np.arange(len(features)), sample)
        rows = np.r_[np.tile(sample, self._trees), others]
        trees = np.r_[np.arange(self._trees).repeat(len(sample)), others % self._trees]
        leaves, size = forest.leaves(list(features.T), rows, trees), len(forest.children)
        kept = np.r_[~is_grower.ravel(), np.ones(len(others), bool)]
        kept |= np.bincount(leaves[kept], minlength=size)[leaves] == 0
        return Pools(self._rows[rows[kept]], leaves[kept], size)


def is_word(field: Field) -> bool:
    return field.kind in (Kind.WORD, Kind.FLAG, Kind.CELL)


def evenly(size: int, count: int, rng: np.random.Generator) -> Array:
    """So many numbers below `size`, in random order, each as often as the others."""
    if not size:
        return np.zeros(0, int)
    rest = rng.choice(size, count % size, replace=False)
    if count < size:
        return rest
    return rng.permutation(np.concatenate([np.tile(np.arange(size), count // size), rest]))


def _few_classes(cells: Array) -> Array:
    """Reduce many words to a few classes, so that the commonest words are in different ones."""
    _, words, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-counts, kind="stable"))[words] % _BINS
