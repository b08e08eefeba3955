"""Runs the accuracy studies, writes their CSV, and regenerates the tables and picture in docs/."""

import argparse
import csv
import os
import re
import subprocess
from ast import literal_eval
from collections import defaultdict
from math import dist, inf, sqrt
from pathlib import Path
from statistics import mean, median, stdev

DOCS = Path(__file__).resolve().parent.parent / "docs"
PUBLISHED = ["saddle", "rps", "hotelling2", "budget2"]
GAMES = PUBLISHED + ["rps10", "hotelling3", "budget3", "p1", "cournot3", "tullock", "bertrand",
                     "rough", "traveller", "auction", "entry", "truckload"]
RULES = ["deviation", "arise", "arise-global", "prediction", "uncertainty", "epsilon-greedy",
         "ucb-pne", "probability", "random"]
REACH = {"saddle-continuous": 40, "saddle-plane": 120, "p1-continuous": 30, "hotelling3-role": 50,
         "budget3-role": 50, "cournot6": 200, "cournot20": 200}
MIXED = ["rps3", "all-pay", "pennies3", "volunteer", "rough", "bertrand", "truckload"]
MARKETS = ["newsvendor", "sealed", "merit", "scarcity", "sealed8"]
TRAPS = ["clean", "cancelling", "sparse", "loud", "skewed", "jackpot10", "jackpot50", "ties",
         "censored", "outage", "flaky", "uneven_role", "constant_player",
         "stated_variances", "bad_result", "zeros", "penalty", "binding_penalty", "infeasible",
         "tender", "skewed_days", "one_replicate", "coin", "half_seeded", "sometimes_infeasible",
         "bad_days", "drift"]
SLOW_TRAPS = ["spike", "cliff"]
CROWDS = ["crowd12", "crowd100", "crowd33x2"]
P1_EQUILIBRIUM = (-3.786, 15)
CURVE = [10, 15, 20, 30, 50, 70, 100]
PROGRAM_BETA = 4  # what the authors' program runs, and our default

Row = dict[str, str]
Losses = dict[tuple[str, str, int], list[float]]


class Trials:
    """The output of arise_trials, kept as one CSV file for each study and game."""

    def __init__(self, program: Path, folder: Path, reuse: bool) -> None:
        self.program, self.folder, self.reuse = program, folder, reuse
        folder.mkdir(parents=True, exist_ok=True)

    def rows(self, study: str, game: str, **options: object) -> list[Row]:
        file = self.folder / f"{study}-{game}.csv"
        if not (self.reuse and file.exists()):
            print(f"writing {file}", flush=True)
            command = [str(self.program), "--games", game]
            for option, value in options.items():
                words = value if isinstance(value, list) else [value]
                command += [f"--{option}", ",".join(map(str, words))]
            one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
            file.write_bytes(subprocess.check_output(command, env=one_thread))
        with file.open(newline="") as lines:
            return list(csv.DictReader(lines))


def error(values: list[float]) -> float:
    return stdev(values) / sqrt(len(values))


def figure(values: list[float]) -> str:
    centre, spread = (round(value, 10) for value in (mean(values), error(values)))
    if centre >= 999 or spread >= 9.5:
        return f"{centre:,.0f} ± {spread:,.0f}"
    return f"{centre:.{2 if centre < 1 else 3}g} ± {spread:.1g}" if spread else f"{centre:.3g}"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def publish(blocks: dict[str, str]) -> None:
    """Replaces the benchmark page's marked blocks."""
    page = DOCS / "benchmarks.md"
    for name, content in blocks.items():
        text, found = re.subn(f"<!-- {name} -->.*?<!-- end -->",
                              f"<!-- {name} -->\n{content}\n<!-- end -->", page.read_text(),
                              flags=re.DOTALL)
        if not found:
            raise ValueError(f"{page} has no block '{name}'")
        page.write_text(text)


def by_cell(rows: list[Row]) -> Losses:
    """Each list is in the order of the seeds, so two rules' lists are paired."""
    losses: Losses = defaultdict(list)
    for row in rows:
        losses[row["game"], row["rule"], int(row["calls"])].append(float(row["loss"]))
    return losses


def rivals_ahead(losses: Losses) -> str:
    rows = []
    for game in GAMES:
        for rule in RULES[1:]:
            pairs = zip(losses[game, "deviation", 100], losses[game, rule, 100])
            lead = [ours - theirs for ours, theirs in pairs]
            if mean(lead) > 1e-9:
                rows.append([f"`{game}`", f"`{rule}`", f"{mean(lead):.2g}",
                             f"{mean(lead) / error(lead):.1f}"])
    return table(["Game", "Rival", "Its lead in loss", "In paired standard errors"], rows)


def draw_curves(losses: Losses, floor: float = 1e-4) -> None:
    script = ["set terminal pngcairo size 1100,820 font ',10' noenhanced",
              "set multiplot layout 2,2 margins 0.08,0.98,0.15,0.95 spacing 0.08,0.11",
              "set logscale y; set grid; set xrange [10:100]; set format y '%g'",
              "set xlabel 'simulator calls'; set ylabel 'true loss of the answer'",
              "set key at screen 0.5,0.01 center bottom horizontal maxcols 5",
              "set style fill transparent solid 0.14 noborder"]
    colours = ["#000000", "#d55e00", "#e69f00", "#56b4e9", "#009e73", "#8c6d31", "#0072b2",
               "#cc79a7", "#999999"]
    for game in PUBLISHED:
        layers = []
        for k, rule in reversed(list(enumerate(RULES))):
            script.append(f"$rule{k} << END")
            for calls in CURVE:
                values = losses[game, rule, calls]
                band = (max(mean(values) + z * error(values), floor) for z in (0, -1, 1))
                script.append(" ".join(map(str, [calls, *band])))
            script.append("END")
            title = f"title '{rule}'" if game == PUBLISHED[0] else "notitle"
            colour = f"lc rgb '{colours[k]}'"
            layers += [f"$rule{k} using 1:3:4 with filledcurves {colour} notitle",
                       f"$rule{k} with lines lw {3 if k < 2 else 1.3} {colour} {title}"]
        script += [f"set title '{game}'; set yrange [{0.8 * floor}:*]", "plot " + ", ".join(layers)]
    picture = subprocess.check_output(["gnuplot", "-d"], input="\n".join(script).encode())
    (DOCS / "pictures" / "loss.png").write_bytes(picture)


def loss_marks(game: str) -> list[int]:
    return CURVE if game in PUBLISHED else [50, 100]


def take_better_beta(trials: Trials, losses: Losses) -> dict[tuple[str, int], int]:
    """Gives `arise` the paper's β wherever its mean loss is lower, and returns the β of each."""
    betas = {}
    for game in GAMES:
        beta = 1 if game.startswith("hotelling") else 2
        paper = by_cell(trials.rows(f"loss-beta{beta}", game, rules="arise", beta=beta, seeds=20,
                                    calls=loss_marks(game)))
        for calls in loss_marks(game):
            cell = game, "arise", calls
            betas[game, calls] = PROGRAM_BETA
            if mean(paper[cell]) < mean(losses[cell]):
                losses[cell], betas[game, calls] = paper[cell], beta
    return betas


def loss_study(trials: Trials) -> dict[str, str]:
    rows = [row for game in GAMES for row in trials.rows(
        "loss", game, rules=RULES, beta=PROGRAM_BETA, seeds=20, calls=loss_marks(game))]
    losses = by_cell(rows)
    betas = take_better_beta(trials, losses)
    draw_curves(losses)

    def cell(game: str, rule: str, calls: int) -> str:
        note = f" (β = {betas[game, calls]})" if rule == "arise" else ""
        return figure(losses[game, rule, calls]) + note

    tables = {f"loss at {calls}": table(
        ["Game", *(f"`{rule}`" for rule in RULES)],
        [[f"`{game}`", *(cell(game, rule, calls) for rule in RULES)] for game in GAMES])
        for calls in (50, 100)}
    ours = [row for row in rows if row["rule"] == "deviation" and row["calls"] == "100"]
    wrong = [row["game"] for row in ours if float(row["loss"]) > float(row["model_upper"]) + 1e-9]
    where = ", ".join(f"`{game}` {wrong.count(game)}" for game in GAMES if game in wrong)
    marks = [10, 12, 13, 14, 15, 20]
    early = by_cell(trials.rows("early", "p1", seeds=100, calls=marks))
    exact = [mean(loss < 1e-9 for loss in early["p1", "deviation", calls]) for calls in marks]
    return tables | {
        "rivals ahead": rivals_ahead(losses),
        "model wrong": f"The true loss was above the model's interval in {len(wrong)} of "
                       f"{len(ours)} runs of 100 calls: {where}.",
        "p1": table(["Calls", *map(str, marks)], [["Exact", *(f"{x:.0%}" for x in exact)]])}


def has_stopped(row: Row) -> bool:
    return row["stop"].startswith("target_reached")


def stop_cells(rows: list[Row]) -> list[str]:
    """Median calls, then counts of stops, of false stops, and of bounds below the loss."""
    stopped = [row for row in rows if has_stopped(row)]
    calls = median(int(row["calls"]) if has_stopped(row) else inf for row in rows)
    false = sum(float(row["loss"]) > float(row["epsilon"]) + 1e-9 for row in stopped)
    low = sum(float(row["loss"]) > float(row["loss_bound"] or inf) + 1e-9 for row in rows)
    return [f"{calls:,g}" if calls < inf else "", f"{len(stopped):,}", str(false), str(low)]


def stop_table(trials: Trials, target: str, games: list[str], rule: str = "deviation",
               study: str = "", **options: object) -> str:
    study = study or (target if rule == "deviation" else f"{target}-{rule}")
    runs = {game: trials.rows(study, game, target=target, rules=rule, **options) for game in games}
    rows = [[f"`{game}`", rows[0]["epsilon"], *stop_cells(rows)] for game, rows in runs.items()]
    every = [row for rows in runs.values() for row in rows]
    rows.append([f"All {len(every):,} runs", "", "", *stop_cells(every)[1:]])
    header = ["Game", "ε", "Median calls", "Stopped", "False stops", "Bound too low"]
    if "floor" in options:
        header.append("Times the floor")
        for cells, own in zip(rows, [*runs.values(), every]):
            ratios = [int(row["calls"]) / float(row["floor"]) for row in own if has_stopped(row)]
            cells.append(f"{median(ratios):.1f}")
    return table(header, rows)


def stop_study(trials: Trials) -> dict[str, str]:
    stated: dict[str, object] = {"state-noise": 1}
    proven = ["p1", "rough", "budget2", "bertrand", "truckload"]
    return {
        "full": stop_table(trials, "full", GAMES, seeds=20, floor=1),
        "stated": stop_table(trials, "full", GAMES, "deviation", "stated", seeds=20, floor=1,
                             **stated),
        "quick": stop_table(trials, "quick", GAMES, seeds=20, calls=1000),
        "verify": stop_table(trials, "verify", proven, "deviation", "verify", seeds=10, **stated)}


def market_study(trials: Trials) -> dict[str, str]:
    def loss(game: str, rule: str, shared: int) -> str:
        options: dict[str, object] = {"shared-seeds": shared}
        rows = trials.rows(f"loss-{rule}-{shared}", game, rules=rule, calls=100, **options,
                           seeds=60 if rule == "deviation" and shared else 20)
        return figure([float(row["loss"]) / float(row["epsilon"]) for row in rows])

    rivals = ["arise", "ucb-pne", "random"]
    losses = table(["Game", "`deviation`", "Without shared seeds", *(f"`{x}`" for x in rivals)], [
        [f"`{game}`", loss(game, "deviation", 1), loss(game, "deviation", 0),
         *(loss(game, rule, 0) for rule in rivals)] for game in MARKETS[:3]])
    return {"markets": stop_table(trials, "full", MARKETS, seeds=20, floor=1),
            "market losses": losses}


def trap_study(trials: Trials) -> dict[str, str]:
    return {"traps": stop_table(trials, "full", TRAPS, seeds=100),
            "slow traps": stop_table(trials, "full", SLOW_TRAPS, seeds=20),
            "traps rarest": stop_table(trials, "full", ["jackpot50"], study="rarest", seeds=100,
                                       rarest=0.02)}


def crowd_study(trials: Trials) -> dict[str, str]:
    def losses(game: str) -> list[str]:
        rows = trials.rows("crowd", game, rules="mixed", calls=[300, 1000], seeds=20)
        return [figure([float(row["loss"]) / float(row["epsilon"]) for row in rows
                        if row["calls"] == calls]) for calls in ("300", "1000")]

    return {"crowds": table(["Game", "300 calls", "1,000 calls"],
                            [[f"`{game}`", *losses(game)] for game in CROWDS]),
            "crowd stops": stop_table(trials, "full", CROWDS, "mixed", seeds=12)}


def column(rows: list[Row], name: str) -> list[float]:
    return [float(row[name]) for row in rows]


def rule_for(game: str) -> str:
    return "mixed" if game in CROWDS else "deviation"


def simulator_study(trials: Trials) -> dict[str, str]:
    parallel = []
    for jobs in (1, 8):
        slow = {"sleep": 0.2, "calls-at-once": jobs, "jobs": 10 // jobs}
        rows = trials.rows(f"jobs{jobs}", "budget2", target="full", calls=3000, seeds=10, **slow)
        parallel.append([str(jobs), *(figure(column(rows, name)) for name in ("seconds", "calls"))])
    failing = [[f"`{game}`", figure(column(
        trials.rows("failing", game, failing=0.2, calls=130, seeds=20), "loss"))]
        for game in ("saddle", "budget2")]
    return {"parallel": table(["Jobs", "Seconds", "Calls"], parallel),
            "failing": table(["Game", "Loss"], failing)}


def reach_study(trials: Trials) -> dict[str, str]:
    runs = {game: trials.rows("reach", game, calls=REACH[game], seeds=10) for game in REACH}
    losses = [[f"`{game}`", str(REACH[game]), figure(column(rows, "loss"))]
              for game, rows in runs.items()]
    gaps = [dist(literal_eval(row["profile"]), P1_EQUILIBRIUM) for row in runs["p1-continuous"]]
    return {"reach": table(["Game", "Calls", "Loss"], losses),
            "reach p1": f"On `p1-continuous` the answer lies {figure(gaps)} from the equilibrium "
                        f"{P1_EQUILIBRIUM}.",
            "reach stops": stop_table(trials, "full", list(REACH), seeds=4)}


def mixed_study(trials: Trials) -> dict[str, str]:
    losses = by_cell([row for game in MIXED for row in trials.rows(
        "mixed", game, rules="mixed", calls=[100, 400], seeds=20)])
    rows = [[f"`{game}`", *(figure(losses[game, "mixed", calls]) for calls in (100, 400))]
            for game in MIXED]
    checks = [("full", 20, 3000), ("quick", 20, 3000)]
    return {"mixed": table(["Game", "100 calls", "400 calls"], rows)} | {
        f"mixed {target}": stop_table(trials, target, MIXED, "mixed", seeds=seeds, calls=calls)
        for target, seeds, calls in checks}


def equilibria_study(trials: Trials) -> dict[str, str]:
    first = trials.rows("first", "conventions", target="full", seeds=20)
    three = trials.rows("three", "conventions", target="full", seeds=20, equilibria=3,
                        calls=20000)
    one, every = (median(column(rows, "calls")) for rows in (first, three))
    return {"equilibria": f"One checked equilibrium takes a median of {one:,g} calls, and three "
                          f"take {every:,g}: {every / one:.2f} times as many. All three were found "
                          f"in {column(three, 'equilibria').count(3)} of {len(three)} runs."}


def time_study(trials: Trials) -> dict[str, str]:
    calls = 1000
    rules = dict.fromkeys(MARKETS[:3], "deviation") | dict.fromkeys([*CROWDS, "crowd1000"], "mixed")
    runs = {game: trials.rows("time", game, rules=rule, calls=calls, seeds=3, jobs=1)
            for game, rule in rules.items()}
    return {"time a call": table(["Game", "Time a call", "Peak memory"], [
        [f"`{game}`", f"{1000 * mean(column(rows, 'seconds')) / calls:.1f} ms",
         f"{max(column(rows, 'megabytes')):.0f} MB"] for game, rows in runs.items()])}


def short_study(trials: Trials) -> dict[str, str]:
    """Runs that end before their target: the bound that they earn, and the forecast."""
    def bounds(game: str, target: str) -> list[str]:
        rows = trials.rows(f"short-{target}", game, target=target, calls=1400, seeds=10,
                           **({"tighten": 4} if target == "full" else {}))
        earned = [row for row in rows if row["loss_bound"]]
        low = sum(float(row["loss"]) > float(row["loss_bound"]) for row in earned)
        return [f"{median(column(earned, 'loss_bound')):.3g}", f"{len(earned)}, {low}"]

    def forecasts(game: str, rule: str) -> list[str]:
        rows = trials.rows("forecast", game, target="full", rules=rule, seeds=10,
                           calls=[450, 600, 900, 1400, 2000, 3000, 12000])
        ends = {row["seed"]: int(row["calls"]) for row in rows if has_stopped(row)}
        looks = [(float(row["forecast_lower"]), ends.get(row["seed"], inf) - int(row["calls"]),
                  float(row["forecast_upper"])) for row in rows if row["stop"] == "running"]
        ranges = [(lower, left, upper) for lower, left, upper in looks if upper < inf]
        return [str(len(looks) - len(ranges)), str(len(ranges)),
                str(sum(lower <= left <= upper for lower, left, upper in ranges)),
                f"{median(upper / lower for lower, _, upper in ranges):.0f}"]

    rules = dict.fromkeys(["newsvendor", "scarcity", "cournot3"], "deviation") | dict.fromkeys(
        ["all-pay", "crowd12"], "mixed")
    counts = "Runs with a bound, and too low"
    return {"short": table(["Game", "Bound with a target", counts, "With `best_bound`", counts],
                           [[f"`{game}`", *bounds(game, "full"), *bounds(game, "best")]
                            for game in ("newsvendor", "scarcity")]),
            "forecast": table(["Game", "Too early to say", "Ranges", "That held", "Upper / lower"],
                              [[f"`{game}`", *forecasts(game, rules[game])] for game in rules])}


def error_study(trials: Trials) -> dict[str, str]:
    def cells(rows: list[Row], name: str) -> list[str]:
        """The share that lie over two errors from the truth, and the errors' median size."""
        numbers = [float(word) for row in rows for word in row[name].split()]
        pairs = list(zip(numbers[::2], numbers[1::2]))
        return [f"{mean(abs(miss) > 2 * stated for miss, stated in pairs):.0%}",
                f"{median(stated for _, stated in pairs) / float(rows[0]['epsilon']):.2g}",
                f"{median(abs(miss) for miss, _ in pairs) / float(rows[0]['epsilon']):.2g}"]

    lines = []
    for game in MARKETS + CROWDS:
        runs = trials.rows("errors", game, rules=rule_for(game), calls=[40, 100, 300], errors=1,
                           seeds=20)
        for calls in ("40", "100", "300"):
            rows = [row for row in runs if row["calls"] == calls]
            above = sum(float(row["loss"]) > float(row["model_upper"]) + 1e-9 for row in rows)
            lines.append([f"`{game}`", calls, *cells(rows, "utility_errors"),
                          *cells(rows, "gain_errors"), str(above),
                          f"{median(column(rows, 'model_upper')) / float(rows[0]['epsilon']):.2g}"])
    sizes = ["Median error", "Median miss"]
    return {"errors": table(["Game", "Calls", "Utilities too far", *sizes, "Gains too far", *sizes,
                             "Loss above the interval", "Its median top"], lines)}


def cluster_study(trials: Trials) -> dict[str, str]:
    def busy(game: str) -> str:
        slow: dict[str, object] = {"sleep": 0.2, "calls-at-once": 32, "jobs": 1}
        rows = trials.rows("cluster", game, rules=rule_for(game), target="full", seeds=3, **slow)
        return f"{0.2 * sum(column(rows, 'calls')) / 32 / sum(column(rows, 'seconds')):.0%}"

    games = [*MARKETS, "crowd100"]
    return {"cluster": table([f"`{game}`" for game in games], [[busy(game) for game in games]])}


def sweep_study(trials: Trials) -> dict[str, str]:
    sweeps = Trials(trials.program.with_name("arise_sweeps"), trials.folder, trials.reuse)

    def totals(rows: list[Row]) -> list[str]:
        calls: dict[str, int] = defaultdict(int)
        for row in rows:
            calls[row["seed"]] += int(row["calls"])
        stopped = [row for row in rows if has_stopped(row)]
        return [f"{median(calls.values()):,g}", f"{len(stopped)} of {len(rows)}",
                str(sum(float(row["loss"]) > float(row["epsilon"]) for row in stopped))]

    def misses(rows: list[Row], name: str) -> list[str]:
        shown = [row for row in rows if row[f"{name}_width"]]
        return [f"{sum(column(shown, f'{name}_misses')) / sum(column(shown, 'intervals')):.1%}",
                f"{median(column(shown, f'{name}_width')):.3g}"] if shown else ["", ""]

    costs = [[name, *totals(sweeps.rows(f"caps{apart}", "scarcity", values=[60, 80, 100, 120, 160],
                                        epsilon=0.5, budget=40_000, apart=apart, seeds=20))]
             for apart, name in enumerate(["One sweep", "Five separate runs"])]
    values = {"newsvendor": [10, 11], "sealed": [1.4, 1.6], "merit": [10, 7], "scarcity": [80, 120]}
    runs = {game: sweeps.rows("outcomes", game, values=values[game], budget=4000, seeds=100)
            for game in values}
    runs["bad_days"] = sweeps.rows("outcomes", "bad_days", values=0, budget=1500, seeds=100)
    return {"sweep calls": table(["Method", "Median calls in all", "Stopped", "False stops"],
                                 costs),
            "sweep intervals": table(
                ["Game", "Outcomes missed", "Width of the welfare", "Changes missed",
                 "Width of its change"],
                [[f"`{game}`", *misses(rows, "outcome"), *misses(rows, "change")]
                 for game, rows in runs.items()])}


STUDIES = {"sweeps": sweep_study, "errors": error_study, "cluster": cluster_study,
           "stops": stop_study, "short": short_study,
           "loss": loss_study, "simulators": simulator_study,
           "markets": market_study, "traps": trap_study, "reach": reach_study,
           "mixed": mixed_study, "crowds": crowd_study, "equilibria": equilibria_study,
           "time": time_study}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the arise_trials executable")
    parser.add_argument("--only", choices=STUDIES, help="run one study")
    parser.add_argument("--csv", type=Path, default=Path("build/studies"), help="output folder")
    parser.add_argument("--reuse", action="store_true", help="keep the CSV files already there")
    options = parser.parse_args()
    trials = Trials(options.program, options.csv, options.reuse)
    for study in [options.only] if options.only else STUDIES:
        publish(STUDIES[study](trials))


if __name__ == "__main__":
    main()
