"""Scores rules on measured data: cdasim/data_game.json from the egtaonline/quiesce project.

usage: double_auction.py DATA ARISE [SEEDS]. Each call draws one of the file's payoff samples, and
the loss is against the file's means.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

from study import figure, publish, table

Counts = frozenset[tuple[str, int]]


class Auction:
    def __init__(self, file: str) -> None:
        self.samples: dict[Counts, dict[str, list[float]]] = {}
        strategies: dict[str, set[str]] = {}
        profiles = json.loads(Path(file).read_text())["profiles"]
        for profile in profiles:
            rows = [row for role in profile.values() for row in role]
            counts = frozenset((name, count) for name, count, _ in rows)
            self.samples[counts] = {name: payoffs for name, _, payoffs in rows}
            for role, played in profile.items():
                strategies.setdefault(role, set()).update(name for name, _, _ in played)
        self.roles = [role for role, rows in profiles[0].items() for row in rows
                      for _ in range(row[1])]
        self.choices = [sorted(strategies[role]) for role in self.roles]

    def game(self) -> str:
        """A strategy's name ends with its bid shading."""
        return json.dumps({"players": [
            {"role": role, "actions": [float(name.split("_")[1]) for name in names]}
            for role, names in zip(self.roles, self.choices)]})

    def payoffs(self, indices: list[int]) -> list[list[float]]:
        names = [choices[index] for choices, index in zip(self.choices, indices)]
        return [self.samples[frozenset(Counter(names).items())][name] for name in names]

    def loss(self, indices: list[int]) -> float:
        def utility(player: int, action: int) -> float:
            return mean(self.payoffs([*indices[:player], action, *indices[player + 1:]])[player])

        return sum(max(utility(i, a) for a in range(len(self.choices[i]))) - utility(i, own)
                   for i, own in enumerate(indices))


def main() -> None:
    data, program, *rest = sys.argv[1:]
    auction = Auction(data)
    if program == "simulate":
        for query in map(json.loads, sys.stdin):
            payoffs = auction.payoffs(query["indices"])
            draw = random.Random(query["seed"]).randrange(len(payoffs[0]))
            print(json.dumps({"utilities": [each[draw] for each in payoffs]}), flush=True)
        return
    with tempfile.NamedTemporaryFile("w") as game, ThreadPoolExecutor(os.cpu_count()) as pool:
        print(auction.game(), file=game, flush=True)

        def trial(rule: str, seed: int) -> float:
            command = [program, "solve", game.name, "--budget", "1000", "--rule", rule, "--json",
                       "--seed", str(seed), "--", sys.executable, __file__, data, "simulate"]
            done = subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True,
                                  capture_output=True)
            return auction.loss(json.loads(done.stdout)["indices"])

        seeds = range(int(rest[0]) if rest else 20)
        rows = [[f"`{rule}`", figure(list(pool.map(trial, [rule] * len(seeds), seeds)))]
                for rule in ("deviation", "random")]
    publish({"double auction": table(["Rule", "Loss"], rows)})


if __name__ == "__main__":
    main()
