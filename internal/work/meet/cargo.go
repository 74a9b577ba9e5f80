package meet

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/cargo"
)

// The names under which Cargo starts this program.
const (
	binaryRole  = "foundation-test-binary"
	rustdocRole = "foundation-rustdoc"
)

// cargoVariable holds a cargoContext, as JSON.
const cargoVariable = "FOUNDATION_CARGO"

// cargoContext is what the wrapper for cargo tells the wrappers that cargo starts.
type cargoContext struct {
	Folder, Dir string
	Rerun       []string
	Rustdoc     string
	// Runners are the project's own, by target.
	Runners map[string][]string
	// Replaced has the earlier value of each variable that was set for them.
	Replaced map[string]string
	Units    cargoUnits
}

// wrapCargo stands in for the cargo command.
func wrapCargo(call runner.Call) int {
	parsed := cargo.ParseCall(call.Args)
	folder := call.Env[runner.FolderVariable]
	if parsed.CallsTest() {
		call.Env = cargoEnv(call, parsed)
	}
	if parsed.Subcommand == "bench" {
		letPass(folder)
	}
	if !parsed.IsTest() && !parsed.IsNextest() {
		return become(call)
	}
	events, err := startEvents(folder, "cargo", call.Dir)
	if err != nil {
		return cannotRecord(err)
	}
	if parsed.IsNextest() {
		return nextest(call, parsed, events)
	}
	cmd := command(append([]string{call.Path}, call.Args...), cargoEnv(call, parsed))
	stderr := keepErrors(cmd)
	markUnit(cargoBuildUnit)
	exit := runChild(cmd)
	events.end(parsed.Ending(exit, stderr()))
	return exit
}

// cargoEnv has Cargo start test binaries and rustdoc through this program.
func cargoEnv(call runner.Call, parsed cargo.Call) runner.Env {
	env := call.Env.Unmet()
	rustc := func(args ...string) []string {
		cmd := command(slices.Concat([]string{cmp.Or(env["RUSTC"], "rustc")}, parsed.Toolchain, args), env)
		cmd.Stdout, cmd.Stderr = nil, nil
		answer, _ := cmd.Output() // without rustc, cargo fails and says why
		return strings.Split(string(answer), "\n")
	}
	config := cargo.ReadConfig(parsed, call.Dir, call.Env)
	context := cargoContext{
		Folder: call.Env[runner.FolderVariable], Dir: call.Dir, Rerun: parsed.Rerun(),
		Rustdoc: cmp.Or(config.Rustdoc, "rustdoc"), Runners: map[string][]string{}, Replaced: map[string]string{},
	}
	if parsed.IsTest() {
		context.Units = newCargoUnits(call, env)
	}
	set := func(name, value string) {
		context.Replaced[name] = env[name]
		env[name] = value
	}
	targets := config.Targets
	if len(targets) == 0 {
		targets = []string{cargo.HostOf(rustc("-vV"))}
	}
	wrappers := filepath.Join(call.Home, wrapperFolder)
	program := filepath.Join(wrappers, binaryRole)
	if strings.ContainsAny(program, " \t") { // Cargo splits the variable at spaces
		program = binaryRole
		set("PATH", env["PATH"]+string(os.PathListSeparator)+wrappers)
	}
	for _, target := range targets {
		cfg := sync.OnceValue(func() []string { return rustc("--print", "cfg", "--target", target) })
		context.Runners[target] = config.Runner(target, call.Dir, cfg)
		set(cargo.RunnerVariable(target), program+" "+target)
	}
	set("RUSTDOC", filepath.Join(wrappers, rustdocRole))
	text, _ := json.Marshal(context, json.Deterministic(true))
	env[cargoVariable] = string(text)
	return env
}

// fromCargo gives the context, and the environment as it would be if nothing were met.
func fromCargo() (cargoContext, runner.Env) {
	env := runner.ParseEnv(os.Environ())
	var context cargoContext
	_ = json.Unmarshal([]byte(env[cargoVariable]), &context) // without it, the binary only runs
	delete(env, cargoVariable)
	for name, value := range context.Replaced {
		env[name] = value
		if value == "" {
			delete(env, name)
		}
	}
	return context, env
}

// testBinary is given a target, a binary, and the binary's arguments.
func testBinary(args []string) int {
	if len(args) < 2 {
		return cannotExecute
	}
	context, env := fromCargo()
	argv := slices.Concat(context.Runners[args[0]], args[1:])
	target := cargo.TargetOf(args[1])
	if target == "" {
		// What cargo run starts may call cargo test, as an xtask does.
		return runChild(command(argv, runner.ParseEnv(os.Environ())))
	}
	return context.record(target, args[1], argv, env)
}

// rustdoc meets doctests, which rustdoc runs and reports itself.
func rustdoc(args []string) int {
	context, env := fromCargo()
	if !slices.Contains(args, "--test") {
		return runChild(command(append([]string{cmp.Or(context.Rustdoc, "rustdoc")}, args...), env))
	}
	args = cargo.WithOwnRuntool(args, context.Runners)
	return context.record("", "doctests", append([]string{cmp.Or(context.Rustdoc, "rustdoc")}, args...), env)
}

// record runs a test binary, or rustdoc, and writes its results.
func (c cargoContext) record(target, program string, argv []string, env runner.Env) int {
	if c.Folder == "" || slices.Contains(argv, "--list") || slices.Contains(argv, "--help") {
		return runChild(command(argv, env))
	}
	events, err := startEvents(c.Folder, "cargo", c.Dir)
	if err != nil {
		return cannotRecord(err)
	}
	binary := cargo.Binary{Package: env["CARGO_PKG_NAME"], Target: target, Dir: env["CARGO_MANIFEST_DIR"], Rerun: c.Rerun}
	if c.Units.Call == "" {
		exit := runBinary(&binary, argv, env)
		events.end(binary.Events(exit))
		return exit
	}
	end := c.Units.end(c.Folder, &binary, program, argv, env)
	if end.Kind == runner.Reused {
		fmt.Printf("\nnot run: nothing that it depends on has changed since it passed\n\n")
		events.end([]runner.Event{end})
		return 0
	}
	markUnit(end.Unit)
	start := time.Now()
	exit := runBinary(&binary, argv, env)
	end.Ms = float64(time.Since(start).Milliseconds())
	markUnit(cargoBuildUnit)
	results := binary.Events(exit)
	for i := range results {
		results[i].Unit = end.Unit
	}
	events.end(append(results, end))
	return exit
}

// runBinary has the binary read its own results, and gives its exit code.
func runBinary(binary *cargo.Binary, argv []string, env runner.Env) int {
	exit := runReading(command(argv, env), binary.Read)
	if binary.LacksNames() {
		list := func(options ...string) string {
			lister := command(slices.Concat(argv, binary.Options(options...)), env)
			lister.Stdout, lister.Stderr = nil, nil
			names, _ := lister.Output() // without them, the tests are still counted
			return string(names)
		}
		binary.Name(list("--list"), list("--list", "--ignored"))
	}
	return exit
}

func nextest(call runner.Call, parsed cargo.Call, events *eventFile) int {
	config, junit := events.path+".toml", events.path+".xml"
	if err := os.WriteFile(config, cargo.NextestConfig(junit), 0o600); err != nil {
		return cannotRecord(err)
	}
	args := slices.Insert(slices.Clone(call.Args), parsed.End, "--tool-config-file", "claude-foundation:"+config)
	cmd := command(append([]string{call.Path}, args...), call.Env.Unmet())
	stderr := keepErrors(cmd)
	exit := runChild(cmd)
	events.end(parsed.NextestEvents(junit, exit, stderr()))
	return exit
}
