"""Random sequences of every verb, against a plain list of what was said and done."""

import json
import os
import random
import unittest
from pathlib import Path

from table_game import utilities
from test_command import arise, lines
from test_import import HEAD, save
from test_study import JOURNAL, status, table
from test_verdicts import Case

GAMES = {"game.json": "abc", "wider.json": "abcd"}
SEEDS = range(int(os.environ.get("ARISE_SEQUENCES", 6)))
STEPS = 30


class Sequences(Case):
    def begin(self, seed):
        for name in ("run.jsonl", "calls.log", "tempting", "exact"):
            Path(name).unlink(missing_ok=True)
        self.rng = random.Random(seed)
        self.noise = self.rng.choice([0, 0.05, 0.05])
        if self.noise == 0:
            Path("exact").touch()
        self.game, self.stated = "game.json", {"noise": None, "minimise": False}
        self.calls, self.tables, self.verdicts, self.logged = [], [], [], 0
        self.is_steady = True
        self.search("solve")

    def option_words(self):
        """Changes the game or an option of the search, now and then."""
        words = ["--epsilon", self.rng.choice([0.5, 0.5, 0.8])]
        change = self.rng.choice(["game", "noise", "minimise", "equilibria", *[None] * 5])
        if change == "game":
            self.game = self.rng.choice(list(GAMES))
        if change == "noise":
            self.stated["noise"] = self.rng.choice([None, self.noise, self.noise, 0])
            stated = self.stated["noise"]
            words += ["--unset", "noise"] if stated is None else ["--noise", stated]
        if change == "minimise":
            self.stated["minimise"] = self.rng.random() < 0.4
            words.append("--minimise" if self.stated["minimise"] else "--maximise")
        if change == "equilibria":
            words += self.rng.choice([["--equilibria", 2], ["--unset", "equilibria"]])
        return words

    def note_call(self, call):
        self.calls += [{"withdrawn": False} for _ in range(len(self.calls), call["id"] + 1)]
        self.assertNotIn("utilities", self.calls[call["id"]])
        self.calls[call["id"]].update(call)

    def simulate(self, verb, *words):
        result = self.run_verb(verb, *words, game=self.game)
        for line in lines("calls.log")[self.logged:]:
            self.note_call(json.loads(line))
            self.logged += 1
        return result

    def search(self, verb):
        words = [*self.option_words(), "--budget", len(self.calls) + self.rng.choice([20, 350])]
        if verb == "ask":
            for line in self.done("ask", self.game, "--count", 3, *words).output.splitlines():
                self.note_call(json.loads(line))
            return
        result, shown = self.simulate("solve", *words), status()
        for key in ("stop", "actions", "loss_bound", "equilibria", "verdicts", "evaluations"):
            self.assertEqual(result[key], shown[key], key)
        if result["stop"] == "target_reached":
            self.assertIn(("stands", result["actions"], result["loss_bound"]),
                          [(each["standing"], each["actions"], each["loss_bound"])
                           for each in result["verdicts"]])

    def check(self, verb):
        profile = self.rng.choice([[], [], ["--profile", "0,0"], ["--profile", "0,1"]])
        self.simulate(verb, "--budget", self.rng.choice([60, 300]), *profile)

    def tell(self, _):
        for call in self.calls:
            if "utilities" not in call and self.rng.random() < 0.7:
                call["utilities"] = utilities(call["actions"], call["seed"])
                self.done("tell", "--id", call["id"], "--utilities",
                          ",".join(map(repr, call["utilities"])))

    def withdraw(self, _):
        gone = [call for call in self.calls if call["withdrawn"] and "replaced" not in call]
        call = self.rng.choice(gone if gone and self.rng.random() < 0.6 else self.calls)
        if "replaced" not in call:
            self.done("withdraw", self.rng.choice(list(GAMES)), "--id", call["id"],
                      *["--undo"][:call["withdrawn"]])
            call["withdrawn"] = not call["withdrawn"]

    def import_table(self, _):
        """New rows with or without seeds, a correction, or the journal's own export."""
        form = self.rng.choice(["seeded", "appended", "corrected", "export"])
        if form == "export":
            Path("table.csv").write_text(self.done("export", "calls").output)
            self.assertIn("imported 0", self.done("import", self.game, "table.csv").output)
            return
        rows = []
        for _ in range(4):
            actions, seed = self.rng.choices("ab", k=2), self.rng.randrange(1 << 30)
            rows.append({"actions": actions, "utilities": utilities(actions, seed),
                         "seed": seed if form == "seeded" else ""})
        words = ["--append"] if form != "seeded" or self.noise == 0 else []
        if form == "corrected" and self.tables:
            number = self.rng.randrange(len(self.tables))
            if all(self.calls[each]["withdrawn"] for each in self.tables[number]):
                return
            words += ["--replace", number + 1]
            for each in self.tables[number]:
                self.calls[each].update(withdrawn=True, replaced=True)
        save("table.csv", [[*row["actions"], *row["utilities"], row["seed"]] for row in rows],
             [*HEAD, "seed"])
        self.done("import", self.game, "table.csv", *words)
        self.tables.append(range(len(self.calls), len(self.calls) + len(rows)))
        for row in rows:
            self.note_call({"id": len(self.calls), **row})

    def drift(self, _):
        """The simulator changes behind the journal's back, so that one check can refute another."""
        self.is_steady = False
        Path("tempting").unlink() if Path("tempting").exists() else Path("tempting").touch()

    def status_of(self, call):
        if call["withdrawn"]:
            return "withdrawn"
        if not set(call["actions"]) <= set(GAMES[self.game]):
            return "outside"
        return "done" if "utilities" in call else "pending"

    def compare_calls(self, shown):
        rows = [(row["status"], row["seed"], [row["x action"], row["y action"]],
                 [float(row[key]) for key in HEAD[2:] if row[key]]) for row in table("calls")]
        self.assertEqual(rows, [(self.status_of(call), str(call["seed"]), call["actions"],
                                 call.get("utilities", [])) for call in self.calls])
        statuses = [row[0] for row in rows]
        self.assertEqual((shown["evaluations"], len(shown["pending"])),
                         (statuses.count("done"), statuses.count("pending")))

    def compare_verdicts(self, shown):
        written = [json.loads(line)["verdict"] for line in lines("run.jsonl")
                   if line.startswith('{"verdict"')]
        for verdict in written[len(self.verdicts):]:
            self.verdicts.append({**verdict, "made_under": (self.game, dict(self.stated))})
        listed = [each for each in self.verdicts if each["details"]["ruling"] != "left"]
        self.assertEqual(len(listed), len(shown["verdicts"]))
        refutations = [(each["actions"], each["check"]["raw_loss"][0] or 0)
                       for each in shown["verdicts"] if each["standing"] == "stands"]

        def is_refuted(answer):
            return answer["loss_bound"] is not None and any(
                actions == answer["actions"] and least > answer["loss_bound"] + 1e-9
                for actions, least in refutations)

        for verdict, view in zip(listed, shown["verdicts"]):
            is_dead = (verdict["made_under"] != (self.game, self.stated) or is_refuted(verdict) or
                       any(self.calls[each]["withdrawn"] for each in verdict["rests_on"]))
            is_true = self.is_steady and self.stated["noise"] in (None, self.noise)
            if is_dead or is_true:
                self.assertEqual(view["standing"] != "stands", is_dead, view)
            self.seen.add(view["standing"])
        self.assertFalse(any(map(is_refuted, [shown, *shown["equilibria"]])))
        if shown["equilibria"]:
            self.assertEqual([row["action"] for row in table("equilibria")],
                             [action for each in shown["equilibria"] for action in each["actions"]])

    def test_no_result_is_miscounted_and_no_dead_verdict_stands(self):
        verbs = {"solve": self.search, "ask": self.search, "audit": self.check,
                 "verify": self.check, "tell": self.tell, "withdraw": self.withdraw,
                 "import": self.import_table, "drift": self.drift}
        self.seen = set()
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.begin(seed)
                steps = self.rng.choices(list(verbs), [4, 2, 2, 2, 1, 3, 2, 1], k=STEPS)
                for verb in [None, *steps]:
                    if verb:
                        verbs[verb](verb)
                    shown = status()
                    self.compare_calls(shown)
                    self.compare_verdicts(shown)
                arise("status", *JOURNAL, "--report", "page.html")
                self.assertEqual("verdict checked" in Path("page.html").read_text(),
                                 shown["stop"] == "target_reached" or bool(shown["equilibria"]))
        self.assertEqual(self.seen,
                         {"stands", "withdrawn", "outdated", "overruled", "earlier game"})


if __name__ == "__main__":
    unittest.main()
