package meet

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"claude-foundation/providers/runner"
)

// The shell's exit codes for a program that does not start.
const (
	cannotExecute = 126
	notFound      = 127
)

// Main must be called early in main. In a wrapper it does that job, and never returns.
func Main() {
	program := filepath.Base(os.Args[0])
	switch args := os.Args[1:]; {
	case program == binaryRole:
		os.Exit(testBinary(args))
	case program == rustdocRole:
		os.Exit(rustdoc(args))
	case slices.ContainsFunc(hooks(), func(hook runner.Hook) bool { return slices.Contains(hook.Programs, program) }):
		os.Exit(wrap(program, args))
	case len(args) > 2 && args[0] == goBinaryRole:
		os.Exit(runGoBinary(args[1], args[2:]))
	case len(args) > 1 && args[0] == resumeRole:
		os.Exit(resume(args[1:]))
	}
}

func wrap(program string, args []string) int {
	call := runner.Call{Program: program, Args: args, Env: runner.ParseEnv(os.Environ())}
	call.Path = realProgram(program, call.Env)
	if call.Path == "" {
		fmt.Fprintf(os.Stderr, "%s: command not found\n", program)
		return notFound
	}
	call.Dir, _ = os.Getwd()
	if !locate(&call) {
		return become(call)
	}
	for _, hook := range hooks() {
		if hook.Wrap != nil && slices.Contains(hook.Programs, program) {
			hook.Wrap(&call)
		}
	}
	switch program {
	case "go":
		return wrapGo(call)
	case "cargo":
		return wrapCargo(call)
	}
	return become(call)
}

// locate finds the home folder and the runners' folder, and reports whether this call is to be met.
//
// Task runners that run on Node, such as Turborepo, drop the variables that they
// do not know. So below node, PATH carries the runners' folder too.
func locate(call *runner.Call) bool {
	env, carried := call.Env, ""
	for _, entry := range filepath.SplitList(env["PATH"]) {
		switch {
		case strings.HasSuffix(entry, runner.Marker):
			carried = entry
		case runner.IsAdded(entry) && call.Home == "":
			call.Home = filepath.Dir(entry)
		}
	}
	if env[runner.FolderVariable] == "" && carried != "" && call.Home != "" {
		env[runner.FolderVariable] = carried
		for _, hook := range hooks() {
			if hook.Prepare != nil {
				hook.Prepare(env, call.Home)
			}
		}
	}
	folder := env[runner.FolderVariable]
	if folder == "" || call.Home == "" {
		return false
	}
	if call.Program == "node" && carried == "" {
		env["PATH"] += string(os.PathListSeparator) + folder
	}
	return true
}

// shimVariable holds the id of the process in which a wrapper started a version manager's shim.
const shimVariable = "FOUNDATION_SHIM"

// realProgram is what PATH would give without the wrappers.
//
// A shim that is set to the system's version searches PATH again, and finds the
// wrapper. That second time, the shims are passed over.
func realProgram(program string, env runner.Env) string {
	isShims := func(folder string) bool { return filepath.Base(folder) == "shims" }
	folders := slices.DeleteFunc(filepath.SplitList(env["PATH"]), runner.IsAdded)
	process := strconv.Itoa(os.Getpid())
	if env[shimVariable] == process {
		folders = slices.DeleteFunc(folders, isShims)
	}
	path := findProgram(program, folders)
	if isShims(filepath.Dir(path)) {
		env[shimVariable] = process
	}
	return path
}

// findProgram gives the first such program in the folders, or "". It passes over a
// link to this program, which a script may have made from what it found on PATH.
func findProgram(program string, folders []string) string {
	for _, folder := range folders {
		path := filepath.Join(folder, program)
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && !isSelf(info) {
			path, _ = filepath.Abs(path)
			return path
		}
	}
	return ""
}

func isSelf(program os.FileInfo) bool {
	path, _ := os.Executable()
	self, err := os.Stat(path)
	return err == nil && os.SameFile(self, program)
}

// become replaces this process by the real program. It returns only if that fails.
func become(call runner.Call) int {
	// Python finds its own installation from its first argument, so that is the whole path.
	err := syscall.Exec(call.Path, append([]string{call.Path}, call.Args...), call.Env.List())
	fmt.Fprintf(os.Stderr, "%s: %v\n", call.Path, err)
	return cannotExecute
}
