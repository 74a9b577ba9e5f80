package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/render"
	"claude-foundation/internal/work/plan"
)

func newShell() *cobra.Command {
	var subject subjectFlags
	cmd := &cobra.Command{
		Use:   "shell <provider> [-- command...]",
		Short: "Open a shell, or run a command, in a provider's clean checkout",
		Long: `Prepares the checkout as a proof would, with setup, dependencies, services and
variables, and records nothing. Edits made there are gone at the next proof.`,
		Example: `  claude-foundation shell unit
  claude-foundation shell unit -- go test -run TestSave ./store`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeProviders,
		RunE: inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
			subject.providers = args[:1]
			c, err := subject.examine(p, "")
			if err != nil {
				return err
			}
			job, err := c.Job(args[0])
			if err != nil {
				return err
			}
			return openShell(cmd, c, job, args[1:])
		}),
	}
	subject.add(cmd)
	return cmd
}

func openShell(cmd *cobra.Command, c *check.Case, job *plan.Job, argv []string) error {
	printer := render.New(cmd.ErrOrStderr())
	progress := render.NewProgress(printer, false)
	defer progress.Close()
	interactive := len(argv) == 0
	if interactive {
		argv = []string{cmp.Or(os.Getenv("SHELL"), os.Getenv("COMSPEC"), "sh")}
	}
	exit, err := prove.ByHand(cmd.Context(), c, job, argv, prove.Options{Report: progress.Report}, func(dir string) {
		progress.Close()
		if interactive {
			printer.Text("This is " + dir + "; exit ends it. The provider runs: " + job.Provider.Command.String())
		}
	})
	if err == nil && exit != 0 {
		return exitCode(exit)
	}
	return err
}
