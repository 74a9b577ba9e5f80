package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABatchFileGetsItsArgumentsAsText(t *testing.T) {
	batch := filepath.Join(t.TempDir(), "two words.cmd")
	require.NoError(t, os.WriteFile(batch, []byte("@echo %*\r\n@exit /b 3\r\n"), 0o600))
	call := func(args ...string) *exec.Cmd {
		return &exec.Cmd{Path: batch, Args: append([]string{"./two words"}, args...)}
	}
	cmd := call("plain", "a&b", "x|y", `c^d\`, "two words", "", "80%")
	require.NoError(t, prepare(cmd))
	out, _ := cmd.Output()
	require.Equal(t, `plain "a&b" "x|y" "c^d\\" "two words" "" 80%`+"\r\n", string(out))
	require.Equal(t, 3, cmd.ProcessState.ExitCode())

	for _, altered := range []string{"%OS%", `a"&b`, "two\nlines"} {
		require.ErrorContains(t, prepare(call(altered)), "cmd.exe would alter", altered)
	}
}
