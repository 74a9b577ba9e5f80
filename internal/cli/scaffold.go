package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/hook"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/command/scaffold"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/render"
)

// writing makes a command of something that writes into the work tree.
func writing(
	cmd *cobra.Command,
	write func(args []string, p *check.Project, s check.Subject) (scaffold.Written, error),
) *cobra.Command {
	cmd.RunE = inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
		s, err := p.Subject("", "")
		if err != nil {
			return err
		}
		written, err := write(args, p, s)
		if err != nil {
			return err
		}
		return show(cmd, written, (*render.Printer).Written)
	})
	return reporting(cmd)
}

func newInit() *cobra.Command {
	var noRun bool
	var running runFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Detect the project's runners, and write working contracts",
		Long: "Writes the commands that you already type, and tries them. " +
			"It adds what a half-written contract lacks, and\nchanges nothing that is there.",
		Example: "  claude-foundation init",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().BoolVar(&noRun, "no-run", false, "write the contracts without trying them")
	running.add(cmd)
	return writing(cmd, func(_ []string, p *check.Project, s check.Subject) (scaffold.Written, error) {
		trial := func() (scaffold.Trial, error) {
			return withProgress(cmd, running, func(o prove.Options) (t scaffold.Trial, err error) {
				t.Verdicts, t.Gaps, err = prove.Trial(cmd.Context(), p, o)
				return t, err
			})
		}
		if noRun {
			trial = nil
		}
		written, err := scaffold.Init(p.Repo.WorkTree, s.Tree, trial)
		isPublic := func(file string) bool { return !environment.IsPrivate(file) }
		if private := slices.DeleteFunc(slices.Clone(s.Work.Untracked), isPublic); len(private) > 0 {
			warning := "Before you commit, " + gate.Ignore(private) + ", as such a file may hold secrets."
			written.Notes = append(written.Notes, warning)
		}
		if err != nil || hook.Installed(p.Repo) {
			return written, err
		}
		note := "To refuse pushes that are not proven: claude-foundation hook install"
		wanted, err := confirm(cmd, "Install the pre-push hook, which refuses what is not proven?")
		if wanted {
			note, err = hook.Install(p.Repo, hook.Options{})
		}
		written.Notes = append(written.Notes, note)
		return written, err
	})
}

// confirm asks a question if a person is there to answer, and is false otherwise.
// Ctrl-C or Ctrl-D is an error, not a "no": nothing more may be written.
func confirm(cmd *cobra.Command, question string) (bool, error) {
	if wantsJSON(cmd) || !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		return false, nil
	}
	render.New(cmd.ErrOrStderr()).Text(question + " [y/N]")
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if answer, err := bufio.NewReader(os.Stdin).ReadString('\n'); err == nil {
			answers <- answer
		}
	}()
	select {
	case answer, given := <-answers:
		if !given {
			return false, context.Canceled
		}
		return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y"), nil
	case <-cmd.Context().Done():
		return false, cmd.Context().Err()
	}
}

func newNew() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "new <change>",
		Short:   "Write a packet to fill in",
		Example: "  claude-foundation change new add-profile",
		Args:    cobra.ExactArgs(1),
	}
	return writing(cmd, func(args []string, p *check.Project, _ check.Subject) (scaffold.Written, error) {
		return scaffold.New(p.Repo.WorkTree, args[0])
	})
}

func newStart() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "start <draft.json>",
		Short:   "Compile a semantic draft into a wired packet",
		Example: "  claude-foundation change start draft.json",
		Args:    cobra.ExactArgs(1),
	}
	return writing(cmd, func(args []string, p *check.Project, _ check.Subject) (scaffold.Written, error) {
		draft, err := os.ReadFile(args[0])
		if err != nil {
			return scaffold.Written{}, err
		}
		_, written, err := scaffold.Start(p.Repo.WorkTree, args[0], draft)
		return written, err
	})
}

func newWire() *cobra.Command {
	cmd := aboutChange(&cobra.Command{
		Use:     "wire <change>",
		Short:   "Derive providers from the tasks' verification commands",
		Example: "  claude-foundation change wire add-profile",
		Args:    cobra.ExactArgs(1),
	})
	return writing(cmd, func(args []string, p *check.Project, s check.Subject) (scaffold.Written, error) {
		loaded, err := check.Packet(s, args[0])
		if err != nil {
			return scaffold.Written{}, err
		}
		return scaffold.Wire(p.Repo.WorkTree, loaded)
	})
}

// fixAudit mends what can be mended, and gives the work tree as it then is.
func fixAudit(cmd *cobra.Command, p *check.Project, s check.Subject, change string) (check.Subject, error) {
	if change == "" {
		return s, problem.Errorf("--fix adds claims for a change's scenarios").WithNext("name the change")
	}
	loaded, err := check.Packet(s, change)
	if err != nil {
		return s, err
	}
	written, err := scaffold.Fix(p.Repo.WorkTree, loaded, func(scenario string, near contracts.Claim) (bool, error) {
		question := fmt.Sprintf("Scenario: %s\nClaim %s: %s\nDo they mean the same?", scenario, near.ID, near.Scenario)
		return confirm(cmd, question)
	})
	if err != nil {
		return s, err
	}
	render.New(cmd.ErrOrStderr()).Written(written)
	return p.Refresh(s)
}
