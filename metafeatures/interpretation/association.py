"""What attractors go with: annotations of the samples, and survival."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.cohorts.projection import Projection
from metafeatures.cohorts.signatures import named_signatures
from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.scan import Scan
from metafeatures.expression import checked_expression
from metafeatures.interpretation.carriers import rare_samples
from metafeatures.interpretation.traits import batch_columns, has_groups, matched_traits, survival_of, typed_traits
from omicport_core.errors import InputError
from omicport_core.labelled import Flags, Floats

SIGNIFICANT = 0.05  # the false discovery rate at which a finding is reported
SURVIVAL = "survival"

_COLUMNS = {
    "attractor": object,
    "trait": object,
    "test": object,
    "samples": int,
    "measure": object,
    "effect": float,
    "highest": object,
    "explained": float,
    "p_value": float,
}
_BATCH_EXPLAINS = 0.25

Finding = dict[str, Any]


def associate(attractors: Any, traits: Any, *, survival: Any = None, batch: Any = None) -> pd.DataFrame:
    """Test each attractor against each annotation of the samples, and against survival.

    Parameters
    ----------
    attractors : Scan, Attractor, list or dict of Attractor, Projection, or DataFrame of shape (signatures, samples)
        What to test. Of an assessed scan, the credible attractors are tested.
    traits : DataFrame of shape (samples, traits), or Series
        Matched to the samples by id. Text that spells numbers is read as numbers. A missing value drops the sample
        from that trait's tests. A trait that is constant, or has more groups than half its samples, is not tested.
    survival : tuple of str, optional
        The columns of ``traits`` that hold the time and the event. The event is 1, True, "yes" or "dead", or 2 where
        the column holds 1 and 2. A third item names any other value as the event.
    batch : str or list of str, optional
        The technical traits. By default, those with a word such as batch, plate, lane or run in their name.

    Returns
    -------
    DataFrame
        A row for each attractor and trait, with each attractor's most significant trait first:

        - ``attractor``, ``trait``, ``test``, and the number of ``samples`` tested;
        - ``effect``, and the ``measure`` that it is;
        - ``highest``, the group in which the attractor is highest;
        - ``explained``, the effect as a share of variation from 0 to 1, which compares across tests;
        - ``p_value``, and ``fdr``, its Benjamini–Hochberg adjustment over the whole table;
        - ``follows_batch``, True where a technical trait explains a quarter or more, at an FDR of 5%.

    Raises
    ------
    InputError
        If ``traits`` has none of the samples, or ``survival`` or ``batch`` does not name usable columns.

    See Also
    --------
    enrich : What an attractor's genes have in common.
    project : Scores for another cohort, which can be tested here.

    Notes
    -----
    ==========================  ===============  ====================================================
    Trait                       Test             Effect
    ==========================  ===============  ====================================================
    Numbers, ordered groups     Spearman         rho
    Two groups                  Kruskal–Wallis   AUC of the highest group
    More groups                 Kruskal–Wallis   eta² = (H − k + 1) / (n − k)
    Groups, rare attractor      Fisher           odds ratio of the best group; p is multiplied by k
    Survival                    Cox (Efron)      hazard ratio for one standard deviation; Wald's p
    ==========================  ===============  ====================================================

    Ranks hide an attractor that is high in a few samples and flat in the rest. So one is tested as on or off if a
    tenth of the samples or fewer stand apart, and account for over half of its variance.

    Whole numbers that count up from 0 or 1 and repeat, such as clusters, are groups. Samples are taken to be
    independent, which the cells of one patient are not.

    References
    ----------
    Benjamini and Hochberg (1995), Journal of the Royal Statistical Society B 57, 289–300.

    Examples
    --------
    >>> scores = pd.DataFrame([[1, 3, 2, 4, 7, 9, 8, 6]], index=["T cells"])
    >>> traits = pd.DataFrame({"lineage": list("BBBBTTTT")})
    >>> associate(scores, traits)[["trait", "measure", "effect", "highest", "p_value"]].round(3)
         trait measure  effect highest  p_value
    0  lineage     AUC     1.0       T    0.021
    """
    from scipy.stats import false_discovery_control

    scores = scores_of(attractors)
    annotations = matched_traits(traits, scores.columns)
    batches = batch_columns(annotations, batch)
    values = scores.to_numpy()

    findings = []
    if survival is not None:
        outcome = survival_of(annotations, survival)
        annotations = annotations.drop(columns=outcome.columns)
        findings += _against_survival(values, outcome)
    for _, trait in typed_traits(annotations, batches).items():
        findings += _against_trait(values, trait)

    table = pd.DataFrame(findings, columns=list(_COLUMNS)).astype(_COLUMNS).dropna(subset="p_value")
    table = table.sort_values(["attractor", "p_value", "explained"], ascending=[True, True, False], ignore_index=True)
    table["attractor"] = scores.index[table["attractor"].to_numpy(int)]
    table["fdr"] = false_discovery_control(table["p_value"].to_numpy())
    is_strong = (table["fdr"] <= SIGNIFICANT) & (table["explained"] >= _BATCH_EXPLAINS)
    table["follows_batch"] = table["trait"].isin(batches) & is_strong
    return table


def scores_of(attractors: Any) -> pd.DataFrame:
    """Signatures × samples, from anything that ``associate`` takes."""
    if isinstance(attractors, Projection):
        attractors = attractors.scores.dropna(how="all")
    if isinstance(attractors, pd.Series):
        attractors = attractors.to_frame().T
    if isinstance(attractors, pd.DataFrame):
        values = checked_expression(attractors, "attractors").values if len(attractors) else attractors
        return pd.DataFrame(values, attractors.index, attractors.columns)

    named = named_signatures(attractors)
    if not named and isinstance(attractors, Scan):
        return pd.DataFrame(columns=attractors.samples, dtype=float)
    if not named or not all(isinstance(each, Attractor) for each in named.values()):
        raise InputError(
            "associate needs a value for each sample: a scan, attractors, or a DataFrame of signatures × samples. "
            "For a consensus or gene lists, pass the result of project."
        )
    samples = next(iter(named.values())).samples
    if not all(each.samples.equals(samples) for each in named.values()):
        raise InputError("The attractors come from different samples. Test each cohort's apart.")
    return pd.DataFrame([each.metagene for each in named.values()], list(named), samples)


def _against_trait(scores: Floats, trait: pd.Series) -> list[Finding]:
    from scipy.stats import rankdata

    known = trait.notna().to_numpy()
    trait, scores = trait[known], scores[:, known]
    varying = np.flatnonzero(np.ptp(scores, axis=1) > 0)
    if not len(varying):
        return []
    scores = scores[varying]
    ranks = rankdata(scores, axis=1)
    if has_groups(trait):
        findings = _kruskal(ranks, trait)
        is_high = rare_samples(scores)
        for row in np.flatnonzero(is_high.any(axis=1)):
            findings[row] = _fisher(is_high[row], trait)
    else:
        is_ordinal = isinstance(trait.dtype, pd.CategoricalDtype)
        findings = _spearman(ranks, rankdata(trait.cat.codes if is_ordinal else trait))
    common = {"trait": trait.name, "samples": len(trait)}
    return [finding | common | {"attractor": row} for row, finding in zip(varying, findings, strict=True)]


def _spearman(ranks: Floats, trait_ranks: Floats) -> list[Finding]:
    from scipy.stats import pearsonr

    # spearmanr would also correlate every attractor with every other.
    result = pearsonr(ranks, trait_ranks[None], axis=1)
    return [
        {"test": "Spearman", "measure": "rho", "effect": rho, "explained": rho**2, "p_value": p_value}
        for rho, p_value in zip(result.statistic, result.pvalue, strict=True)
    ]


def _kruskal(ranks: Floats, trait: pd.Series) -> list[Finding]:
    from scipy.stats import kruskal

    levels, codes = trait.cat.categories, trait.cat.codes.to_numpy()
    groups = [ranks[:, codes == code] for code in range(len(levels))]
    sizes = np.bincount(codes)
    result = kruskal(*groups, axis=1)
    eta_squared = (result.statistic - len(levels) + 1) / (len(trait) - len(levels))
    mean_ranks = np.transpose([group.mean(axis=1) for group in groups])
    aucs = (mean_ranks - (sizes + 1) / 2) / (len(trait) - sizes)  # of each group against the rest
    # Weighing by size keeps a group of one sample from coming top by luck.
    highest = ((aucs - 0.5) * np.sqrt(sizes * (len(trait) - sizes))).argmax(axis=1)

    findings = []
    for row, group in enumerate(highest):
        explained = max(eta_squared[row], 0)
        measure, effect = ("AUC", aucs[row, group]) if len(levels) == 2 else ("eta²", explained)
        finding = {"test": "Kruskal–Wallis", "measure": measure, "effect": effect, "highest": levels[group]}
        findings.append(finding | {"explained": explained, "p_value": result.pvalue[row]})
    return findings


def _fisher(is_high: Flags, trait: pd.Series) -> Finding:
    """Fisher's one-sided exact test of each group against the rest, corrected by Bonferroni for taking the best."""
    from scipy.stats import fisher_exact, hypergeom

    levels, codes = trait.cat.categories, trait.cat.codes.to_numpy()
    high_by_group = np.bincount(codes[is_high], minlength=len(levels))
    p_values = hypergeom.sf(high_by_group - 1, len(codes), is_high.sum(), np.bincount(codes))
    best = np.lexsort([-high_by_group, p_values])[0]
    in_group = codes == best
    counts = np.bincount(2 * in_group + is_high, minlength=4).reshape(2, 2)
    return {
        "test": "Fisher",
        "measure": "odds ratio",
        "effect": fisher_exact(counts, alternative="greater").statistic,
        "highest": levels[best],
        "explained": np.corrcoef(in_group, is_high)[0, 1] ** 2,
        "p_value": min(p_values[best] * len(levels), 1),
    }


def _against_survival(scores: Floats, outcome: pd.DataFrame) -> list[Finding]:
    from statsmodels.duration.hazard_regression import PHReg

    known = outcome.notna().all(axis=1).to_numpy()
    times, events = outcome.to_numpy()[known].T
    findings = []
    for row, score in enumerate(scores[:, known]):
        if np.ptp(score) == 0:
            continue
        z_scores = (score - score.mean()) / score.std(ddof=1)
        model = PHReg(times, z_scores[:, None], status=events, ties="efron")
        # A score that orders the events perfectly has no finite hazard ratio, and gets no row.
        with warnings.catch_warnings(action="ignore"):
            try:
                fit = model.fit()
            except np.linalg.LinAlgError:
                continue
            gain = model.loglike(fit.params) - model.loglike(np.zeros(1))
            finding = {"attractor": row, "trait": SURVIVAL, "test": "Cox", "samples": len(times)}
            finding |= {"measure": "hazard ratio", "effect": np.exp(fit.params[0]), "p_value": fit.pvalues[0]}
            findings.append(finding | {"explained": 1 - np.exp(-2 * gain / len(times))})  # Cox and Snell's R²
    return findings
