package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/render"
)

// runFlags say how providers are run, wherever they are.
type runFlags struct {
	options prove.Options
	verbose bool
}

func (f *runFlags) add(cmd *cobra.Command) {
	cmd.Flags().IntVarP(&f.options.Jobs, "jobs", "j", 0,
		"run at most `N` providers at once (default: one for each processor)")
	cmd.Flags().BoolVar(&f.options.FailFast, "fail-fast", false, "stop at the first provider that does not pass")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "stream the providers' output")
}

// withProgress calls proving with options whose events are shown on stderr meanwhile.
func withProgress[T any](cmd *cobra.Command, f runFlags, proving func(prove.Options) (T, error)) (result T, err error) {
	if f.options.Jobs < 0 {
		return result, errors.New("--jobs must be at least 1")
	}
	progress := render.NewProgress(render.New(cmd.ErrOrStderr()), f.verbose)
	defer progress.Close()
	f.options.Report = progress.Report
	return proving(f.options)
}

func newProve(name string) *cobra.Command {
	var subject subjectFlags
	var running runFlags
	var planOnly, watching bool
	cmd := &cobra.Command{
		Use:   name + " [change]",
		Short: "Run what is not fresh, then gate",
		Long: `Runs the providers whose evidence is missing, stale or not passing, and then
decides as "land check" does. Each runs in a clean checkout, so you can go on editing.`,
		Example: `  claude-foundation prove
  claude-foundation prove add-profile --provider unit
  claude-foundation prove --watch
  claude-foundation prove --commit HEAD --plan --json`,
		RunE: subject.onCase(func(cmd *cobra.Command, c *check.Case) error {
			if planOnly {
				matrix, err := prove.Plan(cmd.Context(), c, running.options)
				if err != nil {
					return err
				}
				return show(cmd, matrix, (*render.Printer).Plan)
			}
			return proveAndShow(cmd.Context(), cmd, c, running)
		}),
	}
	once := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if watching {
			return watch(cmd, subject, optional(args), running)
		}
		return once(cmd, args)
	}
	subject.add(cmd)
	subject.addProviders(cmd, "prove only these providers; the exit code speaks for them alone")
	running.add(cmd)
	cmd.Flags().BoolVar(&running.options.Force, "force", false, "run providers, and setup, even if they are fresh")
	cmd.Flags().BoolVar(&subject.mutate, "mutate", false,
		"also show which faults in the changed lines no test notices; blocks nothing")
	cmd.Flags().BoolVar(&planOnly, "plan", false, "list what would run, and run nothing")
	cmd.Flags().BoolVarP(&watching, "watch", "w", false, "keep going, and prove again what each edit makes stale")
	cmd.MarkFlagsMutuallyExclusive("watch", "commit")
	cmd.MarkFlagsMutuallyExclusive("watch", "plan")
	cmd.MarkFlagsMutuallyExclusive("mutate", "provider")
	return aboutChange(reporting(cmd))
}

func proveAndShow(ctx context.Context, cmd *cobra.Command, c *check.Case, running runFlags) error {
	running.options.Uncounted = true // The user may want only to see the tests pass.
	decision, err := withProgress(cmd, running, func(o prove.Options) (gate.Decision, error) {
		return prove.Prove(ctx, c, o)
	})
	if err != nil {
		return err
	}
	return showDecision(cmd, decision)
}

func watch(cmd *cobra.Command, subject subjectFlags, change string, running runFlags) error {
	return prove.Watcher{
		Examine: func(p *check.Project) (*check.Case, error) { return subject.examine(p, change) },
		Prove: func(ctx context.Context, c *check.Case, o prove.Options) error {
			if err := proveAndShow(ctx, cmd, c, runFlags{o, running.verbose}); !errors.Is(err, blocked) {
				return err
			}
			return nil
		},
		Idle: func(fault error, keepsChanging bool) {
			printer := render.New(cmd.ErrOrStderr())
			if fault != nil {
				if wantsJSON(cmd) {
					_ = render.New(cmd.OutOrStdout()).JSON(failureOf(fault))
				}
				printer.Error(fault)
			}
			printer.Watching(time.Now(), keepsChanging)
		},
	}.Watch(cmd.Context(), ".", running.options)
}

// newProof is Change Loop's spelling of prove.
func newProof() *cobra.Command {
	cmd := group("proof", "Change Loop's spelling of prove", newProve("run"))
	cmd.Hidden = true
	return cmd
}
