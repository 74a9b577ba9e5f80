package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/gc"
	"claude-foundation/internal/render"
	"claude-foundation/internal/repo/checkout"
)

func newGC() *cobra.Command {
	var limits gc.Limits
	var checkouts bool
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Drop old receipts, logs and artifacts",
		Long: "Keeps what people recorded, and the receipts of the work tree and of branch tips. " +
			"prove does this by itself once a day.",
		Example: `  claude-foundation gc
  claude-foundation gc --days 7 --megabytes 100 --checkouts`,
		Args: cobra.NoArgs,
		RunE: inProject(func(cmd *cobra.Command, _ []string, p *check.Project) error {
			if limits.Days < 0 || limits.Megabytes < 0 {
				return errors.New("--days and --megabytes cannot be negative")
			}
			onWait := func() { render.New(cmd.ErrOrStderr()).Text("waiting for a proof to end") }
			result, err := gc.Collect(cmd.Context(), p, limits, onWait)
			if err == nil && checkouts {
				err = checkout.Remove(p.Repo)
			}
			if err != nil {
				return err
			}
			return show(cmd, result, func(p *render.Printer, r gc.Result) {
				p.Text(fmt.Sprintf("Dropped the receipts of %d contents, and %d artifacts: %.1f MB freed, %.1f MB kept",
					r.Contents, r.Artifacts, float64(r.Freed)/(1<<20), float64(r.Kept)/(1<<20)))
			})
		}),
	}
	cmd.Flags().IntVar(&limits.Days, "days", gc.Default.Days, "drop what is older than `N` days")
	cmd.Flags().Int64Var(&limits.Megabytes, "megabytes", gc.Default.Megabytes,
		"then drop the oldest until `N` MB are left")
	cmd.Flags().BoolVar(&checkouts, "checkouts", false, "remove all clean checkouts too, with what setup installed there")
	return reporting(cmd)
}
