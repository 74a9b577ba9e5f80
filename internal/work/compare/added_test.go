package compare

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// edit replaces one piece of a file.
type edit struct {
	from, to string
	onlyAdds bool
}

func checkEdits(t *testing.T, file, before string, edits map[string]edit) {
	t.Helper()
	for name, e := range edits {
		require.Contains(t, before, e.from, name)
		after := strings.Replace(before, e.from, e.to, 1)
		assert.Equal(t, e.onlyAdds, onlyAddsTests(file, before, after), name)
		withCRLF := strings.NewReplacer("\n", "\r\n").Replace
		assert.Equal(t, e.onlyAdds, onlyAddsTests(file, withCRLF(before), withCRLF(after)), "%s, with CRLF", name)
	}
}

func TestAddedGoTests(t *testing.T) {
	const old = "func TestOld(t *testing.T) {\n\tcheck(t, 1)\n}\n"
	above := func(code string, onlyAdds bool) edit { return edit{old, code + "\n\n" + old, onlyAdds} }
	checkEdits(t, "a_test.go", "package a\n\nimport (\n\t\"shop\"\n\t\"testing\"\n)\n\n"+old, map[string]edit{
		"a test":           above("func TestNew(t *testing.T) { n := 1; n++; for _, c := range all { c.x = n } }", true),
		"a type":           above("type row struct{ n int }\n\nfunc (r *row) set() { r.n = 1 }", true),
		"an import":        {`"shop"`, "\"os\"\n\t\"shop\"", true},
		"another import":   {`"shop"`, `shop "fake"`, false},
		"a skip":           {"\tcheck", "\tt.Skip()\n\tcheck", false},
		"a build tag":      {"package", "//go:build never\n\npackage", false},
		"a removed test":   {old, "", false},
		"an init":          above("func init() {}", false),
		"a TestMain":       above("func TestMain(m *testing.M) {}", false),
		"a shared value":   above("func TestNew(t *testing.T) { shop.Rates[0] = 1 }", false),
		"a value, at load": above("var _ = func() int { rate++; return 0 }()", false),
		"the environment":  above(`func TestNew(t *testing.T) { os.Setenv("A", "") }`, false),
		"a comment":        {old, "/*\n" + old + "*/\n", false},
	})
}

func TestAddedPythonTests(t *testing.T) {
	const old = "@pytest.mark.slow\ndef test_old():\n    assert price() == 1\n"
	const classes = "\nclass TestPlain:\n    def test_one(self):\n        pass\n\nclass TestMixed(Mixin):\n    size = 1\n"
	above := func(code string, onlyAdds bool) edit { return edit{old, code + "\n\n" + old, onlyAdds} }
	checkEdits(t, "test_a.py", "import pytest\nfrom shop import price\n\n"+old+classes, map[string]edit{
		"a test":               above("# New.\ndef test_new(tmp):\n    cart = {}\n    cart[1] = tmp.x = 2", true),
		"a table":              above("@pytest.mark.parametrize('n', [\n    1,\n])\ndef test_new(n):\n    assert n", true),
		"a class":              above("class TestNew:\n    def setup_method(self):\n        self.n = 1", true),
		"a method":             {"        pass\n", "        pass\n\n    def test_two(self):\n        pass\n", true},
		"an import":            {"import price", "import (\n    price,\n    tax,\n)\nimport os.path", true},
		"another import":       {"import price\n", "import price\nfrom fake import price\n", false},
		"every name":           {"import price\n", "import price\nfrom fake import *\n", false},
		"the same name":        {classes, "\ndef test_old(_=1):\n    pass\n" + classes, false},
		"an inherited name":    {"size = 1\n", "size = 1\n    def test_inherited(self):\n        pass\n", false},
		"a set-up":             {"        pass\n", "        pass\n    def setup_method(self):\n        pass\n", false},
		"a fixture":            above("@pytest.fixture\ndef other():\n    pass", false),
		"a stolen decorator":   {"def test_old", "def test_new():\n    pass\ndef test_old", false},
		"stolen lines":         {"    assert price", "    pass\ndef test_new():\n    assert price", false},
		"a return":             {"    assert price", "    return\n    assert price", false},
		"a skip":               above("@pytest.mark.skip", false),
		"a comment":            {"    assert price", "    pass\n    # assert price", false},
		"a shared value":       above("def test_new():\n    import shop\n    shop.RATE = 1", false),
		"a patch that is left": above("def test_new():\n    patch('shop.rate').start()", false),
	})
}

func TestAddedJavaScriptTests(t *testing.T) {
	const old = "  it('is old', () => {\n    expect(price()).toBe(1)\n  })\n"
	above := func(code string, onlyAdds bool) edit { return edit{old, code + "\n\n" + old, onlyAdds} }
	const imports = "import { price } from '../src'\nconst { a } = require('a')\n"
	checkEdits(t, "a.test.ts", imports+"describe('shop', () => {\n"+old+"})\n", map[string]edit{
		"a test":         above("  it('is new', () => {\n    const cart = {}\n    cart.n = 1\n  })", true),
		"a group":        above("  describe('new', () => {\n    let n\n    beforeEach(() => {\n      n = 1\n    })\n  })", true),
		"a table":        above("  it.each([\n    1,\n  ])('is %d', (n) => {\n    expect(n).toBe(1)\n  })", true),
		"imports":        {imports, "import {\n  price,\n  tax,\n} from '../src'\nconst { a, b } = require('a')\n", true},
		"another import": {"'../src'", "'./fake'", false},
		"a set-up file":  {imports, imports + "import 'patch'\n", false},
		"a new helper":   {imports, imports + "import { b } from './helper'\n", false},
		"only":           above("  describe('new', () => {\n    it.only('is new', () => {})\n  })", false),
		"a hook":         above("  beforeEach(() => {})", false),
		"a spy":          above("  it('is new', () => {\n    vi.spyOn(shop, 'rate')\n  })", false),
		"a shared value": above("  it('is new', () => { shop.rate = 1 })", false),
		"an outer name":  above("  it('is new', () => {\n    expected = 1\n  })", false),
		"a return":       {"    expect", "    return\n    expect", false},
		"a comment":      {"    expect(price()).toBe(1)\n", "    /*\n    expect(price()).toBe(1)\n    */\n", false},
	})
}

func TestNewTestFiles(t *testing.T) {
	assert.True(t, onlyAddsTests("test_a.py", "", "import shop\n\ndef test_a(monkeypatch):\n    monkeypatch.setattr(shop, 'a', 1)\n"))
	assert.False(t, onlyAddsTests("test_a.py", "", "import shop\n\nshop.price = lambda: 1\n"))
	assert.True(t, onlyAddsTests("a_test.go", "", "package a\n\nfunc TestA(t *testing.T) { t.Setenv(`A`, ``) }\n"))
	assert.False(t, onlyAddsTests("a_test.go", "", "package a\n\nfunc TestA(t *testing.T) { Rate = 1 }\n"))
	assert.True(t, onlyAddsTests("a.test.js", "", "vi.mock('./a')\n"))
	assert.False(t, onlyAddsTests("testdata/a.txt", "a\n", "a\nb\n"))
}
