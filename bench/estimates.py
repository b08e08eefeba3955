"""Measures `analyse` and the search for several mixed equilibria, and regenerates their tables.

The table of win rates has a row of numbers on each line. Given --serve, this is the simulator.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
from study import publish, table

Matrix = list[list[float]]


def random_matrix(size: int, seed: int) -> Matrix:
    draws = random.Random(seed)
    return [[draws.random() for _ in range(size)] for _ in range(size)]


def serve(seed: int) -> None:
    paid = random_matrix(20, seed)
    for query in map(json.loads, sys.stdin):
        a, b = query["indices"]
        noise = random.Random(f"{query['seed']} {a} {b}")
        utilities = [each + noise.gauss(0, 0.1) for each in (paid[a][b], paid[b][a])]
        print(json.dumps({"id": query["id"], "utilities": utilities}), flush=True)


def as_csv(paid: Matrix) -> str:
    names = [f"s{k}" for k in range(len(paid))]
    rows = [["", *names], *([name, *map(str, row)] for name, row in zip(names, paid))]
    return "\n".join(map(",".join, rows))


def output(program: Path, file: str, content: str, *words: object) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, file).write_text(content)
        return json.loads(subprocess.check_output(
            [str(program), str(words[0]), file, "--json", *map(str, words[1:])], cwd=folder,
            stderr=subprocess.DEVNULL))


def time_table(program: Path) -> str:
    def cell(size: int, is_shared: bool) -> str:
        runs = []
        for seed in range(5):
            paid = random_matrix(size, seed)
            others = zip(sum(paid, []), sum(random_matrix(size, seed + 100), []))
            nfg = f'NFG 1 R "" {{ "a" "b" }} {{ {size} {size} }}\n' + " ".join(
                f"{a} {b}" for a, b in others)
            start = time.perf_counter()
            found = output(program, *(("t.csv", as_csv(paid)) if is_shared else ("t.nfg", nfg)),
                           "analyse")
            runs.append((time.perf_counter() - start, found["complete"]))
        return f"{median(run[0] for run in runs):.2g} s, {sum(run[1] for run in runs)} complete"

    sizes = [10, 20, 25, 40, 50, 100]
    return table(["Strategies each", *map(str, sizes)], [
        [name, *(cell(size, is_shared) for size in sizes)]
        for name, is_shared in [("One role", True), ("Two roles", False)]])


def coverage_table(program: Path, rates: Matrix) -> str:
    truth = output(program, "t.csv", as_csv(rates), "analyse")["equilibria"][0]["strategies"][0]
    pairs = [(a, b) for b in range(len(rates)) for a in range(b)]
    rows = []
    for matches in (100, 1000, 10_000):
        draws = np.random.default_rng(matches)
        covered, widths = [], []
        for _ in range(100):
            wins = [draws.binomial(matches, rates[a][b]) for a, b in pairs]
            counts = "a,b,wins,losses\n" + "".join(
                f"s{a},s{b},{won},{matches - won}\n" for (a, b), won in zip(pairs, wins))
            found = output(program, "t.csv", counts, "analyse")["equilibria"][0]["intervals"][0]
            covered += [lower <= p <= upper for p, (lower, upper) in zip(truth, found) if p > 0]
            widths += [upper - lower for p, (lower, upper) in zip(truth, found) if p > 0]
        rows.append([f"{matches:,}", f"{mean(covered):.0%}", f"{median(widths):.2f}"])
    return table(["Matches a pair", "Intervals that hold", "Median width"], rows)


def mixture_table(programs: list[Path]) -> str:
    def regret(paid: Matrix, p: list[float]) -> float:
        utilities = [sum(u * q for u, q in zip(row, p)) for row in paid]
        return max(utilities) - sum(u * q for u, q in zip(utilities, p))

    def nearest(true: Matrix, p: list[float]) -> int | None:
        gaps = [max(abs(a - b) for a, b in zip(p, q)) for q in true]
        return gaps.index(min(gaps)) if min(gaps) <= 0.1 else None

    game = json.dumps({"players": [{"count": 2, "actions": [f"s{k}" for k in range(20)]}]})
    rows: list[list[str]] = []
    for seed in range(1000):
        paid = random_matrix(20, seed)
        true = [each["strategies"][0]
                for each in output(programs[0], "t.csv", as_csv(paid), "analyse")["equilibria"]]
        if len(true) < 5:
            continue
        rows.append([str(len(true))])
        for program in programs:
            found = output(program, "game.json", game, "solve", "--mixed", "--regret", 0.05,
                           "--equilibria", 10, "--budget", 20_000, "--seed", seed, "--",
                           sys.executable, Path(__file__).resolve(), "--serve", seed)["equilibria"]
            false = sum(regret(paid, each["strategies"][0]) > 0.05 for each in found)
            met = {nearest(true, each["strategies"][0]) for each in found} - {None}
            rows[-1].append(f"{len(found)}, {len(met)}, {false}")
        print(rows[-1], flush=True)
        if len(rows) == 6:
            break
    return table(["Its equilibria", "Now", "The last release"][:len(rows[0])], rows)


def main() -> None:
    if sys.argv[1:2] == ["--serve"]:
        return serve(int(sys.argv[2]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the arise command")
    parser.add_argument("--beside", type=Path, metavar="ARISE", help="the last release's command")
    parser.add_argument("--rates", type=Path, help="a table of win rates, for the intervals")
    parser.add_argument("--only", choices=["time", "coverage", "mixtures"])
    options = parser.parse_args()
    programs = [each.resolve() for each in (options.program, options.beside) if each]
    if options.only in (None, "time"):
        publish({"analyse time": time_table(programs[0])})
    if options.only in (None, "coverage") and options.rates:
        rates = [list(map(float, line.split())) for line in options.rates.read_text().splitlines()]
        publish({"analyse coverage": coverage_table(programs[0], rates)})
    if options.only in (None, "mixtures"):
        publish({"many mixtures": mixture_table(programs)})


if __name__ == "__main__":
    main()
