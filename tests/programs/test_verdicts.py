"""A verdict stands for as long as what it was made under does, and every view says so."""

import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

from test_command import HERE, arise, lines
from test_study import JOURNAL, status, table

SIMULATOR = ["--", sys.executable, "-S", HERE / "table_game.py", "calls.log"]


def write_game(name, actions):
    players = [{"name": player, "actions": list(actions)} for player in "xy"]
    Path(name).write_text(json.dumps({"players": players}))


def standings():
    return [verdict["standing"] for verdict in status()["verdicts"]]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        write_game("game.json", "abc")
        write_game("wider.json", "abcd")

    def done(self, *words, **settings):
        process = arise(*words, *JOURNAL, **settings)
        self.assertEqual(process.returncode, 0, process.errors)
        return process

    def refused(self, cause, *words):
        before = lines("run.jsonl")
        process = arise(*words, *JOURNAL)
        self.assertEqual((process.returncode, lines("run.jsonl")), (2, before), process.errors)
        self.assertRegex(process.errors, cause)

    def run_verb(self, verb, *words, game="game.json"):
        """The result, with the number of calls that it took and its notes."""
        before = len(lines("calls.log"))
        process = arise(verb, game, "--json", *JOURNAL, *words, *SIMULATOR)
        self.assertEqual(process.returncode, 0, process.errors)
        result = json.loads(process.output)
        return {**result, "calls": len(lines("calls.log")) - before, "notes": process.errors}

    def passed(self, *words):
        result = self.run_verb("solve", *words)
        self.assertEqual(result["stop"], "target_reached")
        return result


class Verdicts(Case):
    def test_a_refutation_overrules_a_pass_everywhere_and_the_search_goes_on(self):
        write_game("game.json", "ac")
        first = self.passed("--epsilon", 0.5, "--budget", 5000)
        self.assertEqual(first["actions"], ["a", "a"])
        Path("tempting").touch()
        self.assertEqual(self.run_verb("verify")["stop"], "refuted")
        self.assertEqual((status()["stop"], standings()), ("refuted", ["overruled", "stands"]))

        # Even if the gain never shows again.
        Path("tempting").unlink()
        audit = self.run_verb("audit")
        self.assertEqual((audit["stop"], audit["loss_bound"]), ("undecided", None))
        self.assertIn("refuted", audit["check"]["obstacle"])
        spent = self.run_verb("solve", "--budget", 1, "--report", "page.html")
        self.assertEqual((spent["stop"], spent["loss_bound"]), ("budget_spent", None))
        self.assertIn("overruled: it is refuted", Path("page.html").read_text())
        self.assertNotIn("verdict checked", Path("page.html").read_text())
        self.assertEqual(self.passed("--budget", 5000)["actions"], ["c", "c"])

    def test_a_pass_stays_refuted_while_the_calls_that_refute_it_count(self):
        indices = ",".join(map(str, self.passed("--epsilon", 0.5)["indices"]))
        base = Path("run.jsonl").read_text()
        Path("tempting").touch()
        for how in ("in another game", "less one call", "imported"):
            with self.subTest(how):
                Path("run.jsonl").write_text(base)
                game = "wider.json" if how == "in another game" else "game.json"
                refuted = self.run_verb("verify", "--profile", indices, game=game)
                if how == "less one call":
                    self.done("withdraw", "--id", refuted["evaluations"] - 1)
                if how == "imported":
                    Path("calls.csv").write_text(self.done("export", "calls").output)
                    Path("run.jsonl").write_text(base)
                    self.done("import", "game.json", "calls.csv")
                if how == "less one call":
                    self.assertGreater(self.run_verb("solve")["calls"], 0)
                self.assertEqual(self.passed("--budget", 9000)["actions"], ["c", "c"])
                self.assertEqual(standings()[0], "overruled")

    def test_a_change_of_direction_or_statement_outdates_a_verdict_until_it_is_undone(self):
        self.passed("--epsilon", 0.5, "--noise", 0.05)
        for words, reason in [(["--minimise"], "utilities"), (["--noise", 0.2], "0.05"),
                              (["--range", "-9,9"], "range"), (["--unset", "noise"], "0.05")]:
            with self.subTest(words):
                changed = self.run_verb("solve", "--budget", 1, *words)
                for view in (changed, status()):
                    self.assertIsNone(view["loss_bound"])
                    self.assertEqual(view["verdicts"][0]["standing"], "outdated")
                    self.assertIn(reason, view["verdicts"][0]["reason"])
                self.passed("--maximise", "--noise", 0.05, "--unset", "range")
                self.assertEqual(standings(), ["stands"])

    def test_a_checks_own_statements_leave_the_search_alone(self):
        self.passed("--epsilon", 0.5)
        self.assertTrue(self.run_verb("verify", "--noise", 0.05)["check"]["proof"])
        self.assertEqual(self.passed()["calls"], 0)
        self.assertEqual(standings(), ["stands", "stands"])
        self.run_verb("solve", "--budget", 1, "--noise", 0.3)
        self.assertEqual(standings(), ["outdated", "outdated"])

    def test_an_import_can_contradict_an_exact_bound(self):
        Path("exact").touch()
        self.passed("--epsilon", 0.5, "--noise", 0)
        Path("old.csv").write_text("x,y,x utility,y utility\n" + ",".join(status()["actions"]) +
                                   ",-7,-7\n")
        self.assertIn("no longer stands", self.done("import", "game.json", "old.csv").output)
        self.assertEqual((status()["loss_bound"], standings()), (None, ["outdated"]))

    def test_an_import_can_refute_an_exact_bound_among_continuous_actions(self):
        player = {"actions": {"min": 0, "max": 1}}
        Path("game.json").write_text(json.dumps({"players": [player]}))
        flat = ["--", sys.executable, "-S", "-uc",
                "import sys\nfor _ in sys.stdin: print('{\"utilities\": [0], \"id\":', _[6:].split("
                "',')[0], '}')"]
        arise("solve", "game.json", *JOURNAL, "--noise", 0, "--epsilon", 0.1, *flat)
        self.assertEqual(status()["stop"], "target_reached_on_sample")
        Path("old.csv").write_text("player 0,player 0 utility\n0.123456,5\n")
        self.done("import", "game.json", "old.csv")
        self.assertEqual(standings(), ["overruled"])
        self.assertNotEqual(status()["stop"], "target_reached_on_sample")

    def test_a_verdict_and_an_open_check_come_back_with_their_game(self):
        whole = self.passed("--epsilon", 0.5, "--budget", 2000)["calls"]
        self.done("ask", "wider.json")
        self.assertEqual(standings(), ["earlier game"])
        self.done("withdraw", "--id", whole)
        self.assertEqual((self.passed()["calls"], standings()), (0, ["stands"]))

        os.remove("run.jsonl")
        self.run_verb("solve", "--epsilon", 0.5, "--budget", whole - 20)
        self.run_verb("solve", game="wider.json")
        self.assertEqual(self.passed("--budget", 2000)["calls"], 20)

    def test_a_passed_answer_is_the_first_of_several_equilibria_which_outlast_a_check(self):
        first = self.passed("--epsilon", 0.5, "--budget", 3000)
        free = self.passed("--equilibria", 3, "--budget", first["calls"])
        self.assertEqual([each["actions"] for each in free["equilibria"]], [first["actions"]])
        found = self.passed("--budget", 3000)["equilibria"]
        self.assertEqual([each["actions"] for each in found], [[a, a] for a in "abc"])
        self.assertEqual([each["calls"] for each in found], [100] * 3)
        listed = table("equilibria")
        self.assertEqual(self.run_verb("verify", "--noise", 0.05)["stop"], "target_reached")
        # The check's samples go into the intervals of the one that it checked.
        after = status()["equilibria"]
        self.assertEqual((table("equilibria")[2:], after[1:]), (listed[2:], found[1:]))
        self.assertEqual(after[0]["actions"], found[0]["actions"])
        self.assertGreater(after[0]["samples"], found[0]["samples"])

        Path("tempting").touch()
        self.assertEqual(self.run_verb("verify", "--profile", "1,1")["stop"], "refuted")
        self.assertEqual({row["action"] for row in table("equilibria")}, {"a", "c"})

    def test_every_kept_option_is_shown_and_can_be_unset(self):
        self.done("ask", "game.json")
        defaults = json.loads(lines("run.jsonl")[1])["settings"]
        for words in ("--budget 50 --initial 4 --epsilon 0.5 --seed 3 --noise 0 --minimise "
                      "--verify --delta 0.1 --range -9,9 --skip-failing-seeds --equilibria 2 "
                      "--rarest 0.1 --known-variances --rule mixed",
                      "--regret 1 --quick-audit", "--best-bound"):
            self.done("ask", *words.split())
            notes = self.done("ask").errors
            for option in words.split("--")[1:]:
                self.assertIn("--" + option.strip(), notes)
            names = ",".join(word[2:] for word in words.split() if word.startswith("--"))
            self.assertNotIn("kept", self.done("ask", "--unset", names).errors)
            entries = [json.loads(line) for line in lines("run.jsonl")]
            self.assertEqual([each for each in entries if "settings" in each][-1]["settings"],
                             defaults)
        self.refused("keeps no option", "ask", "--unset", "nose")
        self.refused("both given and unset", "ask", "--unset", "noise", "--noise", 1)

    def test_a_withdrawal_can_be_undone_and_changes_nothing_else(self):
        last = self.passed("--epsilon", 0.5)["calls"] - 1
        before = status()
        self.assertIn("no longer stands", self.done("withdraw", "wider.json", "--id", last).output)
        self.assertEqual(json.loads(lines("run.jsonl")[-1]), {"withdraw": last})
        self.assertEqual(standings(), ["withdrawn"])
        self.assertIn("stands again", self.done("withdraw", "--undo", "--id", last).output)
        self.assertEqual(status(), before)
        self.refused("not been withdrawn", "withdraw", "--undo", "--id", last)


if __name__ == "__main__":
    unittest.main()
