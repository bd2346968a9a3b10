"""Multinomial logistic regression with normal priors, whose widths the evidence adjusts."""

from typing import Any, NamedTuple

import numpy as np

from silic.arrays import Floats, Integers

N_ROUNDS = 2
# The prior width of the logarithm of the inputs' common scale.
SCALE_SIGMA = 0.25
# A stated prior width counts as much as this many well-measured weights.
PRIOR_STRENGTH = 3.0
_SOLVER = {"maxiter": 100, "gtol": 1e-2, "ftol": 1e-9}


class Problem(NamedTuple):
    """Labelled people. Every weight's prior mean is zero, so with few of them the offsets stand."""

    offsets: Floats  # (people, classes)
    inputs: Any  # (people, inputs); an input has a coefficient for each class
    opinions: Floats  # (people, classes, opinions); an opinion has one slope for all classes
    labels: Integers

    def logits(self, coefficients: Floats, slopes: Floats) -> Floats:
        return linear_logits(self.offsets, self.inputs, self.opinions, coefficients, slopes)


def linear_logits(
    offsets: Floats, inputs: Any, opinions: Floats, coefficients: Floats, slopes: Floats
) -> Floats:
    return offsets + inputs @ coefficients.astype(inputs.dtype) + np.tensordot(opinions, slopes, 1)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def centred_log(probabilities: Floats) -> Floats:
    logs = np.log(np.maximum(probabilities, 1e-9))
    return logs - logs.mean(axis=-1, keepdims=True)


def one_blas_thread() -> Any:
    """A context for fits. NumPy's and SciPy's BLAS threads would spin against each other."""
    import scipy.optimize  # noqa: F401 (only a library that is loaded can be limited)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


def fit_softmax(
    problem: Problem, sigmas: Floats, slope_sigmas: Floats, n_biases: int
) -> tuple[Floats, Floats]:
    """The likeliest coefficients and slopes, given the prior widths of inputs and opinions.

    The evidence first scales the widths of all inputs after the leading `n_biases`. Then each
    width grows where the labels show a strong effect, by MacKay's updates. Neither needs a
    validation set, so the fit reads only these labels.
    """
    n_classes = problem.offsets.shape[1]
    start = np.zeros((len(sigmas), n_classes)), np.zeros(len(slope_sigmas))
    best = _solve(problem, sigmas, slope_sigmas, *start)
    own = slice(n_biases, None)
    sigmas = sigmas.copy()
    sigmas[own] *= _likeliest_scale(best.gram[own, own], best.coefficients[own], sigmas[own])
    widths, slope_widths = sigmas, slope_sigmas
    for _ in range(N_ROUNDS):
        best = _solve(problem, widths, slope_widths, best.coefficients, best.slopes)
        squares = np.square(best.coefficients).sum(axis=1)
        widths = _updated(sigmas, squares, best.measured * (n_classes - 1))
        slope_widths = _updated(slope_sigmas, best.slopes**2, best.slopes_measured)
    return best.coefficients, best.slopes


class _Solution(NamedTuple):
    coefficients: Floats
    slopes: Floats
    gram: Floats  # the log loss's curvature in the coefficients of any one class
    measured: Floats  # how far the data, not the prior, settles each input's weights: 0 to 1
    slopes_measured: Floats


def _likeliest_scale(gram: Floats, coefficients: Floats, sigmas: Floats) -> float:
    """The factor on `sigmas` with the greatest marginal likelihood, by Laplace's approximation."""
    curvatures, axes = np.linalg.eigh(gram * np.outer(sigmas, sigmas))
    curvatures = np.maximum(curvatures, 0)
    pulls = (1 + curvatures) ** 2 * np.square(axes.T @ (coefficients / sigmas[:, None])).sum(axis=1)
    logs = np.linspace(-2, 2, 161)
    variances = np.exp(2 * logs)[:, None]
    precisions = 1 + variances * curvatures
    gains = variances * pulls / precisions - (coefficients.shape[1] - 1) * np.log(precisions)
    return float(np.exp(logs[np.argmax(gains.sum(axis=1) - (logs / SCALE_SIGMA) ** 2)]))


def _updated(sigmas: Floats, squares: Floats, n_measured: Floats) -> Floats:
    return np.sqrt((squares + PRIOR_STRENGTH * sigmas**2) / (n_measured + PRIOR_STRENGTH))


def _solve(
    problem: Problem, sigmas: Floats, slope_sigmas: Floats, coefficients: Floats, slopes: Floats
) -> _Solution:
    """Improve the given weights until they are the likeliest."""
    from scipy.linalg.lapack import dtrtri
    from scipy.optimize import minimize

    inputs, opinions, labels = problem[1:]
    chances = softmax(problem.logits(coefficients, slopes))
    truth = np.eye(chances.shape[1])[labels]
    # One curvature for all classes gives a small Hessian, good enough to whiten the steps.
    curvature = (1 - np.square(chances).sum(axis=1)) / (chances.shape[1] - 1)
    weighted = inputs * np.sqrt(np.maximum(curvature, 0), dtype=inputs.dtype)[:, None]
    gram = (weighted.T @ weighted).astype(float)
    # The small part on the diagonal outweighs the rounding of single precision.
    root = np.linalg.cholesky(gram + np.diag(sigmas**-2 + 1e-4 * gram.diagonal()))
    whiten = dtrtri(root, lower=1)[0]
    slope_steps = (slope_sigmas**-2 + curvature @ np.square(opinions).sum(axis=1)) ** -0.5

    def moved(step: Floats) -> tuple[Floats, Floats]:
        first, second = np.split(step, [coefficients.size])
        shift = whiten.T @ first.reshape(coefficients.shape)
        return coefficients + shift, slopes + slope_steps * second

    def loss(step: Floats) -> tuple[float, Floats]:
        own, own_slopes = moved(step)
        chances = softmax(problem.logits(own, own_slopes))
        errors = chances - truth
        pull, slope_pull = own / sigmas[:, None] ** 2, own_slopes / slope_sigmas**2
        value = -np.log(chances[np.arange(len(labels)), labels] + 1e-300).sum()
        value += (np.vdot(own, pull) + own_slopes @ slope_pull) / 2
        pull += (errors.astype(inputs.dtype).T @ inputs).T
        slope_pull += np.tensordot(errors, opinions, 2)
        return value, np.concatenate([(whiten @ pull).ravel(), slope_steps * slope_pull])

    start = np.zeros(coefficients.size + slopes.size)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options=_SOLVER)
    measured = np.maximum(1 - np.square(whiten).sum(axis=0) / sigmas**2, 0)
    return _Solution(*moved(best.x), gram, measured, 1 - (slope_steps / slope_sigmas) ** 2)
