package cli

import (
	"github.com/spf13/cobra"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/attest"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/render"
)

func newEvidence() *cobra.Command {
	return group("evidence", "Read, record and share receipts",
		newShow(), newRecord(), newVerifyCI(), newTrust(), newEvidencePush(), newEvidenceFetch())
}

func newShow() *cobra.Command {
	var subject subjectFlags
	cmd := &cobra.Command{
		Use:   "show [change]",
		Short: "Show the receipts behind the gate's decision",
		Example: `  claude-foundation evidence show
  claude-foundation evidence show --provider unit --json`,
		RunE: subject.onCase(func(cmd *cobra.Command, c *check.Case) error {
			_, shown, err := c.Show(cmd.Context())
			if err != nil {
				return err
			}
			return show(cmd, shown, (*render.Printer).Receipts)
		}),
	}
	subject.add(cmd)
	subject.addProviders(cmd, "show only these providers")
	return aboutChange(reporting(cmd))
}

func addSignWith(cmd *cobra.Command, key *string) {
	cmd.Flags().StringVar(key, "sign-with", "",
		"sign with this SSH `KEY`: a private key, the .pub of one in your agent, or \"agent\"")
}

func newTrust() *cobra.Command {
	var name string
	var roles []string
	var add bool
	cmd := &cobra.Command{
		Use:   "trust [key]",
		Short: "Print a key's entry for policy.trust, or add it",
		Long:  "The key is an SSH key file, public or private. With none, it is the key that signs your receipts.",
		Example: `  claude-foundation evidence trust --add --for runs,waivers
  claude-foundation evidence trust reviewer.pub --name reviewer@example.com --for review`,
		Args: cobra.MaximumNArgs(1),
		RunE: inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
			entry, err := attest.KeyEntry(p, optional(args), name, roles)
			if err != nil {
				return err
			}
			if !add {
				return show(cmd, entry, (*render.Printer).KeyEntry)
			}
			if err := attest.AddKey(p, entry); err != nil {
				return err
			}
			return show(cmd, entry, (*render.Printer).KeyAdded)
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "the key's holder (default: your git user.email)")
	cmd.Flags().StringSliceVar(&roles, "for", []string{string(contracts.RoleRuns)},
		"what it may vouch for: runs, review, acceptance, waivers")
	cmd.Flags().BoolVar(&add, "add", false, "write the entry into evidence.yaml")
	return editing(reporting(cmd), "add")
}
