"""Each difference between the surveyed releases must be bridged or knowingly refused."""

import unittest
from dataclasses import replace
from fnmatch import filter as matching

from generator.classify import unclassed
from generator.facts import load_constants, load_functions, load_layouts
from generator.families import FAMILIES

FUNCTIONS, LAYOUTS, CONSTANTS = load_functions(), load_layouts(), load_constants()


def with_cuda_malloc(**changes):
    return [replace(f, **changes) if f.name == "cudaMalloc" else f for f in FUNCTIONS]


class Differences(unittest.TestCase):
    def test_none_is_unclassed(self):
        self.assertEqual(unclassed(FUNCTIONS, LAYOUTS, CONSTANTS), [])

    def test_every_pattern_names_a_function(self):
        names = [function.stem for function in FUNCTIONS]
        for family in FAMILIES:
            for pattern in family.patterns.split():
                self.assertTrue(matching(names, pattern), pattern)

    def test_a_function_that_comes_goes_or_changes_is_noticed(self):
        for changes in (
            {"since": "12.0.0"},
            {"until": "13.0.0"},
            {"breaks": ["12.4.0"]},
            {"forwards": {"11": [10, 11, 12], "12": [10, 11, 12], "13": [13]}},
        ):
            found = unclassed(with_cuda_malloc(**changes), LAYOUTS, CONSTANTS)
            self.assertTrue(matching(found, "cudaMalloc, *"), changes)

    def test_a_new_field_is_noticed(self):
        newest = [layout for layout in LAYOUTS if layout.name == "cudaDeviceProp"][-1]
        grown = replace(newest, first="13.9.0", fields=newest.fields | {"novelty": [900, 4, 4]})
        self.assertEqual(unclassed([], [*LAYOUTS, grown], []), ["cudaDeviceProp.novelty"])

    def test_a_new_attribute_is_noticed(self):
        added = replace(CONSTANTS[0], name="CUBLASLT_MATMUL_DESC_NOVELTY", first="13.9.0")
        self.assertEqual(unclassed([], [], [added]), [added.name])


unittest.main()
