"""Makes a unit of each test file. The Go package runner describes the exchange. PYTEST_DONT_REWRITE

The files that are due run in pytest's own process and order, so a full run is the plain command's. A file that
changes what another can see is a *writer* for it. A file runs only together with its writers, and is reused only
if they could be. If an edit makes a file a writer for one that was reused, or the reverse, the command is
repeated whole.

A unit's note has:

    uses           the modules and the fixtures that it used, but for those that every file uses
    strays         those of them that it reached without an import, so that each file that has one is its writer
    changes        a few words on each of those that it changed, or on "*" for one that every file uses
    version        a random word, which stays for as long as the unit could be reused
    writers        the versions of its writers, and of theirs
    readers, why   the files that it is a writer for, and what it changes for them
    layout         a digest of the conftests, the folders that pytest put on sys.path, and the distributions there
"""

import hashlib
import json
import os
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import _pytest.pathlib
import pytest

from foundation_imports import OUTSIDE, PROJECT, RUN_ONLY, STANDARD, Imports, Node

LOG_PIPE_MODE = 0o10700
PROGRAM = re.compile(r"(^|/)(py\.?test(-3)?|pytest/__main__\.py)$")
# A test that fails so may rely on an import by a file that did not run.
MISSING_MODULE = re.compile(r"AttributeError: module .* has no attribute|KeyError: '[\w.]+'")
# A plug-in with one of these hooks runs the tests itself, or judges them together.
SUITE_HOOKS = ("pytest_runtestloop", "pytest_sessionfinish", "pytest_collection_finish")
KNOWN_PLUGINS = ("_pytest.", "foundation_", "pytest_rerunfailures")
OPTIONS_FOR_ALL = {
    "xmlpath": "--junitxml", "maxfail": "-x or --maxfail", "lf": "--last-failed", "failedfirst": "--failed-first",
    "newfirst": "--new-first", "stepwise": "--stepwise", "collectonly": "--collect-only",
}


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def read_offer(folder):
    try:
        with open(os.path.join(folder, "units.json"), encoding="utf-8") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None


def find_root(folder):
    is_top = os.path.dirname(folder) == folder or os.path.exists(os.path.join(folder, ".git"))
    return folder if is_top else find_root(os.path.dirname(folder))


def why_whole_at_start(offer):
    if not offer:
        return "its provider runs whole"
    if any(os.fstat(stream).st_mode != LOG_PIPE_MODE for stream in (1, 2)):
        return "the command may read what the tests print"
    if sys.gettrace() or hasattr(sys, "monitoring") and sys.monitoring.get_tool(sys.monitoring.COVERAGE_ID):
        return "coverage is measured"
    return "" if PROGRAM.search(sys.argv[0]) else "another program drives pytest"


def why_whole(config):
    for hook in SUITE_HOOKS:
        for one in getattr(config.hook, hook).get_hookimpls():
            module = getattr(one.function, "__module__", None) or one.plugin_name
            if not module.startswith(KNOWN_PLUGINS):
                return "%s needs every test, for its %s" % (module, hook)
    for name, option in OPTIONS_FOR_ALL.items():
        if getattr(config.option, name, None):
            return "pytest is given " + option
    if any("::" in argument for argument in config.args):
        return "the command names single tests"
    has_namespaces = pytest.version_tuple >= (8, 1) and config.getini("consider_namespace_packages")
    return "pytest considers namespace packages" if has_namespaces else ""


def writers_of(notes):
    """Gives each file its writers, and theirs, each with a few words on what it changes."""
    changers = [file for file in notes if notes[file]["changes"]]
    direct = {}
    for file, note in notes.items():
        seen = {"*", *note["uses"]}
        direct[file] = {
            other: what for other in changers for target, what in notes[other]["changes"].items()
            if target in seen and other != file
        }
        for stray in note["strays"]:
            what = "%s uses %s, which another file imports" % (file.node.name, stray)
            direct[file].update((other, what) for other in notes if stray in notes[other]["uses"] and other != file)
    return {file: with_theirs(file, direct) for file in notes}


def with_theirs(file, direct):
    found, pending = dict(direct[file]), list(direct[file])
    while pending:
        theirs = direct[pending.pop()]
        new = theirs.keys() - found.keys() - {file}
        found.update((other, theirs[other]) for other in new)
        pending.extend(new)
    return found


def choose(passes):
    """Gives the passes that still hold, and for each unit that has a pass and must run, the reason."""
    holding, why_run = dict(passes), {}
    while True:
        versions = {one["note"]["version"] for one in holding.values()}
        lapsed = [unit for unit, one in holding.items() if not versions.issuperset(one["note"]["writers"])]
        if not lapsed:
            break
        for unit in lapsed:
            writers = holding.pop(unit)["note"]["writers"]
            why_run[unit] = next(writers[version] for version in writers if version not in versions)
    reusable = {digest(unit) for unit in holding}
    needed = set()
    for one in holding.values():
        note = one["note"]
        if "*" in note["changes"] or not reusable.issuperset(note["readers"]):
            needed.update([note["version"], *note["writers"]])
    for unit, one in holding.items():
        if one["note"]["version"] in needed:
            why_run[unit] = one["note"]["why"]
    return holding, why_run


class Entries(list):
    """What os.scandir gives, read to its end."""

    __enter__, __exit__ = lambda self: self, lambda *_: None


class File:
    """A test file that pytest has taken up."""

    def __init__(self, unit, name):
        self.unit, self.node = unit, Node(name)
        # reused is the pass that stands for it, if it does not run.
        self.reused = None
        self.seconds, self.has_tests, self.has_failed = 0, False, False


class Units:
    """The plug-in."""

    def __init__(self, folder, recorder, manager):
        offer = read_offer(folder)
        self.recorder = recorder
        self.root = offer["root"] if offer else find_root(os.getcwd())
        words = [os.getcwd(), sys.version, os.environ.get("PYTEST_ADDOPTS", "")] + sys.argv[1:]
        self.call = "pytest " + digest([word.replace(self.root, ".") for word in words])
        self.why_whole = why_whole_at_start(offer)
        self.imports = None if self.why_whole else Imports(self.root)
        known = [one for one in (offer or {}).get("units", []) if one["name"].startswith(self.call)]
        self.holding, self.why_run = choose({one["name"]: one["passes"][0] for one in known if one.get("passes")})
        self.files, self.fixtures, self.folders = {}, {}, {}
        self.running, self.why_repeat = None, ""
        self.count_plugins, self.plugins = lambda: len(manager.get_plugins()), 0
        self.clock = time.perf_counter

    def file_of(self, nodeid):
        path = nodeid.partition("::")[0]
        if path not in self.files:
            name = os.path.relpath(os.path.join(self.recorder.root, path), self.root)
            self.files[path] = File("%s %s" % (self.call, name), name)
        return self.files[path]

    def fields_of(self, nodeid):
        """Gives the fields by which an event names its unit. A folder has none."""
        is_file = "::" in nodeid or nodeid in self.files or self.why_whole and nodeid.endswith(".py")
        return {"unit": self.file_of(nodeid).unit} if is_file else {}

    def enter(self, file, options=""):
        """Hands the process to a test file, or with None to the runner."""
        if self.recorder.counter and file is not self.running:
            self.recorder.counter.credit(self.running and self.running.unit)
        if self.count_plugins() != self.plugins and self.running:
            self.running.node.changes[self.imports.outside] = "adds a plug-in"
        self.running, self.plugins = file, self.count_plugins()
        self.imports.switch(file.node if file else self.imports.outside, file.unit if file else OUTSIDE, options)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_load_initial_conftests(self):
        """To find the first conftests, pytest stats its arguments, and looks in them for folders named test*."""
        if not self.imports:
            yield
            return
        plain_glob = Path.glob

        def glob(folder, pattern, **options):
            if pattern != "test*" or self.imports.current is not self.imports.outside:
                return plain_glob(folder, pattern, **options)
            with self.imports.borrowed(RUN_ONLY):  # A conftest that comes or goes changes the layout.
                return [path for path in plain_glob(folder, pattern) if path.is_dir()]

        Path.glob = glob
        self.enter(None, "names")
        yield
        if Path.glob is glob:  # A conftest may have put its own there.
            Path.glob = plain_glob
        self.enter(None)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session):
        self.why_whole = self.why_whole or why_whole(session.config)
        if self.imports and self.why_whole:
            self.imports.stop()
        if self.why_whole:
            yield
            return
        settings = Node("config", STANDARD)
        self.imports.take_state(settings, session.config)
        self.imports.outside.imports.add(settings)
        # A file that the search adds or drops is a unit of its own, so the listing of a folder binds none.
        _pytest.pathlib.os = SimpleNamespace(**dict(vars(os), scandir=self.list_folder))
        self.enter(None, "names")
        yield
        _pytest.pathlib.os = os
        self.enter(None)

    def list_folder(self, path):
        with self.imports.borrowed(RUN_ONLY), os.scandir(path) as entries:
            return Entries(entries)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector):
        if self.why_whole:
            return None
        holder = collector.getparent(pytest.File)
        if holder is None or isinstance(holder, pytest.Package):
            self.enter(None, "names")
            return None
        file = self.file_of(collector.nodeid)
        if collector is holder:
            self.take_up(file, holder)
        if file.reused:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        self.enter(file)
        return None

    def take_up(self, file, collector):
        path = str(collector.path)
        if file.unit not in self.why_run:
            file.reused = self.holding.get(file.unit)
        if path != self.recorder.source_of(collector.nodeid):
            self.imports.stop("%s lies outside pytest's rootdir" % file.node.name)
        is_python = isinstance(collector, pytest.Module)
        self.imports.own_file = path if is_python and type(collector).__name__ != "DoctestModule" else None
        if is_python and path.endswith(".py"):
            self.add_folder(collector.path, collector.config.getoption("importmode"))

    def add_folder(self, path, mode):
        """Changes sys.path as pytest does to import a file, whether or not that file runs."""
        with self.imports.borrowed(OUTSIDE):
            folder = str((_pytest.pathlib.resolve_package_path(path) or path).parent)
        if not (mode == "prepend" and folder != sys.path[0] or mode == "append" and folder not in sys.path):
            return
        self.enter(None, "names")
        sys.path.insert(0 if mode == "prepend" else len(sys.path), folder)
        if folder in self.folders:
            return
        names = {one.name for one in self.list_folder(folder) if one.name.endswith(".py")} - {"conftest.py"}
        for name in names & set().union(*self.folders.values()):
            self.imports.stop("two folders of tests have a " + name)
        self.folders[folder] = names

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        if self.why_whole:
            yield
            return
        self.enter(None)
        before = [item.path for item in items]
        yield
        after = dict.fromkeys(item.path for item in items)
        if list(after) != [path for path in dict.fromkeys(before) if path in after]:
            self.imports.stop("a plug-in changes the order of the files")
        for item in items:
            self.file_of(item.nodeid).has_tests = True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item, nextitem):
        if self.why_whole:
            yield
            return
        file, start = self.file_of(item.nodeid), self.clock()
        self.imports.own_file = None
        self.enter(file)
        yield
        file.seconds += self.clock() - start
        if nextitem is None:
            self.enter(None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item):
        request = getattr(item, "_request", None) or getattr(item, "fixture_request", None)
        for fixture in getattr(request, "_fixture_defs", {}).values():
            if self.running and outlives_a_file(fixture):
                node = self.fixtures.setdefault(fixture.argname, Node("the fixture " + fixture.argname))
                self.running.node.imports.add(node)
                self.running.node.changes[node] = "uses the %s fixture %s" % (fixture.scope, fixture.argname)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        """A fixture that outlives a file is torn down during any other, so that is done outside them all."""
        if self.why_whole or not outlives_a_file(fixturedef):
            yield
            return
        interrupted = []
        fixturedef.addfinalizer(lambda: self.enter(interrupted.pop() if interrupted else self.running))
        yield
        fixturedef.addfinalizer(lambda: (interrupted.append(self.running), self.enter(None)))

    def pytest_exception_interact(self, node, call):
        if self.running:
            self.running.has_failed = True
        if MISSING_MODULE.match(call.excinfo.exconly()):
            self.why_repeat = node.nodeid + " may rely on what another file imports"

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session):
        if not self.why_whole:
            self.enter(None)
        any_reused = any(one.reused and one.reused["note"]["hasTests"] for one in self.files.values())
        if any_reused and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK

    def note_of(self, file, common):
        own, name = file.node.closure() - common, file.node.name
        nodes = sorted(own | common, key=lambda node: node.name)
        uses, strays, changes = {node.label for node in own}, set(), {}

        def note_change(node, what):
            changes.setdefault("*" if node in common else node.label, what)

        for node, what in file.node.changes.items():
            note_change(node, "%s %s" % (name, what))
        for node in nodes:
            if node.state and node.state.opaque:
                note_change(node, "%s holds a %s, whose changes cannot be seen" % (node.name, node.state.opaque))
            for stray in node.strays - own - common:
                strays.add(stray.label)
                uses.update(one.label for one in stray.closure() - common)
        if any(node.seeks_subclasses for node in nodes):
            uses.update("subclasses in " + node.label for node in nodes if node.kind == PROJECT)
        for base in file.node.extends:
            changes["subclasses in " + base.label] = "%s extends a class of %s" % (name, base.name)
        return {"uses": sorted(uses), "strays": sorted(strays), "changes": changes, "hasTests": file.has_tests}

    def end(self, is_in_doubt):
        why_whole = self.why_whole or self.imports.why_stopped
        if why_whole:
            for file in self.files.values():
                self.emit(file, mustRun=why_whole)
            return
        self.imports.stop()
        common = self.imports.outside.closure()
        conftests = sorted(node.file for node in common if node.file.endswith(os.sep + "conftest.py"))
        paths = conftests + list(self.folders) + self.imports.distributions()
        layout = digest([path.replace(self.root, ".") for path in paths])
        files = self.files.values()
        notes = {file: file.reused["note"] if file.reused else self.note_of(file, common) for file in files}
        writers = writers_of(notes)
        versions = {file: self.version_of(file, writers[file]) for file in files}
        doubt = "the last run stopped early, or had an error outside its tests" if is_in_doubt else ""
        for file in files:
            readers = {other: writers[other][file] for other in files if file in writers[other]}
            own = {versions[other]: what for other, what in writers[file].items()}
            if file.reused:
                self.emit(file, mustRun=self.why_not_reused(notes[file], own, readers, layout))
                continue
            why = next(iter(readers.values()), notes[file]["changes"].get("*", ""))
            note = dict(notes[file], version=versions[file], writers=own, layout=layout, why=why)
            note["readers"] = [digest(other.unit) for other in readers]
            reads = sorted(set().union(*(node.sources for node in file.node.closure() | common)))
            ms = round(file.seconds * 1000, 3)
            must_run = "it may have failed for what another file does" if own and file.has_failed else doubt
            self.emit(file, ms=ms, reads=reads, note=note, mustRun=must_run, why=self.why_run.get(file.unit, ""))

    def version_of(self, file, writers):
        note = self.holding.get(file.unit, {}).get("note")
        is_same = note and len(writers) == len(note["writers"]) and all(one.unit in self.holding for one in writers)
        return note["version"] if is_same else os.urandom(6).hex()

    def why_not_reused(self, note, writers, readers, layout):
        """Says why a file that was reused should have run, or is empty."""
        new = [what for version, what in writers.items() if version not in note["writers"]]
        gone = [what for version, what in note["writers"].items() if version not in writers]
        missed = [what for reader, what in readers.items() if not reader.reused]
        moved = ["the folders of tests or their conftests have changed"] if note["layout"] != layout else []
        return next(iter(new + gone + missed + moved), self.why_repeat)

    def emit(self, file, **fields):
        if file.reused:
            fields["id"] = file.reused["id"]
        elif self.recorder.counter:
            for said in self.recorder.counter.events(file.unit):
                if "file" not in said or said["file"] in fields.get("reads", ()):
                    self.recorder.emit("lines", unit=file.unit, **said)
        self.recorder.emit("reused" if file.reused else "ran", unit=file.unit, name=file.node.name, **fields)


def outlives_a_file(fixture):
    module = getattr(fixture.func, "__module__", None) or ""
    return fixture.scope in ("session", "package") and not module.startswith("_pytest.")
