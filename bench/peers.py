"""Does one of arise's jobs with another library, on one thread, and prints the time and result.

usage: peers.py JOB < PROBLEM, where PROBLEM is the output of "arise_speed problem".
"""

import json
import os
import sys
import time
from typing import Any, Callable

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy as np  # noqa: E402  (the thread counts are read at import)
from numpy.typing import NDArray  # noqa: E402
from scipy.linalg import cho_solve, solve_triangular  # noqa: E402
from scipy.linalg.blas import dtrmm  # noqa: E402

Array = NDArray[np.float64]
Moments = tuple[Array, Array]
Predictor = Callable[[Array], Moments]
Job = Callable[[], Any]


class Problem:
    def __init__(self, given: dict[str, Any]) -> None:
        self.side, self.length = given["points"], given["length_scale"]
        self.noise, self.beta = given["noise"] ** 2, given["beta"]
        self.positions = np.array(given["bounds"])[:, 0].astype(int)
        self.axis = np.linspace(0, 1, self.side)
        self.profiles = self.axis[np.indices((self.side, self.side)).reshape(2, -1).T]
        self.indices = np.array(given["indices"])
        self.seen, self.utilities = self.axis[self.indices], np.array(given["utilities"]).T

    def kernel(self, a: Array, b: Array) -> Array:
        a, b = a / self.length, b / self.length
        exponent = a @ b.T - (a**2).sum(1)[:, None] / 2 - (b**2).sum(1) / 2
        return np.asarray(np.exp(exponent, out=exponent))

    def root(self, seen: Array) -> Array:
        covariance = self.kernel(seen, seen) + self.noise * np.eye(len(seen))
        return np.asarray(np.linalg.cholesky(covariance))

    def tables(self) -> list[Array]:
        return [self.kernel(self.axis[:, None], self.seen[:, [i]]) for i in (0, 1)]

    def everywhere(self, predict: Predictor, chunk: int = 1024) -> Moments:
        parts = [predict(self.profiles[k:k + chunk]) for k in range(0, self.side**2, chunk)]
        mean, variance = (np.concatenate(each).reshape(self.side, -1) for each in zip(*parts))
        return mean, variance

    def loss_bounds(self, players: list[Moments]) -> Any:
        """Over all profiles; only those to be checked are returned."""
        lower, upper = np.zeros((2, self.side, self.side))
        for player, (mean, variance) in enumerate(players):
            reach = np.sqrt(self.beta * variance.clip(0))
            low, high = mean - reach, mean + reach
            lower += low.max(player, keepdims=True) - high
            upper += high.max(player, keepdims=True) - low
        return [lower.ravel()[self.positions].tolist(), upper.ravel()[self.positions].tolist()]


def numpy_model(problem: Problem, values: Array) -> Predictor:
    seen = problem.seen[:len(values)]
    root = problem.root(seen)
    white = solve_triangular(root, values, lower=True)

    def predict(points: Array) -> Moments:
        cross = solve_triangular(root, problem.kernel(points, seen).T, lower=True,
                                 overwrite_b=True, check_finite=False)
        return white @ cross, 1 - np.einsum("tn,tn->n", cross, cross)

    return predict


def sklearn_model(problem: Problem, values: Array) -> Predictor:
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels
    model = GaussianProcessRegressor(kernels.RBF(problem.length), alpha=problem.noise,
                                     optimizer=None).fit(problem.seen, values)

    def predict(points: Array) -> Moments:
        mean, deviation = model.predict(points, return_std=True)
        return mean, deviation**2

    return predict


def botorch_process(problem: Problem, values: Array, kernel: Any, noise: float) -> Any:
    import gpytorch
    import torch
    from botorch.models import SingleTaskGP
    likelihood = gpytorch.likelihoods.GaussianLikelihood().double()
    likelihood.noise = torch.tensor(noise, dtype=torch.float64)
    return SingleTaskGP(torch.tensor(problem.seen), torch.tensor(values)[:, None],
                        likelihood=likelihood, covar_module=kernel,
                        mean_module=gpytorch.means.ZeroMean(), outcome_transform=None)


def botorch_model(problem: Problem, values: Array) -> Predictor:
    import gpytorch
    import torch
    kernel = gpytorch.kernels.RBFKernel().double()
    kernel.lengthscale = torch.tensor(problem.length, dtype=torch.float64)
    model = botorch_process(problem, values, kernel, problem.noise)

    def predict(points: Array) -> Moments:
        with torch.no_grad():
            posterior = model.posterior(torch.tensor(points))
            return posterior.mean.numpy().ravel(), posterior.variance.numpy().ravel()

    return predict


def recomputing(model: Callable[[Problem, Array], Predictor]) -> Callable[[Problem], Job]:
    return lambda problem: lambda: problem.loss_bounds(
        [problem.everywhere(model(problem, values)) for values in problem.utilities])


def numpy_tables(problem: Problem) -> Job:
    """arise's own method: the kernel is a product of one table a player, and needs no exp."""

    def moments(values: Array) -> Moments:
        inverse = solve_triangular(problem.root(problem.seen), np.eye(len(values)), lower=True)
        first, second = problem.tables()
        variance = np.ones((problem.side, problem.side))
        for row, factor in zip(variance, first):
            white = dtrmm(1, inverse, (second * factor).T, lower=True, overwrite_b=True)
            row -= np.einsum("tn,tn->n", white, white)
        return (first * (inverse.T @ (inverse @ values))) @ second.T, variance

    return lambda: problem.loss_bounds([moments(values) for values in problem.utilities])


def numpy_update(problem: Problem) -> Job:
    """arise's own update: the last observation changes the values by rank one, through tables."""
    before = [problem.everywhere(numpy_model(problem, each[:-1])) for each in problem.utilities]
    root = problem.root(problem.seen[:-1])
    first, second = problem.tables()
    latest = tuple(problem.indices[-1])

    def update(mean: Array, variance: Array, value: float) -> Moments:
        cross = problem.kernel(problem.seen[:-1], problem.seen[-1:]).ravel()
        change = (first * np.append(-cho_solve((root, True), cross), 1)) @ second.T
        spread = variance[latest] + problem.noise
        return mean + (value - mean[latest]) / spread * change, variance - change**2 / spread

    return lambda: problem.loss_bounds(
        [update(*moments, values[-1]) for moments, values in zip(before, problem.utilities)])


def botorch_fit(problem: Problem) -> Job:
    """The first player's log evidence, by maximum likelihood from arise's starting point."""
    import gpytorch
    from botorch.fit import fit_gpytorch_mll
    values = problem.utilities[0]

    def fit() -> float:
        kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=2)).double()
        kernel.base_kernel.lengthscale, kernel.outputscale = problem.length, 1.0
        model = botorch_process(problem, (values - values.mean()) / values.std(), kernel, 0.01)
        evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
        fit_gpytorch_mll(evidence).train()
        each = evidence(model(*model.train_inputs), model.train_targets).item()
        return float(len(values) * (each - np.log(values.std())))

    return fit


JOBS = {"NumPy": recomputing(numpy_model), "scikit-learn": recomputing(sklearn_model),
        "BoTorch": recomputing(botorch_model), "NumPy tables": numpy_tables,
        "NumPy update": numpy_update, "BoTorch fit": botorch_fit}


def main() -> None:
    job = JOBS[sys.argv[1]](Problem(json.load(sys.stdin)))
    times: list[float] = []
    while len(times) < 2 or (sum(times) < 5 and len(times) < 20):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    json.dump({"milliseconds": 1000 * min(times), "result": result}, sys.stdout)


if __name__ == "__main__":
    main()
