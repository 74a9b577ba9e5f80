package proc

import (
	"errors"
	"os"
	"os/exec"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
)

// Attached runs a program with this process's terminal, and gives its exit code.
// It is for what a person drives, and so has no supervisor. The program is looked up on env's PATH.
func Attached(argv []string, dir string, env []string) (exit int, err error) {
	program, err := interp.LookPathDir(dir, expand.ListEnviron(env...), argv[0])
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(program, argv[1:]...)
	cmd.Dir, cmd.Env = dir, env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = cmd.Run()
	if ended, ran := errors.AsType[*exec.ExitError](err); ran {
		return ended.ExitCode(), nil
	}
	return 0, err
}
