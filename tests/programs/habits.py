"""Simulators without ids, and a launcher: habits.py HABIT[,HABIT...], or habits.py relay COMMAND...

Player 0's utility is `payoff(indices)`, so that a misfiled result shows.
"""

import json
import os
import random
import subprocess
import sys
import threading
import time


def payoff(indices):
    a, b = (index - 2 for index in indices)
    return b * b - a * a + (5 * a + b) / 100


def relay(command):
    """Reads its input at once, and outlives the command for a moment, as ssh does."""
    child = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)

    def forward():
        try:
            while block := os.read(0, 4096):
                child.stdin.write(block)
            child.stdin.close()
        except BrokenPipeError:
            pass

    threading.Thread(target=forward, daemon=True).start()
    status = child.wait()
    time.sleep(0.05)
    os._exit(status)


def answer(query, habits):
    noise = 0 if "exact" in habits else random.Random(query["seed"]).uniform(-1e-3, 1e-3)
    value = 0 if "flat" in habits else payoff(query["indices"]) + noise
    reply = {"utilities": [value, -value]}
    if "residuals" in habits:
        print(json.dumps({"step": 3, "error": 0.0012}))
        reply["error"] = {}
    if "code" in habits and query["id"] == 3:
        reply = {"id": 3, "error": 0.5}
    print(json.dumps(reply), flush=True)
    if "late" in habits:
        time.sleep(0.15)
    if "twice" in habits or ("slip" in habits and query["id"] == 4):
        print(json.dumps(reply), flush=True)


def simulate(habits):
    if "prompt" in habits:
        with open("/dev/tty") as terminal:
            terminal.readline()
    if "sleepy" in habits:
        time.sleep(1.5)
    for line in sys.stdin:
        query = json.loads(line)
        with open("calls.log", "a") as file:
            print(os.getpid(), query["id"], file=file)
        answer(query, habits)
        if "once" in habits:
            time.sleep(0.15)
            return


if __name__ == "__main__":
    if sys.argv[1] == "relay":
        relay(sys.argv[2:])
    simulate(sys.argv[1].split(","))
