package trial

import (
	"os"
	"os/exec"
)

func startGroup(*exec.Cmd) {}

// killGroup leaves the children to the supervisor.
func killGroup(leader *os.Process) { _ = leader.Kill() }

func residentBytes(int) int64 { return 0 }
