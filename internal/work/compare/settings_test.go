package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMergePackage(t *testing.T) {
	const base = `{"dependencies": {"a": "1"}, "scripts": {"test": "npm run unit", "unit": "jest", "lint": "eslint"}}`
	for name, c := range map[string]struct{ now, want string }{
		"a dependency":   {now: `{"dependencies": {"a": "2"}, "scripts": {"test": "npm run unit", "unit": "jest", "lint": "eslint"}}`},
		"another script": {now: `{"dependencies": {"a": "1"}, "scripts": {"test": "npm run unit", "unit": "jest"}}`},
		"a script that the tests call": {
			`{"dependencies": {"a": "2"}, "scripts": {"test": "npm run unit", "unit": "jest one"}}`,
			`{"dependencies": {"a": "2"}, "scripts": {"test": "npm run unit", "unit": "jest"}}`,
		},
		"new settings": {`{"jest": {"bail": 1}, ` + base[1:], base},
	} {
		merged, differs := mergePackage([]byte(c.now), []byte(base), []string{"npm", "test"})
		if assert.Equal(t, c.want != "", differs, name) && differs {
			assert.JSONEq(t, c.want, string(merged), name)
		}
	}
}

func TestIsScript(t *testing.T) {
	assert.True(t, isScript("ci/suite.sh", []string{"sh", "./ci/suite.sh"}))
	assert.True(t, isScript("Makefile", []string{"make", "check"}))
	assert.True(t, isScript("scripts/run-tests.sh", []string{"npm", "test"}))
	assert.False(t, isScript("Makefile", []string{"go", "test", "./..."}))
	assert.False(t, isScript("server.js", []string{"node", "server.js"}))
}
