"""Runs LightGBM's trees from plain arrays.

This is several times faster than LightGBM's own prediction, since each node is applied to many
candidates at once, without branches. It also spares a cold process a second of imports.
"""

from typing import NamedTuple

import numpy as np

from labelkin_ranker.arrays import Array, Arrays, kernel, starts_of

_BLOCK = 512  # Candidates whose features fit the cache together.


class Trees(NamedTuple):
    """A tree's splits come first, each before its children, and then its leaves.

    `lefts` and `rights` count from the tree's start. `means` holds a leaf's value, and for a
    split the mean of the training examples that reach it.
    """

    starts: Array
    features: Array
    thresholds: Array
    lefts: Array
    rights: Array
    means: Array

    @classmethod
    def load(cls, arrays: Arrays) -> "Trees":
        return cls(*(arrays[name] for name in cls._fields))

    @classmethod
    def parse(cls, model_text: str) -> "Trees":
        """From LightGBM's text format, for numeric features with no missing values."""
        blocks = model_text.partition("end of trees")[0].split("\nTree=")[1:]
        trees = [
            _nodes(dict(line.split("=") for line in b.split("\n")[1:] if line)) for b in blocks
        ]
        features, thresholds, lefts, rights, means = np.concatenate(trees, axis=1)
        # The greatest float32 that is not above the threshold splits float32 values as it does.
        rounded = np.clip(thresholds, -3e38, 3e38).astype(np.float32)
        rounded = np.where(
            rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded
        )
        features, lefts, rights = (each.astype(np.int32) for each in (features, lefts, rights))
        starts = starts_of([tree.shape[1] for tree in trees])
        return cls(starts, features, rounded, lefts, rights, means.astype(np.float32))

    def sums(self, values: Array) -> Array:
        """The sum of each candidate's leaves."""
        sums = np.zeros(values.shape[1], np.float32)
        for first in range(0, len(sums), _BLOCK):
            block = values[:, first : first + _BLOCK]
            # Padded, so that the vectorised loop leaves no remainder to a slow one.
            padded = np.zeros((len(block), -(-block.shape[1] // 32) * 32), np.float32)
            padded[:, : block.shape[1]] = block
            _add_leaves(self, padded, sums[first : first + _BLOCK])
        return sums

    def contributions(self, values: Array) -> Array:
        """Each step down a tree changes the mean; the change is credited to the step's feature."""
        contributions = np.zeros(values.shape, np.float32)
        _credit(self, np.ascontiguousarray(values, np.float32), contributions)
        return contributions


def _nodes(tree: dict[str, str]) -> Array:
    def numbers(name: str) -> Array:
        return np.array(tree.get(name, "").split(), float)

    splits = int(tree["num_leaves"]) - 1
    nodes = np.zeros((5, 2 * splits + 1))
    nodes[4, splits:] = numbers("leaf_value")
    if splits:
        nodes[0, :splits], nodes[1, :splits] = numbers("split_feature"), numbers("threshold")
        children = np.array([numbers("left_child"), numbers("right_child")], int)
        nodes[2:4, :splits] = children = np.where(children < 0, splits + ~children, children)
        sizes = np.append(np.zeros(splits), numbers("leaf_count") + 1e-9)
        means = nodes[4]
        for split, (left, right) in reversed(list(enumerate(children.T.tolist()))):
            sizes[split] = sizes[left] + sizes[right]
            means[split] = (means[left] * sizes[left] + means[right] * sizes[right]) / sizes[split]
    return nodes


@kernel
def _add_leaves(trees: Trees, values: Array, sums: Array) -> None:
    at = np.empty(values.shape[1], np.int32)
    for tree in range(len(trees.starts) - 1):
        root = trees.starts[tree]
        at.fill(0)
        for split in range((trees.starts[tree + 1] - root) // 2):
            feature, threshold = (
                np.uint32(trees.features[root + split]),
                trees.thresholds[root + split],
            )
            here, left, right = (
                np.int32(split),
                trees.lefts[root + split],
                trees.rights[root + split],
            )
            for each in range(len(at)):
                child = left if values[feature, each] <= threshold else right
                at[each] = child if at[each] == here else at[each]
        for each in range(len(sums)):
            sums[each] += trees.means[np.uint64(root + at[each])]


@kernel
def _credit(trees: Trees, values: Array, contributions: Array) -> None:
    for tree in range(len(trees.starts) - 1):
        root = trees.starts[tree]
        leaves = root + (trees.starts[tree + 1] - root) // 2
        for each in range(values.shape[1]):
            node = root
            while node < leaves:
                feature = trees.features[node]
                goes_left = values[feature, each] <= trees.thresholds[node]
                child = root + (trees.lefts[node] if goes_left else trees.rights[node])
                contributions[feature, each] += trees.means[child] - trees.means[node]
                node = child
