"""Every result counts once, whatever has happened to its table or its journal."""

import csv
import json
import random
import sys
import unittest
from pathlib import Path

from test_command import arise, lines
from test_study import JOURNAL, status, table
from test_verdicts import Case

HEAD = ["x", "y", "x utility", "y utility"]


def save(name, rows, head=HEAD):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([head, *rows])


def counted():
    return [float(row["x utility"]) for row in table("calls") if row["status"] == "done"]


class Import(Case):
    def imported(self, name, *words):
        return self.done("import", *words, "game.json", name).output

    def test_weekly_wins_and_losses_all_count(self):
        rng, wins = random.Random(0), []
        for week in range(10):
            results = [int(rng.random() < 0.9) for _ in range(25)]
            wins += results
            save(f"week{week}.csv", [[k, "a", "b", win, 1 - win] for k, win in enumerate(results)],
                 ["id", *HEAD])
            if week > 0:
                self.refused(f"import {week} .*week{week - 1}.*--append", "import", "game.json",
                             f"week{week}.csv")
            self.imported(f"week{week}.csv", *["--append"][:week])
        self.assertEqual(counted(), wins)
        self.refused("not clear", "import", "game.json", "week3.csv", "--replace")
        save("week3.csv", [["a", "b", 0, 1]])
        self.assertIn("25 earlier calls", self.imported("week3.csv", "--replace", 4))
        self.assertEqual(counted(), wins[:75] + wins[100:] + [0])

    def test_a_corrected_typo_is_named_and_replaced(self):
        for columns in (4, 5):
            with self.subTest(seeds=columns == 5):
                Path("run.jsonl").unlink(missing_ok=True)
                rows = [["a", "b", k + 0.25, 0, k][:columns] for k in range(10)]
                for value in (62.5, 6.25, 62.5):
                    rows[6][2] = value
                    save("old.csv", rows, [*HEAD, "seed"][:columns])
                    if Path("run.jsonl").exists():
                        self.refused("line 8.*--replace", "import", "game.json", "old.csv")
                        self.imported("old.csv", "--replace")
                    else:
                        self.imported("old.csv")
                    self.assertCountEqual(counted(), [row[2] for row in rows])
        self.refused("taken the place", "withdraw", "--undo", "--id", 6)

    def test_tables_that_share_seeded_rows_add_only_the_new_ones(self):
        rows = [["a", "b", 1, 0, seed] for seed in range(10)]
        save("first.csv", rows[:6], [*HEAD, "seed"])
        save("second.csv", rows[4:] + rows[9:], [*HEAD, "seed"])
        save("bare.csv", [row[:4] for row in rows])
        self.imported("first.csv")
        self.done("withdraw", "--id", 5)
        self.assertIn("imported 4", self.imported("second.csv"))
        self.assertEqual(len(counted()), 9)
        self.refused("may repeat", "import", "game.json", "bare.csv")

    def test_a_replacement_never_doubles_or_drops_another_import(self):
        rows = [["a", "b", k + 0.25, 0] for k in range(6)]
        for name, part in (("one.csv", rows[:3]), ("two.csv", rows[3:]), ("all.csv", rows)):
            save(name, part)
        self.imported("one.csv")
        self.imported("two.csv")
        self.refused("import 1 ", "import", "game.json", "all.csv", "--replace", 2)
        self.done("withdraw", "--id", 1)
        self.refused("line 3 .*withdrawn", "import", "game.json", "all.csv", "--replace", "1,2")
        self.imported("all.csv", "--replace", "1,2", "--append")
        self.refused("import 3 has taken", "import", "game.json", "all.csv", "--replace", 1)
        self.refused("import 3 has taken", "withdraw", "--undo", "--id", 0)
        self.assertIn("import 3: ids 6 to 11, 6 not withdrawn", self.done("status").output)

        save("seeded.csv", [["c", "c", 250000001, 0, 7]], [*HEAD, "seed"])
        self.imported("seeded.csv")
        save("seeded.csv", [["c", "c", 250000003, 0, 7], [*rows[0], 8]], [*HEAD, "seed"])
        self.refused("import 3 ", "import", "game.json", "seeded.csv", "--replace")
        self.imported("seeded.csv", "--replace", "--append")
        self.assertEqual(counted(), [row[2] for row in rows] + [250000003, 0.25])

    def test_an_import_that_a_crash_cut_short_is_dropped_whole(self):
        save("old.csv", [["a", "b", 1234.5678 + k, 0] for k in range(4)])
        self.imported("old.csv")
        whole = Path("run.jsonl").read_text()
        for size in range(whole.index("\n") + 1, len(whole) + 1, 7):
            Path("run.jsonl").write_text(whole[:size])
            self.assertEqual(status()["evaluations"], 4 * (size >= len(whole) - 1))
        Path("run.jsonl").write_text(whole[:-60])
        self.imported("old.csv")
        self.assertEqual(Path("run.jsonl").read_text(), whole)
        save("old.csv", [["a", "b", 1234.6, 0]])
        self.refused("may repeat", "import", "game.json", "old.csv")

    def test_a_rounded_export_adds_nothing(self):
        sets = [{"simplex": 3}, {"min": -1, "max": 1 / 3}, {"min": 0, "max": 1, "count": 31}]
        players = [{"name": name, "actions": each} for name, each in zip("xyz", sets)]
        Path("game.json").write_text(json.dumps({"players": players}))
        rng = random.Random(1)
        asked = self.done("ask", "game.json", "--count", 100, "--initial", 100).output.splitlines()
        self.done("tell", feed="\n".join(
            json.dumps({**query, "utilities": [rng.gauss(0, 10 ** k) for k in (-4, 0, 6)]})
            for query in map(json.loads, asked)))
        calls = table("calls")

        def rounded(decimals, seeds):
            save("saved.csv", [[round(float(cell), decimals) if "." in cell else cell
                                for cell in {**row, "seed": row["seed"] * seeds}.values()]
                               for row in calls], calls[0])

        for seeds in (1, 0):
            rounded(9, seeds)
            self.assertIn("100 rows were in the journal", self.imported("saved.csv"))
        rounded(4, 0)
        self.refused("no profile|may repeat", "import", "game.json", "saved.csv")
        self.assertEqual(table("calls"), calls)
        Path("run.jsonl").unlink()
        rounded(9, 1)
        self.assertIn("imported 100", self.imported("saved.csv"))
        save("saved.csv", [row.values() for row in calls], calls[0])
        self.assertIn("imported 0", self.imported("saved.csv"))

    def test_a_filled_in_export_tells_its_pending_queries(self):
        self.done("ask", "game.json", "--count", 3)
        rows = [{**row, "x utility": 1, "y utility": 2} for row in table("calls")]
        save("filled.csv", [row.values() for row in rows], rows[0])
        self.imported("filled.csv")
        self.assertEqual((counted(), status()["pending"]), ([1] * 3, []))

    def test_costs_are_never_maximised(self):
        save("costs.csv", [[a, b, int(a != "c"), int(b != "c")] for a in "abc" for b in "abc"],
             ["x", "y", "x cost", "Y Cost"])
        self.refused("costs.*--minimise", "import", "game.json", "costs.csv")
        self.imported("costs.csv", "--minimise")
        self.done("ask", "--noise", 0)
        self.assertEqual(status()["actions"], ["c", "c"])
        Path("costs.csv").write_text(self.done("export", "calls").output)
        Path("run.jsonl").unlink()
        self.refused("costs.*--minimise", "import", "game.json", "costs.csv")

    def test_a_failure_is_a_failure_whatever_its_message(self):
        self.done("ask", "game.json", "--count", 2)
        self.done("tell", "--id", 0, "--error", "the profile is infeasible")
        self.done("tell", "--id", 1, "--infeasible")
        for _ in range(2):
            self.assertEqual((status()["failures"], status()["infeasible"]), (1, 1))
            self.assertEqual([row["status"] for row in table("calls")], ["failed", "infeasible"])
            Path("calls.csv").write_text(self.done("export", "calls").output)
            Path("run.jsonl").unlink()
            self.imported("calls.csv")
        says = ["--", sys.executable, "-S", "-uc", "import sys\nfor _ in sys.stdin: "
                "print('{\"error\": \"the profile is infeasible\"}')"]
        result = json.loads(arise("solve", "game.json", "--json", "--budget", 3, *says).output)
        self.assertEqual((result["failures"], result["infeasible"]), (3, 0))

    def test_an_earlier_releases_export_keeps_its_infeasible_calls(self):
        Path("calls.csv").write_text("id,status,seed,x action,y action,x utility,y utility,error\n"
                                     "0,failed,7,a,b,,,the profile is infeasible\n")
        self.imported("calls.csv")
        self.assertEqual((status()["failures"], status()["infeasible"]), (0, 1))

    def test_a_broken_line_costs_only_its_own_call(self):
        self.run_verb("solve", "--budget", 12)
        whole, calls = lines("run.jsonl"), table("calls")
        for start in ('{"ask":5,', '{"tell":5,'):
            place = next(k for k, line in enumerate(whole) if line.startswith(start))
            for broken in (whole[place][:25], "\0" * 40, whole[place].replace(":5,", ":500,", 1)):
                with self.subTest(broken):
                    Path("run.jsonl").write_text("\n".join(
                        [*whole[:place], broken, *whole[place + 1:], ""]))
                    process = arise("export", "calls", *JOURNAL)
                    self.assertEqual(process.returncode, 2)
                    self.assertIn(f"line {place + 1}:", process.errors)
                    rows = list(csv.DictReader(process.output.splitlines()))
                    self.assertEqual([row for row in rows if row["status"] == "done"],
                                     calls[:5] + calls[6:])


if __name__ == "__main__":
    unittest.main()
