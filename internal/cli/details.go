package cli

import (
	"embed"
	"strings"

	"github.com/spf13/cobra"
)

// details holds the formats and finer rules that the manual leaves to --help. A file is named for its command.
//
//go:embed help
var details embed.FS

// detailsFile is the name under details of a command's text.
func detailsFile(cmd *cobra.Command) string {
	return "help/" + strings.Join(strings.Fields(cmd.CommandPath())[1:], "-") + ".txt"
}

// addDetails makes help end with a command's details. They are read only when help is asked for.
func addDetails(root *cobra.Command) {
	root.AddCommand(
		&cobra.Command{Use: "environment", Short: "The rules for a provider's variables, tools, secrets and services"},
		&cobra.Command{Use: "runners", Short: "How each test runner is met, and what makes its run inconclusive"},
		&cobra.Command{Use: "tests", Short: "Which files count as tests, and how they are compared with the base's"},
		&cobra.Command{Use: "units", Short: "When tests run again although no edit seems to affect them"},
		&cobra.Command{Use: "variables", Short: "The variables that a provider gets, and the well-known tools"},
	)
	usual := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		usual(cmd, args)
		if text, err := details.ReadFile(detailsFile(cmd)); err == nil {
			_, _ = cmd.OutOrStdout().Write(append([]byte("\n"), text...))
		}
	})
}
