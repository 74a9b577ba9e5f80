package cli

import (
	"os"

	"github.com/spf13/cobra"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/ci"
	"claude-foundation/internal/render"
)

const aboutCI = `It makes a key for CI, lists it in policy.trust for runs, and says which settings
to add. A first list also gets your own key, for reviews, acceptances and waivers.
It overwrites nothing.`

func newCI() *cobra.Command {
	var matrix bool
	github := settingUp("github", "GitHub Actions", func(*check.Project) ci.Platform { return ci.GitHub(matrix) })
	github.Flags().BoolVar(&matrix, "matrix", false, "give each provider a job of its own, on the platform of its runsOn")
	gitlab := settingUp("gitlab", "GitLab", func(p *check.Project) ci.Platform {
		return ci.GitLab(os.DirFS(p.Repo.WorkTree))
	})
	return group("ci", "Set up the job that proves pull requests", github, gitlab)
}

func settingUp(name, title string, platform func(*check.Project) ci.Platform) *cobra.Command {
	return editing(reporting(&cobra.Command{
		Use:     name,
		Short:   "Write the job for " + title,
		Long:    aboutCI,
		Example: "  claude-foundation ci " + name,
		Args:    cobra.NoArgs,
		RunE: inProject(func(cmd *cobra.Command, _ []string, p *check.Project) error {
			result, err := ci.SetUp(p, platform(p))
			if err != nil {
				return err
			}
			return show(cmd, result, (*render.Printer).SetUp)
		}),
	}), "")
}
