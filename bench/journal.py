"""Times the command on journals, as ratios in one run, and regenerates their table in docs/.

usage: journal.py ARISE
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from study import publish, table


def simulate() -> None:
    for query in map(json.loads, sys.stdin):
        a, b = (action[0] - 0.5 for action in query["actions"])
        value = b * b - a * a + random.Random(query["id"]).gauss(0, 0.025)
        print(json.dumps({"id": query["id"], "utilities": [value, -value]}), flush=True)


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        def seconds(*words: object, feed: str = "") -> float:
            """Of processor time, which leaves out the waits for the disk."""
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run([program, *map(str, words)], input=feed, text=True, cwd=folder,
                           check=True, capture_output=True)
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

        def tell(count: int) -> float:
            journal = ["--journal", f"{count}.jsonl"]
            seconds("ask", "game.json", *journal, "--count", count, "--budget", count)
            answers = (json.dumps({"id": k, "utilities": [k, 1]}) for k in range(count))
            return seconds("tell", *journal, feed="\n".join(answers)) / count

        player = {"actions": {"min": 0, "max": 1}}
        Path(folder, "game.json").write_text(json.dumps({"players": [player, player]}))
        few, many = tell(100), tell(10_000)
        study = ["--journal", "run.jsonl"]
        run = seconds("solve", "game.json", *study, "--budget", 300, "--", sys.executable,
                      Path(__file__).resolve())
        status = seconds("status", *study)
        ask = seconds("ask", *study, "--budget", 301)
    rows = [("`tell`, a line of 100", few, few), ("`tell`, a line of 10,000", many, few),
            ("A continuous study of 300 calls", run, run), ("`status` on it", status, run),
            ("`ask` on it", ask, run)]
    publish({"journal": table(["Work", "Time", "Ratio"], [
        [work, f"{time:.2g} s", f"{time / base:.2g}"] for work, time, base in rows])})


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main()
    else:
        simulate()
