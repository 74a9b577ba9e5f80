//go:build unix

package proc

import "os/exec"

// prepare has nothing to do where a program gets its arguments as a list.
func prepare(*exec.Cmd) error { return nil }
