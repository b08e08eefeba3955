"""Times arise's round against NumPy recomputing the same bounds, on one thread in one run."""

import argparse
import json
import os
import subprocess
import time
from typing import Any, Callable

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np  # noqa: E402  (the thread counts are read at import)
from numpy.typing import NDArray  # noqa: E402
from scipy.linalg import solve_triangular  # noqa: E402

Array = NDArray[np.float64]
Problem = dict[str, Any]
CHUNK = 1024


def output(*command: object) -> Any:
    done = subprocess.run([str(word) for word in command], check=True, capture_output=True)
    return json.loads(done.stdout)


def numpy_bounds(problem: Problem) -> tuple[Array, Array]:
    """Each player's regression over all profiles, in chunks, and then the loss bounds."""
    side = problem["points"]
    axis = np.linspace(0, 1, side) / problem["length_scale"]
    profiles = np.stack(np.meshgrid(axis, axis, indexing="ij"), axis=-1).reshape(-1, 2)
    seen = axis[np.array(problem["indices"])]

    def kernel(points: Array) -> Array:
        exponent = points @ seen.T - (points**2).sum(1)[:, None] / 2 - (seen**2).sum(1) / 2
        return np.asarray(np.exp(exponent, out=exponent))

    lower, upper = np.zeros((2, side, side))
    for player, values in enumerate(np.array(problem["utilities"]).T):
        root = np.linalg.cholesky(kernel(seen) + problem["noise"] ** 2 * np.eye(len(seen)))
        white = solve_triangular(root, values, lower=True)
        mean, variance = np.empty((2, side * side))
        for first in range(0, side * side, CHUNK):
            part = slice(first, first + CHUNK)
            cross = solve_triangular(root, kernel(profiles[part]).T, lower=True, check_finite=False)
            mean[part] = white @ cross
            variance[part] = 1 - np.einsum("tn,tn->n", cross, cross)
        reach = np.sqrt(problem["beta"] * variance.clip(0))
        low, high = (mean - reach).reshape(side, side), (mean + reach).reshape(side, side)
        lower += low.max(player, keepdims=True) - high
        upper += high.max(player, keepdims=True) - low
    return lower.ravel(), upper.ravel()


def peer_milliseconds(peer: Callable[[Problem], tuple[Array, Array]], problem: Problem) -> float:
    """The best of three, after checking that the peer's bounds are ours."""
    times = []
    for _ in range(3):
        start = time.process_time()
        lower, upper = peer(problem)
        times.append(1000 * (time.process_time() - start))
    positions, *ours = np.array(problem["bounds"]).T
    np.testing.assert_allclose(np.array([lower, upper])[:, positions.astype(int)], ours, atol=1e-7)
    return min(times)


def our_milliseconds(program: str, case: str) -> float:
    """The best of three."""
    report = output(program, f"--benchmark_filter=^{case}$", "--benchmark_repetitions=3",
                    "--benchmark_format=json")
    return float(min(run["cpu_time"] for run in report["benchmarks"][:3]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the arise_speed executable")
    program = parser.parse_args().program
    print("| Profiles | arise round | NumPy recomputing | Ratio |\n|---|---|---|---|")
    for points in (101, 1000):
        ours = our_milliseconds(program, f"arise_round/{points}/200")
        theirs = peer_milliseconds(numpy_bounds, output(program, "problem", points, 200))
        print(f"| {points**2:,} | {ours:.3g} ms | {theirs:.0f} ms | {theirs / ours:.0f} |")
    megabytes = output(program, "memory", 1000, 200, "arise")
    print(f"\nPeak memory of 200 calls on a million profiles: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
