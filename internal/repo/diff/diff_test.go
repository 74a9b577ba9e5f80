package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/internal/repo/diff"
)

func TestLines(t *testing.T) {
	for name, row := range map[string]struct {
		before, after string
		want          diff.Ranges
	}{
		"a new file":         {"", "a\nb", diff.Ranges{{1, 2}}},
		"two edits":          {"a\nb\nc\nd\n", "A\nb\nc\nD\nE\n", diff.Ranges{{1, 1}, {4, 5}}},
		"after a deletion":   {"a\nb\nc\n", "b\nc\nd\n", diff.Ranges{{3, 3}}},
		"only a deletion":    {"a\nb\n", "a\n", nil},
		"line ends":          {"a\nb", "\uFEFFa\r\nb\r\n", nil},
		"an emptied file":    {"a\n", "", nil},
		"bytes, and no text": {"\xff\n", "\xff\n\xfe\n", diff.Ranges{{2, 2}}},
	} {
		assert.Equal(t, row.want, diff.Lines([]byte(row.before), []byte(row.after)), name)
	}
}

func TestLinesOfALongFile(t *testing.T) {
	var text strings.Builder
	for i := 1; i <= 70000; i++ {
		fmt.Fprintf(&text, "line %d\n", i)
	}
	edited := strings.Replace(text.String(), "line 56000\n", "other\n", 1)
	assert.Equal(t, diff.Ranges{{56000, 56000}}, diff.Lines([]byte(text.String()), []byte(edited)))
}
