package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/hook"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/render"
	"claude-foundation/internal/repo/git"
)

func newHook() *cobra.Command {
	called := group("run", "What the installed hooks call", newPrePush(), newPreReceive(), newStop())
	return group("hook", "Put the gate before every push", newHookInstall(), newHookUninstall(), called)
}

func addBranches(cmd *cobra.Command, o *hook.Options) {
	cmd.Flags().StringArrayVar(&o.Branches, "branch", nil, "judge only the remote branches that match `PATTERN`")
}

func addHookOptions(cmd *cobra.Command, o *hook.Options) {
	addBranches(cmd, o)
	cmd.Flags().BoolVar(&o.Prove, "prove", false, "run what is missing, instead of only checking")
}

// forAgent gives a command the --agent flag, with which it acts on that agent's hook instead of git's.
func forAgent(
	cmd *cobra.Command, inGit func(*git.Repo) (string, error), inAgent func(hook.Agent, string) (string, error),
) *cobra.Command {
	names := strings.Join(hook.AgentNames(), ", ")
	name := cmd.Flags().String("agent", "", "the Stop hook of the coding agent `NAME` ("+names+"), instead of git's")
	complete := cobra.FixedCompletions(hook.AgentNames(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("agent", complete)
	cmd.Args = cobra.NoArgs
	cmd.RunE = inProject(func(cmd *cobra.Command, _ []string, p *check.Project) error {
		if *name == "" {
			done, err := inGit(p.Repo)
			return say(cmd, done, err)
		}
		agent, err := hook.FindAgent(*name)
		switch {
		case err != nil:
			return err
		case p.Repo.WorkTree == "":
			return errors.New("a bare repository has no work tree for an agent's settings")
		case cmd.Flags().Changed("prove") || cmd.Flags().Changed("branch"):
			return errors.New("--prove and --branch are for git's hook, and have no meaning with --agent")
		}
		done, err := inAgent(agent, p.Repo.WorkTree)
		return say(cmd, done, err)
	})
	return cmd
}

func newHookInstall() *cobra.Command {
	var options hook.Options
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install the pre-push hook, or in a bare repository the pre-receive hook",
		Example: `  claude-foundation hook install
  claude-foundation hook install --prove --branch main --branch 'release/**'
  claude-foundation hook install --agent claude-code`,
	}
	addHookOptions(cmd, &options)
	return forAgent(cmd, func(repo *git.Repo) (string, error) { return hook.Install(repo, options) }, hook.Agent.Install)
}

func newHookUninstall() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the hook, and put back what was there",
		Example: "  claude-foundation hook uninstall",
	}
	return forAgent(cmd, hook.Uninstall, hook.Agent.Uninstall)
}

func newPrePush() *cobra.Command {
	var options hook.Options
	cmd := &cobra.Command{
		Use:     "pre-push [remote] [url]",
		Short:   "Judge the refs that git lists on stdin",
		Example: `  claude-foundation hook run pre-push -- "$@"`,
		Args:    cobra.MaximumNArgs(2),
		RunE: inProject(func(cmd *cobra.Command, args []string, p *check.Project) error {
			updates, err := hook.ReadPush(cmd.InOrStdin())
			if err != nil {
				return err
			}
			if len(updates) == 0 {
				return showPush(cmd, nil, hook.ConfirmEmptyPush(p.Repo))
			}
			judged, err := withProgress(cmd, runFlags{}, func(o prove.Options) ([]hook.Judged, error) {
				return hook.PrePush(cmd.Context(), p, optional(args), updates, options, o.Report)
			})
			return showPush(cmd, judged, err)
		}),
	}
	addHookOptions(cmd, &options)
	return cmd
}

// showPush writes to stderr, where git's own messages about a push go.
func showPush(cmd *cobra.Command, judged []hook.Judged, err error) error {
	if problem.IsRefusal(err) {
		render.New(cmd.ErrOrStderr()).Error(err)
		return blocked
	}
	if err != nil {
		return err
	}
	render.New(cmd.ErrOrStderr()).Push(judged)
	if slices.ContainsFunc(judged, func(j hook.Judged) bool { return !j.Allowed }) {
		return blocked
	}
	return nil
}

// mendHook is part of every command but those that install, remove or are the hook,
// since a hook that git no longer runs cannot report that itself.
func mendHook(cmd *cobra.Command, p *check.Project) {
	if !strings.HasPrefix(cmd.CommandPath(), cmd.Root().Name()+" hook ") {
		render.New(cmd.ErrOrStderr()).Findings(hook.Mend(p.Repo))
	}
}

// newStop exits 0 whatever it finds: agents take exit 2 as a reason to go on, which could loop.
func newStop() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:     "stop",
		Short:   "Tell a coding agent why its work cannot land",
		Example: `  echo '{"stop_hook_active": false}' | claude-foundation hook run stop`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := answerStop(cmd, name); err != nil {
				render.New(cmd.ErrOrStderr()).Error(err)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "agent", hook.ClaudeCode, "answer in the form that the coding agent `NAME` reads")
	return cmd
}

func answerStop(cmd *cobra.Command, name string) error {
	agent, err := hook.FindAgent(name)
	if err != nil {
		return err
	}
	event, err := hook.ReadStop(cmd.InOrStdin())
	if err != nil || event.WasInterrupted() {
		return err
	}
	project := agent.Project(event.Dir)
	decision, err := judgeStop(cmd, project)
	if errors.Is(err, git.ErrNotRepository) || err == nil && decision.Allowed {
		return nil
	}
	elsewhere := project
	if here, _ := filepath.Abs(event.Dir); here == project {
		elsewhere = ""
	}
	var reason strings.Builder
	render.New(&reason).Stop(decision, elsewhere, err)
	if !event.ShouldTell(project, reason.String()) {
		return nil
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", agent.KeepGoing(reason.String()))
	return err
}

func judgeStop(cmd *cobra.Command, dir string) (gate.Decision, error) {
	p, err := check.Open(dir)
	if err != nil {
		return gate.Decision{}, err
	}
	defer p.Close()
	render.New(cmd.ErrOrStderr()).Findings(hook.Mend(p.Repo))
	return hook.Stop(cmd.Context(), p)
}

func newPreReceive() *cobra.Command {
	var options hook.Options
	cmd := &cobra.Command{
		Use:     "pre-receive",
		Short:   "Judge, on a server, the refs that git lists on stdin",
		Example: "  claude-foundation hook run pre-receive",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			updates, err := hook.ReadReceive(cmd.InOrStdin())
			if err != nil {
				return err
			}
			// It is never closed: that would save caches, and a server keeps nothing of a push that it may refuse.
			p, err := check.Open(".")
			if err != nil {
				return err
			}
			judged, err := hook.PreReceive(cmd.Context(), p, updates, options)
			return showPush(cmd, judged, err)
		},
	}
	addBranches(cmd, &options)
	return cmd
}
