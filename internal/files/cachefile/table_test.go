package cachefile

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATableKeepsWhatWasUsedAndStaysSmall(t *testing.T) {
	file, large := filepath.Join(t.TempDir(), "table"), bytes.Repeat([]byte("x"), unusedKept)
	first := NewTable(file)
	first.Put(KeyOf("small"), []byte("value"))
	first.Put(KeyOf("used"), large)
	first.Put(KeyOf("unused"), large)
	first.Close()

	second := NewTable(file)
	value, _ := second.Get(KeyOf("used"))
	assert.Equal(t, large, value)
	second.Put(KeyOf("new"), nil)
	second.Close()

	for name, want := range map[string]bool{"small": true, "used": true, "new": true, "unused": false} {
		_, found := NewTable(file).Get(KeyOf(name))
		assert.Equal(t, want, found, name)
	}
}
