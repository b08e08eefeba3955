"""A study in a journal: pipelines, crashes, and changes of mind."""

import csv
import io
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from test_command import GAME, arise, lines, simulator, solve, start, told, wait_until

JOURNAL = ["--journal", "run.jsonl"]


def status():
    return json.loads(arise("status", *JOURNAL, "--json").output)


def table(kind):
    return list(csv.DictReader(io.StringIO(arise("export", *JOURNAL, kind).output)))


def answer(query):
    return json.dumps({"id": query["id"], "utilities": [query["id"], query["seed"]]}) + "\n"


class Study(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        Path("game.json").write_text(json.dumps(GAME))

    def test_a_long_pipeline_loses_nothing_beside_other_processes_and_kills(self):
        count, rng = 2500, random.Random(0)
        echo = ("import sys, json\nfor q in map(json.loads, sys.stdin): print(json.dumps("
                "{'id': q['id'], 'utilities': [q['id'], q['seed']]}), flush=True)")

        def pipeline(*words):
            ask = start("ask", "game.json", *JOURNAL, "--budget", count, *words, stderr=None)
            model = subprocess.Popen([sys.executable, "-S", "-c", echo], stdin=ask.stdout,
                                     stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            tell = start("tell", *JOURNAL, stdin=model.stdout, stderr=subprocess.DEVNULL)
            ask.stdout.close()
            model.stdout.close()
            return [ask, model, tell]

        def finish(processes):
            for process in processes:
                process.wait()
                for stream in filter(None, (process.stdin, process.stdout)):
                    stream.close()

        aside = arise("ask", "game.json", *JOURNAL, "--count", 1500, "--budget", count).output
        Path("aside.jsonl").write_text("".join(answer(json.loads(x)) for x in aside.splitlines()))
        for _ in range(6):
            with open("aside.jsonl") as answers:
                other = start("tell", *JOURNAL, stdin=answers, stderr=subprocess.DEVNULL)
            processes = [*pipeline("--count", 200), other]
            time.sleep(0.3 * rng.random())
            rng.choice(processes).kill()
            self.assertEqual(arise("status", *JOURNAL).returncode, 0)
            finish(processes)
        finish(pipeline("--pending"))
        finish(pipeline("--count", count))
        calls = table("calls")
        self.assertEqual(len(calls), count)
        for row in calls:
            self.assertEqual((float(row["a utility"]), float(row["b utility"])),
                             (int(row["id"]), int(row["seed"])))

    def test_tell_does_not_wait_for_a_solver(self):
        arise("ask", "game.json", *JOURNAL, "--budget", 5000)
        blocked = start("ask", *JOURNAL, "--count", 4000)  # nobody reads its output
        wait_until(lambda: len(lines("run.jsonl")) > 10)
        self.assertEqual(arise("tell", *JOURNAL, "--id", 0, "--utilities", "1,2").returncode, 0)
        self.assertIsNone(blocked.poll())
        blocked.kill()
        blocked.communicate()
        self.assertEqual(told(), [0])

    def test_import_solve_widen_withdraw_and_export(self):
        rows = "".join(f"0,{a};0,5;{-(a / 25 - 2) ** 2};{(a / 25 - 2) ** 2}\r\n".replace(".", ",")
                       for a in (25, 75))
        text = "Last year\r\n\r\nA action;B action;A utility;B utility\r\n" + rows
        Path("old.csv").write_bytes(text.encode("utf-8-sig"))
        self.assertIn("imported 2", arise("import", "game.json", *JOURNAL, "old.csv").output)
        self.assertIn("may repeat", arise("import", "game.json", *JOURNAL, "old.csv").errors)
        solve(*JOURNAL, "--epsilon", 0.2, "--budget", 1500)
        self.assertEqual(status()["stop"], "target_reached")
        before = len(table("calls"))

        wider = {"min": 0, "max": 1.25, "count": 6}
        game = {"players": [{"name": "=a", "actions": wider}, GAME["players"][1]]}
        Path("game.json").write_text(json.dumps(game))
        self.assertIn(f"{before} of the journal's {before} calls count", solve(*JOURNAL).errors)
        last = table("calls")[-1]["id"]
        self.assertIn("verdict", arise("withdraw", *JOURNAL, "--id", last).output)
        self.assertIsNone(status()["loss_bound"])
        self.assertEqual(json.loads(solve(*JOURNAL).output)["stop"], "target_reached")
        self.assertEqual([verdict["standing"] for verdict in status()["verdicts"]],
                         ["earlier game", "withdrawn", "stands"])

        calls = table("calls")
        self.assertEqual(len(lines("calls.log")), len(calls) - 2)
        # The search may make the withdrawn call again.
        made = {(row["'=a action"], row["b action"], row["seed"])
                for row in calls if row["id"] != last}
        self.assertEqual(len(made), len(calls) - 1)
        gains = {(row["player"], float(row["action"])): row for row in table("gains")}
        self.assertAlmostEqual(float(gains["'=a", 1.25]["gain"]), -9, delta=0.05)

    def test_a_check_is_kept_and_costs_nothing_the_second_time(self):
        solve("--budget", 20, *JOURNAL)
        check = ["verify", "game.json", "--json", *JOURNAL, "--epsilon", 0.5]
        arise(*check, "--budget", 300, *simulator())
        self.assertEqual(json.loads(arise(*check, *simulator()).output)["stop"], "target_reached")
        self.assertLess(len(told()), 1100)
        before = told()
        self.assertEqual(json.loads(arise(*check, *simulator()).output)["stop"], "target_reached")
        self.assertEqual(told(), before)
        self.assertEqual(status()["check"]["kind"], "verification")
        self.assertLessEqual(status()["loss_bound"], 0.5)

    def test_another_simulator_is_refused_with_both_commands(self):
        solve("--budget", 5, *JOURNAL)
        before = lines("run.jsonl")
        refused = solve("--budget", 9, *JOURNAL, fault="slow")
        self.assertEqual((refused.returncode, lines("run.jsonl")), (2, before))
        self.assertRegex(refused.errors, '"none".*"slow"')
        solve("--budget", 9, *JOURNAL, "--same-payoffs", fault="slow")
        self.assertEqual(len(told()), 9)

    def test_tell_refuses_values_out_of_range_and_endless_lines_and_keeps_measures(self):
        arise("ask", "game.json", *JOURNAL, "--range", "0,1")
        feed = ('{"id": 0, "utilities": [0, 2]}\n' + "x" * 3_000_000 +
                '\n{"id": 0, "utilities": [0, 1], "measures": {"surplus": 1.5}}')
        errors = arise("tell", *JOURNAL, feed=feed).errors
        self.assertRegex(errors, "line 1 .*stated range.*\n.*line 2 .*over the limit")
        self.assertEqual(status()["evaluations"], 1)
        self.assertEqual(table("calls")[0]["measure surplus"], "1.5")

    def test_a_full_disk_prints_every_result_that_it_could_not_save(self):
        arise("ask", "game.json", *JOURNAL, "--count", 4)
        solve(*JOURNAL, "--budget", 4, fault="broken")
        arise("ask", *JOURNAL, "--count", 4, "--budget", 8)
        solve(*JOURNAL, "--budget", 8, "--jobs", 4, fault="slow")
        arise("ask", *JOURNAL, "--count", 4, "--budget", 12)
        Path("calls.log").unlink()
        size = Path("run.jsonl").stat().st_size

        def full():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        process = solve(*JOURNAL, "--jobs", 4, fault="slow", preexec_fn=full)
        unsaved = [line.split("not saved: ")[1] for line in process.errors.splitlines()
                   if "not saved" in line]
        self.assertEqual((process.returncode, len(unsaved)), (3, len(lines("calls.log"))))
        self.assertGreater(len(unsaved), 1)
        self.assertEqual(arise("tell", *JOURNAL, feed="\n".join(unsaved)).returncode, 0)

    def test_ctrl_c_ends_a_long_step(self):
        player = {"actions": {"min": 0, "max": 1, "count": 1_000_000}}
        Path("game.json").write_text(json.dumps({"players": [player] * 2}))
        process = start("solve", "game.json", "--json", *JOURNAL, *simulator())
        wait_until(lambda: len(lines("calls.log")) >= 10)
        process.send_signal(2)
        self.assertEqual(json.loads(process.communicate()[0])["stop"], "interrupted")
        self.assertEqual(process.returncode, 130)

    def test_a_known_table_is_solved_exactly(self):
        size = 15
        payoffs = [(1 if (a - b) % size <= size // 2 else -1) * (a != b)
                   for b in range(size) for a in range(size)]
        body = " ".join(f"{value} {-value}" for value in payoffs)
        Path("cycle.nfg").write_text(f'NFG 1 R "" {{"a" "b"}} {{{size} {size}}} {body}')
        result = json.loads(arise("solve", "cycle.nfg", "--mixed", "--json").output)
        self.assertLess(result["loss_bound"], 1e-9)
        self.assertAlmostEqual(result["strategies"][0][0], 1 / size)


if __name__ == "__main__":
    unittest.main()
