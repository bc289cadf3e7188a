"""How often sound and faulty samples are flagged in real cohorts: ``python -m benchmarks.flags [TABLE ...]``.

Each cohort is split 20 times. A model is fitted on 70% of it, and scores the rest as one plate, as it is and with a
fault put in. A TABLE is a CSV of linear values, with a row per sample and a 0/1 ``label``.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

import involbp
from benchmarks.cohorts import real_table

RECORDED = ("leukemia_lineage", "myoblast_medium", "serum_mirna", "pancreas_mirna")
SPLITS = 20


def flagged(model, plate):
    return involbp.score_panel(model, plate, accept_unusual=True)["flag"].to_numpy() != ""


def refused(model, plate):
    try:
        involbp.score_panel(model, plate)
    except involbp.InputError:
        return True
    return False


def one_split(X, y, training, held_out, rng):
    model = involbp.fit_panel(X.iloc[training], y.iloc[training])
    plate = X.iloc[held_out]
    shifted = pd.DataFrame(np.roll(plate, 1, axis=1), plate.index, plate.columns)
    rates = {
        "Sound samples flagged": flagged(model, plate).mean(),
        "Sound plates refused": refused(model, plate),
        "Shifted plates refused": refused(model, shifted),
        "Shifted samples flagged": flagged(model, shifted).mean(),
    }
    counts = plate.to_numpy()
    if (counts == counts.round()).all():
        calls = involbp.score_panel(model, plate)["call"]
        for name, depth in (("Half", 0.5), ("Quarter", 0.25)):
            thinned = pd.DataFrame(rng.binomial(counts.astype(int), depth), plate.index, plate.columns)
            scored = involbp.score_panel(model, thinned, accept_unusual=True)
            rates[f"{name} depth: calls changed"] = np.mean(scored["call"] != calls)
            rates[f"{name} depth: flagged"] = np.mean(scored["flag"] != "")
        alone = [flagged(model, thinned.iloc[[row]]).item() for row in range(0, len(thinned), 5)]
        rates["Quarter depth: flagged if scored alone"] = np.mean(alone)
    return rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    cohorts = {name: real_table(name) for name in RECORDED}
    cohorts |= {path.stem: pd.read_csv(path, index_col=0, low_memory=False) for path in parser.parse_args().tables}
    warnings.simplefilter("ignore", involbp.OmicportWarning)
    rng = np.random.default_rng(0)
    for name, table in cohorts.items():
        if table is None:
            continue
        y = table.pop("label")
        X = table.astype(float).copy()
        splits = StratifiedShuffleSplit(SPLITS, test_size=0.3, random_state=0).split(X, y)
        rates = pd.DataFrame([one_split(X, y, *split, rng) for split in splits]).mean()
        print(f"\n{name}, {len(X):,} × {X.shape[1]:,}\n{rates.map('{:.1%}'.format).to_string()}", flush=True)


if __name__ == "__main__":
    main()
