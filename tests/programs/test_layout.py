"""A release must not misread the state that another has recorded in a journal."""

import hashlib
import re
import unittest
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include" / "arise"

# When this test fails, raise state_layout and add its digest. Never change an earlier one.
DIGESTS = {5: "98259b966c15b5cf", 6: "5f120a31da11afc1", 7: "c1d464e842e6eb72"}


def block_at(text, start):
    """From there to the brace that closes the next one to open."""
    depth = 0
    for brace in re.finditer("[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return text[start:start + brace.end()]


def layout(sources):
    """The tape's own code, what is passed to it, the types of those members, and their enums."""
    everything = "\n".join(sources)
    parts = [block_at(everything, everything.index("class Tape {"))]
    parts += re.findall(r"enum class (?:Phase|Assumption) [^}]*|Kind : char { quick[^}]*",
                        everything)
    for text in sources:
        passed = re.findall(r"\b(?:tape|tape\.echo|tape\.new_row|\w+\.record)\([^;{]*", text)
        parts.append("".join(passed))
        for name in sorted(set(re.findall(r"\b\w+(?=[,)])", " ".join(passed)))):
            scope = everything if name.endswith("_") and "record_progress(" in text else text
            parts += re.findall(rf"^ +(?!return|const)(\S[\w:<>, ]*) {name}(?:{{.*}}| = .*)?;",
                                scope, re.M)
    return hashlib.sha256("".join("".join(sorted(parts)).split()).encode()).hexdigest()[:16]


class Layout(unittest.TestCase):
    def setUp(self):
        self.sources = [re.sub("//.*", "", path.read_text())
                        for path in sorted(HEADERS.rglob("*pp"))]

    def test_the_layout_is_that_of_its_version(self):
        version = int(re.search(r"state_layout = (\d+)", "".join(self.sources))[1])
        self.assertEqual(layout(self.sources), DIGESTS.get(version))

    def test_a_new_order_type_or_phase_is_noticed(self):
        for old, new in [("tape(calls, asked)", "tape(asked, calls)"),
                         ("int next_look_", "std::optional<int> next_look_"),
                         ("    pilot,", "    begin, pilot,")]:
            changed = [text.replace(old, new) for text in self.sources]
            self.assertNotEqual(layout(changed), layout(self.sources), old)


if __name__ == "__main__":
    unittest.main()
