"""Finds out which of the watched lines run. The Go package runner describes the exchange, and the marks."""

import dis
import json
import os
import sys
import threading

# These programs run none of the project's Python.
HARMLESS = {"git", "uname", "file", "ldconfig", "which", "cat", "echo", "ls", "sleep", "true", "false"}
# The audit events that start a program, which is their first argument.
STARTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}
AUDITED = STARTS | {"exec", "os.fork", "os.forkpty"}
# Monitoring has six slots, and leaves this one unassigned.
TOOL = 4


def start(folder):
    """Gives None if no Python is watched."""
    try:
        with open(os.path.join(folder, "lines.json"), encoding="utf-8") as file:
            watched = {path: marks for path, marks in json.load(file)["files"].items() if path.endswith(".py")}
    except OSError:
        return None
    return Counter(watched) if watched else None


def code_in(code):
    """Gives a module's code, and that of all its functions and classes. Annotations need never run."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, type(code)) and constant.co_name != "__annotate__":
            yield from code_in(constant)


class Counter:
    """Waits for a watched module to be executed, and then follows only the code that has watched lines."""

    def __init__(self, watched):
        self.watched = watched
        self.names = {os.path.basename(path) for path in watched}
        # The watched lines that have code, and those that have run, by file.
        self.code, self.ran = {}, {}
        # The file of each code object that is followed, by its id. Keeping the object keeps the id its own.
        self.followed = {}
        self.file_names = set()
        self.first_units = {}
        self.is_tracing = False
        self.doubt = None
        self.monitoring = getattr(sys, "monitoring", None)
        if not hasattr(sys, "addaudithook") or self.monitoring and self.monitoring.get_tool(TOOL):
            self.doubt = "this Python cannot be followed"
            return
        if any(self.path_of(vars(module).get("__file__")) for module in sys.modules.values() if type(module) is type(sys)):
            self.doubt = "a plug-in loaded a watched file"
        if self.monitoring:
            self.monitoring.use_tool_id(TOOL, "claude-foundation")
            self.monitoring.register_callback(TOOL, self.monitoring.events.LINE, self.on_line)
        sys.addaudithook(self.on_audit)

    def path_of(self, name):
        if not isinstance(name, str) or name.rpartition(os.sep)[2] not in self.names:
            return None
        path = name if name in self.watched else os.path.realpath(name)
        return path if path in self.watched else None

    def on_audit(self, event, args):
        if event not in AUDITED:
            return
        if event == "exec":
            path = self.path_of(getattr(args[0], "co_filename", None))
            if path:
                self.follow(args[0], path)
        elif event in ("os.fork", "os.forkpty"):
            self.doubt = "a test forks"
        elif event in STARTS and str(args[0]).rpartition(os.sep)[2] not in HARMLESS:
            self.doubt = "a test starts a program"

    def follow(self, module, path):
        marks = self.watched[path]
        self.file_names.add(module.co_filename)
        self.ran.setdefault(path, set())
        self.code.setdefault(path, set())
        for code in code_in(module):
            lines = {line for _, line in dis.findlinestarts(code) if line and marks[line - 1:line].strip()}
            self.code[path] |= lines
            if lines - self.ran[path]:
                self.followed[id(code)] = code, path, lines
                if self.monitoring:
                    self.monitoring.set_local_events(TOOL, code, self.monitoring.events.LINE)
        if not self.monitoring and not self.is_done():
            self.start_tracing()

    def on_line(self, code, line):
        if id(code) in self.followed:
            self.ran[self.followed[id(code)][1]].add(line)
        return self.monitoring.DISABLE

    def is_done(self):
        return all(self.code[path] <= self.ran[path] for path in self.code)

    # Before 3.12 every call has to be traced, so that lasts only while some watched line has yet to run.
    def start_tracing(self):
        if self.is_tracing:
            return
        if sys.gettrace() or threading.active_count() > 1:
            self.doubt = "another tracer or thread is running"
        if not sys.gettrace():
            self.is_tracing = True
            threading.settrace(self.on_call)
            sys.settrace(self.on_call)

    def on_call(self, frame, event, _):
        code = frame.f_code  # Both that and id are audited, and so slow.
        return self.on_step if code.co_filename in self.file_names and id(code) in self.followed else None

    def on_step(self, frame, event, _):
        _, path, lines = self.followed.get(id(frame.f_code), (None, None, ()))
        if event == "line" and frame.f_lineno in lines and frame.f_lineno not in self.ran[path]:
            self.ran[path].add(frame.f_lineno)
            if lines <= self.ran[path]:
                self.followed.pop(id(frame.f_code), None)
            if self.is_done() and threading.current_thread() is threading.main_thread():
                self.is_tracing = False
                threading.settrace(None)
                sys.settrace(None)
        return self.on_step

    def credit(self, unit):
        """Puts down to a unit the lines that have run for the first time since the last call."""
        for path, lines in self.ran.items():
            for line in lines:
                self.first_units.setdefault((path, line), unit)

    def events(self, unit=None):
        """Gives the fields of each event of the kind "lines", for a unit or for the whole run."""
        if self.is_tracing and sys.gettrace() != self.on_call:
            self.doubt = "another tracer took over"
        if "multiprocessing.popen_spawn_posix" in sys.modules or "multiprocessing.popen_forkserver" in sys.modules:
            self.doubt = "a test starts a process"
        for path, code in self.code.items():
            def mark_of(line):
                if line not in self.ran[path]:
                    return "x" if line in code else "-"
                # A line is followed only until it has run once.
                return "r" if unit is None or self.first_units.get((path, line)) in (unit, None) else "?"

            marks = [mark.strip() and mark_of(line) or mark for line, mark in enumerate(self.watched[path], 1)]
            yield {"file": path, "marks": "".join(marks)}
        yield {"why": self.doubt or ""}
