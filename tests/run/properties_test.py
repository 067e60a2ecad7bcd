"""Over seeded installs and programs, `check` says what happens and `run` does no harm.

RUN_SEED is the first seed, and RUN_CASES their number.
"""

import collections
import os
import unittest

from machine import main
from seeded_case import Case


class Properties(unittest.TestCase):
    def expect_no_harm(self, case):
        alone, under_run = case.alone(*case.command), case.under_run(*case.command)
        told = (case.story, alone.status, alone.err, under_run.status, under_run.err)
        is_unchanged = (
            case.libraries_in(alone) == case.libraries_in(under_run) and not under_run.stand_ins
        )
        if case.is_good(alone) and not case.has_setting:
            self.assertTrue(case.is_good(under_run) and is_unchanged, told)
        return alone, under_run, is_unchanged, told

    def hold_for(self, case):
        alone, under_run, is_unchanged, told = self.expect_no_harm(case)
        verdict = case.verdict(case.checked)
        works_alone, works = (case.is_good(one, forgives=True) for one in (alone, under_run))
        truth = "no" if not works else "as it is" if works_alone and is_unchanged else "under run"
        self.assertEqual(verdict, truth, told)
        if case.is_good(alone):
            case.add_plugin()
            self.expect_no_harm(case)
        return verdict

    def test_check_is_true_and_run_is_harmless(self):
        first, count = int(os.environ.get("RUN_SEED", 1)), int(os.environ.get("RUN_CASES", 200))
        verdicts = collections.Counter()
        for seed in range(first, first + count):
            case = Case(seed)
            with case.folder, self.subTest(seed=seed):
                verdicts[self.hold_for(case)] += 1
        print(dict(verdicts))
        for verdict in ("as it is", "under run", "no"):
            self.assertGreaterEqual(verdicts[verdict], count // 20)


main()
