// Package cargo meets cargo test.
//
// A wrapper for cargo sets two of its variables, so that each test binary, and
// rustdoc, starts under this program. Their output is shown as it is, and read.
package cargo

import (
	"slices"
	"strings"

	"claude-foundation/providers/runner"
)

// Hook puts a wrapper for cargo on PATH.
func Hook() runner.Hook { return runner.Hook{Programs: []string{"cargo"}} }

// Call is one call of cargo.
type Call struct {
	// Toolchain is the first argument, if it is one such as +nightly.
	Toolchain  []string
	Subcommand string
	// Options are cargo's own, on both sides of the subcommand, without those for the test binaries.
	Options []string
	// End is the index of the first argument after the subcommand.
	End int
}

// ParseCall reads cargo's arguments.
func ParseCall(args []string) Call {
	call := Call{Options: args}
	if end := slices.Index(args, "--"); end >= 0 {
		call.Options = args[:end]
	}
	for call.End < len(args) && call.Subcommand == "" {
		switch argument := args[call.End]; {
		case strings.HasPrefix(argument, "+"):
			call.Toolchain = []string{argument}
		case slices.Contains([]string{"--color", "--config", "-C", "-Z"}, argument):
			call.End++
		case !strings.HasPrefix(argument, "-"):
			call.Subcommand = argument
		}
		call.End++
	}
	return call
}

func (c Call) has(options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return slices.Contains(c.Options, option) })
}

// values are those of an option that may be given many times.
func (c Call) values(option string) (values []string) {
	for i, argument := range c.Options {
		if value, joined := strings.CutPrefix(argument, option+"="); joined {
			values = append(values, value)
		} else if argument == option && i+1 < len(c.Options) {
			values = append(values, c.Options[i+1])
		}
	}
	return values
}

// IsTest is true for cargo test, unless it is told to run nothing.
func (c Call) IsTest() bool {
	return (c.Subcommand == "test" || c.Subcommand == "t") && !c.has("--no-run", "--help", "-h")
}

// IsNextest is true for cargo nextest run, unless it is told to run nothing.
func (c Call) IsNextest() bool {
	return c.Subcommand == "nextest" && c.has("run", "r") && !c.has("--no-run", "--help", "-h")
}

// CallsTest is true for the subcommands that are known to call cargo test, by a path that no wrapper is on.
func (c Call) CallsTest() bool {
	return slices.Contains([]string{"hack", "insta", "llvm-cov", "xtask"}, c.Subcommand) && !c.has("nextest")
}

// Rerun is the start of a command that builds the tests as this call does.
func (c Call) Rerun() []string {
	words := slices.Concat([]string{"cargo"}, c.Toolchain, []string{"test"})
	for _, option := range []string{"--all-features", "--no-default-features", "--release"} {
		if c.has(option) {
			words = append(words, option)
		}
	}
	for _, option := range []string{"--features", "-F", "--manifest-path", "--target"} {
		for _, value := range c.values(option) {
			words = append(words, option, value)
		}
	}
	return words
}

// Ending gives the events for how cargo test ended, from its exit code and its error messages.
func (c Call) Ending(exit int, errors string) []runner.Event {
	testsFailed := strings.Contains(errors, "test failed, to rerun pass")
	switch {
	case exit == 0 || testsFailed && c.has("--no-fail-fast"):
		return nil
	case testsFailed:
		const why = "cargo test stopped at the first test binary that failed"
		return []runner.Event{{Kind: runner.Incomplete, Why: why, Next: "add --no-fail-fast to cargo test"}}
	}
	name := "cargo test failed"
	if start := strings.Index(errors, "\nerror"); start >= 0 {
		errors = errors[start+1:] // after the progress and the warnings
	}
	for line := range strings.Lines(errors) {
		if strings.HasPrefix(line, "error: could not compile") {
			name = strings.TrimSpace(line)
		}
	}
	return []runner.Event{{Kind: runner.Problem, Name: name, Message: errors}}
}
