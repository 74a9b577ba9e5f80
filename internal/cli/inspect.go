package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/doctor"
	"claude-foundation/internal/render"
)

type hashed struct {
	Workspace string `json:"workspace"`
}

func newHash() *cobra.Command {
	var subject subjectFlags
	var provider string
	cmd := &cobra.Command{
		Use:   "hash [change] [provider]",
		Short: "Print the workspace hash",
		Long:  "A work tree and the commit that it becomes have the same hash. A provider's covers only its inputs.",
		Example: `  claude-foundation hash
  claude-foundation hash --commit HEAD --provider unit`,
		Args: cobra.MaximumNArgs(2),
		RunE: inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
			if len(args) == 2 && provider != "" {
				return errors.New("name the provider once: as an argument, or with --provider")
			}
			if len(args) == 2 {
				provider = args[1]
			}
			s, err := subject.subject(p)
			if err != nil && provider == "" && subject.base == "" {
				// The workspace has its hash even in a clone that lacks the target.
				s, err = p.Subject(subject.commit, cmp.Or(subject.commit, "HEAD"))
			}
			if err != nil {
				return err
			}
			workspace, err := p.Hash(s, optional(args), provider)
			if err != nil {
				return err
			}
			return show(cmd, hashed{workspace}, func(p *render.Printer, h hashed) { p.Text(h.Workspace) })
		}),
	}
	subject.add(cmd)
	cmd.Flags().StringVar(&provider, "provider", "", "hash what this provider binds")
	_ = cmd.RegisterFlagCompletionFunc("provider", completeProviders)
	return aboutChange(reporting(cmd))
}

func newDoctor() *cobra.Command {
	var subject subjectFlags
	cmd := &cobra.Command{
		Use:     "doctor [change]",
		Short:   "Say what would stop a proof, and how to mend it",
		Example: "  claude-foundation doctor",
		RunE: subject.onSubject(func(cmd *cobra.Command, change string, p *check.Project, s check.Subject) error {
			findings, err := doctor.Diagnose(cmd.Context(), p, s, change)
			if err != nil {
				return err
			}
			diagnosis := doctor.Of(findings)
			return showJudged(cmd, diagnosis, (*render.Printer).Diagnosis, diagnosis.OK)
		}),
	}
	subject.add(cmd)
	return aboutChange(reporting(cmd))
}

func newProviders() *cobra.Command {
	return reporting(&cobra.Command{
		Use:     "providers",
		Short:   "List the capabilities that a provider can serve",
		Example: "  claude-foundation providers",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, contracts.Catalog, (*render.Printer).Catalog)
		},
	})
}
