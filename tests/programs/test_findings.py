"""Measuring, sweeps and the estimated game, through the command."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from test_command import ARISE, GAME, MARKET, Page, arise, lines, start, wait_until

# Each player's best action is the parameter `aim`, which pays 10·aim. Most noise is the seed's.
AIMS = """
import json, random, sys
for query in map(json.loads, sys.stdin):
    aim, rng = query.get("parameters", {}).get("aim", 0.5), random.Random(query["seed"])
    day = rng.gauss(0, 1)
    paid = [10 * aim - 8 * (a[0] - aim) ** 2 + day + 0.01 * random.Random(str(query)).gauss(0, 1)
            for a in query["actions"]]
    print(query["seed"], file=open("calls.log", "a"))
    print(json.dumps({"id": query["id"], "utilities": paid, "measures": {"day": day}}), flush=True)
"""
SIMULATOR = ["--", sys.executable, "-S", "aims.py"]


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        Path("game.json").write_text(json.dumps(GAME))
        Path("aims.py").write_text(AIMS)

    def done(self, *words):
        process = arise(*words)
        self.assertEqual(process.returncode, 0, process.errors)
        return process.output

    def refused(self, cause, *words):
        process = arise(*words)
        self.assertEqual(process.returncode, 2, process.errors)
        self.assertIn(cause, process.errors)

    def within(self, value, interval, width):
        self.assertTrue(interval[0] <= value <= interval[1] <= interval[0] + width, interval)


def sweep(values, *words, game="game.json"):
    return ["sweep", game, "--over", "aim=" + values, "--epsilon", 0.2, "--delta", 0.001,
            "--journal", "aims", "--json", *words, *SIMULATOR]


class Sweeps(InFolder):
    def test_measuring_narrows_the_outcomes_and_keeps_the_bound(self):
        study = ["game.json", "--journal", "run.jsonl", "--json"]
        solved = json.loads(self.done("solve", *study, "--epsilon", 0.2, "--delta", 0.001,
                                      *SIMULATOR))
        measured = json.loads(self.done("measure", *study, "--budget", 400, *SIMULATOR))
        self.assertEqual(measured["samples"], solved["samples"] + 400)
        self.assertEqual(measured["loss_bound"], solved["loss_bound"])
        self.within(10, measured["welfare"], 1.2)
        self.within(0, measured["measures"]["day"], 0.6)

    def test_a_change_is_known_better_than_either_outcome(self):
        points = json.loads(self.done(*sweep("0.25,0.27,0.75", "--jobs", 2)))["points"]
        self.assertEqual([point["indices"] for point in points], [[1, 1], [1, 1], [3, 3]])
        self.assertEqual([point["answer_changed"] for point in points], [False, False, True])
        self.within(15, points[2]["welfare"], 3)
        self.within(15 - 5.4 + 16 * 0.02 ** 2, points[2]["welfare_change"], 0.05)
        rows = csv.DictReader(io.StringIO(self.done("export", "sweep", "--journal", "aims")))
        self.assertEqual([[float(row["lower"]), float(row["upper"])]
                          for row in rows if row["outcome"] == "welfare"],
                         [point["welfare"] for point in points])

    def test_a_killed_sweep_resumes_and_takes_more_values(self):
        process = start(*sweep("0.25,0.75"))
        wait_until(lambda: len(lines("calls.log")) > 300)
        process.kill()
        process.communicate()
        first = json.loads(self.done(*sweep("0.25,0.75")))["points"]
        calls = len(lines("calls.log"))
        self.assertLessEqual(calls, sum(point["evaluations"] for point in first) + 1)
        more = json.loads(self.done(*sweep("0.25,0.5,0.75")))["points"]
        self.assertEqual([point["indices"] for point in more], [[1, 1], [2, 2], [3, 3]])
        self.assertEqual(len(lines("calls.log")) - calls, more[1]["evaluations"])
        self.assertEqual(json.loads(self.done("status", "--journal", "aims", "--json"))["points"],
                         more)
        one = json.loads(self.done("status", "--journal", "aims/aim=0.5.jsonl", "--json"))
        self.assertEqual(one["welfare"], more[1]["welfare"])

    def test_a_crowds_mixed_answers_are_swept(self):
        Path("crowd.json").write_text(json.dumps(
            {"players": [{"name": "p", "count": 12, "actions": [0, 0.5, 1]}]}))
        points = json.loads(self.done(*sweep("0,1", "--mixed", game="crowd.json")))["points"]
        self.assertEqual([point["strategies"][0] for point in points], [[1, 0, 0], [0, 0, 1]])
        self.within(120, points[1]["welfare_change"], 0.3)

    def test_a_value_that_cannot_pay_for_a_check_finds_its_own_answer(self):
        points = json.loads(self.done(*sweep("0.25,0.5,0.75", "--budget", 450)))["points"]
        self.assertEqual([point["evaluations"] for point in points], [150] * 3)
        self.assertEqual([point["indices"] for point in points], [[1, 1], [2, 2], [3, 3]])
        self.assertEqual([point["welfare_span"] for point in points], [None] * 3)
        self.assertIn("No answer is shown", self.done("status", "--journal", "aims"))

    def test_measuring_can_pass_over_failing_seeds(self):
        failing = '    if day > 1.7: paid = [float("nan")] * 2\n    print(json.dumps('
        Path("aims.py").write_text(AIMS.replace("    print(json.dumps(", failing))
        (point,) = json.loads(self.done(*sweep("0.5", "--skip-failing-seeds")))["points"]
        measured = json.loads(self.done("measure", "game.json", "--journal", "aims/aim=0.5.jsonl",
                                        "--budget", 300, "--json", *SIMULATOR))
        self.assertGreater(measured["failures"], point["failures"])
        self.assertGreater(measured["samples"], point["samples"] + 100)

    def test_a_bad_value_is_refused_before_any_call(self):
        for values, cause in [("1,1.0", "repeated"), ("1,x", '"x"'), ("1,inf", "inf"), ("", '""')]:
            self.refused(cause, *sweep(values))
        self.assertFalse(Path("calls.log").exists() or Path("aims").exists())


class Estimates(InFolder):
    def analysed(self, table, *words):
        Path("table.csv").write_text(table)
        return json.loads(self.done("analyse", "table.csv", "--json", *words))

    def mixture(self, analysis):
        (only,) = analysis["equilibria"]
        return [round(p, 6) for p in only["strategies"][0]]

    def test_each_form_of_table_gives_its_closed_form(self):
        hawks = self.analysed(",hawk,dove\nhawk,-1,2\ndove,0,1\n")
        self.assertEqual((self.mixture(hawks), hawks["equilibria"][0]["stability"]),
                         ([0.5, 0.5], "stable"))
        # Each strategy is played in proportion to the margin between the other two.
        matches = "a;b;wins;losses;ties\nr;s;55;35;10\ns;p;70;30;0\nr;p;10;70;20\n"
        self.assertEqual(self.mixture(self.analysed(matches)), [0.333333, 0.5, 0.166667])
        counts = "x count,y count,x utility,y utility\n3,0,0,\n2,1,1,0.5\n1,2,2,0.5\n0,3,,0.5\n"
        self.assertEqual(self.mixture(self.analysed(counts)), [0.75, 0.25])

    def test_a_cycle_with_clear_margins_always_survives(self):
        cycle = self.analysed("a,b,wins,losses\nx,y,700,300\ny,z,600,400\nz,x,650,350\n")
        self.assertEqual(cycle["equilibria"][0]["survival"], 1)

    def test_a_few_unanimous_matches_are_no_certainty(self):
        for wins in (1, 5):
            few = self.analysed("a,b,wins,losses\n" + "".join(
                f"{pair},{wins},0\n" for pair in ("x,y", "y,z", "z,x")))
            lower, upper = few["equilibria"][0]["intervals"][0][0]
            self.assertGreater(upper - lower, 0.1)

    def test_stated_errors_survive_an_import(self):
        table = self.analysed("x count,y count,x utility,y utility,x error,y error\n"
                              "2,0,-1,,0.2,\n1,1,2,0,0.2,0.2\n0,2,,1,,0.2\n")
        self.done("import", "table.csv", "--journal", "run.jsonl")
        self.assertEqual(table["source"], "samples")
        self.assertEqual(json.loads(self.done("analyse", "run.jsonl", "--json")), table)

    def test_the_model_fills_only_the_gaps_of_a_well_sampled_table(self):
        Path("table.csv").write_text("a,b,wins,losses\n" + "".join(
            f"{pair},120,80\n" for pair in ("w,x", "x,y", "y,w", "w,z", "x,z")))
        self.done("import", "table.csv", "--journal", "run.jsonl")
        found = json.loads(self.done("analyse", "run.jsonl", "--json"))
        self.assertEqual(found["source"], "samples_and_model")
        rows = csv.DictReader(self.done("export", "payoffs", "--journal", "run.jsonl").splitlines())
        row = next(row for row in rows if row["w count"] == row["x count"] == "1")
        self.assertAlmostEqual(float(row["w utility"]), 0.6)
        self.assertAlmostEqual(float(row["w error"]), (0.24 / 200) ** 0.5, delta=1e-3)

    def test_an_unknown_column_is_named(self):
        Path("table.csv").write_text("player,opponent,wins,losses,byes\nx,y,1,2,3\n")
        self.assertIn('ignored the column "byes"', arise("analyse", "table.csv").errors)

    def test_an_ambiguous_or_incomplete_table_is_refused(self):
        for table, cause in [(",a,b\na,1,\nb,0,1\n", "line 2"),
                             ("a,b,wins,losses\nr,s,1,2\ns,p,2,1\n", '1 × "r", 1 × "p"'),
                             (',a,b\na,"3,2","0,0"\nb,"0,0","2,3"\n', "both players"),
                             ("a,b,wins,losses\nr,s,1,2\ns,r,2,1\n", "twice")]:
            Path("table.csv").write_text(table)
            self.refused(cause, "analyse", "table.csv")

    def test_an_imported_table_comes_out_again_as_payoffs_and_as_a_game(self):
        first = self.analysed("a,b,wins,losses\nr,s,60,40\ns,p,70,30\nr,p,20,80\n")
        self.done("import", "table.csv", "--journal", "run.jsonl")
        payoffs = self.done("export", "payoffs", "--journal", "run.jsonl")
        for p, q in zip(self.mixture(self.analysed(payoffs)), self.mixture(first)):
            self.assertAlmostEqual(p, q, delta=1e-6)
        errors = [[each["standard_error"] for each in found["ranking"]]
                  for found in (first, self.analysed(payoffs))]
        for before, after in zip(*errors):
            self.assertAlmostEqual(before, after, delta=0.02 * before)
        Path("game.nfg").write_text(self.done("export", "game", "--journal", "run.jsonl"))
        for p, q in zip(self.mixture(json.loads(self.done("analyse", "game.nfg", "--json"))),
                        self.mixture(first)):
            self.assertAlmostEqual(p, q, delta=1e-6)

    def test_names_stay_text_in_the_figures(self):
        names = ["<b>&amp;", "`touch made`", "it's x_1^{2}"]
        rows = [",".join([name, *map(str, row)])
                for name, row in zip(names, [(0, -1, 1), (1, 0, -1), (-1, 1, 0)])]
        self.analysed("\n".join(["," + ",".join(names), *rows]), "--figures", "out",
                      "--report", "page.html")
        for figure in ("simplex", "payoffs"):
            words = "".join(ElementTree.parse(f"out/{figure}.svg").getroot().itertext())
            self.assertEqual([name for name in names if name not in words], [])
        self.assertNotIn("b", Page("page.html").tags)
        self.assertFalse(Path("made").exists())


class Walkthrough(InFolder):
    def test_the_commands_of_the_study_page_run_and_meet_their_targets(self):
        for example in (MARKET, MARKET.parent / "tournament"):
            shutil.copytree(example, ".", dirs_exist_ok=True)
        page = (MARKET.parents[1] / "docs" / "study.md").read_text()
        path = f"{ARISE.parent}:{os.environ['PATH']}"
        for command in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
            ran = subprocess.run(command, shell=True, capture_output=True, text=True,
                                 env={**os.environ, "PATH": path})
            self.assertEqual(ran.returncode, 0, command + ran.stderr)
            if re.search("--epsilon|--regret", command):
                self.assertIn("target_reached", ran.stdout, command)
            if "analyse" in command:
                self.assertIn(re.search(r"--strategies '.*'", ran.stdout)[0], page)
        profits = [float(row["lower"]) for row in csv.DictReader(lines("sweep.csv"))
                   if row["outcome"] == "welfare"]
        self.assertTrue(profits[0] > profits[1] > profits[2], profits)
        self.assertEqual(sorted(os.listdir("figures")), ["payoffs.svg", "simplex.svg", "sweep.svg"])


if __name__ == "__main__":
    unittest.main()
