"""Writes the JSON files beside it, which the C++ tests compare with. Needs scikit-learn.

Everything is computed from its definition, by methods that the library does not use.
"""

import json
from collections.abc import Callable, Sequence
from itertools import permutations, product
from math import factorial, pi
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, HalfspaceIntersection
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

Array = NDArray[np.float64]
Json = dict[str, Any]
# A profile has a row of coordinates for each player; a formula gives their utilities.
Formula = Callable[[Array], Any]
Game = tuple[list[Array], Formula]

SOURCE = "generate.py; zero prior mean, no scaling, fixed hyperparameters, no noise in deviations"
REACH = np.array([[0, 0, 0.48, 0, 0.22, 0.53, 0.05, 0.5, 0, 0.31, 0, 0],
                  [0, 0, 0, 0.35, 0.6, 0.49, 0.39, 0.59, 0, 0.14, 0, 0.07],
                  [0, 0, 0.31, 0, 0, 0, 0, 0.19, 0.06, 0, 0, 0.16],
                  [0, 0, 0, 0.13, 0.2, 0.53, 0.33, 0, 0.4, 0, 0.1, 0]])
ROUGH = np.random.default_rng(3).random((2, 12, 12))


def regression() -> Json:
    random = np.random.default_rng(1)
    x, at = random.random((12, 3)).round(3), random.random((6, 3)).round(3)
    y = (np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2]).round(3)
    lengths, signal, noise = [0.4, 0.9, 1.7], 1.3, 0.01
    out: Json = {"source": SOURCE,
                 "gradient_order": "log signal_variance, log length_scales, log noise_variance",
                 "x": x, "y": y, "at": at, "length_scales": lengths, "signal_variance": signal,
                 "noise_variance": noise}
    shapes = {"squared_exponential": RBF(lengths), "matern12": Matern(lengths, nu=0.5),
              "matern32": Matern(lengths, nu=1.5), "matern52": Matern(lengths, nu=2.5)}
    for name, shape in shapes.items():
        kernel = ConstantKernel(signal) * shape + WhiteKernel(noise)
        model = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(x, y)
        mean, covariance = model.predict(at, return_cov=True)
        evidence, gradient = model.log_marginal_likelihood(kernel.theta, eval_gradient=True)
        out[name] = {"mean": mean, "covariance": covariance - noise * np.eye(len(at)),
                     "log_marginal_likelihood": evidence, "gradient": gradient}
    return out


def summed_gains(reached: Array, own: Array, within: Any = True) -> Any:
    """Σ_i [max_a reached_i(a, x_-i) - own_i(x)], where axis 0 is the player."""
    return sum(np.where(within, reached[i], -np.inf).max(axis=i, keepdims=True) - own[i]
               for i in range(len(own)))


def arise_round() -> Json:
    """One round of Algorithm 1, for three players."""
    random = np.random.default_rng(1)
    counts, lengths, noise, beta = (4, 3, 5), [0.8, 1.0, 0.7], 0.0004, 4
    actions = [np.linspace(0, 1, count) for count in counts]
    indices, points = np.array(list(np.ndindex(*counts))), np.array(list(product(*actions)))
    seen = random.choice(len(points), 30, replace=False)
    x = points[seen]
    y = (-(x - 0.3 - 0.4 * np.roll(x, 1, axis=1)) ** 2 + random.normal(0, 0.02, x.shape)).round(3)
    model = GaussianProcessRegressor(RBF(lengths), alpha=noise, optimizer=None)
    mean, deviation = np.swapaxes(
        [model.fit(x, own).predict(points, return_std=True) for own in y.T], 0, 1)
    lower, upper = ((mean + z * beta ** 0.5 * deviation).reshape(3, *counts) for z in (-1, 1))
    ucb, lcb = summed_gains(upper, lower), summed_gains(lower, upper)
    region = lcb <= min(ucb.min(), 0)
    alpha = summed_gains(upper, lower, region)[region] - summed_gains(lower, upper, region)[region]
    members = np.argwhere(region)
    assert 1 < len(members) < len(points) / 2, "the region must filter, or it tests nothing"
    return {"source": SOURCE, "kernel": "squared exponential, signal variance 1",
            "length_scales": lengths, "noise_variance": noise, "beta": beta, "actions": actions,
            "observed": indices[seen], "utilities": y, "mean": mean, "deviation": deviation,
            "ucb_f": ucb.ravel(), "lcb_f": lcb.ravel(), "region": members,
            "acquisition_on_region": alpha, "query": members[alpha.argmax()],
            "output": members[lcb[region].argmin()]}


def numbers(first: float, last: float, count: int) -> Array:
    return np.linspace(first, last, count).reshape(-1, 1)


def duel(actions: Array, formula: Callable[[float, float], Sequence[float]]) -> Game:
    return [actions, actions], lambda x: formula(x[0, 0], x[1, 0])


def rock_paper_scissors(resolution: int) -> Game:
    mixtures = np.array([each for each in product(range(resolution + 1), repeat=3)
                         if sum(each) == resolution]) / resolution
    score = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
    return [mixtures] * 2, lambda x: [x[0] @ score @ x[1], x[1] @ score @ x[0]]


def hotelling(players: int, side: int) -> Game:
    def share(own: Array, x: Array) -> float:
        rivals = [site for site in x if (site != own).any()]
        walls = [[-1, 0, 0], [0, -1, 0], [1, 0, -1], [0, 1, -1]]
        borders = [[*(site - own), (own @ own - site @ site) / 2] for site in rivals]
        cell = HalfspaceIntersection(np.array(walls + borders, float), own.clip(0.01, 0.99))
        return float(ConvexHull(cell.intersections).volume) / (players - len(rivals))

    sites = np.array(list(product(np.linspace(0, 1, side), repeat=2)))
    return [sites] * players, lambda x: [share(own, x) for own in x]


def budget_allocation(players: int, total: int) -> Game:
    def customers(x: Array) -> Any:
        missed = ((1 - REACH) ** x[:, :, None]).prod(axis=1)
        won = np.zeros(players)
        for order in permutations(range(players)):
            left = np.ones(REACH.shape[1])
            for i in order:
                won[i] += left @ (1 - missed[i])
                left *= missed[i]
        return won / factorial(players)

    plans = np.array(list(np.ndindex(4, 3, 4, 3)), float)
    return [plans[plans @ [1, 2, 1, 2] <= total]] * players, customers


def p1(x: Array) -> list[float]:
    """Problem P1 of Picheny, Binois and Habbal (2019), negated."""
    a, b = x[:, 0]
    wave = (1 - 1 / (8 * pi)) * np.cos(a) + 1
    bend = b - 5.1 * a ** 2 / (4 * pi ** 2) - 6
    return [-(bend + 5 * a / pi) ** 2 - 10 * wave,
            ((10.5 - a) * (a + 5.5) * (b + 0.5)) ** 0.5 + bend ** 2 / 30 + wave / 3]


def above(a: float, b: float) -> float:
    return float(np.sign(a - b) + 1) / 2


def tullock(a: float, b: float) -> list[float]:
    return [a / (a + b) - a, 0.6 * b / (a + b) - b] if a + b else [0.5, 0.3]


def games() -> dict[str, Game]:
    """The games of examples/support/suite.cpp."""
    quantities = numbers(0, 0.8, 41)
    return {
        "saddle": duel(numbers(0, 1, 101), lambda a, b: [
            (b - 0.5) ** 2 - (a - 0.5) ** 2, (a - 0.5) ** 2 - (b - 0.5) ** 2]),
        "rps": rock_paper_scissors(12),
        "rps10": rock_paper_scissors(10),
        "hotelling2": hotelling(2, 11),
        "hotelling3": hotelling(3, 5),
        "budget2": budget_allocation(2, 6),
        "budget3": budget_allocation(3, 4),
        "p1": ([numbers(-5, 10, 31), numbers(0, 15, 31)], p1),
        "cournot3": ([numbers(0, 0.5, 21)] * 3,
                     lambda x: x[:, 0] * (max(1 - x.sum(), 0) - np.array([0.1, 0.15, 0.25]))),
        "tullock": duel(quantities, tullock),
        "bertrand": duel(numbers(0, 1, 31), lambda a, b: [
            above(b, a) * (a - 0.2) * (1 - a), above(a, b) * (b - 0.2) * (1 - b)]),
        "traveller": duel(numbers(2, 50, 49), lambda a, b: [
            min(a, b) + 3 * np.sign(b - a), min(a, b) + 3 * np.sign(a - b)]),
        "auction": duel(numbers(0, 1, 41), lambda a, b: [
            above(a, b) * (1 - a), above(b, a) * (0.7 - b)]),
        "entry": duel(quantities, lambda a, b: [
            a * (1 - a - b) - 0.03 * (a > 0), b * (0.9 - a - b) - 0.11 * (b > 0)]),
        "truckload": duel(quantities, lambda a, b: [
            a * (1 - a - b), b * (0.9 - a - b) + 0.05 * (round(b, 9) == 0.16)])}


def summary(actions: list[Array], formula: Formula) -> Json:
    """The losses of all profiles, and in full the best profile and five others."""
    counts = [len(own) for own in actions]
    profiles = np.array(list(product(*actions)))
    utilities = np.array([formula(x) for x in profiles])
    tables = utilities.T.reshape(len(counts), *counts)
    loss = summed_gains(tables, tables).ravel()
    best = np.flatnonzero(loss < loss.min() + 1e-9)
    shown = [best[0], *np.random.default_rng(1).choice(len(loss), 5, replace=False)]
    return {"action_counts": counts, "least_loss": loss.min(), "minimisers": len(best),
            "mean_loss": loss.mean(),
            "samples": [{"actions": profiles[k], "utilities": utilities[k], "loss": loss[k]}
                        for k in shown]}


def write(name: str, content: Json) -> None:
    """One line a key, so that a diff shows what changed."""
    lines = [f' "{key}": {json.dumps(value, default=lambda array: array.tolist())}'
             for key, value in content.items()]
    Path(__file__).with_name(f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    write("regression", regression())
    write("arise_round", arise_round())
    write("games", {"source": "generate.py, by enumeration; no noise",
                    "rough": {"utilities": ROUGH},
                    **{name: summary(*game) for name, game in games().items()}})


if __name__ == "__main__":
    main()
