"""The arise command, with real simulator processes and real signals."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from html.parser import HTMLParser
from pathlib import Path

ARISE = Path(os.environ["ARISE_BIN"]) / "arise"
HERE = Path(__file__).resolve().parent
MARKET = HERE.parent.parent / "examples" / "market"
GAME = {"players": [{"name": name, "actions": {"min": 0, "max": 1, "count": 5}} for name in "ab"]}


def simulator(fault="none"):
    return ["--", sys.executable, "-S", HERE / "simulator.py", fault, "calls.log"]


def start(*words, **settings):
    for stream in ("stdin", "stdout", "stderr"):
        settings.setdefault(stream, subprocess.PIPE)
    return subprocess.Popen([ARISE, *map(str, words)], text=True, **settings)


def arise(*words, feed="", **settings):
    process = start(*words, **settings)
    process.output, process.errors = process.communicate(feed, timeout=120)
    return process


def solve(*words, fault="none", **settings):
    return arise("solve", "game.json", "--json", *words, *simulator(fault), **settings)


def lines(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def told():
    """The ids of the results in the journal's whole lines."""
    whole = Path("run.jsonl").read_text().split("\n")[:-1]
    return [entry["tell"] for entry in map(json.loads, whole) if "tell" in entry]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(name).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


class Command(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        Path("game.json").write_text(json.dumps(GAME))

    def solved(self, process):
        self.assertEqual(process.returncode, 0, process.errors)
        result = json.loads(process.output)
        self.assertEqual(result["indices"], [2, 2])
        return result

    def refused(self, process, code, cause):
        self.assertEqual(process.returncode, code, process.errors)
        self.assertIn(cause, process.errors)

    def test_jobs_reach_a_target_with_one_process_each(self):
        result = self.solved(solve("--epsilon", 0.2, "--budget", 400, "--jobs", 3, fault="slow"))
        self.assertEqual((result["stop"], result["failures"]), ("target_reached", 0))
        self.assertLessEqual(result["loss_bound"], 0.2)
        self.assertEqual(len({line.split()[0] for line in lines("calls.log")}), 3)

    def test_the_run_goes_on_past_a_simulators_faults(self):
        faults = dict(crash=1, hang=1, error=1, dots=1, once=0, flood=0, chatty=0)
        for fault, failures in faults.items():
            with self.subTest(fault):
                timeout = 3 if fault == "hang" else 60
                result = self.solved(solve("--budget", 25, "--timeout", timeout, fault=fault))
                self.assertEqual(result["failures"], failures)

    def test_an_extra_line_never_shifts_the_results(self):
        for fault in ("stray", "twice"):
            self.solved(solve("--budget", 25, "--journal", fault, fault=fault))
            entries = list(map(json.loads, lines(fault)))
            asked = {entry["ask"]: entry["indices"] for entry in entries if "ask" in entry}
            for entry in (entry for entry in entries if "utilities" in entry):
                a, b = ((index - 2) ** 2 for index in asked[entry["tell"]])
                self.assertAlmostEqual(entry["utilities"][0], b - a, delta=0.1)

    def test_a_hopeless_simulator_stops_the_run_with_the_cause(self):
        for fault, cause in dict(broken="licence server is down", short=r'{\"utilities\": [1]}',
                                 repr="{'utilities'", endless="over the limit").items():
            with self.subTest(fault):
                process = solve(fault=fault)
                self.refused(process, 3, cause)
                self.assertEqual(json.loads(process.output)["evaluations"], 10)

    def test_a_run_goes_on_once_its_simulator_is_mended(self):
        solve("--journal", "run.jsonl", "--budget", 40, fault="broken")
        self.assertEqual(self.solved(solve("--journal", "run.jsonl"))["evaluations"], 40)

    def test_a_missing_flush_is_suggested(self):
        self.refused(solve("--timeout", 0.05, fault="unflushed"), 3, "flush")
        process = start("solve", "game.json", *simulator("unflushed"))
        self.assertIn("flush", process.stderr.readline())
        process.terminate()
        process.communicate()

    def test_kill_9_loses_and_repeats_no_finished_call(self):
        options = ["--budget", 60, "--jobs", 2, "--journal", "run.jsonl"]
        for more in (3, 8, 13, 6):
            before = len(lines("calls.log"))
            finished = told() if before else []
            process = start("solve", "game.json", *options, *simulator("slow"))
            wait_until(lambda: len(lines("calls.log")) >= before + more)
            process.kill()
            process.communicate()
            wait_until(lambda: not any(is_running(x.split()[0]) for x in lines("calls.log")[-2:]))
            begun = {int(line.split()[1]) for line in lines("calls.log")[before:]}
            self.assertFalse(begun & set(finished))
            self.assertLessEqual(len(begun - set(told())), 2)
        with open("run.jsonl", "a") as journal:
            journal.write('{"tell":59,"util')
        self.solved(solve(*options, "--same-payoffs"))
        self.assertEqual(sorted(told()), list(range(60)))

    def test_a_resumed_run_is_the_unbroken_one_and_keeps_its_settings(self):
        solve("--budget", 20, "--seed", 5, "--minimise", "--journal", "run.jsonl")
        resumed = solve("--budget", 40, "--journal", "run.jsonl")
        self.assertEqual(resumed.output, solve("--budget", 40, "--seed", 5, "--minimise").output)

    def test_ctrl_c_gives_the_answer_so_far_and_leaves_nothing_running(self):
        options = ["solve", "game.json", "--json", "--journal", "run.jsonl"]
        process = start(*options, *simulator("hang"))
        wait_until(lambda: any("helper" in line for line in lines("calls.log")))
        before = lines("run.jsonl")
        self.refused(arise(*options, *simulator()), 2, "locked by another run")
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
        self.assertEqual((process.returncode, result["stop"]), (130, "interrupted"))
        self.assertEqual((len(result["indices"]), result["evaluations"]), (2, 12))
        self.assertEqual(lines("run.jsonl"), before)
        wait_until(lambda: not any(is_running(x.split()[0]) for x in lines("calls.log")[-2:]))

    def test_another_game_and_a_full_disk_leave_the_journal_whole(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

        self.refused(solve("--journal", "run.jsonl", preexec_fn=small_disk), 3, "cannot write")
        before = Path("run.jsonl").read_text()
        self.assertTrue(before.endswith("}\n"))
        Path("other.json").write_text(json.dumps({"players": GAME["players"][:1]}))
        other = arise("solve", "other.json", "--journal", "run.jsonl", *simulator())
        self.refused(other, 2, "another game")
        self.assertEqual(Path("run.jsonl").read_text(), before)
        self.solved(solve("--journal", "run.jsonl", "--budget", 30))

    def test_a_closed_standard_stream_leaves_the_journal_whole(self):
        journal = ["--journal", "run.jsonl"]
        self.refused(arise("ask", "game.json", *journal, preexec_fn=lambda: os.close(1)), 3,
                     "standard output")
        self.solved(solve(*journal, "--budget", 30, fault="error", preexec_fn=lambda: os.close(2)))
        self.solved(solve(*journal, "--budget", 35, fault="error", preexec_fn=lambda: os.close(0)))
        self.assertEqual(told(), list(range(35)))

    @unittest.skipIf("UBSAN_OPTIONS" in os.environ, "UBSan needs two free descriptors itself")
    def test_too_few_open_files_cost_no_call(self):
        def few_files():
            resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))

        process = solve("--budget", 60, "--jobs", 16, fault="slow", preexec_fn=few_files)
        result = self.solved(process)
        self.assertEqual((result["failures"], len(lines("calls.log"))), (0, 60))
        self.assertIn("Too many open files", process.errors)

    def test_a_simulator_that_can_no_longer_be_started_costs_no_call(self):
        Path("once").write_text('#!/bin/sh\nrm once; read -r _; echo \'{"error": "no licence"}\'')
        Path("once").chmod(0o755)
        process = arise("solve", "game.json", "--json", "--", "./once")
        self.refused(process, 3, "cannot start")
        self.assertEqual(json.loads(process.output)["evaluations"], 1)

    def test_simulators_get_every_core_though_openmp_pins_its_threads(self):
        count = ("import os, sys\nfor _ in sys.stdin: print('{\"error\": \"%d cores\"}' % "
                 "len(os.sched_getaffinity(0)))")
        process = arise("solve", "game.json", "--budget", 2, "--", sys.executable, "-uc", count,
                        env={**os.environ, "OMP_PROC_BIND": "true", "OMP_NUM_THREADS": "2"})
        self.assertIn(f"call 1 failed: {len(os.sched_getaffinity(0))} cores", process.errors)

    def test_ask_tell_and_status(self):
        journal = ["--journal", "run.jsonl"]
        target = ["--epsilon", 0.2, "--budget", 400]
        asked = arise("ask", "game.json", *journal, "--count", 3, *target).output
        self.assertEqual([json.loads(line)["id"] for line in asked.splitlines()], [0, 1, 2])
        self.refused(arise("tell", *journal, "--id", 0, "--utilities", 1), 2, "1 utilities")
        self.refused(arise("tell", *journal, "--id", 9, "--error", "x"), 2, "no query 9")
        arise("tell", *journal, "--id", 2, "--error", "spilt")
        for _ in range(100):
            status = json.loads(arise("status", *journal, "--json").output)
            for query in status["pending"]:
                a, b = ((index - 2) ** 2 for index in query["indices"])
                arise("tell", *journal, "--id", query["id"], "--utilities", f"{b - a},{a - b}")
            if not arise("ask", *journal, "--count", 8).output:
                break
        status = self.solved(arise("status", *journal, "--json"))
        self.assertEqual((status["stop"], status["last_error"]), ("target_reached", "spilt"))

    def test_ask_a_simulator_and_tell_make_a_pipeline(self):
        tell = start("tell", "--journal", "run.jsonl")
        time.sleep(0.2)
        asked = arise("ask", MARKET / "game.json", "--journal", "run.jsonl", "--count", 2).output
        market = [sys.executable, MARKET / "market.py"]
        tell.communicate(subprocess.check_output(market, input=asked, text=True))
        self.assertEqual(told(), [0, 1])

    def test_continuous_players_and_roles_resume_and_may_be_withdrawn(self):
        player = {"role": "shop", "actions": {"min": 1, "max": 5}}
        Path("game.json").write_text(json.dumps({"players": [player, player]}))
        market = ["--journal", "run.jsonl", "--json", "--", sys.executable, MARKET / "market.py"]
        first = arise("audit", "game.json", "--profile", "3,3", "--quick-audit", *market)
        result = json.loads(first.output)
        self.assertEqual((result["indices"], result["loss_bound"]), ([None, None], None))
        self.assertIn("shop", result["contradiction"])
        Path("game.json").write_text(json.dumps({"players": [{"actions": player["actions"]}] * 2}))
        arise("solve", "game.json", "--budget", len(told()) + 15, "--report", "page.html", *market)
        result = json.loads(arise("status", "--journal", "run.jsonl", "--json").output)
        self.assertIsNone(result["contradiction"])
        self.assertAlmostEqual(result["actions"][0][0], 3, delta=0.4)
        self.assertEqual(Page("page.html").tags.count("svg"), 3)

    def test_tell_keeps_the_good_lines_around_a_bad_one(self):
        arise("ask", "game.json", "--journal", "run.jsonl", "--count", 2)
        feed = '{"id": 0, "utilities": [1, 2]}\r\noops\n\n{"id": 1, "utilities": [NaN, 2]}'
        self.refused(arise("tell", "--journal", "run.jsonl", feed=feed), 2, "line 2")
        self.assertEqual(told(), [0, 1])

    def test_audit_and_verify(self):
        solve("--budget", 20, "--journal", "run.jsonl")
        checked = ["game.json", "--json", "--journal", "run.jsonl"]
        self.assertLess(self.solved(arise("audit", *checked, *simulator()))["loss_bound"], 0.1)
        proof = ["verify", *checked, "--epsilon", 0.5, "--noise", 0.01]
        self.assertEqual(self.solved(arise(*proof, *simulator()))["check"]["kind"], "verification")
        refuted = json.loads(arise(*proof, "--profile", "1,2", *simulator()).output)
        self.assertEqual((refuted["stop"], refuted["check"]["witness"]["index"]), ("refuted", 2))
        status = json.loads(arise("status", "--journal", "run.jsonl", "--json").output)
        self.assertEqual(status["stop"], "budget_spent")

    def test_a_nfg_file_is_game_and_simulator(self):
        Path("pd.nfg").write_text('NFG 1 R "" {"A" "B"} {{"c" "d"} {"c" "d"}} 3 3 5 0 0 5 1 1')
        result = json.loads(arise("solve", "pd.nfg", "--json").output)
        self.assertEqual((result["actions"], result["evaluations"]), (["d", "d"], 4))

    def test_names_stay_text_in_the_report(self):
        names = ["<script>alert(1)</script>", "=1+1, \"Zoë's\" `id`"]
        actions = [names[0], names[1], "</svg>", "&amp;", "'"]
        game = {"players": [{"name": name, "actions": actions} for name in names]}
        text = json.dumps(game, indent=1, ensure_ascii=False).replace("\n", "\r\n")
        Path("game.json").write_bytes(text.encode("utf-8-sig"))
        self.solved(solve("--budget", 40, "--report", "page.html", fault="error"))
        page = Page("page.html")
        self.assertFalse({"script", "img", "link"} & set(page.tags))
        self.assertEqual(page.tags.count("svg"), 3)
        for words in names + actions + ["<img src=x> did not converge"]:
            self.assertIn(words, page.text)

    def test_a_pure_search_points_to_mixed_strategies_which_reuse_its_journal(self):
        Path("pennies.nfg").write_text('NFG 1 R "" { "a" "b" } { 2 2 }  3 -3  -1 1  -1 1  1 -1')
        game = ["pennies.nfg", "--journal", "run.jsonl"]
        self.assertIn("--mixed", arise("solve", *game).output)
        result = json.loads(arise("solve", *game, "--mixed", "--json", "--report", "r.html").output)
        self.assertEqual(result["evaluations"], 4)
        self.assertLess(result["loss_bound"], 1e-12)
        for strategy in result["strategies"]:
            self.assertAlmostEqual(strategy[0], 1 / 3)
        self.assertIn("33.3%", Page("r.html").text)
        self.assertIn("33.3%", arise("status", "--journal", "run.jsonl").output)

        def check(*words):
            return json.loads(arise(*words, *game, "--json").output)

        self.assertEqual(check("verify", "--epsilon", 1e-9)["stop"], "target_reached")
        for halves in ("[0.5,0.5],[0.5,0.5]", "[[0.5, 0.5], [0.5, 0.5]]"):
            self.assertAlmostEqual(check("audit", "--strategies", halves)["loss_bound"], 1)
        self.refused(arise("audit", *game, "--strategies", "[1,1],[1,0]"), 2, "sum to 2")

    def test_checks_keep_to_the_answer_that_the_search_ended_with(self):
        Path("pennies.nfg").write_text('NFG 1 R "" { "a" "b" } { 2 2 }  3 -3  -1 1  -1 1  1 -1')

        def strategies(*words):
            done = arise(*words, "pennies.nfg", "--journal", "run.jsonl", "--noise", 0.2, "--json")
            return json.loads(done.output).get("strategies")

        found = strategies("solve", "--mixed", "--budget", 60)
        self.assertEqual(strategies("verify", "--epsilon", 2, "--budget", 20), found)
        strategies("audit", "--profile", "0,0")
        self.assertEqual(strategies("verify", "--epsilon", 0.1, "--budget", 20), found)
        later = strategies("solve", "--budget", 200)
        self.assertNotEqual(later, found)
        self.assertEqual(strategies("audit"), later)

    def test_a_terminal_gets_a_progress_bar(self):
        screen, terminal = pty.openpty()
        solve("--budget", 12, stderr=terminal)
        os.close(terminal)
        self.assertRegex(os.read(screen, 4096).decode(), r"12/12, 0 s left at most, best \(")
        os.close(screen)

    def test_bad_input_is_refused_before_any_call(self):
        Path("typo.json").write_text('{"players": [{"name": "a", "action": [1]}]}')
        with open("huge.json", "wb") as huge:
            huge.truncate(65 << 20)
        for words, cause in [(["typo.json"], '"action"'), (["absent.json"], "absent.json"),
                             (["huge.json"], "limit"),
                             (["game.json", "--budget", 0], "budget is 0"),
                             (["game.json", "--epsilon", -1], "epsilon is -1"),
                             (["game.json", "--epsilon", "nan"], "epsilon is nan"),
                             (["game.json", "--report", "game.json"], "overwrite"),
                             (["game.json", "--report", "no/page.html"], "cannot write")]:
            self.refused(arise("solve", *words, *simulator()), 2, cause)
        self.refused(arise("solve", "game.json"), 2, "no simulator")
        self.refused(arise("solve", "game.json", "--", "./absent"), 2, "cannot start './absent'")
        self.assertEqual(lines("calls.log"), [])

    def test_the_tutorials_market_reaches_its_target(self):
        process = arise("solve", MARKET / "game.json", "--epsilon", 3, "--json",
                        "--", sys.executable, MARKET / "market.py")
        self.assertEqual(json.loads(process.output)["stop"], "target_reached")


if __name__ == "__main__":
    unittest.main()
