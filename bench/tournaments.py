"""Scores mixed strategies on two measured tournaments from Google DeepMind's OpenSpiel.

SOCCER holds each of 10 agents' chance of beating each other, and a call is one coin flip. BOTS
holds ('name', 'name', score) for 43 rock-paper-scissors programs, and a call adds noise of 50.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from ast import literal_eval
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from study import figure, publish, table

Array = NDArray[np.float64]


class Tournament:
    def __init__(self, file: Path) -> None:
        self.file, text = file, file.read_text()
        self.has_coins = not text.startswith("(")
        if self.has_coins:
            self.means = np.loadtxt(file)
        else:
            rows = sorted(map(literal_eval, text.splitlines()))
            self.means = np.array([row[2] for row in rows]).reshape(round(len(rows) ** 0.5), -1)

    def play(self, a: int, b: int, draws: random.Random) -> list[float]:
        if self.has_coins:
            won = float(draws.random() < self.means[a, b])
            return [won, 1 - won]
        score = draws.gauss(self.means[a, b], 50)
        return [score, -score]

    def loss(self, first: Array, second: Array) -> float:
        return float((self.means @ second).max() - (first @ self.means).min())

    def uniform_loss(self, calls: int, seed: int) -> float:
        """Equally many calls in each cell, and the exact equilibrium of their means."""
        draws, size = random.Random(seed), len(self.means)
        seen = np.array([[np.mean([self.play(a, b, draws)[0] for _ in range(calls // size**2)])
                          for b in range(size)] for a in range(size)])
        return self.loss(maximin(seen), maximin(-seen.T))

    def solve(self, arise: str, seed: int, declared: bool, options: str) -> dict[str, float]:
        player = {"actions": [str(k) for k in range(len(self.means))], "role": "agent" * declared}
        with tempfile.NamedTemporaryFile("w") as game:
            print(json.dumps({"players": [player] * 2, "constant_sum": declared}), file=game,
                  flush=True)
            start = time.monotonic()
            result = json.loads(subprocess.check_output(
                [arise, "solve", game.name, "--mixed", "--json", "--seed", str(seed),
                 *options.split(), "--", sys.executable, __file__, "--simulate", self.file],
                env=os.environ | {"OMP_NUM_THREADS": "1"}, stderr=subprocess.DEVNULL))
        loss = self.loss(*np.array(result["strategies"]))
        return {"loss": loss, "calls": result["evaluations"], "seconds": time.monotonic() - start,
                "bound": np.nan if result["loss_bound"] is None else result["loss_bound"],
                "stopped": result["stop"] == "target_reached"}


def maximin(payoffs: Array) -> Array:
    rows, columns = payoffs.shape
    solution = linprog([0] * rows + [-1], A_ub=np.c_[-payoffs.T, np.ones(columns)],
                       b_ub=np.zeros(columns), A_eq=[[1] * rows + [0]], b_eq=[1],
                       bounds=[(0, None)] * rows + [(None, None)])
    return np.asarray(solution.x[:rows])


def main() -> None:
    if sys.argv[1:2] == ["--simulate"]:
        tournament = Tournament(Path(sys.argv[2]))
        for query in map(json.loads, sys.stdin):
            a, b = query["indices"]
            utilities = tournament.play(a, b, random.Random(query["seed"]))
            print(json.dumps({"utilities": utilities}), flush=True)
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("soccer", type=Path)
    parser.add_argument("bots", type=Path)
    parser.add_argument("arise", help="the arise command")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only-audit", action="store_true", help="leave out the table of losses")
    options = parser.parse_args()
    soccer, bots, seeds = Tournament(options.soccer), Tournament(options.bots), range(options.seeds)

    def runs(game: Tournament, declared: bool, flags: str) -> dict[str, list[float]]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            done = list(pool.map(lambda k: game.solve(options.arise, k, declared, flags), seeds))
        return {key: [each[key] for each in done] for key in done[0]}

    audited = runs(soccer, False, "--budget 20000 --epsilon 0.15")
    publish({"football audit": (
        f"A full audit of football to ε = 0.15 takes {figure(audited['calls'])} calls. Of "
        f"{len(seeds)} runs, {sum(audited['stopped'])} stopped within 20,000 calls, and "
        f"{np.greater(audited['loss'], audited['bound']).sum()} had a bound that was too low.")})
    if options.only_audit:
        return
    rows = []
    for name, game, declared, calls in [("Football", soccer, False, 20_000),
                                        ("Football, declared", soccer, True, 20_000),
                                        ("Bots", bots, False, 1849)]:
        ours = runs(game, declared, f"--budget {calls}")
        rows.append([name, f"{calls:,}", figure(ours["loss"]),
                     figure([game.uniform_loss(calls, seed) for seed in seeds]),
                     f"{max(ours['seconds']):.0f} s"])
    publish({"tournaments": table(["Game", "Calls", "Loss", "With uniform calls", "Slowest run"],
                                  rows)})


if __name__ == "__main__":
    main()
