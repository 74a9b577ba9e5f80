package cli

import (
	"github.com/spf13/cobra"

	"claude-foundation/internal/command/check"
)

// action is what a command does in an open repository.
type action func(cmd *cobra.Command, args []string, p *check.Project) error

// inProject opens the repository around an action.
func inProject(act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := check.Open(".")
		if err != nil {
			return err
		}
		defer p.Close()
		mendHook(cmd, p)
		return act(cmd, args, p)
	}
}

// subjectFlags choose what is judged, and what is asked about it.
type subjectFlags struct {
	commit, base string
	providers    []string
	mutate       bool
}

func (f *subjectFlags) addBase(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.base, "base", "", "the target branch, or any `REV` to compare with")
}

func (f *subjectFlags) add(cmd *cobra.Command) {
	f.addBase(cmd)
	cmd.Flags().StringVar(&f.commit, "commit", "", "judge the commit `REV` instead of the work tree")
}

func (f *subjectFlags) addProviders(cmd *cobra.Command, usage string) {
	cmd.Flags().StringSliceVar(&f.providers, "provider", nil, usage)
	_ = cmd.RegisterFlagCompletionFunc("provider", completeProviders)
}

func (f *subjectFlags) subject(p *check.Project) (check.Subject, error) {
	return p.Subject(f.commit, f.base)
}

func (f *subjectFlags) examine(p *check.Project, change string) (*check.Case, error) {
	subject, err := f.subject(p)
	if err != nil {
		return nil, err
	}
	return p.Examine(subject, check.Question{Change: change, Providers: f.providers, Mutate: f.mutate})
}

// onCase runs an action on the case that the flags and an optional change name.
func (f *subjectFlags) onCase(act func(*cobra.Command, *check.Case) error) func(*cobra.Command, []string) error {
	return inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
		c, err := f.examine(p, optional(args))
		if err != nil {
			return err
		}
		return act(cmd, c)
	})
}

// onSubject is onCase for an action that reads the contracts itself.
func (f *subjectFlags) onSubject(
	act func(cmd *cobra.Command, change string, p *check.Project, s check.Subject) error,
) func(*cobra.Command, []string) error {
	return inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
		s, err := f.subject(p)
		if err != nil {
			return err
		}
		return act(cmd, optional(args), p, s)
	})
}

// aboutChange lets a command take the name of a change.
func aboutChange(cmd *cobra.Command) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = cobra.MaximumNArgs(1)
	}
	cmd.ValidArgsFunction = completeChanges
	return cmd
}

func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
