"""Every C++ sample in the docs is code that the build compiles, and every link leads somewhere."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


class Docs(unittest.TestCase):
    def test_samples_are_compiled(self):
        sources = [*ROOT.glob("examples/docs/*.cpp"), ROOT / "tests" / "docs_test.cpp"]
        compiled = " ".join(word for source in sources for word in source.read_text().split())
        for page in PAGES:
            for sample in re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL):
                self.assertTrue(" ".join(sample.split()) in compiled, f"{page.name}:\n{sample}")

    def test_links_lead_to_files(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
            for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


if __name__ == "__main__":
    unittest.main()
