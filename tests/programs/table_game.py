"""A coordination game for the tests of a study: table_game.py LOG_FILE.

While a file named `tempting` exists, the first player gains 4 more by playing c. Noise is Gaussian
with a deviation of 0.05, unless a file named `exact` exists.
"""

import json
import os
import random
import sys

PAID = {"a": 3, "b": 2, "c": 1, "d": -1}


def utilities(actions, seed):
    paid = PAID[actions[0]] if actions[0] == actions[1] else 0
    bonus = 4 if actions[0] == "c" and os.path.exists("tempting") else 0
    noise = random.Random(f"{seed} {actions}")
    spread = 0 if os.path.exists("exact") else 0.05
    return [paid + bonus + noise.gauss(0, spread), paid + noise.gauss(0, spread)]


if __name__ == "__main__":
    with open(sys.argv[1], "a", buffering=1) as log:
        for query in map(json.loads, sys.stdin):
            query["utilities"] = utilities(query["actions"], query["seed"])
            print(json.dumps(query), file=log)
            print(json.dumps(query), flush=True)
