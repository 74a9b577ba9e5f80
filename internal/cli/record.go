package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/attest"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/render"
	"claude-foundation/providers"
)

// attestor stores a receipt for a provider, given a command's last argument.
type attestor func(c *check.Case, provider, last string, signer *trust.Signer) (attest.Recorded, error)

// attesting makes a command take "[change] <provider> <last>", and call record with them.
func attesting(cmd *cobra.Command, record attestor) *cobra.Command {
	var subject subjectFlags
	var key string
	subject.add(cmd)
	addSignWith(cmd, &key)
	cmd.Args = cobra.RangeArgs(2, 3)
	cmd.ValidArgsFunction = completeAttested
	cmd.RunE = inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
		n := len(args)
		c, err := subject.examine(p, optional(args[:n-2]))
		if err != nil {
			return err
		}
		signer, err := trust.Choose(key)
		if err != nil {
			return err
		}
		recorded, err := record(c, args[n-2], args[n-1], signer)
		if err != nil {
			return err
		}
		return show(cmd, recorded, (*render.Printer).Recorded)
	})
	return reporting(cmd)
}

func newRecord() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record [change] <provider> <pass|fail|error|inconclusive>",
		Short: "Record a review, an acceptance, or a result from outside",
		Example: `  claude-foundation evidence record add-profile review pass --reviewer reviewer@example.com \
    --unresolved-blockers 0 --observed "read the diff and the tests" --reference https://example.com/pull/7
  claude-foundation evidence record add-profile acceptance pass --acceptor owner@example.com \
    --decision accept --criterion "the form saves" --observed "tried it on staging" --artifact demo.png`,
	}
	statement := addStatementFlags(cmd)
	return attesting(cmd, func(c *check.Case, provider, status string, signer *trust.Signer) (attest.Recorded, error) {
		s, err := statement()
		if err != nil {
			return attest.Recorded{}, err
		}
		s.Status = providers.Status(status)
		return attest.Record(cmd.Context(), c, provider, s, signer)
	})
}

// addStatementFlags adds Change Loop's flags, and returns what reads them.
func addStatementFlags(cmd *cobra.Command) func() (attest.Statement, error) {
	var s attest.Statement
	flags := cmd.Flags()
	flags.StringVar(&s.Observed, "observed", "", "what was seen")
	flags.StringVar(&s.Source, "source", "", "who or what saw it")
	flags.StringArrayVar(&s.Artifacts, "artifact", nil, "a `FILE` to keep with the receipt")
	flags.StringArrayVar(&s.References, "reference", nil, "a `URL` where others can see the evidence")
	flags.StringSliceVar(&s.Claims, "claims", nil, "the claims covered (default: all that the provider serves)")
	flags.StringVar(&s.Reviewer, "reviewer", "", "who reviewed it")
	blockers := flags.Int("unresolved-blockers", 0, "how many of the review's blockers are open")
	flags.StringSliceVar(&s.Implementers, "subject-actor", nil, "who did the work, besides the commits' authors")
	flags.StringArrayVar(&s.Provenance, "subject-provenance", nil, "the same, as `JSON` with an \"identity\"")
	flags.StringSliceVar(&s.ScopePaths, "scope-path", nil, "what the review looked at; it must cover the change")
	flags.StringVar(&s.Acceptor, "acceptor", "", "who accepted it")
	flags.StringArrayVar(&s.Criteria, "criterion", nil, "one thing that was accepted")
	flags.IntVar(&s.Discovered, "discovered", 0, "how many tests ran")
	flags.IntVar(&s.Minimum, "minimum", 0, "how many had to")
	flags.StringVar((*string)(&s.InputMode), "input-mode", "", "how the browser was driven")
	adapter := flags.String("adapter", string(contracts.ExternalAdapter), "")
	otherSpellings := map[string]*string{"reviewer-identity": &s.Reviewer, "provenance": &s.Source, "command": &s.Source}
	for spelling, value := range otherSpellings {
		flags.StringVar(value, spelling, "", "")
		_ = flags.MarkHidden(spelling)
	}
	_ = flags.MarkHidden("adapter")
	for _, detail := range attest.Details {
		flags.String(detail.Flag, "", detail.Usage)
	}
	_ = cmd.RegisterFlagCompletionFunc("claims", completeClaims)

	return func() (attest.Statement, error) {
		if *adapter != string(contracts.ExternalAdapter) {
			return s, errors.New("recorded evidence cannot name an adapter that runs a command")
		}
		if flags.Changed("unresolved-blockers") {
			s.UnresolvedBlockers = blockers
		}
		s.Claims = slices.DeleteFunc(s.Claims, func(id string) bool { return id == "declared" })
		s.Details = map[string]string{}
		for _, detail := range attest.Details {
			if flags.Changed(detail.Flag) {
				s.Details[detail.Flag], _ = flags.GetString(detail.Flag)
			}
		}
		return s, nil
	}
}

func newVerifyCI() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify-ci [change] <provider> <envelope>",
		Short:   "Take a result that a CI system has signed",
		Example: "  claude-foundation evidence verify-ci add-profile staging envelope.json",
	}
	return attesting(cmd, func(c *check.Case, provider, file string, signer *trust.Signer) (attest.Recorded, error) {
		return attest.VerifyCI(cmd.Context(), c, provider, file, signer)
	})
}
