// Package runner is what the test runners' packages share.
//
// A provider's command is the project's own, such as npm test or make test. Each
// runner that starts inside it is met, by a wrapper on PATH or by a plug-in, and
// writes its [Event] values as JSON lines to a new file in the folder that
// [FolderVariable] names. A runner that has been met gives its tests the
// environment of [Env.Unmet], so a runner that a test starts is left alone.
//
// No package below this one starts a process.
package runner

// FolderVariable names the folder for the runners' files. Where it is unset, nothing is met.
const FolderVariable = "FOUNDATION_RUNNERS"

// Marker is part of every entry that is added to PATH or to another list of folders.
const Marker = ".met-runners"

// LogPipeMode is the mode of the pipes that lead straight to a command's log. A runner that prints anywhere
// else may have its output checked by the rest of the command, and so must run or replay every test.
const LogPipeMode = 0o700

// Hook is how one runner is met. Every field is optional.
type Hook struct {
	// Files are plug-ins, by their slash-separated paths in the home folder, which all hooks share.
	Files map[string]string
	// Prepare changes the environment of a provider's whole command.
	Prepare func(env Env, home string)
	// Programs get a wrapper on PATH, if they are installed.
	Programs []string
	// Wrap changes a call of one of the Programs before it starts.
	Wrap func(call *Call)
	// Script may give a script to stand for one of the Programs, in place of the usual wrapper.
	// It gets the real program's path and first line, and gives "" for the usual one.
	Script func(path, firstLine string) string
}

// Call is one start of a wrapped program.
type Call struct {
	// Program is the name that was called, and Path is the real program.
	Program, Path string
	// Args follow the program's name.
	Args []string
	// Env has [FolderVariable], even if a task runner had removed it.
	Env Env
	Dir string
	// Home is the folder of the hooks' Files.
	Home string
}
