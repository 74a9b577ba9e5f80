package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/render"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/work/share"
)

// transferring makes a command take an optional remote, and show what transfer did with it.
func transferring(
	cmd *cobra.Command, asText func(*render.Printer, share.Transfer),
	transfer func(*check.Project, share.Remote) (share.Transfer, error),
) *cobra.Command {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
		remote := share.Remote{Repo: p.Repo, Store: p.Store, Name: cmp.Or(optional(args), target.DefaultRemote(p.Repo))}
		if remote.Name == "" {
			return problem.Errorf("this repository has no remote").
				WithNext("add one with git remote add, or name its address")
		}
		done, err := transfer(p, remote)
		if err != nil {
			return err
		}
		return show(cmd, done, asText)
	})
	return reporting(cmd)
}

func newEvidencePush() *cobra.Command {
	var subject subjectFlags
	var offer share.Offer
	cmd := &cobra.Command{
		Use:   "push [remote]",
		Short: "Share runs and recorded evidence through the git remote",
		Example: `  claude-foundation prove && claude-foundation evidence push
  claude-foundation evidence push upstream --artifacts`,
	}
	subject.addBase(cmd)
	cmd.Flags().StringVar(&subject.commit, "commit", "HEAD",
		"the commit `REV` whose receipts are shared however old they are")
	cmd.Flags().BoolVar(&offer.Artifacts, "artifacts", false,
		"also share the logs and artifacts of that commit's receipts")
	return transferring(cmd, (*render.Printer).Pushed, func(p *check.Project, to share.Remote) (share.Transfer, error) {
		// That HEAD cannot be judged is no reason to hold other receipts back.
		var unshared []string
		if c, err := subject.examine(p, ""); err == nil {
			offer.InUse = c.Keys()
			unshared = c.Plan.InWorkTree()
		} else if offer.Artifacts || cmd.Flags().Changed("commit") {
			return share.Transfer{}, err
		}
		offer.Now = time.Now()
		done, err := to.Push(cmd.Context(), offer)
		done.Unshared = unshared
		return done, err
	})
}

func newEvidenceFetch() *cobra.Command {
	var subject subjectFlags
	cmd := &cobra.Command{
		Use:     "fetch [remote]",
		Short:   "Bring in the receipts that others have shared",
		Example: "  claude-foundation evidence fetch && claude-foundation land check",
	}
	subject.addBase(cmd)
	cmd.Flags().StringVar(&subject.commit, "commit", "HEAD",
		"the commit `REV` whose lost or damaged receipts are restored, beside the work tree's")
	return transferring(cmd, (*render.Printer).Fetched, func(p *check.Project, from share.Remote) (share.Transfer, error) {
		var inUse []receipt.Key
		for _, s := range []subjectFlags{subject, {base: subject.base}} {
			// What cannot be judged is no reason to go without the other receipts.
			if c, err := s.examine(p, ""); err == nil {
				inUse = append(inUse, c.Keys()...)
			} else if s.commit != "" && cmd.Flags().Changed("commit") {
				return share.Transfer{}, err
			}
		}
		return from.Fetch(cmd.Context(), contracts.Distinct(inUse)...)
	})
}
