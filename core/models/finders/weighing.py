"""What true and false training pairs say of each rule, and of any other features."""

import numpy as np
from scipy import optimize, sparse, special

from ...graph.facts import Floats, Mask
from .task import FALSE_TAILS

_DOUBT = 5  # false pairs that every rule is taken to connect, so that 1 of 1 is no certainty
_PENALTY = 1.0
BASE_RATE = 1 / (1 + FALSE_TAILS)  # the score of a pair with no evidence
NOT_FOUND = -1.0


def confidences(connected: Mask, true: Mask) -> Floats:
    """Each rule's share [m] of true pairs, among the pairs [n, m] that it connects and no surer rule does.

    Without that last condition, a vague rule would take credit for the pairs that a sure one explains.
    """
    connected = np.ascontiguousarray(connected)
    hits, tries = np.count_nonzero(connected[true], axis=0), np.count_nonzero(connected, axis=0)
    weights, unexplained = np.full(len(hits), NOT_FOUND), np.arange(len(true))
    for _ in weights:
        confidence = np.where(weights == NOT_FOUND, hits / (tries + _DOUBT), NOT_FOUND)
        surest = confidence.argmax()
        weights[surest], taken = confidence[surest], connected[unexplained, surest]
        explained, unexplained = unexplained[taken], unexplained[~taken]
        hits = hits - np.count_nonzero(connected[explained[true[explained]]], axis=0)
        tries = tries - np.count_nonzero(connected[explained], axis=0)
    return weights


def logistic_regression(features: Mask | Floats, label: Mask, offset: Floats | float = 0.0) -> Floats:
    """The intercept and the coefficients [1 + m] that features [n, m] add to log-odds `offset`, with an L2 penalty."""
    table = sparse.csr_array(features).astype(np.float64)
    columns = table.T

    def loss(parameters: Floats) -> tuple[float, Floats]:
        odds = table @ parameters[1:] + parameters[0] + offset
        error = special.expit(odds) - label
        value = (np.logaddexp(0, odds) - label * odds).sum() + _PENALTY / 2 * parameters @ parameters
        return value, np.append(error.sum(), columns @ error) + _PENALTY * parameters

    start = np.zeros(features.shape[1] + 1)
    return np.asarray(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 50}).x)
