package run

import (
	"os"
	"path/filepath"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
)

// What tests print is like a log: it may hold anything, and so is never shared.
// A run has only its digest, and the text stays in a folder of this clone's.

func (a *attempt) outputFolder() string {
	return filepath.Join(a.Repo.Home(), "cache", "unit-output", receipt.KeyPart(receipt.Sum("label", a.job.Label())))
}

// keepOutput may fail unnoticed: the unit then only runs again.
func (o *offer) keepOutput(output []byte) receipt.Digest {
	if len(output) == 0 {
		return ""
	}
	id := receipt.Digest(receipt.IDOf(output))
	cachefile.Write(filepath.Join(o.outputFolder, string(id)), func(w cachefile.Writer) { w.Bytes(output) })
	return id
}

// readOutput is nil if the unit has none, or this clone lacks it.
func (o *offer) readOutput(unit receipt.Unit) []byte {
	if unit.Output == "" {
		return nil
	}
	return cachefile.Read(filepath.Join(o.outputFolder, filepath.Base(string(unit.Output))))
}

// dropOutputs removes those of no unit that is known, or in the list.
func (o *offer) dropOutputs(units []receipt.Unit) {
	files, _ := os.ReadDir(o.outputFolder)
	needed := map[receipt.Digest]bool{}
	for _, unit := range units {
		needed[unit.Output] = true
	}
	for _, file := range files {
		if id := receipt.Digest(file.Name()); !needed[id] && !o.outputs[id] {
			_ = os.Remove(filepath.Join(o.outputFolder, file.Name()))
		}
	}
}
