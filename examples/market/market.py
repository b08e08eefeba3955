"""An agent-based market: two shops on a street each set the price of a coffee.

Shoppers have a home, a thirst and habits. Each day they weigh price, walk and the queue that they
met last time, and buy from one shop or from neither. A shop's utility is its profit a day,
after a tax on each cup that a sweep may set.
"""

import json
import random
import sys
from dataclasses import dataclass, field

SHOPPERS = 200
DAYS = 30
PLACES = (0.25, 0.8)
UNIT_COSTS = (1.0, 0.6)
SERVED_WITHOUT_QUEUE = (90, 50)


@dataclass
class Shopper:
    home: float
    thirst: float
    habit: list[float] = field(default_factory=lambda: [0.0, 0.0])
    remembered_queue: list[float] = field(default_factory=lambda: [0.0, 0.0])

    def choose(self, prices: list[float], rng: random.Random) -> int | None:
        appeal = [self.thirst - prices[shop] - 2 * abs(self.home - PLACES[shop]) + self.habit[shop]
                  - self.remembered_queue[shop] + rng.gauss(0, 0.4) for shop in (0, 1)]
        return appeal.index(max(appeal)) if max(appeal) > 0 else None

    def remember(self, visited: int | None, queues: list[float]) -> None:
        for shop in (0, 1):
            here = shop == visited
            self.habit[shop] = 0.8 * self.habit[shop] + 0.05 * here
            fading = 0.7 * self.remembered_queue[shop]
            self.remembered_queue[shop] = queues[shop] if here else fading


def daily_sales(prices: list[float], rng: random.Random) -> list[float]:
    shoppers = [Shopper((k + 0.5) / SHOPPERS, 3 + 2 * (k * 0.618 % 1)) for k in range(SHOPPERS)]
    cups = [0.0, 0.0]
    for _ in range(DAYS):
        choices = [shopper.choose(prices, rng) for shopper in shoppers]
        sales = [choices.count(shop) for shop in (0, 1)]
        queues = [max(sales[shop] / SERVED_WITHOUT_QUEUE[shop] - 1, 0) for shop in (0, 1)]
        for shopper, choice in zip(shoppers, choices):
            shopper.remember(choice, queues)
        for shop in (0, 1):
            cups[shop] += sales[shop] / DAYS
    return cups


def main() -> None:
    for line in sys.stdin:
        query = json.loads(line)
        prices = [action[0] for action in query["actions"]]
        tax = query.get("parameters", {}).get("tax", 0)
        cups = daily_sales(prices, random.Random(query["seed"]))
        profits = [cups[shop] * (prices[shop] - UNIT_COSTS[shop] - tax) for shop in (0, 1)]
        reply = {"id": query["id"], "utilities": profits, "measures": {"cups": sum(cups)}}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
