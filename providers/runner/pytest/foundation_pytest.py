"""Writes pytest's results as events. PYTEST_DONT_REWRITE"""

import json
import os
import re
import shlex
import sys
import time

FOLDER = "FOUNDATION_RUNNERS"
MARKER = ".met-runners"
CHECKOUT_STATE = ".claude-foundation"
NODE_PRELOAD = re.compile(r'--require="[^"]*%s[^"]*" ?' % re.escape(MARKER))
# See observe.UnitMark.
NAMES_ONLY, AS_BEFORE = "/.claude-foundation/unit/?thread&names", "/.claude-foundation/unit/?return"
OLDEST, OLDEST_WITH_UNITS = 6, 7
TESTS_FAILED, NO_TESTS = 1, 5
MAX_MESSAGE = 8000


def enlist():
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), __name__]))


def hide():
    """Leaves the environment as if nothing were met, for tests and xdist's workers. Returns what it was."""
    before = {name: os.environ.get(name) for name in (FOLDER, "PATH", "PYTHONPATH", "PYTEST_PLUGINS", "NODE_OPTIONS")}
    set_variable(FOLDER, None)
    drop("PATH", os.pathsep, lambda entry: MARKER in entry)
    drop("PYTHONPATH", os.pathsep, lambda entry: MARKER in entry)
    drop("PYTEST_PLUGINS", ",", lambda entry: entry == __name__)
    set_variable("NODE_OPTIONS", NODE_PRELOAD.sub("", os.environ.get("NODE_OPTIONS", "")).strip())
    return before


def drop(name, separator, is_added):
    kept = [entry for entry in os.environ.get(name, "").split(separator) if not is_added(entry)]
    set_variable(name, separator.join(kept))


def set_variable(name, value):
    if value:
        os.environ[name] = value
    else:
        os.environ.pop(name, None)


def pytest_addhooks(pluginmanager):
    """The first hook of each run, so that a conftest that cannot be imported is noticed too."""
    import pytest

    folder = os.environ.get(FOLDER)
    if not folder:
        return
    recorder = Recorder(folder, hide())
    recorder.emit("start", runner="pytest", version=pytest.__version__, dir=recorder.dir)
    if 0 < int(pytest.__version__.split(".")[0]) < OLDEST:
        recorder.emit(
            "unmet",
            why="pytest %s is too old to be met" % pytest.__version__,
            next="add --junitxml=$FOUNDATION_SCRATCH/junit.xml to pytest, and set report: $FOUNDATION_SCRATCH/junit.xml",
        )
        return
    pytest.hookimpl(hookwrapper=True)(Recorder.pytest_cmdline_main)
    pluginmanager.register(recorder, "foundation-recorder")
    if int(pytest.__version__.split(".")[0]) >= OLDEST_WITH_UNITS and sys.version_info >= (3, 8):
        recorder.units = load("foundation_units").Units(folder, recorder, pluginmanager)
        pluginmanager.register(recorder.units, "foundation-units")


def load(name):
    """Imports a module from this folder, which is not on sys.path."""
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
    try:
        return __import__(name)
    finally:
        del sys.path[0]


def count_lines(folder):
    """Gives the counter of the watched lines, or None."""
    return load("foundation_lines").start(folder) if os.path.exists(os.path.join(folder, "lines.json")) else None


def bind_names(ask):
    """Wraps pytest's own question whether to pass over a path. It stats every file, but only to learn its kind."""
    mark = os.access

    def ask_for_names(*args):
        mark(NAMES_ONLY, os.F_OK)
        try:
            return ask(*args)
        finally:
            mark(AS_BEFORE, os.F_OK)

    return ask_for_names


class Result:
    """What the phases and the attempts of one test have shown so far."""

    def __init__(self, location):
        self.location = location
        self.outcome = None
        self.message = ""
        self.seconds = 0
        self.retried = False
        self.retrying = False

    def add(self, report):
        self.seconds += getattr(report, "duration", 0)
        is_subtest = hasattr(report, "context")
        if report.when == "setup":
            self.retrying = False
        if report.outcome == "rerun":
            self.retried = self.retrying = True
            self.outcome, self.message = None, failure_of(report)
        elif self.outcome == "failed":
            pass
        elif report.failed:
            self.outcome, self.message = "failed", failure_of(report)
        elif report.skipped and not is_subtest:
            self.outcome, self.message = "skipped", reason_of(report)
        elif report.when == "call" and not is_subtest:
            self.outcome = "flaky" if self.retried else "passed"


def failure_of(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return cut("%s\n%s:%d" % (crash.message, crash.path, crash.lineno))
    lines = report.longreprtext.splitlines()
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    return cut("\n".join(errors + [line for line in lines if not line.startswith("E ")]))


def cut(text):
    return text if len(text) <= MAX_MESSAGE else text[:MAX_MESSAGE] + "…"


def reason_of(report):
    if hasattr(report, "wasxfail"):
        return report.wasxfail or "expected to fail"
    reason = report.longrepr[2] if isinstance(report.longrepr, (tuple, list)) else str(report.longrepr)
    return reason[len("Skipped: "):] if reason.startswith("Skipped: ") else reason


def names_of(nodeid):
    """Gives the scope and the path that a test has in pytest's JUnit report."""
    address, bracket, parameters = nodeid.partition("[")
    names = address.split("::")
    module = names[0][:-len(".py")] if names[0].endswith(".py") else names[0]
    names[0] = module.replace("/", ".")
    names[-1] += bracket + parameters
    scope = ".".join(names[:-1])
    outer, _, last = scope.rpartition(".")
    if last[:1].isupper():
        return outer, [last, names[-1]]
    return scope, [names[-1]]


def own_command():
    """Starts pytest so that it finds the modules that this run finds."""
    command = "python3 -m pytest" if sys.argv[0].endswith("__main__.py") else "pytest"
    if "UV_RUN_RECURSION_DEPTH" in os.environ:
        command = "uv run " + command
    # What the clean checkout adds is for a run that is made there.
    search = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    own = os.pathsep.join(entry for entry in search if CHECKOUT_STATE not in entry.split(os.sep))
    if own:
        command = "PYTHONPATH=%s %s" % (shlex.quote(own), command)
    return command


class Recorder:
    """The plug-in of one run of pytest. It keeps its own references to what tests like to replace."""

    def __init__(self, folder, variables):
        self.variables = variables
        self.dir = self.root = os.getcwd()
        self.path = os.path.join(folder, "%d-pytest-%d.jsonl" % (time.time() * 1e9, os.getpid()))
        self.file = open(self.path, "w", encoding="utf-8", errors="replace", buffering=1)
        self.encode = json.JSONEncoder(ensure_ascii=False).encode
        self.command = own_command()
        self.counter = count_lines(folder)
        self.session = self.units = None
        self.running = {}
        self.ended = 0
        self.failures = 0

    def emit(self, event, **fields):
        self.file.write(self.encode(dict(fields, event=event)) + "\n")

    def emit_about(self, nodeid, event, **fields):
        if self.units:
            fields.update(self.units.fields_of(nodeid))
        self.emit(event, **fields)

    def source_of(self, nodeid):
        return self.root + os.sep + nodeid.partition("::")[0]

    def rerun_of(self, nodeid):
        file, separator, rest = nodeid.partition("::")
        path = os.path.relpath(os.path.join(self.root, file), self.dir)
        return self.command + " " + shlex.quote(path + separator + rest)

    def pytest_cmdline_main(self, config):
        outcome = yield
        runs_no_test = ("help", "version", "markers", "collectonly", "setuponly", "showfixtures", "show_fixtures_per_test")
        if any(getattr(config.option, name, False) for name in runs_no_test):
            os.remove(self.path)
        elif outcome.excinfo is None:
            self.finish(int(outcome.get_result() or 0))
        self.file.close()
        # A script may call pytest.main again.
        for name, value in self.variables.items():
            set_variable(name, value)

    def pytest_sessionstart(self, session):
        self.session = session
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        for hook in session.config.pluginmanager.hook.pytest_ignore_collect.get_hookimpls():
            if hook.plugin_name == "main":
                hook.function = bind_names(hook.function)

    def pytest_collectreport(self, report):
        if report.failed:
            self.failures += 1
            name = (report.nodeid or "the tests") + " cannot be collected"
            rerun = self.rerun_of(report.nodeid)
            self.emit_about(report.nodeid, "problem", name=name, message=failure_of(report), rerun=rerun)
        elif report.skipped:
            self.emit_test(report.nodeid, "skipped", message=reason_of(report))
        elif report.nodeid.endswith(".py"):
            self.emit_about(report.nodeid, "reached", file=self.source_of(report.nodeid))

    def pytest_runtest_logreport(self, report):
        self.failures += report.failed
        self.running.setdefault(report.nodeid, Result(report.location)).add(report)

    def pytest_runtest_logfinish(self, nodeid):
        if nodeid in self.running and not self.running[nodeid].retrying:
            self.end_test(nodeid)

    def end_test(self, nodeid):
        result = self.running.pop(nodeid)
        if result.outcome is None:
            return
        self.ended += 1
        fields = {"message": result.message, "ms": round(result.seconds * 1000, 3)}
        file, line, _ = result.location
        # An inherited test is declared in another file.
        if line is not None and line >= 0 and nodeid.startswith(file):
            fields["line"] = line + 1
        if result.outcome in ("failed", "flaky"):
            fields["rerun"] = self.rerun_of(nodeid)
        self.emit_test(nodeid, result.outcome, **fields)

    def emit_test(self, nodeid, outcome, **fields):
        scope, path = names_of(nodeid)
        source = self.source_of(nodeid)
        fields.update(file=scope, source=source, path=path, name="::".join(path), outcome=outcome)
        self.emit_about(nodeid, "test", **fields)

    def emit_lines(self):
        for fields in self.counter.events() if self.counter else ():
            self.emit("lines", **fields)

    def finish(self, exit_code):
        for nodeid in list(self.running):
            self.end_test(nodeid)
        collected = self.session.testscollected if self.session else 0
        # A plug-in that fails the run, as pytest-cov does below its threshold, adds to testsfailed.
        unexplained = self.failures == 0 or self.session.testsfailed > self.failures
        if exit_code not in (0, NO_TESTS) and unexplained:
            self.emit("problem", name="pytest exited with %d, for a reason other than a failing test" % exit_code)
        if self.ended < collected:
            stops_early = exit_code == TESTS_FAILED and self.session.shouldfail
            self.emit(
                "incomplete",
                why="pytest stopped after %d of %d tests" % (self.ended, collected),
                next="take -x or --maxfail off pytest" if stops_early else "",
            )
        self.emit_lines()
        if self.units:
            self.units.end(is_in_doubt=self.ended < collected or exit_code not in (0, NO_TESTS) and unexplained)
        self.emit("end")
