"""Both methods in plain NumPy and BLAS: the baseline for the headline ratios."""

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import entr
from scipy.stats import rankdata


def olbp_histograms(abundances, order, neighbors=4):
    """Rank every sample, and compare the ranks with rolled copies of themselves."""
    ranks = rankdata(abundances[:, order], axis=1)
    reach = neighbors // 2
    codes = np.zeros(ranks.shape, dtype=np.int64)
    for bit, offset in enumerate(np.r_[-reach:0, 1 : reach + 1]):
        codes += (ranks >= np.roll(ranks, -offset, axis=1)) << bit
    return np.array([np.bincount(sample, minlength=1 << neighbors) for sample in codes]) / len(order)


class StoredBasis:
    """Keeps every gene's spline weights, so that one matrix product gives all the joint tables of a pass."""

    def __init__(self, expression, bins=6, order=3):
        self.expression = expression
        self.deviations = expression - expression.mean(axis=1, keepdims=True)
        self.degree = order - 1
        self.knots = np.pad(np.linspace(0, 1, bins - order + 2), self.degree, mode="edge")
        self.weights, self.entropies, self.self_information = self._summarise(expression)

    def _bits(self, tables):
        cells = tables.reshape(len(tables), -1).clip(min=0) / self.expression.shape[1]
        return entr(cells).sum(axis=1) / np.log(2)

    def _summarise(self, rows):
        low, width = rows.min(axis=1, keepdims=True), np.ptp(rows, axis=1, keepdims=True)
        scaled = (rows - low) / np.where(width == 0, 1, width)
        weights = BSpline.design_matrix(scaled.ravel(), self.knots, self.degree).toarray()
        weights = weights.reshape(*rows.shape, -1).swapaxes(1, 2).copy()
        entropies = self._bits(weights.sum(axis=2))
        return weights, entropies, 2 * entropies - self._bits(weights @ weights.swapaxes(1, 2))

    def information(self, vector):
        """Signed, normalised mutual information of every gene with ``vector``."""
        [weights], entropy, self_information = self._summarise(vector[None])
        tables = (self.weights.reshape(-1, len(vector)) @ weights.T).reshape(len(self.weights), -1)
        ceiling = np.maximum(self.self_information, self_information)
        mi = (self.entropies + entropy - self._bits(tables)) / np.where(ceiling == 0, 1, ceiling)
        return np.where(self.deviations @ (vector - vector.mean()) < 0, -mi, mi)

    def matlab_run(self, seed, alpha=5):
        """MATLAB's documented loop from one gene: the weights, and the number of passes."""
        weights = np.zeros(len(self.expression))
        weights[seed] = 1
        passes, change = 0, np.inf
        while passes < 100 and change >= 1e-6:
            updated = self.information(weights @ self.expression).clip(min=0) ** alpha
            updated /= updated.sum()
            passes, change, weights = passes + 1, np.linalg.norm(updated - weights), updated
        return weights, passes

    def cafr_run(self, start, alpha=5):
        """cafr's loop from a vector: the signed MI, and whether it settled."""
        mi = self.information(start)
        for _ in range(100):
            previous, mi = mi, self.information(mi.clip(min=0) ** alpha @ self.expression)
            if np.square(mi - previous).sum() < 1e-14:
                return mi, True
        return mi, False

    def scan(self, alpha=5):
        """cafr's scan: the signed MI of each attractor."""
        attractors = []
        skipped = np.ptp(self.expression, axis=1) == 0
        for seed in range(len(skipped)):
            mi, settled = (None, False) if skipped[seed] else self.cafr_run(self.expression[seed], alpha)
            if not settled:
                continue
            skipped |= mi >= mi[seed]
            runner_up, leader = np.sort(mi)[-2:]
            if leader - runner_up <= 0.5 and not any(abs(mi - other).max() <= 1e-4 for other in attractors):
                attractors.append(mi)
        return attractors
