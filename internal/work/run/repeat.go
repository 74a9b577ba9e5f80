package run

import (
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/internal/sorted"
)

// removeWrites takes away the new files that a command left, which its repeat must not find. The needed
// ones stay. So does what is installed or cached, unless a test wrote it.
func (c *command) removeWrites(needed []string) {
	if c.trace == nil {
		return
	}
	left := slices.DeleteFunc(slices.Clone(c.trace.Written), c.dir.checkout.Keeps)
	left = sorted.Set(slices.Concat(left, c.writtenInUnits()))
	needed = sorted.Set(slices.Clone(needed))
	for _, file := range slices.Backward(left) { // A folder comes after what it holds.
		_, tracked, _ := c.dir.tree.Lookup(file)
		if !tracked && !c.dir.prepared[file] && !sorted.Has(needed, file) {
			_ = os.Remove(filepath.Join(c.dir.path, file)) // The command may have removed it.
		}
	}
}
