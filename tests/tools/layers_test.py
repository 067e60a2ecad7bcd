import tempfile
import unittest
from pathlib import Path

from checks.layers import violations

PAGE = "## Layers\n\n| Folder | Holds |\n|---|---|\n| `src/a/`, `src/b/` | x |\n| `src/c/` | y |\n"


def found(includes):
    files = {"docs/architecture.md": PAGE} | {f"src/{name}/x.hpp": "" for name in "abc"}
    files |= {file: f'#include "{included}"\n' for file, included in includes.items()}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        return "\n".join(violations(Path(folder).resolve()))


class Layers(unittest.TestCase):
    def test_earlier_folders_may_be_included(self):
        self.assertEqual(found({"src/b/y.cpp": "src/a/x.hpp", "tests/y.cpp": "src/c/x.hpp"}), "")

    def test_later_ones_may_not(self):
        for included in ("src/b/x.hpp", "src/c/x.hpp", "../c/x.hpp"):
            self.assertIn("src/a/y.cpp includes src/", found({"src/a/y.cpp": included}))

    def test_the_product_may_not_include_tests(self):
        self.assertIn("includes tests/", found({"src/c/y.cpp": "tests/x.hpp", "tests/x.hpp": "z"}))

    def test_a_new_folder_must_be_listed(self):
        self.assertIn("src/d is not in the table", found({"src/d/y.cpp": "src/a/x.hpp"}))

    def test_folders_of_tests_may_not_include_each_other(self):
        pair = {"tests/a/x.hpp": "tests/b/x.hpp", "tests/b/x.hpp": "tests/a/x.hpp"}
        self.assertIn("tests/a/x.hpp includes tests/b/x.hpp, and", found(pair))

    def test_a_folder_may_not_be_crowded(self):
        self.assertIn("holds 31 files", found({f"src/a/{n}.cpp": "z" for n in range(30)}))


unittest.main()
