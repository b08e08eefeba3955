"""The example programs, run as a user would run them."""

import json
import os
import pty
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["ARISE_BIN"])


def example(name, *options, **settings):
    settings.setdefault("stderr", subprocess.PIPE)
    command = [BIN / f"arise_{name}", *map(str, options)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, **settings)


class Examples(unittest.TestCase):
    def test_each_game_is_solved_by_both_rules(self):
        for name, size in [("saddle", 7), ("rps", 3), ("hotelling", 3), ("budget_allocation", 2)]:
            with self.subTest(name):
                done = example(name, "--size", size, "--noise", 0.002, "--budget", 60, "--json")
                runs = json.loads(done.stdout)["runs"]
                self.assertEqual([run["rule"] for run in runs], ["deviation", "arise"])
                self.assertEqual([run["evaluations"] for run in runs], [60, 60])
                self.assertLess(max(run["true_loss"] for run in runs), 1e-9)
                self.assertEqual(done.stderr, "")

    def test_the_summary_shows_an_audited_stop(self):
        target = ["--epsilon", 0.02, "--budget", 400]
        text = example("saddle", "--size", 7, "--noise", 0.002, *target).stdout
        self.assertRegex(text, r"profile +\(0.5, 0.5\) +\(0.5, 0.5\)")
        self.assertRegex(text, r"stop +target_reached +target_reached")

    def test_a_terminal_gets_progress(self):
        screen, terminal = pty.openpty()
        example("hotelling", "--size", 2, "--players", 3, "--budget", 12, stderr=terminal)
        os.close(terminal)
        self.assertIn(b"12/12", os.read(screen, 4096))
        os.close(screen)

    def test_heat_maps_go_to_a_file_of_any_name(self):
        with tempfile.TemporaryDirectory() as folder:
            name = "|it's a `plot`.png"
            example("saddle", "--size", 9, "--budget", 15, "--plot", name, cwd=folder, check=True)
            self.assertEqual((Path(folder) / name).read_bytes()[:4], b"\x89PNG")

    def test_bad_options_name_the_cause(self):
        for name, options, cause in [
            ("saddle", ["--budget", 0], "budget is 0"),
            ("saddle", ["--noise", -1], "noise is -1"),
            ("saddle", ["--rule", "best"], "best"),
            ("rps", ["--players", 3], "--players"),
            ("rps", ["--plot", "x.png"], "scalar actions"),
            ("hotelling", ["--players", 9, "--rule", "arise"], "profiles"),
        ]:
            done = example(name, *options)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
