//go:build unix

package environment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// machine is a home folder that holds a work tree, "repo", and programs in "bin".
type machine struct {
	t    testing.TB
	home string
	vars variables
	Request
}

func newMachine(t testing.TB, command string) *machine {
	t.Helper()
	m := &machine{t: t, home: resolved(t.TempDir())}
	m.vars = variables{"HOME": m.home, "PATH": m.path("bin")}
	m.Provider = &contracts.Provider{Execution: contracts.Execution{Command: contracts.Command{Shell: command}}}
	m.Salt = "salt"
	m.write("repo/README.md", "")
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.home, name) }

func (m *machine) write(name, text string) {
	require.NoError(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	require.NoError(m.t, os.WriteFile(m.path(name), []byte(text), 0o700))
}

func (m *machine) link(name, target string) {
	require.NoError(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	require.NoError(m.t, os.Symlink(target, m.path(name)))
}

// install writes a program that prints its version, and notes each time it runs.
func (m *machine) install(name, version string) {
	m.write(name, "#!/bin/sh\necho run >>\"$HOME/runs\"\necho '"+version+"'\n")
}

func (m *machine) runs() int { return strings.Count(headOnDisk(m.path("runs"), maxScript), "run") }

// settle lets the clock tick, so that what was just written can be cached.
func (m *machine) settle() { time.Sleep(30 * time.Millisecond) }

func (m *machine) host() *Host { return NewHost(m.vars.list(), m.path("repo"), m.path("cache")) }

func (m *machine) request() Request {
	r := m.Request
	if r.Files == nil {
		r.Files = os.DirFS(m.path("repo"))
	}
	return r
}

func (m *machine) describe() Environment {
	h := m.host()
	e, err := h.Describe(m.t.Context(), m.request())
	require.NoError(m.t, err)
	require.NoError(m.t, h.Close())
	return e
}

func (m *machine) changesSince(recorded Environment) string {
	var lines []string
	for _, d := range Diff(recorded, m.describe()) {
		lines = append(lines, d.String())
	}
	return strings.Join(lines, "; ")
}
