"""How unlikely it is that independent genes would agree as closely as an attractor's top genes do."""

import numpy as np

from metafeatures.engine.similarities import standardised
from metafeatures.interpretation.carriers import best_split
from omicport_core.labelled import Floats, Integers

_SMALLEST = 1e-300


def log_chance_sets(values: Floats, genes: int, fewest: int) -> Floats:
    """The log of how many sets, among ``genes`` independent genes, would agree as well as each of these.

    ``values`` is attractors × top genes × samples, with the top gene first. Each gene is tested against the sum of
    those before it. If genes are independent so are these tests, and Fisher's method joins those of the first k
    genes into one p-value. That is multiplied by the number of sets of k genes that a search could have come upon.
    The best k from ``fewest`` up counts, with Bonferroni's correction for choosing it.
    """
    from scipy.special import chdtrc, gammaln

    _, depth, samples = values.shape
    z_scores = standardised(values.reshape(-1, samples)).reshape(values.shape)
    p_values = _agreement(z_scores[:, 1:], z_scores.cumsum(axis=1)[:, :-1])

    sizes = np.arange(2, depth + 1)
    joint = chdtrc(2 * (sizes - 1), -2 * _log(p_values).cumsum(axis=1))
    log_sets = gammaln(genes + 1) - gammaln(sizes + 1) - gammaln(genes - sizes + 1)
    allowed = sizes >= min(fewest, depth)
    return (_log(joint) + log_sets)[:, allowed].min(axis=1) + np.log(allowed.sum())


def _agreement(genes: Floats, references: Floats) -> Floats:
    """A p-value for each gene's rising with its reference, along the last axis.

    Both tests use ranks, so that they hold for counts, zeros and outliers alike. One sees a gradient, and the other a
    few samples that stand apart.
    """
    from scipy.stats import rankdata

    gene_ranks, reference_ranks = rankdata(genes, axis=-1), rankdata(references, axis=-1)
    high_samples, _ = best_split(references)
    gradient = _rank_correlation_test(gene_ranks, reference_ranks)
    subgroup = _shared_samples_test(gene_ranks, reference_ranks, high_samples)
    return np.minimum(2 * np.minimum(gradient, subgroup), 1)


def _rank_correlation_test(first: Floats, second: Floats) -> Floats:
    """Spearman's, one-sided. Ties are not corrected for, since the correction is too bold for rare genes."""
    from scipy.special import betainc, factorial

    samples = first.shape[-1]
    middle = (samples + 1) / 2
    rho = ((first - middle) * (second - middle)).sum(axis=-1) / (samples * (samples**2 - 1) / 12)
    shape = max(samples / 2 - 1, 0.5)
    # The t approximation can give p = 0, but n samples have only n! orders, so p is at least 1 / n!.
    return betainc(shape, shape, (1 - rho.clip(-1, 1)) / 2) + 1 / factorial(samples)


def _shared_samples_test(first: Floats, second: Floats, high_samples: Integers) -> Floats:
    """Fisher's exact test of whether the same samples come top in both."""
    from scipy.stats import hypergeom

    samples = first.shape[-1]
    cut = (samples - high_samples)[..., None]
    high_in_first, high_in_second = first > cut, second > cut
    in_both = (high_in_first & high_in_second).sum(axis=-1)
    return hypergeom.sf(in_both - 1, samples, high_in_first.sum(axis=-1), high_in_second.sum(axis=-1))


def _log(probabilities: Floats) -> Floats:
    return np.log(np.maximum(probabilities, _SMALLEST))
