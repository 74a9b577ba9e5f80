package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestImportThatCannotBeMetIsTakenOut(t *testing.T) {
	const (
		pythonName = "ImportError: cannot import name 'old' from 'shop'"
		scriptName = "SyntaxError: The requested module './shop.js' does not provide an export named 'old'"
	)
	for _, c := range []struct{ file, message, text, want string }{
		{"a.py", pythonName, "from shop import old, older\nold()", "from shop import __name__ as _gone, older\nold()"},
		{"a.py", pythonName, "from old import (\n a,\n old as b\n)", "from old import (\n a,\n __name__ as _gone\n)"},
		{"a.py", "No module named 'shop.old'", "import shop\nfrom shop.old import (\n a)\n", "import shop\npass\n\n"},
		{"a.py", "No module named 'old'", "if a:\n  import old.b as c\nimport older", "if a:\n  pass\nimport older"},
		{"a.js", scriptName, "import { old, older } from './old.js';\nold()", "import {  older } from './old.js';\nold()"},
		{"a.ts", scriptName, "import {\n a,\n old as b\n} from 'c'", "import {\n a,\n \n} from 'c'"},
		{"a.js", "Cannot find module '/app/old.js'", "import a from 'a'\nimport {\n b } from './old.js'\n", "import a from 'a'\n\n\n"},
		{"a.js", "Cannot find module './old'", "const { a } = require('./old');\nrequire('./b')", "\nrequire('./b')"},
	} {
		text := c.text
		for _, missing := range missingImportsIn(c.message) {
			text = missing.without(c.file, text)
		}
		assert.Equal(t, c.want, text, c.text)
	}
}
