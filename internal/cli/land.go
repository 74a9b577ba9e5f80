package cli

import (
	"github.com/spf13/cobra"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/land"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/render"
)

func newLand() *cobra.Command {
	var options land.Options
	var running runFlags
	cmd := group("land", "Prove the merge with the target, then move the target to it",
		newLandCheck(), editing(newLandArchive(), ""))
	cmd.Long = `Merges the current commit with the target branch, proves the result in a clean
checkout, and moves the target to exactly that. If the target has moved
meanwhile, it starts again. A conflict or a block changes nothing.`
	cmd.Example = `  claude-foundation land
  claude-foundation land --squash --push
  claude-foundation land --dry-run --base release`
	flags := cmd.Flags()
	strategies := map[land.Strategy]*bool{
		land.FastForward: flags.Bool("ff-only", false, "refuse unless the target can be fast-forwarded"),
		land.Merge:       flags.Bool("no-ff", false, "make a merge commit even if the target could be fast-forwarded"),
		land.Squash:      flags.Bool("squash", false, "land the work as one commit"),
	}
	cmd.MarkFlagsMutuallyExclusive("ff-only", "no-ff", "squash")
	flags.StringVar(&options.Base, "base", "", "the target `BRANCH`")
	flags.StringVarP(&options.Message, "message", "m", "", "the `TEXT` of the merge or squash commit")
	flags.BoolVar(&options.Push, "push", false, "land on the remote's branch")
	flags.BoolVar(&options.DryRun, "dry-run", false, "prove the merge, and move nothing")
	running.add(cmd)
	cmd.RunE = inProject(func(cmd *cobra.Command, _ []string, p *check.Project) error {
		for strategy, chosen := range strategies {
			if *chosen {
				options.Strategy = strategy
			}
		}
		result, err := withProgress(cmd, running, func(o prove.Options) (land.Result, error) {
			options.Prove = o
			return land.Land(cmd.Context(), p, options)
		})
		if err != nil {
			return err
		}
		render.New(cmd.ErrOrStderr()).Annotate(result.Decision)
		return showJudged(cmd, result, (*render.Printer).Landing, result.Allowed)
	})
	return reporting(cmd)
}

func newLandArchive() *cobra.Command {
	var subject subjectFlags
	var keepClaims bool
	cmd := &cobra.Command{
		Use:   "archive <change>",
		Short: "Gate a change, then archive its packet with OpenSpec",
		Example: `  claude-foundation land archive add-profile
  claude-foundation land archive add-profile --keep-claims`,
		Args: cobra.ExactArgs(1),
		RunE: subject.onCase(func(cmd *cobra.Command, c *check.Case) error {
			archived, err := land.Archive(cmd.Context(), c, keepClaims)
			if err != nil {
				return err
			}
			return showJudged(cmd, archived, (*render.Printer).Archived, archived.Allowed)
		}),
	}
	subject.addBase(cmd)
	cmd.Flags().BoolVar(&keepClaims, "keep-claims", false,
		"make the packet's claims standing claims, so that they go on being checked")
	return aboutChange(reporting(cmd))
}

func newLandCheck() *cobra.Command {
	var subject subjectFlags
	cmd := &cobra.Command{
		Use:        "check [change]",
		Short:      "Gate without running anything",
		SuggestFor: []string{"status"},
		Example: `  claude-foundation land check
  claude-foundation land check --commit HEAD --base origin/main`,
		RunE: subject.onCase(func(cmd *cobra.Command, c *check.Case) error {
			// A commit is what a required check asks about; a work tree may be work in progress.
			if c.Subject.Commit != "" {
				c.RequireTasks()
			}
			decision, err := c.Decide(cmd.Context(), gate.Mode{})
			if err != nil {
				return err
			}
			return showDecision(cmd, decision)
		}),
	}
	subject.add(cmd)
	return aboutChange(reporting(cmd))
}
