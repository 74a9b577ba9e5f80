"""Follows which modules each test file uses, and what it changes in them, in the one process that pytest has.

Python loads a module once, so the observer alone would bind it to the first file that imports it. Here the
reading of a source is taken aside, to be bound to every file that uses the module. What a module does while
it loads binds all files, and so do the names that it was looked for under.
"""

import marshal
import os
import sys
from contextlib import contextmanager, nullcontext
from importlib import _bootstrap, machinery, metadata
from itertools import islice
from os import F_OK, access
from os.path import basename, join, realpath
from sys import _getframe
from threading import get_ident
from types import ModuleType
from urllib.parse import quote

from _pytest.assertion import rewrite

from foundation_state import State, namespace_of

__tracebackhide__ = True

# See observe.UnitMark. What is used in OUTSIDE binds every unit, and what is used in RUN_ONLY binds none.
MARK, OUTSIDE, RUN_ONLY = "/.claude-foundation/unit/", "", "the runner"
PROJECT, LIBRARY, STANDARD = "project", "library", "standard"
STANDARD_FOLDER = os.path.dirname(os.__file__) + os.sep
RUNNER = ("_pytest", "pluggy", "py.", "pygments", "foundation_", "__main__")
# Code that goes through all of sys.modules asks for these.
NO_USE = frozenset(("__class__", "__name__", "__file__", "__warningregistry__"))


def mark(unit, options=""):
    access(MARK + quote(unit, safe="", errors="replace") + "?" + options, F_OK)


def wrap(owner, name, around, check=None):
    """Has a function of the import system run inside a context, which is made from its arguments."""
    original = getattr(owner, name)

    def wrapper(*args, **options):
        with around(*args, **options):
            result = original(*args, **options)
        if check:
            check(result)
        return result

    # Warnings and tracebacks pass over the frames of this file name.
    wrapper.__code__ = wrapper.__code__.replace(co_filename="<frozen importlib._bootstrap>")
    setattr(owner, name, wrapper)


class Node:
    """A module, a test file, a fixture, or all that is outside the test files."""

    def __init__(self, name, kind=PROJECT, file=""):
        self.name, self.kind, self.file = name, kind, file
        # label is its name in a unit's note, where a library is one thing.
        self.label = name if kind == PROJECT else name.partition(".")[0]
        self.state = None
        self.imports, self.sources = set(), set()
        # strays are modules that it reached without an import, as pkg.sub after `import pkg`.
        self.strays = set()
        # For a test file, changes has a few words on each node that it changed.
        self.changes = {}
        # extends has the modules of whose classes it has made subclasses, which only some code looks for.
        self.extends, self.seeks_subclasses = set(), False

    def closure(self):
        found, pending = {self}, [self]
        while pending:
            new = pending.pop().imports - found
            found |= new
            pending.extend(new)
        return found


class Imports:
    """The modules of this process."""

    def __init__(self, root):
        self.root = root + os.sep
        self.outside = Node("*")
        # current is what is loading or running, and actor is the test file that a change is put down to.
        self.current = self.actor = self.outside
        # marked is how the process is marked, and own_file is the test file that is being collected.
        self.marked, self.own_file = (OUTSIDE, ""), None
        self.nodes, self.by_module, self.owners, self.entries = {}, {}, {}, {}
        self.loading, self.unwatched, self.borrowers = set(), [], {}
        # stateless are the modules whose state is taken once the project's code goes on.
        self.stateless = []
        self.thread, self.is_forked = get_ident(), False
        # why_stopped says why every test file has to run, after which nothing need be followed.
        self.is_following, self.why_stopped = True, ""
        self.watched_type = self.make_watched_type()
        for name, module in list(sys.modules.items()):
            self.add_early(name, module)
        self.wrap_import_system()
        os.register_at_fork(after_in_child=lambda: setattr(self, "is_forked", True))

    def is_project(self, file):
        return file.startswith(self.root) and "-packages" + os.sep not in file

    def stop(self, why=""):
        self.why_stopped = self.why_stopped or why
        self.is_following = False
        self.mark(OUTSIDE)

    def mark(self, unit, options=""):
        if not self.is_following:
            unit, options = OUTSIDE, ""
        if self.marked != (unit, options):
            self.marked = unit, options
            mark(unit, options)

    @contextmanager
    def borrowed(self, unit, options="names"):
        """Puts this thread alone in a unit, where by default a stat binds only a name."""
        marks = self.borrowers.setdefault(get_ident(), [(OUTSIDE, "return")])
        marks.append((unit, "thread&" + options))
        mark(*marks[-1])
        try:
            yield
        finally:
            marks.pop()
            mark(*marks[-1])

    def add_early(self, name, module):
        """Adds a module that was there before pytest read the project: every test file counts as using it."""
        self.entries[name] = module
        if issubclass(type(module), ModuleType) and not name.startswith(RUNNER):
            file = str(namespace_of(module).get("__file__"))
            self.nodes[name] = node = Node(name, PROJECT if self.is_project(file) else STANDARD)
            self.outside.imports.add(node)
            self.take_state(node, module)

    @contextmanager
    def comparing(self):
        """Objects are of every kind, and threads may be changing them. No error here may reach a test."""
        try:
            yield
        except Exception as error:
            self.stop("the state of the modules cannot be compared: %s" % error)

    def take_state(self, node, holder):
        with self.comparing():
            node.state = State(node.name, holder, node.kind == STANDARD, self.owners)
            node.imports.update(filter(None, (self.by_module.get(id(one)) for one in node.state.modules)))

    def wrap_import_system(self):
        def executing(_, module):
            spec = getattr(module, "__spec__", None)
            return self.load(spec) if spec and sys.modules.get(spec.name) is module else nullcontext()

        wrap(_bootstrap, "_load_unlocked", self.load)
        wrap(_bootstrap, "_find_spec", lambda *_, **__: self.borrowed(OUTSIDE))
        wrap(machinery.FileFinder, "find_spec", self.search)
        wrap(metadata.FastPath, "children", lambda _: self.borrowed(RUN_ONLY))  # See distributions.
        wrap(machinery.SourceFileLoader, "exec_module", executing)
        wrap(machinery.SourceFileLoader, "get_code", lambda loader, _: self.read(loader.path), self.check_code)
        wrap(rewrite.AssertionRewritingHook, "exec_module", executing)
        wrap(rewrite, "_read_pyc", lambda source, *_: self.read(source), self.check_code)
        wrap(rewrite, "_rewrite_test", lambda source, *_: self.read(source), lambda made: self.check_code(made[1]))

    def distributions(self):
        """Lists all that importlib.metadata would find by listing the project's folders on sys.path."""
        with self.borrowed(RUN_ONLY):
            folders = {path for path in map(os.path.abspath, sys.path) if self.is_project(join(path, ""))}
            names = [join(folder, name) for folder in folders if os.path.isdir(folder) for name in os.listdir(folder)]
        return sorted(name for name in names if name.lower().endswith((".dist-info", ".egg-info")))

    @contextmanager
    def search(self, finder, name, target=None):
        """Python lists a folder to look for a module, but only the names that it tries matter."""
        folder = join(finder.path, "")
        if not self.is_project(folder):
            yield
            return
        path = folder + name.rpartition(".")[2]
        with self.borrowed(OUTSIDE):
            for stem in [path, join(path, "__init__")] if access(path, F_OK) else [path]:
                for suffix in machinery.all_suffixes():
                    access(stem + suffix, F_OK)
        with self.borrowed(RUN_ONLY):
            yield

    def read(self, source):
        node = self.current
        if not self.is_following or self.is_forked or node.kind != PROJECT or str(source) != node.file:
            return nullcontext()
        with self.borrowed(OUTSIDE):
            node.sources.add(realpath(source))
        return self.borrowed(RUN_ONLY, "")  # If its bytecode is there, a source gets no more than a stat.

    def check_code(self, code):
        if self.is_following and self.current.kind == PROJECT and b"__subclasses__" in marshal.dumps(code):
            self.current.seeks_subclasses = True

    def node_for(self, spec):
        file = spec.origin if spec.has_location else next(iter(spec.submodule_search_locations or [""]), "")
        node = self.nodes.get(spec.name)
        if node and node.file == file:
            return node
        kind = STANDARD
        if file and not (file.startswith(STANDARD_FOLDER) and "-packages" not in file):
            kind = PROJECT if self.is_project(os.path.abspath(file)) else LIBRARY
        self.nodes[spec.name] = node = Node(spec.name, kind, file)
        node.imports.update(filter(None, [self.nodes.get(spec.name.rpartition(".")[0])]))
        return node

    @contextmanager
    def load(self, spec):
        if not self.is_following or self.is_forked or spec.name in self.loading:
            yield
            return
        node, known = self.node_for(spec), len(sys.modules)
        importer = self.outside if basename(node.file) == "conftest.py" else self.current
        if not node.name.startswith(RUNNER):
            importer.imports.add(node)
        self.loading.add(node.name)
        try:
            with self.inside(node) if get_ident() == self.thread else self.in_thread(node):
                try:
                    yield
                finally:
                    self.loaded(node, known)
        finally:
            self.loading.discard(node.name)

    def in_thread(self, node):
        if node.kind == PROJECT:
            self.stop("a thread imports " + node.name)
        return nullcontext()

    @contextmanager
    def inside(self, node):
        """Makes a module the current one while it loads."""
        importer, marked = self.current, self.marked
        if node.file == self.own_file:
            self.actor.changes[node] = "is imported by another file"
        elif node.kind != STANDARD:
            self.mark(OUTSIDE)
        if self.current.name in self.loading:
            self.watch(self.current, sys.modules.get(self.current.name))  # The import may lead back to it.
        self.make_current(node)
        try:
            yield
        finally:
            if PROJECT in (node.kind, importer.kind):
                self.take_states()
            self.make_current(importer)
            self.mark(*marked)

    def take_states(self):
        for node, module in self.stateless:
            if self.is_following and not node.state:
                self.take_state(node, module)
        self.stateless = []

    def loaded(self, node, known):
        module = sys.modules.get(node.name)
        if node.kind != PROJECT:
            # A library may add further names for its modules.
            added = islice(reversed(sys.modules.items()), max(0, len(sys.modules) - known))
            self.entries.update(one for one in list(added) if one[0] not in self.loading)
        if module is None:
            self.entries.pop(node.name, None)
            return
        self.entries[node.name] = module
        if node.name.startswith(RUNNER):
            return
        self.watch(node, module)
        if node.file == self.own_file:
            names = namespace_of(module).values() if issubclass(type(module), ModuleType) else []
            node.imports.update(filter(None, (self.by_module.get(id(one)) for one in names)))
        else:
            self.stateless.append((node, module))

    def make_watched_type(self):
        """A module has this type until it is next used. An import of it asks for its __spec__."""
        def get(module, name):
            if name not in NO_USE:
                self.use(module, name == "__spec__", _getframe().f_back)
            return ModuleType.__getattribute__(module, name)

        def put(module, name, value):
            self.use(module, False, _getframe().f_back)
            ModuleType.__setattr__(module, name, value)

        return type("module", (ModuleType,), {"__getattribute__": get, "__setattr__": put, "__slots__": ()})

    def watch(self, node, module):
        if type(module) is ModuleType:
            self.by_module[id(module)] = node
            self.unwatched.append(module)
        elif type(module) is not self.watched_type and module is not None:
            self.outside.imports.add(node)

    def make_current(self, node):
        self.current = node
        while self.unwatched:
            module = self.unwatched.pop()
            if type(module) is ModuleType:
                module.__class__ = self.watched_type

    def use(self, module, is_import, frame):
        node = self.by_module.get(id(module))
        by_project = frame and self.is_project(frame.f_code.co_filename)
        if self.current is self.outside and not is_import and not by_project:
            return  # pytest looks at the test files that it has collected.
        ModuleType.__setattr__(module, "__class__", ModuleType)
        self.unwatched.append(module)
        if not node or not self.is_following:
            return
        if self.is_in_open_circle(node):
            self.actor.changes.setdefault(node, "is the first to load the circular imports of " + node.name)
        if self.is_forked:
            for source in set().union(*(one.sources for one in node.closure())):
                access(source, F_OK)  # This binds it to the unit that the child process is in.
        elif is_import or not by_project or self.is_within_reach(node, module, frame):
            self.current.imports.add(node)
        else:
            self.current.strays.add(node)

    def is_in_open_circle(self, node):
        """Is true if imports have led back to a module that is still loading, and could have begun elsewhere.

        What such modules hold depends on which is imported first. A package that loads both always sets one order.
        """
        if node.kind != PROJECT or node.name not in self.loading:
            return False
        both = (node.name + ".", self.current.name + ".")
        return not any(all(name.startswith(package + ".") for name in both) for package in list(self.loading))

    def is_within_reach(self, node, module, frame):
        """Is true if code has a name for a module, or its package would import it on demand."""
        names = {**frame.f_globals, **frame.f_locals}
        package = sys.modules.get(node.name.rpartition(".")[0])
        is_lazy = issubclass(type(package), ModuleType) and "__getattr__" in namespace_of(package)
        return is_lazy or any(value is module and not name.startswith("@") for name, value in names.items())

    def switch(self, node, unit, options=""):
        """Hands the process to a test file, or back to the runner."""
        if node is not self.actor:
            with self.comparing():
                self.compare()
            self.actor = node
            self.make_current(node)
        self.mark(unit, options)

    def compare(self):
        """Puts all that has changed since the last call down to the actor."""
        if not self.is_following:
            return
        self.take_states()
        actor, common = self.actor, self.outside.closure()
        changes = {node: node.state.change() for node in actor.closure() | common if node.state}
        actor.extends.update(node for node in changes if node.kind == PROJECT and node.state.has_new_subclass())
        changes[self.outside] = self.changed_entry()
        for node, what in changes.items():
            if what:
                actor.changes.setdefault(node, "changes " + what)

    def changed_entry(self):
        entries = dict(sys.modules)
        self.entries.update((name, entries[name]) for name in self.loading if name in entries)
        changed = [name for name, one in self.entries.items() if entries.get(name, self) is not one]
        for name in entries.keys() - self.entries.keys():
            # With --import-mode=importlib, pytest makes up the packages of a test file.
            if not any(one.startswith(name + ".") for one in self.nodes):
                changed.append(name)
        self.entries = entries
        return "sys.modules[%r]" % min(changed) if changed else ""
