"""What the command shows: roles, gains, equilibria, numbers and the report."""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from test_command import GAME, Page, arise, simulator

# Each player earns SCALE times the share of players who act alike, and more at a higher action.
CROWD = """
import json, random, sys
scale, sign = map(float, sys.argv[1:3])
for line in sys.stdin:
    query = json.loads(line)
    x, noise = query["indices"], random.Random(query["seed"] + hash(tuple(query["indices"])))
    pay = [scale * (2 + sign * x.count(a) / len(x) + 0.2 * a + noise.gauss(0, 0.02)) for a in x]
    print(json.dumps({"utilities": pay, "measures": {"volume": sum(pay) / 2}}), flush=True)
"""
SEXES = 'NFG 1 R "" {"Zoë" "Al"} {{"opéra" "ring"} {"opéra" "ring"}} 3 2 0 0 0 0 2 4'


def crowd(scale=1, sign=1):
    return ["--", sys.executable, "-S", "-c", CROWD, scale, sign]


def write_game(*players):
    Path("game.json").write_text(json.dumps({"players": players}))


class Output(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        write_game(*GAME["players"])

    def shown(self, *words):
        process = arise(*words)
        self.assertEqual(process.returncode, 0, process.errors)
        return process.output

    def test_a_crowd_is_shown_by_role(self):
        write_game({"name": "buyer", "count": 60, "actions": [0.25, 0.5]},
                   {"name": "seller", "count": 40, "actions": ["low", "high"]})
        text = self.shown("audit", "game.json", "--profile", ",".join("1" * 97 + "000"),
                          "--regret", 0.1, "--report", "page.html", *crowd())
        self.assertIn("60 buyers: 0.5; 37 sellers: high; 3 sellers: low", text)
        self.assertRegex(text, r"3 sellers playing low +high .* role ")
        self.assertRegex(text, r"^The answer .* misses the target of a regret of at most 0.1")
        self.assertNotRegex(text, r"--profile|buyer \d")
        self.assertEqual(Page("page.html").tags.count("svg"), 4)

    def test_a_crowds_mixture_is_shown_once(self):
        write_game({"name": "driver", "count": 20, "actions": ["bridge", "tunnel"]})
        text = self.shown("solve", "game.json", "--mixed", "--budget", 30, *crowd(sign=-1))
        self.assertRegex(text, r"20 drivers: bridge \([\d.]+%\) or tunnel \([\d.]+%\)\) is")
        self.assertNotIn("continuous", text)

    def test_gains_are_ranked_by_what_they_may_be(self):
        write_game(*[{"actions": {"min": 0, "max": 1, "count": 25}}] * 2)
        result = json.loads(self.shown("solve", "game.json", "--budget", 20, "--json", *crowd()))
        for player in (0, 1):
            own = [row for row in result["gains"] if row["player"] == player]
            uppers = [row["gain"] + 2 * row["standard_error"] for row in own]
            self.assertEqual((len(own), uppers), (20, sorted(uppers, reverse=True)))
            self.assertEqual({row["source"] for row in own}, {"model"})
            self.assertNotIn(result["indices"][player], [row["index"] for row in own])

    def test_equilibria_are_sorted_by_welfare_in_even_columns(self):
        Path("sexes.nfg").write_text(SEXES)
        self.assertIn("not looked for (see --equilibria)", self.shown("solve", "sexes.nfg"))
        text = self.shown("solve", "sexes.nfg", "--equilibria", 3, "--report", "page.html")
        self.assertRegex(text, r"\n1 +0 +1 +6\n2 +0 +1 +5\n")
        self.assertRegex(text, r"\n1 +Zoë +ring +2\n +Al +ring +4\n2 +Zoë +opéra +3\n")
        self.assertNotIn("±", text.split("one standard error")[1])
        self.assertNotIn("not ruled out", text)
        table = text[text.rindex("\n#"):].split("\n\n")[0].splitlines()[1:]
        self.assertEqual(len({line.rindex(" ") for line in table}), 1)
        for words in (text, Page("page.html").text):
            self.assertIn("found 2 of the 3 asked for", words)

    def exported_equilibria(self):
        text = self.shown("export", "--journal", "run.jsonl", "equilibria")
        return list(csv.DictReader(text.splitlines()))

    def test_pure_and_mixed_equilibria_are_exported(self):
        Path("sexes.nfg").write_text(SEXES.replace("Al", "=Al"))
        self.shown("solve", "sexes.nfg", "--mixed", "--equilibria", 3, "--journal", "run.jsonl")
        expected = [("1", "Zoë", "ring", 1, 2, 6), ("1", "'=Al", "ring", 1, 4, 6),
                    ("2", "Zoë", "opéra", 1, 3, 5), ("2", "'=Al", "opéra", 1, 2, 5),
                    ("3", "Zoë", "opéra", 2 / 3, 6 / 5, 38 / 15),
                    ("3", "Zoë", "ring", 1 / 3, 6 / 5, 38 / 15),
                    ("3", "'=Al", "opéra", 2 / 5, 4 / 3, 38 / 15),
                    ("3", "'=Al", "ring", 3 / 5, 4 / 3, 38 / 15)]
        for row, truth in zip(self.exported_equilibria(), expected, strict=True):
            self.assertEqual((row["equilibrium"], row["player"], row["action"]), truth[:3])
            for column, value in zip(("probability", "utility lower", "welfare upper"), truth[3:]):
                self.assertAlmostEqual(float(row[column]), value, places=3)

    def test_a_crowds_equilibria_are_exported_by_role(self):
        write_game({"name": "driver", "count": 10, "actions": ["left", "right"]})
        search = ["solve", "game.json", "--journal", "run.jsonl", "--regret", 0.2]
        self.shown(*search, "--budget", 5, *crowd())
        refused = arise("export", "--journal", "run.jsonl", "equilibria")
        self.assertEqual((refused.returncode, refused.output), (2, ""))
        self.assertIn("--equilibria", refused.errors)
        self.shown(*search, "--budget", 900, "--equilibria", 2, *crowd())
        rows = self.exported_equilibria()
        self.assertEqual([(row["player"], row["count"], row["action"]) for row in rows],
                         [("driver", "10", "right"), ("driver", "10", "left")])
        for row, volume in zip(rows, (16, 15)):
            for end in ("lower", "upper"):
                self.assertAlmostEqual(float(row[f"measure volume {end}"]), volume, delta=0.1)

    def test_large_noisy_numbers_read_well_and_bounds_round_up(self):
        write_game(*[{"name": name, "actions": [1, 2]} for name in "ab"])
        text = self.shown("solve", "game.json", "--epsilon", 3000, "--equilibria", 2, "--budget",
                          900, "--journal", "run.jsonl", "--report", "page.html", *crowd(1e4))
        for words in (text, Page("page.html").text):
            self.assertRegex(words, r"3\d,\d{3} ± \d")
            self.assertRegex(words, r"volume\s*1.*\d\s*3\d,\d{3} to 3\d,\d{3}")
            self.assertNotRegex(words, r"\de\+\d|\+/-|± 0(?![.\d])|\b0 to 0(?![.\d])")
        result = json.loads(self.shown("status", "--journal", "run.jsonl", "--json"))
        bound = re.search(r"loss bound +([\d,.]+), by", text)[1]
        self.assertGreaterEqual(float(bound.replace(",", "")), result["loss_bound"])

    def test_the_headline_says_when_a_deviation_could_not_be_simulated(self):
        fails = ("import json, sys\nfor q in map(json.loads, sys.stdin): print(json.dumps({'id': "
                 "q['id'], **({'error': 'no'} if q['indices'][0] == 4 else {'utilities': "
                 "q['indices']})}), flush=True)")
        text = self.shown("solve", "game.json", "--epsilon", 0.1, "--", sys.executable, "-c", fails)
        self.assertIn("among the deviations that could be simulated", text.splitlines()[0])

    def test_a_quick_audit_says_that_it_rests_on_the_model(self):
        text = self.shown("solve", "game.json", "--epsilon", 0.5, "--quick-audit", *simulator())
        self.assertRegex(text, r"covers +.*rests on the model")
        self.assertNotIn("error rate", text)

    def test_a_verdict_gives_both_chances_and_the_default_budget_is_announced(self):
        process = arise("solve", "game.json", "--epsilon", 0.2, "--rarest", 0.1, *simulator())
        self.assertRegex(process.errors, r"the budget is [\d,]+ calls")
        self.assertRegex(process.output, r"stop +target_reached\n")
        self.assertRegex(process.output, r"^The answer \(0.5, 0.5\) is an eq.* of 5%, .*skewed")
        self.assertRegex(process.output, r"rare outcomes .* 9.9% ")
        self.assertRegex(process.output, r"fewest samples of any was 29\n")

    def test_a_run_short_of_its_target_gives_its_bound_and_what_it_lacks(self):
        words = ["solve", "game.json", "--journal", "run.jsonl"]
        text = self.shown(*words, "--epsilon", 0.2, "--budget", 40, *simulator())
        self.assertRegex(text, r"loss bound +none.*\nforecast .*too early to say")
        text = self.shown(*words, "--budget", 270, *simulator())
        self.assertRegex(text, r"not met yet.*\nloss bound +0, .*not finished")
        self.assertRegex(text, r"forecast .*roughly \d+ to \d+ more calls")
        best = json.loads(self.shown(*words, "--best-bound", "--budget", 500, "--json",
                                     *simulator()))
        self.assertEqual((best["stop"], best["loss_bound"]), ("audited", 0))

    def test_a_continuous_headline_is_about_the_actions_tried(self):
        write_game(*[{"actions": {"min": 0, "max": 1}}] * 2)
        peak = ("import json, sys\nfor q in map(json.loads, sys.stdin): print(json.dumps("
                "{'utilities': [-(a - 0.3) ** 2 for a, in q['actions']]}), flush=True)")
        text = self.shown("solve", "game.json", "--epsilon", 0.01, "--noise", 0, "--report",
                          "page.html", "--", sys.executable, "-S", "-c", peak)
        self.assertRegex(text, r"stop +target_reached_on_sample\n")
        for words in (text, Page("page.html").text):
            self.assertIn("among the actions tried", words)

    def test_the_report_opens_with_the_verdict_and_can_be_repeated(self):
        words = ["solve", "game.json", "--epsilon", "0.2", "--budget", "400", "--report",
                 "a b.html", *map(str, simulator()), "it's <b>$(text)</b>", "", "two\nlines'"]
        self.shown(*words)
        page = Page("a b.html")
        self.assertRegex(page.text, r"arise report\nThe answer \(0.5, 0.5\) is an equilibrium to")
        self.assertIn("arise " + self.shown("--version").strip(), page.text)
        self.assertNotIn("b", page.tags)
        line = re.search(r"^arise solve .*", page.text, re.MULTILINE)[0]
        self.assertIn(shlex.quote("a b.html"), line)
        echoed = subprocess.check_output(["bash", "-c", r"printf '%s\0' " + line], text=True)
        self.assertEqual(echoed.split("\0")[1:-1], words)


if __name__ == "__main__":
    unittest.main()
