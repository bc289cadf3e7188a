"""What the safeguards and a paper's figures cost, beside the same work without them."""

from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import involbp
from benchmarks.harness import Row, call_cost, seconds
from omicport.reports import save_validation, validation_report

SIZES = [(80, 60), (356, 2_584), (3_560, 2_584)]


def cohort(samples, features, seed):
    y = np.arange(samples) % 2
    logs = np.linspace(0, 10, features) + np.random.default_rng(seed).normal(0, 0.5, (samples, features))
    logs[y == 1, ::3] += 0.2
    return pd.DataFrame(np.exp(logs)).add_prefix("f"), y


def rows(quick):
    for samples, features in SIZES[:1] if quick else SIZES:
        X, y = cohort(samples, features, seed=0)
        rng = np.random.default_rng(0)
        annotations = pd.DataFrame({levels: rng.integers(0, levels, samples) for levels in (2, 3, 5, 40, samples)})
        model = involbp.fit_panel(X, y)
        validate = partial(involbp.validate, X, y, repeats=2)
        result = validate()
        with TemporaryDirectory() as folder:
            fit = ("`fit_inv_olbp`", seconds(partial(involbp.fit_inv_olbp, X, y)))
            score = ("`score_inv_olbp`", seconds(partial(involbp.score_inv_olbp, model, X)))
            plain = ("the same without", seconds(validate))
            report = ("`validation_report`", seconds(partial(validation_report, result)))
            jobs = [
                ("`fit_panel`", partial(involbp.fit_panel, X, y), fit, 0.1),
                ("`score_panel`", partial(involbp.score_panel, model, X), score, 0.1),
                ("`validate`, 5 annotations", partial(validate, annotations=annotations), plain, 0.5),
                ("`validate`, Youden's threshold", partial(validate, threshold="youden"), plain, 0.8),
                ("`validate`, external", partial(validate, external=cohort(samples, features, seed=1)), plain, 0.4),
                ("`save_validation`", partial(save_validation, result, folder), report, 0.3),
            ]
            for job, call, baseline, target in jobs:
                yield Row(job, f"{samples:,} × {features:,}", call_cost(call), *baseline, X.to_numpy().nbytes, target)
