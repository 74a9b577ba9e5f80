package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/render"
)

const jsonFlag = "json"

// reporting gives a command its --json flag.
func reporting(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool(jsonFlag, false, "print the result as JSON")
	return cmd
}

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool(jsonFlag)
	return wanted
}

// show prints a result, as JSON or through its renderer.
func show[T any](cmd *cobra.Command, result T, asText func(*render.Printer, T)) error {
	printer := render.New(cmd.OutOrStdout())
	if wantsJSON(cmd) {
		return printer.JSON(result)
	}
	asText(printer, result)
	return nil
}

// showJudged is show for a result that may block.
func showJudged[T any](cmd *cobra.Command, result T, asText func(*render.Printer, T), allowed bool) error {
	if err := show(cmd, result, asText); err != nil || allowed {
		return err
	}
	return blocked
}

func showDecision(cmd *cobra.Command, d gate.Decision) error {
	render.New(cmd.ErrOrStderr()).Annotate(d)
	if wantsJSON(cmd) {
		d = render.New(cmd.OutOrStdout()).ForReader(d)
	}
	return showJudged(cmd, d, (*render.Printer).Decision, d.Allowed)
}

// say prints what a command has done.
func say(cmd *cobra.Command, message string, err error) error {
	if err == nil {
		render.New(cmd.OutOrStdout()).Text(message)
	}
	return err
}

// failure is what --json prints when there is no result, so that a program still finds no "allowed".
type failure struct {
	Allowed  bool               `json:"allowed"`
	Error    string             `json:"error"`
	Next     string             `json:"next,omitempty"`
	Findings contracts.Findings `json:"findings"`
}

func failureOf(err error) failure {
	f := failure{Error: err.Error(), Next: problem.Next(err), Findings: contracts.Findings{}}
	if invalid, is := errors.AsType[*check.InvalidError](err); is {
		f.Findings = invalid.Findings
	}
	return f
}
