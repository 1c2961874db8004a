"""Prints what SciPy, scikit-learn and statsmodels give for fixed inputs: test/core/audits/reference-statistics.json."""

import json

import numpy as np
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

random = np.random.default_rng(7)
changes = np.round(random.normal(3, 20, 120) + random.exponential(4, 120) - 4).tolist()
interval = stats.bootstrap([changes], np.mean, method="percentile", n_resamples=200_000, rng=random).confidence_interval
flips = stats.permutation_test([changes], np.mean, permutation_type="samples", alternative="greater", rng=random)
chances = [0.01, 0.04, 0.03, 0.005, 0.5, 0.04]


def agreement(confusion: list[int]) -> dict[str, object]:
    labels, verdicts = np.repeat([0, 0, 1, 1], confusion), np.repeat([0, 1, 0, 1], confusion)
    return {
        "confusion": confusion,
        "accuracy": metrics.accuracy_score(labels, verdicts),
        "balanced_f1": metrics.f1_score(labels, verdicts, average="macro"),
        "kappa": metrics.cohen_kappa_score(labels, verdicts),
    }


reference = {
    "changes": changes,
    "interval": [interval.low, interval.high],
    "sign_flip_normal": stats.norm.sf(np.sum(changes) / np.linalg.norm(changes)),
    "sign_flip_sampled": flips.pvalue,
    "chances": chances,
    "holm": multipletests(chances, method="holm")[1].tolist(),
    "agreements": [agreement(each) for each in ([40, 7, 12, 91], [0, 30, 0, 70], [3, 20, 25, 2], [5, 0, 0, 9])],
}
print(json.dumps(reference))
