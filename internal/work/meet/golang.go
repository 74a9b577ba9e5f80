package meet

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/golang"
)

// goCommandUnit is the unit of go's own processes. What they read binds the run, but no package's tests.
const goCommandUnit = "the go command"

// wrapGo stands in for the go command.
func wrapGo(call runner.Call) int {
	switch subcommand, _, end := golang.Subcommand(call.Args); subcommand {
	case "test":
		return goTest(call)
	case "vet", "build", "list":
		if golang.OnlyTells(call.Args, isPipe(os.Stdout)) {
			markUnit(goCommandUnit)
		}
	case "run":
		return goRun(call, end)
	case "tool":
		return goTool(call, end)
	}
	return become(call)
}

func goTest(call runner.Call) int {
	test := golang.ParseTest(call.Args, call.Env["GOFLAGS"])
	folder := call.Env[runner.FolderVariable]
	digest := test.Digest(call.Env["FOUNDATION_CONTROL_ROOT"], call.Dir, call.Env)
	call.Args, call.Env = test.Args(), call.Env.Unmet()
	if !test.CanMeet() {
		letPass(folder)
		return become(call)
	}
	events, err := startEvents(folder, "go", call.Dir)
	if err != nil {
		return cannotRecord(err)
	}
	sources := golang.NewSources(golang.Within(call.Dir, test.Chdir))
	results := golang.Results{Test: test, Sources: sources, Emit: events.emit, Call: digest}
	if offer, found := runner.ReadOffer(folder); found && test.CanSplit() {
		// Go reads every source, and the note of each unit says which of them bind it.
		markUnit(goCommandUnit)
		if plan, calls, err := splitGo(call, test, digest, folder, offer); err == nil {
			return plan.run(calls, &results)
		}
		markUnit("")
	}
	printer := golang.NewPrinter(test, os.Stdout, os.Stderr)
	watching, lineEvents := watchWhole(call, test, digest, folder)
	cmd := command(append([]string{call.Path}, watching.Args()...), call.Env)
	cmd.Stdout = printer
	stderr := keepErrors(cmd)
	exit := runReading(cmd, results.Read)
	for _, event := range lineEvents() {
		events.emit(event)
	}
	results.End(printer.Close(exit != 0), exit, stderr())
	return exit
}

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

func cannotRecord(err error) int {
	fmt.Fprintf(os.Stderr, "claude-foundation cannot record the tests: %v\n", err)
	return cannotExecute
}

// resumeRole is this program's first argument when go run starts a program through it.
const resumeRole = "--internal-resume"

// goRun keeps the wrappers first on PATH for a program such as gotestsum or mage.
// Left alone, go would put its own folder before them.
func goRun(call runner.Call, end int) int {
	self, err := os.Executable()
	// With GOOS or GOARCH set, go may choose a program of its own to run the binary with.
	ownExec := strings.Contains(call.Env["GOFLAGS"], "-exec") || call.Env["GOOS"]+call.Env["GOARCH"] != ""
	if err == nil && !ownExec && !strings.Contains(self, "'") {
		call.Args = slices.Insert(slices.Clone(call.Args), end, "-exec='"+self+"' "+resumeRole)
	}
	return become(call)
}

func resume(argv []string) int {
	call := runner.Call{Path: argv[0], Args: argv[1:], Env: runner.ParseEnv(os.Environ())}
	if locate(&call) {
		call.Env.Prepend("PATH", filepath.Join(call.Home, wrapperFolder))
	}
	return become(call)
}

// goTool does the same for gotestsum. Go tool has no -exec, but can say where the program is.
func goTool(call runner.Call, end int) int {
	if end != 1 || len(call.Args) < 2 || filepath.Base(call.Args[1]) != "gotestsum" {
		return become(call)
	}
	ask := command([]string{call.Path, "tool", "-n", call.Args[1]}, call.Env)
	ask.Stdout, ask.Stderr = nil, nil
	answer, err := ask.Output()
	path := strings.TrimSpace(string(answer))
	if _, missing := os.Stat(path); err == nil && missing == nil {
		call.Path, call.Args = path, call.Args[2:]
	}
	return become(call)
}
