package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyNewCodeIsWorkOnATest(t *testing.T) {
	const before = "check(1)\ncheck(2)\n"
	for after, isWork := range map[string]bool{
		before + "check(3)\n":            true,
		before + "check(2)\n":            true,
		before + "#[test]\n":             true,
		"check(1)\ncheck(20)\n":          true,
		"check(1)\n":                     false,
		"\tcheck(1)\r\n\r\ncheck(2)\r\n": false,
		before + "// note\n# note\n#\n":  false,
		before + "/*\n * note\n */\n":    false,
	} {
		assert.Equal(t, isWork, hasNewCode(before, after), after)
	}
}
