"""Times arise beside its peers in one run, and regenerates the speed tables in docs/."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from study import publish, table

ROOT = Path(__file__).resolve().parent.parent
SIDES = (101, 1000)


def output(*command: object, feed: Any = None, threads: int = 1) -> Any:
    return json.loads(subprocess.check_output(
        [str(word) for word in command], input=json.dumps(feed).encode(),
        env=os.environ | {"OMP_NUM_THREADS": str(threads)}))


def ours(program: str, case: str, threads: int = 1) -> float:
    """The best of five, in milliseconds."""
    report = output(program, f"--benchmark_filter=^{case}$", "--benchmark_repetitions=5",
                    "--benchmark_min_time=0.2", "--benchmark_format=json", threads=threads)
    return float(min(run["real_time"] for run in report["benchmarks"][:5]))


def peer(python: str, job: str, problem: dict[str, Any]) -> dict[str, Any]:
    print(f"timing {job} on {problem['points'] ** 2:,} profiles", file=sys.stderr)
    return dict(output(python, ROOT / "bench" / "peers.py", job, feed=problem))


def bounds_time(python: str, job: str, problem: dict[str, Any]) -> float:
    """In milliseconds, after checking that the peer's bounds are ours."""
    done = peer(python, job, problem)
    for (_, *expected), *found in zip(problem["bounds"], *done["result"], strict=True):
        if not all(abs(a - b) < 1e-6 for a, b in zip(expected, found)):
            raise ValueError(f"{job} gives the bounds {found}, and arise {expected}")
    return float(done["milliseconds"])


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.3g} ms" if milliseconds < 999 else f"{milliseconds / 1000:.3g} s"


def round_table(builds: dict[str, str], peers: dict[str, str]) -> str:
    columns = []
    for side in SIDES:
        problem = output(builds["native"], "problem", side, 200)
        theirs = {f"{job}, recomputing": bounds_time(python, job, problem)
                  for job, python in peers.items()}
        fastest = min(theirs.values())
        for work, job in [("recomputing", "NumPy tables"), ("updating", "NumPy update")]:
            theirs[f"NumPy with our method, {work}"] = bounds_time(sys.executable, job, problem)
        columns.append(theirs | {
            f"arise, {work}, {build}": ours(program, f"{case}/{side}/200")
            for work, case in [("recomputing", "refit"), ("updating", "arise_round")]
            for build, program in builds.items()} | {"": fastest})
    return table(["Work", *(cell for side in SIDES for cell in (f"{side**2:,} profiles", "Ratio"))],
                 [[work, *(cell for times in columns for cell in (
                     duration(times[work]), f"{times[''] / times[work]:.3g}"))]
                  for work in columns[0] if work])


def machine_table(program: str) -> str:
    """A round counts 2Nt flops a player, a recomputation Nt², and the product is of 2Nt."""
    product = ours(program, "eigen_product")
    rows = []
    for work, case, products in [("Update", "arise_round", 2), ("Recomputation", "refit", 200)]:
        one, two = (ours(program, f"{case}/1000/200", threads) for threads in (1, 2))
        rows.append([work, f"{products * product / one:.0%}", f"{one / two:.2f}"])
    return table(["Work", "Of Eigen's product rate", "Speed-up on two threads"], rows)


def fit_table(builds: dict[str, str], botorch: str) -> str:
    rows = []
    for calls in (100, 200):
        problem = output(builds["native"], "problem", 101, calls)
        theirs = peer(botorch, "BoTorch fit", problem)
        times = [ours(program, f"plain_fit/101/{calls}") for program in builds.values()]
        rows.append([str(calls), duration(theirs["milliseconds"]), *map(duration, times),
                     f"{theirs['milliseconds'] / times[0]:.3g}",
                     f"{theirs['result']:.2f}", f"{problem['evidence']:.2f}"])
    return table(["Observations", "BoTorch", *(f"arise, {build}" for build in builds), "Ratio",
                  "Its log evidence", "Ours"], rows)


def default_fit_table(programs: list[str]) -> str:
    rows = [[str(calls), *(duration(ours(program, f"hyperparameter_fit/101/{calls}"))
                           for program in programs)] for calls in (50, 100, 200)]
    return table(["Observations", "Now", "The last release", "Version 0.1.0"][:len(rows[0])], rows)


def growth_table(program: str) -> str:
    rows = []
    for rule, players, actions, calls in [
            ("arise", 2, 101, 200), ("arise", 2, 320, 200), ("arise", 2, 1000, 200),
            ("deviation", 2, 101, 200), ("deviation", 2, 320, 200), ("deviation", 2, 1000, 200),
            ("deviation", 2, 101, 2000), ("deviation", 6, 101, 200), ("deviation", 6, 101, 2000),
            ("deviation", 6, 101, 20000), ("deviation", 20, 101, 200)]:
        run = output(program, "run", rule, players, actions, calls)
        rows.append([f"`{rule}`", f"{actions:,}^{players}", f"{calls:,}", f"{run['distinct']:,}",
                     duration(1000 * run["seconds"]), f"{run['megabytes']:.0f} MB"])
    return table(["Rule", "Profiles", "Calls", "Distinct", "Time", "Peak memory"], rows)


def compile_table() -> str:
    def seconds(source: str, flags: str = "") -> float:
        start = time.perf_counter()
        command = f"g++ -std=c++20 -O2 {flags} -Iinclude -I/usr/include/eigen3 -c {source} -o"
        subprocess.run([*command.split(), os.devnull], cwd=ROOT, check=True)
        return time.perf_counter() - start

    first = "examples/docs/first_solve.cpp"
    files = {"One Eigen Cholesky solve and product": ["bench/eigen_alone.cpp"],
             "`Arise` with a game and a kernel of one's own":
                 ["examples/docs/own_game_and_kernel.cpp"],
             "The first example, header-only": [first],
             "The same with `arise::compiled`": [first, "-DARISE_COMPILED"],
             "The engine, once": ["include/arise/engine.cpp"]}
    times = [min(seconds(*file) for _ in range(2)) for file in files.values()]
    return table(["File", "`g++ -O2`", "Ratio"],
                 [[name, f"{each:.1f} s", f"{each / times[0]:.1f}"]
                  for name, each in zip(files, times)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("native", help="arise_speed, built for this processor")
    parser.add_argument("portable", help="arise_speed, built for any")
    parser.add_argument("--botorch", metavar="PYTHON", help="an interpreter that has BoTorch")
    parser.add_argument("--beside", nargs=2, default=[], metavar=("LAST", "FIRST"),
                        help="arise_speed of the last release, and of version 0.1.0")
    options = parser.parse_args()
    builds = {"native": options.native, "portable": options.portable}
    peers = {"NumPy": sys.executable, "scikit-learn": sys.executable}
    blocks = {}
    if options.botorch:
        peers["BoTorch"] = options.botorch
        blocks["fit"] = fit_table(builds, options.botorch)
    blocks |= {"round": round_table(builds, peers), "machine": machine_table(options.native),
               "default fit": default_fit_table([options.native, *options.beside]),
               "growth": growth_table(options.native), "compile": compile_table()}
    print("\n\n".join(blocks.values()))
    publish(blocks)


if __name__ == "__main__":
    main()
