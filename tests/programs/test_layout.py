"""A release must not misread the state that another has recorded in a journal."""

import hashlib
import re
import unittest
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include" / "arise"

# When this test fails, raise state_layout and add its digest. Never change an earlier one.
DIGESTS = {5: "2a76b0c13ee605c2"}


def block_at(text, start):
    """From there to the brace that closes the next one to open."""
    depth = 0
    for brace in re.finditer("[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return text[start:start + brace.end()]


def layout(sources):
    """What is said to a tape, the types of the members that it names, and their enums."""
    everything = "\n".join(sources)
    parts = []
    for text in sources:
        bodies = [block_at(text, found.start()) for found in
                  re.finditer(r"\bTape& tape\b[^;{}]*\{|^class Tape \{", text, re.M)]
        said = [call for body in bodies for call in re.findall(
            r"(?s)^class.*|[^;{}]*\btape\b[^;{]*", body)]
        said += re.findall(r"^ *(?:model|\(\*tape\))\(.*", text, re.M)
        parts += said
        for name in sorted(set(re.findall(r"\w+", " ".join(said)))):
            scope = everything if name.endswith("_") and "Solver" in text else text
            for kind in re.findall(rf"^  +(?!return)([\w:<>, ]+) {name}(?:{{.*}}| = .*)?;", scope,
                                   re.M):
                parts.append(kind)
                parts += re.findall(rf"enum class {kind.split(':')[-1]} : char {{.*?}}",
                                    everything, re.S)
    return hashlib.sha256("".join("".join(sorted(parts)).split()).encode()).hexdigest()[:16]


class Layout(unittest.TestCase):
    def setUp(self):
        self.sources = [re.sub("//.*", "", path.read_text())
                        for path in sorted(HEADERS.rglob("*.hpp"))]

    def test_the_layout_is_that_of_its_version(self):
        version = int(re.search(r"state_layout = (\d+)", "".join(self.sources))[1])
        self.assertEqual(layout(self.sources), DIGESTS.get(version))

    def test_a_new_order_type_or_phase_is_noticed(self):
        for old, new in [("tape(calls, asked)", "tape(asked, calls)"),
                         ("int next_look_", "std::optional<int> next_look_"),
                         ("    design,", "    begin, design,")]:
            changed = [text.replace(old, new) for text in self.sources]
            self.assertNotEqual(layout(changed), layout(self.sources), old)


if __name__ == "__main__":
    unittest.main()
