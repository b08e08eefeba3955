"""Sets the mixed rule beside two baselines on crowds, and regenerates their tables in docs/.

usage: double_auction.py DATA ARISE_CROWDS, where DATA is cdasim/data_game.json from the
egtaonline/quiesce project.
"""

import csv
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from study import figure, publish, table


def compare(program: str, case: str, seeds: int) -> str:
    gains: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    text = subprocess.check_output([program, case, str(seeds)], text=True)
    for row in csv.DictReader(text.splitlines()):
        gains[row["method"]][int(row["calls"])].append(float(row["gain"]))
    marks = sorted({calls for method in gains.values() for calls in method})
    return table(["Method", *(f"{calls:,} calls" for calls in marks)],
                 [[method, *(figure(own[calls]) if calls in own else "" for calls in marks)]
                  for method, own in gains.items()])


def main() -> None:
    data, program = sys.argv[1:]
    with ThreadPoolExecutor() as pool:
        auction = pool.submit(compare, program, data, 10)
        crowd = pool.submit(compare, program, "crowd100", 5)
    publish({"double auction": auction.result(), "crowd baselines": crowd.result()})


if __name__ == "__main__":
    main()
