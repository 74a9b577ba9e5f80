package cli

import (
	"time"

	"github.com/spf13/cobra"

	"claude-foundation/internal/command/attest"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/doctor"
	"claude-foundation/internal/render"
)

func newChange() *cobra.Command {
	return group("change", "Start, trace and waive a change",
		editing(newAudit(), "fix"), newNew(), newStart(), editing(newWire(), ""), newValidate(), editing(newWaive(), ""))
}

func newAudit() *cobra.Command {
	var subject subjectFlags
	var strict, fix bool
	cmd := &cobra.Command{
		Use:   "audit [change]",
		Short: "Trace scenario → claim → task → provider",
		Long:  "With no change, it traces the standing claims.",
		Example: `  claude-foundation change audit add-profile
  claude-foundation change audit add-profile --fix`,
		RunE: subject.onSubject(func(cmd *cobra.Command, change string, p *check.Project, s check.Subject) error {
			if fix {
				var err error
				s, err = fixAudit(cmd, p, s, change)
				if err != nil {
					return err
				}
			}
			report, err := p.Audit(cmd.Context(), s, change)
			if err != nil {
				return err
			}
			return showJudged(cmd, report, (*render.Printer).Audit, report.Passes(strict))
		}),
	}
	subject.add(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 for a warning too")
	cmd.Flags().BoolVar(&fix, "fix", false,
		"give each unclaimed scenario a claim; in a terminal, offer to link a near match")
	cmd.MarkFlagsMutuallyExclusive("fix", "commit")
	return aboutChange(reporting(cmd))
}

func newValidate() *cobra.Command {
	var subject subjectFlags
	cmd := &cobra.Command{
		Use:     "validate [change]",
		Short:   "List every mistake in the contracts, tasks and specs",
		Example: "  claude-foundation change validate add-profile",
		RunE: subject.onSubject(func(cmd *cobra.Command, change string, p *check.Project, s check.Subject) error {
			findings, err := doctor.Validate(p, s, change)
			if err != nil {
				return err
			}
			diagnosis := doctor.Of(findings)
			if err := show(cmd, diagnosis, (*render.Printer).Diagnosis); err != nil || diagnosis.OK {
				return err
			}
			return cannotJudge
		}),
	}
	subject.add(cmd)
	return aboutChange(reporting(cmd))
}

func newWaive() *cobra.Command {
	var subject subjectFlags
	var excuse attest.Excuse
	cmd := &cobra.Command{
		Use:   "waive [change]",
		Short: "Excuse one thing, in writing",
		Long:  "Writes a waiver into evidence.yaml, where a pull request shows it, and prunes the spent ones.",
		Example: `  claude-foundation change waive add-profile --capability browser --reason "no staging until Monday"
  claude-foundation change waive --test TestUpload --reason "flaky on slow disks" --expires 7d
  claude-foundation change waive --finding 3fa94c1b7d20 --reason "the suite was split in two"`,
		// A finding may be a mutant that only prove --mutate shows.
		PreRun: func(*cobra.Command, []string) { subject.mutate = len(excuse.Findings) > 0 },
		RunE: subject.onCase(func(cmd *cobra.Command, c *check.Case) error {
			waived, err := attest.Waive(cmd.Context(), c, excuse, time.Now())
			if err != nil {
				return err
			}
			return show(cmd, waived, (*render.Printer).Waived)
		}),
	}
	subject.addBase(cmd)
	flags := cmd.Flags()
	flags.StringVar((*string)(&excuse.Capability), "capability", "", "excuse this capability")
	flags.StringVar((*string)(&excuse.Claim), "claim", "", "of this claim only (default: of each claim of the change)")
	flags.StringVar(&excuse.Test, "test", "", "excuse this flaky test, which no claim may require")
	flags.StringSliceVar(&excuse.Findings, "finding", nil, "excuse the finding with this `ID`, or all that have this code")
	flags.StringVar(&excuse.Reason, "reason", "", "why")
	flags.StringVar(&excuse.Reference, "decision-ref", "", "where it was decided")
	flags.StringVar(&excuse.Expires, "expires", "30d", "its last day, as YYYY-MM-DD or a number of days")
	flags.BoolVar(&excuse.Revoke, "revoke", false, "take the waiver out again")
	addSignWith(cmd, &excuse.SignWith)
	_ = cmd.RegisterFlagCompletionFunc("claim", completeClaims)
	_ = cmd.RegisterFlagCompletionFunc("capability", completeCapabilities)
	return aboutChange(reporting(cmd))
}

func newChanges() *cobra.Command {
	var subject subjectFlags
	cmd := &cobra.Command{
		Use:     "changes",
		Short:   "List the active changes, with their progress and gate state",
		Example: "  claude-foundation changes",
		Args:    cobra.NoArgs,
		RunE: subject.onSubject(func(cmd *cobra.Command, _ string, p *check.Project, s check.Subject) error {
			changes, err := doctor.Changes(cmd.Context(), p, s)
			if err != nil {
				return err
			}
			return show(cmd, changes, (*render.Printer).Changes)
		}),
	}
	subject.add(cmd)
	return reporting(cmd)
}
