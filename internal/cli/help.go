package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"claude-foundation/contracts"
	"claude-foundation/internal/problem"
)

//go:generate go test -run TestCommandReference . -update

// groupCommands sorts the commands under headings. One that is not named here is listed after them.
func groupCommands(root *cobra.Command) {
	for _, heading := range []struct {
		title    string
		commands []string
	}{
		{"Set up and maintain:", []string{"init", "hook", "ci", "doctor", "gc"}},
		{"Prove and land:", []string{"prove", "land", "report"}},
		{"Changes and evidence:", []string{"change", "changes", "evidence", "providers", "hash"}},
		{"Side effects:", []string{"cells", "observe"}},
	} {
		root.AddGroup(&cobra.Group{ID: heading.title, Title: heading.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(heading.commands, cmd.Name()) {
				cmd.GroupID = heading.title
			}
		}
	}
}

// addUsageHints makes a command, and all below it, answer a mistake in their use with a
// next step, and complete the flags that name a revision.
func addUsageHints(cmd *cobra.Command) {
	if valid := cmd.Args; valid != nil && !cmd.HasSubCommands() {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := valid(cmd, args); err != nil {
				return problem.Errorf("%w\nusage: %s", err, cmd.UseLine()).WithNext("%s --help", cmd.CommandPath())
			}
			return nil
		}
	}
	for _, name := range []string{"base", "commit"} {
		if cmd.Flags().Lookup(name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, completeRevisions)
		}
	}
	for _, member := range cmd.Commands() {
		addUsageHints(member)
	}
}

// flagMistake suggests the flag that a mistyped one is near to.
func flagMistake(cmd *cobra.Command, err error) error {
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is && unknown.GetSpecifiedShortnames() == "" {
		var known []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				known = append(known, f.Name)
			}
		})
		if near, found := contracts.Nearest(unknown.GetSpecifiedName(), known); found {
			return problem.Errorf("%w", err).WithNext("did you mean --%s?", near)
		}
	}
	return problem.Errorf("%w", err).WithNext("%s --help", cmd.CommandPath())
}
