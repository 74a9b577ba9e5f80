// Package cli is the command line. Each command reads its flags, makes one call,
// and renders the result; only [Main] prints an error and picks the exit code.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/render"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/work/meet"
	"claude-foundation/internal/work/mutate"
)

// version is set when a release is built.
var version string

// exitCode ends a command that has printed its own result.
type exitCode int

const (
	blocked     exitCode = 1
	cannotJudge exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// Main runs the command line, and returns the exit code.
func Main() int {
	meet.Main()
	proc.Main()
	mutate.Main()
	delayFirstCollection()
	cmd, err := New().ExecuteContextC(untilSignalled())
	if code, said := errors.AsType[exitCode](err); said || err == nil {
		return int(code)
	}
	switch {
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	case errors.Is(err, git.ErrNotRepository):
		err = problem.Errorf("%w", err).WithNext("run it inside one, or make one with git init")
	}
	if wantsJSON(cmd) {
		_ = render.New(os.Stdout).JSON(failureOf(err))
	}
	render.New(os.Stderr).Error(err)
	if problem.IsRefusal(err) {
		return int(blocked)
	}
	return int(cannotJudge)
}

// New builds the tree of commands.
func New() *cobra.Command {
	root := &cobra.Command{
		Use:   "claude-foundation",
		Short: "Decide whether a change may land",
		Long: `A change states claims. Providers show them. Each result is bound into a signed
receipt, and work lands only when every claim has fresh, passing receipts.

Exit codes: 0 allowed or done, 1 blocked, 2 could not judge.`,
		Example: `  claude-foundation init          # write contracts for this project's runners
  claude-foundation prove         # run what is not fresh, then gate
  claude-foundation hook install  # refuse pushes that are not proven`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          noSuchCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(flagMistake)
	root.AddCommand(
		newInit(), newCI(), newProve("prove"), newShell(), newProof(), newLand(), newChange(), newChanges(),
		newEvidence(), newHook(), newReport(), newHash(), newDoctor(), newProviders(), newCells(), newObserve(), newGC(),
	)
	addDetails(root)
	groupCommands(root)
	addUsageHints(root)
	return root
}

// buildVersion falls back on the tag or commit that a plain go build records, where it can.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, known := debug.ReadBuildInfo(); known && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "unknown (built from source, with no version recorded)"
}

// group is a command that only holds others.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Example: members[0].Example, Args: noSuchCommand}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(members...)
	return cmd
}

func noSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	typed := strings.TrimPrefix(cmd.CommandPath()+" "+args[0], cmd.Root().Name()+" ")
	if next, theirs := insteadOf(typed); theirs {
		return problem.Errorf("%q is Change Loop's command, and goes by another name here", typed).
			WithNext("%s", next)
	}
	var known []string
	for _, member := range cmd.Commands() {
		if member.IsAvailableCommand() {
			known = append(known, member.Name())
		}
	}
	kind := strings.TrimPrefix(cmd.CommandPath()+" command", cmd.Root().Name()+" ")
	if meant := namedAnywhere(cmd.Root(), args[0]); meant != nil {
		return problem.Errorf("there is no %s %q", kind, args[0]).
			WithNext("did you mean %q?", meant.CommandPath())
	}
	if _, near := contracts.Nearest(args[0], known); !near && !cmd.HasParent() {
		return problem.Errorf("there is no %s %q", kind, args[0]).WithNext("%s --help", cmd.Name())
	}
	return check.Unknown(kind, args[0], known)
}

// namedAnywhere finds the command that a word names, in whichever group.
func namedAnywhere(cmd *cobra.Command, word string) *cobra.Command {
	for _, member := range cmd.Commands() {
		if member.IsAvailableCommand() && (member.Name() == word || slices.Contains(member.SuggestFor, word)) {
			return member
		}
		if found := namedAnywhere(member, word); found != nil {
			return found
		}
	}
	return nil
}
