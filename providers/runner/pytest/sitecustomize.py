"""Runs at the start of each Python in a provider's command, and waits for a runner to be imported."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def meet_pytest():
    import importlib.util

    spec = importlib.util.spec_from_file_location("foundation_pytest", os.path.join(HERE, "foundation_pytest.py"))
    plugin = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = plugin
    spec.loader.exec_module(plugin)
    plugin.enlist()


def pass_variables_on():
    """Tox and nox choose their commands' variables, in ways that no one setting overrides."""
    import subprocess

    folder = os.environ["FOUNDATION_RUNNERS"]
    start = subprocess.Popen.__init__

    def start_with_variables(self, *args, **options):
        if options.get("env") is not None:
            env = dict(options["env"], FOUNDATION_RUNNERS=folder)
            others = [entry for entry in env.get("PYTHONPATH", "").split(os.pathsep) if entry not in ("", HERE)]
            env["PYTHONPATH"] = os.pathsep.join([HERE] + others)
            options["env"] = env
        start(self, *args, **options)

    subprocess.Popen.__init__ = start_with_variables


class ImportWatcher:
    """A finder that finds nothing, and acts on the first import of each name."""

    actions = {"_pytest": meet_pytest, "tox": pass_variables_on, "nox": pass_variables_on}

    def find_spec(self, name, path=None, target=None):
        action = self.actions.pop(name, None)
        if action and os.environ.get("FOUNDATION_RUNNERS"):
            action()


def run_hidden_module():
    """Runs the sitecustomize that this one hides, if there is one."""
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if getattr(error, "name", __name__) != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
if os.environ.get("FOUNDATION_MUTATION_FOLDER"):
    sys.path.append(os.path.join(HERE, "mutate"))
if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, ImportWatcher())
run_hidden_module()
