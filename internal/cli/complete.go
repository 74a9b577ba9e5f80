package cli

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/packet"
)

// workFiles is the work tree as it is on disk, which is all that completion needs.
func workFiles() fs.FS {
	repo, err := git.Open(".")
	if err != nil {
		return os.DirFS(".")
	}
	defer repo.Close()
	return os.DirFS(repo.WorkTree)
}

func completeChanges(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	if refs, _ := packet.Active(workFiles()); len(args) == 0 {
		for _, ref := range refs {
			names = append(names, ref.ID)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeFrom offers what each contract in the work tree has.
func completeFrom(offer func(*contracts.Contract) []cobra.Completion) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		files := workFiles()
		root, _ := contracts.Load(files, ".", "", nil)
		names := offer(root)
		refs, _ := packet.Active(files)
		for _, ref := range refs {
			own, _ := contracts.Load(files, ref.Dir, ref.ID, root)
			names = append(names, offer(own)...)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

var completeProviders = completeFrom(func(c *contracts.Contract) (names []cobra.Completion) {
	for _, p := range c.Providers {
		names = append(names, cobra.CompletionWithDesc(receipt.Label(c.Change, p.Name), string(p.Capability)))
	}
	return names
})

// completeAttested offers the changes, and the providers that evidence can be recorded for.
func completeAttested(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	changes, _ := completeChanges(cmd, args, typed)
	named, _ := completeProviders(cmd, args, typed)
	unwired := []string{string(contracts.Review), string(contracts.Acceptance)}
	return slices.Concat(changes, named, unwired), cobra.ShellCompDirectiveDefault
}

var completeClaims = completeFrom(func(c *contracts.Contract) (names []cobra.Completion) {
	for _, claim := range c.Claims {
		names = append(names, cobra.CompletionWithDesc(string(claim.ID), claim.Scenario))
	}
	return names
})

func completeCapabilities(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, entry := range contracts.Catalog {
		names = append(names, cobra.CompletionWithDesc(string(entry.Name), entry.Shows))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeRevisions(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	repo, err := git.Open(".")
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer repo.Close()
	refs, _ := repo.Ask("for-each-ref", "--format=%(refname:short)", git.Branches, git.Tags, "refs/remotes/")
	return append(strings.Fields(refs), "HEAD"), cobra.ShellCompDirectiveNoFileComp
}
