package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var update = flag.Bool("update", false, "write the generated files")

// documented lists a command and all below it that help shows.
func documented(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, member := range cmd.Commands() {
		if member.IsAvailableCommand() {
			all = append(all, documented(member)...)
		}
	}
	return all
}

func isGroup(cmd *cobra.Command) bool { return cmd.HasSubCommands() && !cmd.HasAvailableLocalFlags() }

// TestCommandReference is also its generator, which keeps that code out of the binary.
func TestCommandReference(t *testing.T) {
	const file = "../../docs/commands.md"
	wanted := reference(New())
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(wanted), 0o644))
	}
	found, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, wanted, strings.ReplaceAll(string(found), "\r\n", "\n"), "docs/commands.md is out of date; run go generate ./internal/cli")
}

func reference(root *cobra.Command) string {
	var b strings.Builder
	b.WriteString(`# Commands

<!-- Written by "go generate ./internal/cli". -->

Each command's ` + "`--help`" + ` has its flags, examples and rules. The exit code is 0 for allowed or done, 1 for
blocked, and 2 if it could not judge.

`)
	for _, cmd := range slices.DeleteFunc(documented(root)[1:], isGroup) {
		name := strings.TrimPrefix(cmd.CommandPath(), root.Name()+" ")
		fmt.Fprintf(&b, "- `%s`: %s\n", name, cmd.Short)
	}
	b.WriteString("- `completion`: Print a script for bash (with `bash-completion`), zsh, fish or powershell\n")
	return b.String()
}

func TestHelpShowsEveryFileOfDetails(t *testing.T) {
	files, err := details.ReadDir("help")
	require.NoError(t, err)
	for _, file := range files {
		text, err := details.ReadFile("help/" + file.Name())
		require.NoError(t, err)
		words := strings.SplitN(strings.TrimSuffix(file.Name(), ".txt"), "-", 2)
		var out strings.Builder
		root := New()
		root.SetOut(&out)
		root.SetArgs(append([]string{"help"}, words...))
		require.NoError(t, root.Execute())
		assert.Contains(t, out.String(), string(text), file.Name())
	}
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, cmd := range documented(New()) {
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			assert.NotEmpty(t, cmd.Short)
			shown := false
			for _, args := range invocations(t, cmd.Example) {
				called, rest, err := New().Find(args)
				require.NoError(t, err, args)
				require.NoError(t, called.ParseFlags(rest), args)
				require.NoError(t, called.ValidateArgs(called.Flags().Args()), args)
				require.NoError(t, called.ValidateRequiredFlags(), args)
				require.NoError(t, called.ValidateFlagGroups(), args)
				shown = shown || strings.HasPrefix(called.CommandPath(), cmd.CommandPath())
			}
			assert.True(t, shown, "no example calls it")
		})
	}
}

// invocations gives the arguments of each call of the tool in a shell script.
func invocations(t *testing.T, script string) (calls [][]string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "example")
	require.NoError(t, err)
	syntax.Walk(parsed, func(node syntax.Node) bool {
		if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 0 && call.Args[0].Lit() == "claude-foundation" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			require.NoError(t, err)
			calls = append(calls, args)
		}
		return true
	})
	return calls
}
