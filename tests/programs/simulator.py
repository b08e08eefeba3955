"""A saddle game for the tests, with an optional fault: simulator.py [FAULT [LOG_FILE]]."""

import json
import os
import random
import subprocess
import sys
import time

fault = sys.argv[1] if len(sys.argv) > 1 else "none"
log = sys.argv[2] if len(sys.argv) > 2 else os.devnull

for line in sys.stdin:
    query = json.loads(line)
    with open(log, "a") as file:
        print(os.getpid(), query["id"], file=file)
    a, b = (index - 2 for index in query["indices"])
    value = b * b - a * a + random.Random(query["seed"]).gauss(0, 0.01)
    answer = json.dumps({"utilities": [value, -value], "residual": float("nan")})
    unlucky = query["id"] == 12
    if fault == "slow":
        time.sleep(0.02)
    if fault == "broken" or (fault == "crash" and unlucky):
        sys.exit("the licence server is down")
    if fault == "error" and unlucky:
        answer = json.dumps({"error": "<img src=x> did not converge"})
    if fault == "hang" and unlucky:
        helper = subprocess.Popen(["sleep", "600"])
        with open(log, "a") as file:
            print(helper.pid, "helper", file=file)
        helper.wait()
    if fault == "flood":
        sys.stderr.write("x" * 300_000)
    if fault == "chatty":
        print("starting step", query["id"], '\n{"level": "info"}')
    if fault in ("stray", "twice"):
        answer = json.dumps({"id": query["id"], "utilities": [value, -value]})
    if fault == "stray" and unlucky:
        print('{"error": "retrying connection"}', flush=True)
        time.sleep(0.1)
    if fault == "twice" and unlucky:
        print(answer, flush=True)
        time.sleep(0.1)
    if fault == "dots" and unlucky:
        print("solving... ", end="")
    if fault == "short":
        answer = '{"utilities": [1]}'
    if fault == "repr":
        answer = str({"utilities": [value, -value]})
    if fault == "endless":
        answer = "x" * 2_000_000
    if fault == "unflushed":
        continue
    print(answer, flush=True)
    if fault == "once":
        time.sleep(0.01)
        sys.exit(1)
