"""`cublas-lazy run` puts this on PYTHONPATH on Windows, where Python's own loads ignore PATH."""

import _imp
import contextlib
import importlib.machinery
import os
import sys

_folder = os.path.dirname(__file__)

# The hook has run by then, and is no module.
with contextlib.suppress(SystemError):
    _hook = os.path.join(os.path.dirname(_folder), "hook.dll")
    _imp.create_dynamic(importlib.machinery.ModuleSpec("hook", None, origin=_hook))

# This file has hidden any other of its name.
sys.path[:] = [entry for entry in sys.path if entry != _folder]
if importlib.machinery.PathFinder.find_spec("sitecustomize"):
    del sys.modules["sitecustomize"]
    importlib.import_module("sitecustomize")
