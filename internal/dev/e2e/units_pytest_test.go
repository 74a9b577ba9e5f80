//go:build runners && linux

package e2e

import (
	"fmt"
	"maps"
	"slices"
)

const pythonHeader = `import decimal, importlib, json, logging, os, pickle, subprocess, sys
def load(name): return importlib.import_module("src." + name)
def check(holds): return "sound" if holds else "broken"
`

var pythonDependencies = []hiddenDependency{
	{"shared_1", `load("outer").WORD`, "src/inner.py"},
	{"shared_2", `load("outer").WORD`, "src/inner.py"},
	{"cached_1", `load("cached").word()`, "data/cached.txt"},
	{"cached_2", `load("cached").word()`, "data/cached.txt"},
	{"data", `open("data/word.txt").read().split()[0]`, "data/word.txt"},
	{"listing", `check(len(os.listdir("listed")) == 1)`, "listed/new.txt"},
	{"absence", `check(not os.path.exists("data/absent.txt"))`, "data/absent.txt"},
	{"size", `check(os.stat("data/size.txt").st_size == 6)`, "data/size.txt"},
	{"child", `subprocess.check_output(["head", "-n1", "data/child.txt"], text=True).strip()`, "data/child.txt"},
	{"loaded_1", `load("loaded").WORD`, "data/loaded.txt"},
	{"loaded_2", `load("loaded").WORD`, "data/loaded.txt"},
	{"shadowed", `load("shadowed").WORD`, "src/shadowed/__init__.py"},
	{"pickled", `pickle.loads(b"csrc.pickled\nWORD\n.")`, "src/pickled.py"},
	{"circle_1", `load("first").word()`, "src/first.py"},
	{"circle_2", `load("second").word()`, "src/first.py"},
	{"conftest", `os.environ["SET_UP"]`, "tests/conftest.py"},
	{"new_conftest", `"sound"`, "tests/deep/conftest.py"},
	// These pass only after another file.
	{"prepared", `load("prepared").STEPS[0]`, "tests/test_a_prepares.py"},
	{"registered", `load("registry").NAMES[0]`, "src/plugin.py"},
	{"unimported", `__import__("src").unimported.WORD`, "src/unimported.py"},
	{"fixture", `request.getfixturevalue("basket")[0]`, "tests/test_a_fills.py"},
}

// pollutions are what one file does, once it is broken, to make another fail.
// Each has a name, a statement, and what holds without it.
var pollutions = [][3]string{
	{"global", `load("state").LIMIT = 2`, `load("state").LIMIT == 1`},
	{"environ", `os.environ["MODE"] = "x"`, `"MODE" not in os.environ`},
	{"nested", `load("state").TABLE["rows"].append(1)`, `not load("state").TABLE["rows"]`},
	{"class", `load("state").Shop.is_open = False`, `load("state").Shop.is_open`},
	{"instance", `load("state").shop.is_open = False`, `load("state").shop.is_open`},
	{"default", `load("state").remember().append(1)`, `not load("state").remember()`},
	{"weak", `load("state").SEEN.add(load("state").shop)`, `not load("state").SEEN`},
	{"iterator", `next(load("counter").numbers)`, `next(load("counter").numbers) == 0`},
	{"subclass", `globals()["kept"] = type("Sub", (load("kinds").Base,), {})`, `not load("kinds").kinds()`},
	{"cwd", `os.chdir("data")`, `os.path.exists("src")`},
	{"path", `sys.path.append("elsewhere")`, `"elsewhere" not in sys.path`},
	{"patch", `json.loads = len`, `json.loads("7") == 7`},
	{"stub", `sys.modules["this"] = 1`, `"this" not in sys.modules`},
	{"decimal", `decimal.getcontext().prec = 2`, `decimal.Decimal(123) + 0 == 123`},
	{"logging", `logging.disable()`, `logging.getLogger("shop").isEnabledFor(logging.ERROR)`},
	{"config", `request.config.seen = True`, `not hasattr(request.config, "seen")`},
	{"file", `open("left.txt", "w").close()`, `not os.path.exists("left.txt")`},
}

var pythonFiles = map[string]string{
	".gitignore":        "__pycache__\n.pytest_cache\n",
	"pytest.ini":        "[pytest]\npythonpath = .\n",
	"data/cached.txt":   "sound\n",
	"data/loaded.txt":   "sound\n",
	"src/__init__.py":   "",
	"src/inner.py":      "WORD = 'sound'\n",
	"src/outer.py":      "from .inner import WORD\n",
	"src/pickled.py":    "WORD = 'sound'\n",
	"src/shadowed.py":   "WORD = 'sound'\n",
	"src/unimported.py": "WORD = 'sound'\n",
	"src/loaded.py":     "WORD = open('data/loaded.txt').read().split()[0]\n",
	"src/cached.py":     "import functools\n@functools.lru_cache\ndef word(): return open('data/cached.txt').read().split()[0]\n",
	"src/first.py":      "WORD = 'sound'\nfrom .second import word\n",
	"src/second.py":     "import importlib\nWORD = importlib.import_module('src.first').WORD\ndef word(): return WORD\n",
	"src/prepared.py":   "STEPS = []\n",
	"src/registry.py":   "NAMES = []\n",
	"src/plugin.py":     "from .registry import NAMES\nNAMES.append('sound')\n",
	"src/counter.py":    "numbers = iter(range(100))\n",
	"src/kinds.py":      "class Base: pass\ndef kinds(): return Base.__subclasses__()\n",
	"src/state.py": "import weakref\nSEEN = weakref.WeakSet()\nLIMIT = 1\nTABLE = {'rows': []}\nclass Shop:\n    is_open = True\nshop = Shop()\n" +
		"def remember(seen=[]): return seen\n",
	"tests/conftest.py": "import os, pytest\nos.environ['SET_UP'] = 'sound'\n" +
		"@pytest.fixture(scope='session')\ndef basket(): return []\n",
	"tests/deep/test_deep.py":  "def test_deep(tmp_path): (tmp_path / 'own.txt').write_text('')\n",
	"tests/test_a_prepares.py": "from src.prepared import STEPS\ndef test_prepares(): STEPS.append('sound')\n",
	"tests/test_a_imports.py":  "import src.plugin\nfrom src import unimported\ndef test_imports(): pass\n",
	"tests/test_a_fills.py":    "def test_fills(basket): basket.append('sound')\n",
}

func pytestSuite(name, tools string) fileSuite {
	files := maps.Clone(pythonFiles)
	dependencies := slices.Clone(pythonDependencies)
	for _, p := range pollutions {
		file := "tests/test_b_" + p[0] + ".py"
		files[file] = pythonHeader + fmt.Sprintf("def test_pollutes(request):\n    if len('sound') != 5: %s\n", p[1])
		dependencies = append(dependencies, hiddenDependency{"polluted_" + p[0], "check(" + p[2] + ")", file})
	}
	for _, d := range dependencies {
		files["tests/test_c_"+d.name+".py"] = pythonHeader + fmt.Sprintf("def test_it(request): assert %s == 'sound'\n", d.value)
	}
	return fileSuite{
		name: name, command: "pytest", tools: tools, files: files, dependencies: dependencies, isLong: true,
		appears: "raise RuntimeError('broken')\n", passed: `(\d+) passed`,
		edits: []countedEdit{
			{"src/inner.py", "\n", 2},
			{"tests/test_c_data.py", "\n", 1},
			{"tests/test_new.py", files["tests/test_c_data.py"], 1},
			{"tests/test_c_prepared.py", "\n", 2},
		},
	}
}
