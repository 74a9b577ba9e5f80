"""A pytest plug-in that finds mutants and the tests that reach them, or turns one on. PYTEST_DONT_REWRITE"""

import ast
import builtins
import importlib.machinery
import importlib.util
import json
import os
import re
import sys

if __name__ == "__main__":
    # A trial starts here, with the search path that the survey had.
    sys.path[:] = json.loads(sys.argv.pop(1))

import pytest

# Taken out, so that a pytest which a test starts is left alone.
FOLDER = os.environ.pop("FOUNDATION_MUTATION_FOLDER", None)
os.environ["PYTEST_PLUGINS"] = re.sub(r"foundation_mutate,?", "", os.environ.get("PYTEST_PLUGINS", ""))
ACTIVE = os.environ.get("FOUNDATION_MUTANT")
SELECTED = os.environ.get("FOUNDATION_MUTANT_TESTS")
EVERY_TEST = ""

SWAPS = {
    ast.Lt: [("boundary", "<", "<="), ("negation", "<", ">=")],
    ast.LtE: [("boundary", "<=", "<"), ("negation", "<=", ">")],
    ast.Gt: [("boundary", ">", ">="), ("negation", ">", "<=")],
    ast.GtE: [("boundary", ">=", ">"), ("negation", ">=", "<")],
    ast.Eq: [("negation", "==", "!=")],
    ast.NotEq: [("negation", "!=", "==")],
    ast.And: [("logic", "and", "or")],
    ast.Or: [("logic", "or", "and")],
    ast.Add: [("arithmetic", "+", "-")],
    ast.Sub: [("arithmetic", "-", "+")],
    ast.Mult: [("arithmetic", "*", "/")],
    ast.Div: [("arithmetic", "/", "*")],
    ast.FloorDiv: [("arithmetic", "//", "*")],
    ast.Mod: [("arithmetic", "%", "*")],
}
LOGGING = re.compile(rb"(\w+\.)*_*(log|logger|logging|warnings)\.(debug|info|warn|warning|error|exception|critical|log)\(", re.I)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def load(name):
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return json.load(file)


class Source:
    """The mutants of one file. Each names the statement that it lies in."""

    def __init__(self, path, text):
        self.path, self.text, self.mutants = path, text.encode(), []
        self.starts = [0, 0]
        self.first_named = {}
        for line in self.text.splitlines(True):
            self.starts.append(self.starts[-1] + len(line))
        self.visit(ast.parse(text, path), None, None)

    def span(self, node):
        return self.starts[node.lineno] + node.col_offset, self.starts[node.end_lineno] + node.end_col_offset

    def text_of(self, node):
        return self.text[slice(*self.span(node))].decode()

    def only_logs(self, node):
        if isinstance(node, ast.If):
            return not node.orelse and all(map(self.only_logs, node.body))
        return isinstance(node, ast.Expr) and LOGGING.match(self.text, self.span(node)[0])

    def visit(self, node, function, statement):
        if self.only_logs(node) or isinstance(node, ast.JoinedStr):
            return
        if isinstance(node, ast.stmt):
            statement = node
        for operator, (start, end), replacement in self.edits(node) if function else ():
            if replacement[0].isalpha() and self.text[start - 1:start].isalpha():
                replacement = " " + replacement  # as after the keyword in return"text"
            self.mutants.append({
                "Path": self.path, "Operator": operator, "Start": start, "End": end, "Replacement": replacement,
                "Line": self.text.count(b"\n", 0, start) + 1, "LastLine": self.text.count(b"\n", 0, end) + 1,
                "Function": function.name, "FunctionStart": self.first_named[function.name],
                "Statement": place_of(self.path, statement),
            })
        if isinstance(node, FUNCTIONS):
            self.first_named.setdefault(node.name, self.span(node)[0])
            function, children = node, node.body
        else:
            children = [child for child in ast.iter_child_nodes(node) if child is not getattr(node, "annotation", None)]
        for child in children:
            self.visit(child, function, statement)

    def swaps(self, operator, left, right):
        start, end = self.span(left)[1], self.span(right)[0]
        between = re.sub(rb"#.*", lambda comment: b" " * len(comment.group()), self.text[start:end])
        for name, old, new in SWAPS.get(type(operator), ()):
            at = start + between.index(old.encode())
            yield name, (at, at + len(old)), new

    def edits(self, node):
        if isinstance(node, ast.Compare):
            for operator, left, right in zip(node.ops, [node.left] + node.comparators, node.comparators):
                yield from self.swaps(operator, left, right)
        elif isinstance(node, ast.BoolOp):
            yield from self.swaps(node.op, *node.values[:2])
        elif isinstance(node, ast.BinOp) and not is_text(node):
            yield from self.swaps(node.op, node.left, node.right)
        elif isinstance(node, (ast.If, ast.IfExp)):
            if not (isinstance(node.test, ast.Compare) and type(node.test.ops[0]) in SWAPS):
                yield "negation", self.span(node.test), "not (%s)" % self.text_of(node.test)
        elif isinstance(node, ast.Return) and node.value and self.text_of(node.value) != "None":
            yield "return", self.span(node.value), {"True": "False", "False": "True"}.get(self.text_of(node.value), "None")
        elif isinstance(node, (ast.AugAssign, ast.Raise)):
            yield "removal", self.span(node), "pass"
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], (ast.Attribute, ast.Subscript)):
            yield "removal", self.span(node), "pass"
        elif isinstance(node, ast.Expr) and isinstance(node.value, (ast.Call, ast.Await)):
            yield "removal", self.span(node), "pass"


def is_text(node):
    if isinstance(node, ast.BinOp):
        return is_text(node.left) or is_text(node.right)
    return isinstance(node, ast.JoinedStr) or isinstance(node, ast.Constant) and isinstance(node.value, (str, bytes))


def place_of(path, statement):
    return "%s:%d:%d" % (path, statement.lineno, statement.col_offset)


class Probes(ast.NodeTransformer):
    """Puts a call before each statement that has a mutant."""

    def __init__(self, source):
        self.path, self.places = source.path, {mutant["Statement"] for mutant in source.mutants}

    def visit(self, node):
        self.generic_visit(node)
        if not isinstance(node, ast.stmt) or place_of(self.path, node) not in self.places:
            return node
        probe = ast.parse("_foundation_reach(%r)" % place_of(self.path, node)).body[0]
        return [probe, node]


def replace_code(trees):
    """Has each file, by its real path, load from a syntax tree. No cached bytecode is read or written for it."""
    get_code = importlib.machinery.SourceFileLoader.get_code

    def get_replaced_code(loader, name):
        tree = trees.get(os.path.realpath(loader.path))
        return compile(tree, loader.path, "exec", dont_inherit=True) if tree else get_code(loader, name)

    importlib.machinery.SourceFileLoader.get_code = get_replaced_code


class Survey:
    """Records the mutants, what each test reaches, and how to start this pytest again."""

    def __init__(self):
        self.current = EVERY_TEST
        self.tests, self.mutants, self.sources = {}, [], {}
        self.start = {"Dir": os.getcwd(), "Env": ["%s=%s" % pair for pair in os.environ.items()]}
        self.search_path = json.dumps(sys.path)
        trees = {}
        for path, file in load("files.json").items():
            with open(file, "rb") as stream:
                text = self.sources[path] = importlib.util.decode_source(stream.read())
            source = Source(path, text)
            self.mutants += source.mutants
            trees[os.path.realpath(file)] = Probes(source).visit(ast.parse(text, file))
        builtins._foundation_reach = lambda place: self.test(self.current)["Reaches"].add(place)
        replace_code(trees)

    def test(self, name):
        return self.tests.setdefault(name, {"Name": name, "Seconds": 0, "Failed": False, "Reaches": set()})

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item):
        self.current = item.nodeid
        yield
        self.current = EVERY_TEST

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        outer = self.current
        if fixturedef.scope != "function":
            self.current = EVERY_TEST
        yield
        self.current = outer

    def pytest_runtest_logreport(self, report):
        self.test(report.nodeid)["Seconds"] += report.duration
        self.test(report.nodeid)["Failed"] |= report.failed

    def pytest_sessionfinish(self, session):
        argv = [sys.executable, os.path.abspath(__file__), self.search_path] + list(map(str, session.config.invocation_params.args))
        survey = dict(self.start, Argv=argv, Mutants=self.mutants, Sources=self.sources, Tests=list(self.tests.values()))
        with open(os.path.join(FOLDER, "survey-%d.json" % os.getpid()), "w", encoding="utf-8") as file:
            json.dump(survey, file, default=sorted)


class Trial:
    """Runs the selected tests in their given order, and exits by their results alone."""

    def __init__(self):
        self.failed = False
        mutated = load("mutants.json").get(ACTIVE)
        if mutated:
            replace_code({os.path.realpath(mutated["File"]): ast.parse(mutated["Text"], mutated["File"])})

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[name] for name in load(SELECTED)]
        config.option.maxfail = 1

    def pytest_runtest_logreport(self, report):
        self.failed |= report.failed

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session, exitstatus):
        yield
        # A floor on coverage fails any part of a suite.
        session.exitstatus = int(self.failed or exitstatus not in (0, 1))


PLUGIN = FOLDER and (Trial() if SELECTED else Survey())


@pytest.hookimpl(tryfirst=True, hookwrapper=True)
def pytest_cmdline_main(config):
    if PLUGIN and not config.pluginmanager.is_registered(PLUGIN):
        config.option.numprocesses, config.option.dist = 0, "no"
        config.pluginmanager.register(PLUGIN)
    yield


if __name__ == "__main__":
    sys.exit(pytest.main(plugins=[sys.modules[__name__]]))
