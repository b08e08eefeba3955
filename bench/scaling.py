"""Times each interface on a small input and on one ten times as large, and regenerates the tables
of growth in docs/. With --beside, it times the awkward inputs with an earlier command too.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from study import publish, table

Json = dict[str, Any]
INTERFACES = ["library", "`solve`", "`ask` and `tell`", "`status`", "`export gains`", "report"]


@dataclass
class Study:
    players: list[Json]
    settings: Json = field(default_factory=dict)

    def options(self) -> list[str]:
        return [word for key, value in self.settings.items() for word in (f"--{key}", str(value))]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def numbers(count: int, players: int = 2) -> list[Json]:
    return [{"actions": {"min": 0, "max": 1, "count": count}}] * players


def names(count: int) -> Json:
    return {"actions": [f"s{k}" for k in range(count)]}


def crowd(players: int, calls: int) -> Study:
    return Study([names(8) | {"count": players}], {"budget": calls, "rule": "mixed"})


GROWTH: dict[str, tuple[int, Callable[[int], Study]]] = {
    "Calls": (150, lambda n: Study(numbers(25), {"budget": n})),
    "Calls of a check": (1500, lambda n: Study(numbers(25), {"budget": n, "epsilon": 1e-5})),
    "Actions": (40, lambda n: Study(numbers(n), {"budget": 60})),
    "Very many actions": (10_000, lambda n: Study(numbers(n), {"budget": 60})),
    "Coordinates": (2, lambda n: Study([{"actions": {"min": [0] * n, "max": [1] * n}}] * 2,
                                       {"budget": 100})),
    "Players of one role": (100, lambda n: crowd(n, 200)),
    "Players without roles": (4, lambda n: Study(numbers(9, n), {"budget": 100})),
    "Equilibria": (3, lambda n: Study([names(30)] * 2,
                                      {"budget": 100_000, "epsilon": 0.2, "equilibria": n}))}


class Bench:
    """One command, in a folder of its own."""

    def __init__(self, command: Path, game: Path, folder: str) -> None:
        self.command, self.game, self.folder = command, game, Path(folder)

    def cost(self, *words: object, program: Path | None = None, feed: str = "") -> Cost:
        """Of processor time, with the little that the simulator takes."""
        (self.folder / "in").write_text(feed)
        with (self.folder / "in").open() as given, (self.folder / "out").open("w") as output:
            process = subprocess.Popen(
                [program or self.command, *map(str, words)], cwd=self.folder, stdin=given,
                stdout=output, stderr=subprocess.DEVNULL, env=os.environ | {"OMP_NUM_THREADS": "1"})
            _, status, used = os.wait4(process.pid, 0)
        if status != 0:
            raise RuntimeError(f"{words} ended with the status {status}")
        return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)

    def output(self) -> str:
        return (self.folder / "out").read_text()

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size

    def solve(self, study: Study, *words: object, pause: float = 0) -> Cost:
        (self.folder / "game.json").write_text(json.dumps({"players": study.players}))
        (self.folder / "run.jsonl").unlink(missing_ok=True)
        return self.cost("solve", "game.json", *study.options(), *words, "--",
                         self.game, "serve", "game.json", pause)

    def on_journal(self, *words: object, feed: str = "") -> Cost:
        return self.cost(*words, "--journal", "run.jsonl", feed=feed)

    def ask_and_tell(self) -> Cost:
        """Of one more call, in a search that has no target."""
        asking = self.on_journal("ask", "--budget", 10**6, "--unset", "epsilon,equilibria")
        self.cost("serve", "game.json", program=self.game, feed=self.output())
        telling = self.on_journal("tell", feed=self.output())
        return Cost(asking.seconds + telling.seconds, max(asking.megabytes, telling.megabytes))

    def interfaces(self, study: Study) -> list[Cost]:
        solving = self.solve(study, "--journal", "run.jsonl")
        library = self.cost("solve", "game.json", json.dumps(study.settings), program=self.game)
        views = [self.on_journal(*words) for words in (
            ["status"], ["export", "gains"], ["status", "--report", "run.html"])]
        return [library, solving, self.ask_and_tell(), *views]


def growth_table(bench: Bench) -> str:
    rows = []
    for name, (size, study) in GROWTH.items():
        small, large = (bench.interfaces(study(n)) for n in (size, 10 * size))
        rows.append([f"{name}, {size:,} to {10 * size:,}", *(
            f"{b.seconds:.2g} s, ×{b.seconds / a.seconds:.1f}, ×{b.megabytes / a.megabytes:.1f}"
            for a, b in zip(small, large))])
        print(rows[-1], flush=True)
    return table(["What grows", *INTERFACES], rows)


def simplex(bench: Bench) -> dict[str, float]:
    study = Study([{"actions": {"simplex": 8}}] * 2, {"budget": 200})
    return {"Two players on a simplex of 8 parts, 200 calls (s)": bench.solve(study).seconds}


def known_table(bench: Bench) -> dict[str, float]:
    draws = random.Random(0)
    payoffs = " ".join(f"{draws.random():.6f}" for _ in range(3 * 50**3))
    (bench.folder / "g.nfg").write_text(f'NFG 1 R "" {{ "a" "b" "c" }} {{ 50 50 50 }}\n{payoffs}')
    return {f"A known table of 50³ profiles, {form} (s)":
            bench.cost("solve", "g.nfg", "--rule", rule).seconds
            for form, rule in {"pure": "deviation", "mixed": "mixed"}.items()}


def many_players(bench: Bench) -> dict[str, float]:
    """The calls are the initial design's, so that the journal has no fit to reuse."""
    (bench.folder / "game.json").write_text(json.dumps({"players": numbers(5, 200)}))
    (bench.folder / "run.jsonl").unlink(missing_ok=True)
    bench.on_journal("ask", "game.json", "--count", 100)
    bench.cost("serve", "game.json", program=bench.game, feed=bench.output())
    bench.on_journal("tell", feed=bench.output())
    cost = bench.on_journal("status")
    name = "`status` for 200 players without roles, on 100 calls"
    return {f"{name} (s)": cost.seconds, f"{name} (MB)": cost.megabytes}


def many_equilibria(bench: Bench) -> dict[str, float]:
    def each_call(count: int) -> float:
        cost = bench.solve(GROWTH["Equilibria"][1](count), "--json")
        return float(1000 * cost.seconds / json.loads(bench.output())["evaluations"])

    return {f"{count} equilibria of 30² coordination (ms a call)": each_call(count)
            for count in (10, 30)}


def many_actions(bench: Bench) -> dict[str, float]:
    listed = bench.solve(Study(numbers(100_001), {"budget": 20}), "--journal", "run.jsonl")
    bench.on_journal("status", "--report", "run.html")
    continuous = bench.solve(Study([{"actions": {"min": 0, "max": 1}}] * 2, {"budget": 20}))
    return {"100,001 actions each, 20 calls (s)": listed.seconds,
            "Its report (MB)": bench.size("run.html") / 1e6,
            "The same with continuous actions (s)": continuous.seconds}


def large_crowd(bench: Bench) -> dict[str, float]:
    figures = {}
    for calls in (150, 1500):
        bench.solve(crowd(1000, calls), "--journal", "run.jsonl")
        figures[f"One `ask` for 1,000 players, at {calls:,} calls (s)"] = bench.on_journal(
            "ask", "--budget", 2000).seconds
    return figures | {"Its journal (kB a call)": bench.size("run.jsonl") / 1500 / 1000}


def many_jobs(bench: Bench) -> dict[str, float]:
    start = time.perf_counter()
    study = Study(numbers(25), {"budget": 6000, "epsilon": 1e-3, "jobs": 64})
    bench.solve(study, "--json", pause=0.05)
    busy = 0.05 * json.loads(bench.output())["evaluations"] / (time.perf_counter() - start)
    return {"64 jobs of a 50 ms simulator (busy on average)": busy}


AWKWARD = {each.__name__: each for each in (
    simplex, known_table, many_players, many_equilibria, many_actions, large_crowd, many_jobs)}


def awkward_table(benches: list[Bench], cases: list[str]) -> str:
    rows = []
    for case in cases:
        figures = [AWKWARD[case](bench) for bench in benches]
        for name in figures[0]:
            rows.append([name, *(f"{each[name]:.3g}" for each in figures)])
            print(rows[-1], flush=True)
    return table(["Input", "Now", "The last release"][:1 + len(benches)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of arise and arise_scaling")
    parser.add_argument("--beside", type=Path, metavar="ARISE", help="the last release's command")
    parser.add_argument("--only", choices=["growth", "awkward", *AWKWARD])
    options = parser.parse_args()
    commands = [options.programs / "arise", *filter(None, [options.beside])]
    with tempfile.TemporaryDirectory() as folder:
        benches = [Bench(each.resolve(), (options.programs / "arise_scaling").resolve(), folder)
                   for each in commands]
        if options.only in AWKWARD:
            awkward_table(benches, [options.only])
        if options.only in (None, "growth"):
            publish({"tenfold": growth_table(benches[0])})
        if options.only in (None, "awkward"):
            publish({"awkward": awkward_table(benches, list(AWKWARD))})


if __name__ == "__main__":
    main()
