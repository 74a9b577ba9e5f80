"""Stands for pytest on PATH, and puts the plug-in back if a script has set PYTHONPATH."""

import os
import runpy
import sys

PYTEST = "{{path}}"
PLUGINS = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "python")
search = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
if PLUGINS not in search:
    os.environ["PYTHONPATH"] = os.pathsep.join([PLUGINS] + search)
    os.execv(sys.executable, [sys.executable, PYTEST] + sys.argv[1:])
sys.path[0] = os.path.dirname(os.path.realpath(PYTEST))
runpy.run_path(PYTEST, run_name="__main__")
