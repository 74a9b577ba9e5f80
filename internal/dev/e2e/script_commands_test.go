package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A command that cannot fail would let every script that uses it pass.
func TestCommandsOfScriptsCanFail(t *testing.T) {
	t.Parallel()
	const files = `
-- doc.json --
{"status": "pass", "none": [], "claims": [{"id": "a"}, {"id": "b"}]}
`
	for line, passes := range map[string]bool{
		"json status=pass claims.1.id=b claims.length=2 claims.*.id=a,b": true,
		"json notes=<nil>":              true,
		"! json status=fail":            true,
		"! json status=<nil>":           true,
		"json":                          false,
		"json status=fail":              false,
		"json status=pass claims.0.id=": false,
		"json claim.0.id=<nil>":         false,
		"json claims.2=<nil>":           false,
		"! json status":                 false,
		"! json status=pass":            false,
		"! json state=pass":             false,
		"! json claims.2.id=a":          false,
		"! json claims.-1.id=a":         false,
		"! json claims.*.name=a":        false,
		"! json none.*.id=a":            false,
		"! json status.code=1":          false,
		"exec echo text\n! json a=b":    false,

		"sh 'true && true'":        true,
		"! sh false":               true,
		"sh":                       false,
		"sh 'false; true'":         false,
		"sh '! true; true'":        false,
		"sh 'false && true; true'": false,
		"! sh true":                false,
		"! sh no-such-program":     false,
		"! sh 'if then'":           false,

		"cf 0 --help":   true,
		"cf 1 --help":   false,
		"! cf 1 --help": false,

		"sh 'echo >$HOME/runs'\nruns 1\nruns 0": true,
		"runs 1":                                false,
		"runs":                                  false,
		"! runs 0":                              false,

		"replace doc.json pass fail\ngrep fail doc.json": true,
		"replace doc.json absent fail":                   false,
		"replace doc.json '' fail":                       false,
		"repo unknown":                                   false,
		"commit":                                         false,
	} {
		script := filepath.Join(t.TempDir(), "script.txtar")
		require.NoError(t, os.WriteFile(script, []byte("exec cat doc.json\n"+line+files), 0o644))
		var result scriptResult
		testscript.RunT(&result, testscript.Params{
			Files: []string{script},
			Cmds:  scriptCommands,
			Setup: func(env *testscript.Env) error {
				env.Setenv("HOME", env.WorkDir)
				return nil
			},
		})
		assert.Equal(t, passes, !result.failed, line)
	}
}

// scriptResult stands in for a test, to note a script's failure without failing.
type scriptResult struct{ failed bool }

func (r *scriptResult) Run(_ string, script func(testscript.T)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		script(r)
	}()
	<-done
}

func (r *scriptResult) FailNow() {
	r.failed = true
	runtime.Goexit()
}

func (r *scriptResult) Fatal(...any) { r.FailNow() }
func (*scriptResult) Skip(...any)    { runtime.Goexit() }
func (*scriptResult) Log(...any)     {}
func (*scriptResult) Parallel()      {}
func (*scriptResult) Verbose() bool  { return false }
