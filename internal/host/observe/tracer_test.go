//go:build linux && (amd64 || arm64)

package observe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"
)

func TestReadingGitHidesNoOtherReasonForAnIncompleteTrace(t *testing.T) {
	tracer := newTracer(t.TempDir(), "")
	tracer.parts[outside].noteIncomplete(ReadGit + " (HEAD)")
	unit := tracer.parts[tracer.partNamed("a")]
	unit.noteIncomplete(ReadGit + " (HEAD)")
	unit.failToMark(unix.ECHILD)
	tracer.partNamed("complete")

	trace := tracer.trace()
	assert.Contains(t, trace.Units["a"].Incomplete, "could not be told from others")
	assert.Equal(t, trace.Units["a"].Incomplete, trace.Incomplete)
}
