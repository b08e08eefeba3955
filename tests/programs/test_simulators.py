"""The arise command with awkward simulators, launchers, options, files and names."""

import fcntl
import json
import os
import pty
import re
import shlex
import sys
import tempfile
import termios
import unittest
from pathlib import Path

from habits import payoff
from test_command import GAME, HERE, Page, arise, lines

HABITS = [sys.executable, "-S", str(HERE / "habits.py")]
DILEMMA = 'NFG 1 R "" {"Zoë" "B"} {{"c" "d"} {"c" "d"}} 3 3 5 0 0 5 1 1'


def behind_cat(habits):
    return ["sh", "-c", "cat | " + shlex.join([*HABITS, habits])]


def behind_relay(habits):
    return [*HABITS, "relay", *HABITS, habits]


def run(command, *words, budget=8, **settings):
    for name in ("run.jsonl", "calls.log"):
        Path(name).unlink(missing_ok=True)
    return arise("solve", "game.json", "--json", "--journal", "run.jsonl", "--budget", budget,
                 *words, "--", *command, **settings)


def processes():
    return len({line.split()[0] for line in lines("calls.log")})


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        Path("game.json").write_text(json.dumps(GAME))

    def ended(self, process, code=0, cause=""):
        self.assertEqual(process.returncode, code, process.errors)
        self.assertIn(cause, process.errors)
        return process.output

    def filed_rightly(self, process, failures=0):
        self.assertEqual(json.loads(self.ended(process))["failures"], failures, process.errors)
        entries = list(map(json.loads, lines("run.jsonl")))
        asked = {entry["ask"]: entry["indices"] for entry in entries if "ask" in entry}
        results = [entry for entry in entries if "utilities" in entry]
        self.assertEqual(len(results), len(asked) - failures)
        for entry in results:
            self.assertAlmostEqual(entry["utilities"][0], payoff(asked[entry["tell"]]), delta=2e-3)


class Processes(Case):
    def test_an_answer_printed_twice_is_never_misfiled(self):
        for command in ([*HABITS, "twice"], [*HABITS, "twice,late"], behind_cat("twice,late,exact"),
                        behind_cat("twice,once"), behind_relay("twice,late,once")):
            for jobs in (1, 3):
                with self.subTest(command=command, jobs=jobs):
                    process = run(command, "--jobs", jobs)
                    self.filed_rightly(process)
                    self.assertIn("more than once", process.errors)

    def test_one_stray_copy_is_caught_too(self):
        self.filed_rightly(run([*HABITS, "slip,late"]))

    def test_a_simulator_without_ids_keeps_its_process(self):
        self.filed_rightly(run([*HABITS, "none"], budget=30))
        self.assertEqual(processes(), 1)

    def test_honest_repeats_are_soon_trusted_and_never_asked_again(self):
        result = json.loads(self.ended(run([*HABITS, "flat"], budget=20)))
        self.assertEqual(result["failures"], 0)
        self.assertEqual(len(lines("calls.log")), result["evaluations"])
        self.assertLessEqual(processes(), 2)

    def test_a_one_shot_simulator_behind_a_launcher_never_fails(self):
        for command in (behind_cat("once"), behind_relay("once")):
            for jobs in (1, 3):
                with self.subTest(command=command, jobs=jobs):
                    self.filed_rightly(run(command, "--jobs", jobs))
                    self.assertEqual(len(lines("calls.log")), 8)

    def test_a_prompt_on_the_terminal_is_named(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        for command in ([*HABITS, "prompt"], behind_cat("prompt")):
            process = run(command, budget=20, start_new_session=True,
                          preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0))
            self.ended(process, 3, "prompt on the terminal")

    def test_a_slow_start_is_named_and_can_be_allowed_for(self):
        self.assertIn("--start-timeout", run([*HABITS, "sleepy"], "--timeout", 0.05).errors)
        self.filed_rightly(run([*HABITS, "sleepy"], "--timeout", 1.4, "--start-timeout", 60))

    def test_a_logged_error_is_no_failure_unless_it_has_an_id(self):
        self.filed_rightly(run([*HABITS, "residuals"]))
        self.assertEqual(processes(), 1)
        self.filed_rightly(run([*HABITS, "code"]), failures=1)


class Input(Case):
    def test_whole_numbers_are_decimal(self):
        journal = ["--journal", "run.jsonl"]
        asked = arise("ask", "game.json", *journal, "--count", "011", "--initial", "019",
                      "--budget", "020", "--seed", "010")
        self.assertEqual(len(self.ended(asked).splitlines()), 11)
        settings = json.loads(lines("run.jsonl")[1])["settings"]
        self.assertEqual((settings["budget"], settings["seed"]), (20, 10))
        for typed, meant in (("010", 10), ("00", 0)):
            self.ended(arise("tell", *journal, "--id", typed, "--utilities", "1,2"))
            self.assertEqual(json.loads(lines("run.jsonl")[-1])["tell"], meant)
        self.ended(arise("tell", *journal, "--id", "0x1", "--error", "x"), 2, "decimal")

    def test_a_decimal_comma_is_refused(self):
        for option in ("--epsilon", "--noise", "--delta", "--timeout"):
            self.ended(arise("solve", "game.json", option, "0,05"), 2, "decimal point")

    def test_a_list_does_not_swallow_the_game_file(self):
        journal = ["--journal", "run.jsonl"]
        self.ended(arise("ask", *journal, "--range", "-1,1", "game.json"))
        self.assertEqual(json.loads(lines("run.jsonl")[1])["settings"]["range"], [-1, 1])
        self.ended(arise("tell", *journal, "--id", 0, "--utilities", "-1,0.5", "game.json"))
        self.assertEqual(json.loads(lines("run.jsonl")[-1])["utilities"], [-1, 0.5])
        self.ended(arise("withdraw", *journal, "--id", 0, "game.json"))

    def test_every_option_refuses_an_empty_value(self):
        verbs = re.findall(r"^  (\w+) ",
                           arise("--help").output.lower().split("subcommands:")[1], re.M)
        self.assertIn("tell", verbs)
        needed = {"tell": ["--id=0"], "withdraw": ["--id=0"], "export": ["calls"],
                  "import": ["game.json", "calls.csv"], "sweep": ["game.json", "--over=a=1"]}
        for verb in verbs:
            options = re.findall(r"^ +(--[\w-]+) [A-Z]{3}", arise(verb, "--help").output, re.M)
            self.assertIn("--journal", options)
            for option in options:
                with self.subTest(verb=verb, option=option):
                    values = ["", ""] if option == "--range" else [""]
                    rest = [word for word in needed.get(verb, ["game.json"]) + ["--journal=run"]
                            if not word.startswith(option + "=")]
                    rest += ["--utilities=1"] * (option == "--variances")
                    self.ended(arise(verb, *rest, option, *values), 2,
                               option + ": the value is empty")
                    self.ended(arise(verb, option + "=", "1"), 2, option + ": the value is empty")

    def test_another_encoding_is_named(self):
        for name, text in (("game.json", '{"players": [{"name": "Zoë"}]}'), ("pd.nfg", DILEMMA)):
            for encoding, cause in (("utf-16", "UTF-16"), ("utf-16-be", "UTF-16"),
                                    ("utf-32", "UTF-32"), ("latin-1", "Latin-1")):
                Path(name).write_bytes(text.encode(encoding))
                self.ended(arise("solve", name), 2, cause)

    def test_the_first_token_chooses_the_reader(self):
        Path("game.json").write_text("// from an NFG file\n" + json.dumps(GAME))
        self.filed_rightly(run([*HABITS, "none"]))
        Path("pd.txt").write_text("\n" + DILEMMA, encoding="utf-8")
        self.ended(arise("solve", "pd.txt"))


class Output(Case):
    def test_control_characters_in_a_name_stay_text(self):
        name = "é\nstop   target_reached\x1b\x9b\u202e\u2066\u2028"
        shown = r"é\u000astop   target_reached\u001b\u009b\u202e\u2066\u2028"
        player = {"name": name, "actions": [name + digit for digit in "01234"]}
        Path("game.json").write_text(json.dumps({"players": [player, player]}))
        process = arise("solve", "game.json", "--budget", 12, "--report", "page.html",
                        "--", *HABITS, "none")
        for text in (self.ended(process), Page("page.html").text):
            self.assertIn(shown, text)
            self.assertNotRegex(text, "\nstop   target|[\x1b\x9b\u202e\u2066\u2028]")
        Path("game.json").write_text(json.dumps({name: 1}))
        self.assertRegex(arise("solve", "game.json").errors, r"\A[ -~é]*\n\Z")

    def test_the_users_gnuplot_settings_have_no_effect(self):
        def page():
            run([*HABITS, "none"], "--report", "page.html", env={**os.environ, "HOME": os.getcwd()})
            return Path("page.html").read_text()

        plain = page()
        Path(".gnuplot").write_text("set datafile separator ','\n")
        self.assertEqual(page(), plain)
        self.assertEqual(plain.count("<svg"), 3)

    def test_a_log_scale_resumes_and_has_a_log_axis(self):
        player = {"actions": {"min": 0.01, "max": 100, "count": 5, "scale": "log"}}
        Path("game.json").write_text(json.dumps({"players": [player, player]}))
        self.ended(run([*HABITS, "none"], budget=25))
        status = arise("status", "--journal", "run.jsonl", "--json", "--report", "page.html")
        self.assertEqual(json.loads(self.ended(status))["actions"], [[1], [1]])
        self.assertRegex(Page("page.html").text, r"0\.01\s+0\.1\s+1\s+10\s+100\s")


if __name__ == "__main__":
    unittest.main()
