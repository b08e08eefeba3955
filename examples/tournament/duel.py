"""A duel between two armies, each with one of four plans. A win pays 1 and a loss 0."""

import json
import random
import sys

# Each plan's strength early, in the middle and late. The first to lead by far wins.
PLANS = {"rush": (3.0, 1.0, 0.5), "defend": (2.2, 2.6, 1.0), "expand": (1.0, 2.0, 3.5),
         "scatter": (1.5, 1.5, 1.5)}
DECISIVE_LEAD = 1.5


def first_wins(first: str, second: str, rng: random.Random) -> bool:
    lead = 0.0
    for own, other in zip(PLANS[first], PLANS[second]):
        lead = own - other + rng.gauss(0, 0.8)
        if abs(lead) > DECISIVE_LEAD:
            break
    return lead > 0


def main() -> None:
    for line in sys.stdin:
        query = json.loads(line)
        first, second = query["actions"]
        won = int(first_wins(first, second, random.Random(query["seed"])))
        print(json.dumps({"id": query["id"], "utilities": [won, 1 - won]}), flush=True)


if __name__ == "__main__":
    main()
