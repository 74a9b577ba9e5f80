package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASkipHasOneLineAsItsReason(t *testing.T) {
	for message, want := range map[string]string{
		"    a_test.go:3: connecting\n    a_test.go:5: no database\n":  "no database",
		"    a_test.go:5: bad query\n         | a +\n         | ..^\n": "bad query",
		"    a_test.go:5: \n":  "",
		"Skipped\nno database": "no database",
	} {
		assert.Equal(t, want, skipReason(message), message)
	}
}
