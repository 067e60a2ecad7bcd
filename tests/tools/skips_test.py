import unittest

from checks.skips import unexpected_skips

ALLOWED = """
[release arm]
gpu.* other.Test = this machine has no GPU
    the GPU is too small*
[arm]
fakes.* = qemu
"""


def found(name, output, status="notrun", stage="release"):
    case = f'<testcase name="{name}" status="{status}"><system-out>{output}</system-out></testcase>'
    return unexpected_skips(f"<testsuite>{case}</testsuite>", ALLOWED, stage)


class Skips(unittest.TestCase):
    def test_a_listed_reason_is_allowed(self):
        self.assertEqual(found("gpu.a", "skipped: this machine has no GPU\n"), [])
        self.assertEqual(found("other.Test", "a\nskipped: the GPU is too small: 9 GB"), [])
        self.assertEqual(found("fakes.a", "skipped: qemu", stage="arm"), [])

    def test_the_stage_the_test_and_the_reason_must_all_match(self):
        self.assertEqual(found("fakes.a", "skipped: qemu"), ["fakes.a: qemu"])
        self.assertEqual(found("gpu.a", "skipped: qemu", stage="arm"), ["gpu.a: qemu"])
        self.assertEqual(len(found("emulated.a", "skipped: this machine has no GPU")), 1)

    def test_a_skip_inside_a_test_that_passed_counts(self):
        self.assertEqual(found("cpu.a", "ok\nskipped: why\nok", status="run"), ["cpu.a: why"])

    def test_a_skip_needs_a_reason(self):
        self.assertEqual(found("gpu.a", ""), ["gpu.a: no reason was given"])


unittest.main()
