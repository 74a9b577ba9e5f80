package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/render"
	"claude-foundation/internal/render/page"
)

const (
	asHTML     = "html"
	asMarkdown = "markdown"
)

func newReport() *cobra.Command {
	var subject subjectFlags
	var output, format string
	cmd := &cobra.Command{
		Use:   "report [change]",
		Short: "Write the decision and its evidence up for a reviewer",
		Long: `Writes one self-contained HTML page, or a Markdown summary for a pull request.
It runs nothing, and exits 0 once the report is written, whatever the verdict.`,
		Example: `  claude-foundation report -o ../report.html
  claude-foundation report add-profile --commit HEAD --format markdown`,
		RunE: subject.onCase(func(cmd *cobra.Command, c *check.Case) error {
			write, err := reportWriter(format, output, wantsJSON(cmd))
			if err != nil {
				return err
			}
			report, err := page.Gather(cmd.Context(), c)
			if err != nil {
				return err
			}
			if output == "" || output == "-" {
				return write(render.New(cmd.OutOrStdout()), report)
			}
			return saveReport(cmd, c, output, report, write)
		}),
	}
	subject.add(cmd)
	cmd.Flags().BoolVar(&subject.mutate, "mutate", false, "also show what prove --mutate has found")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of stdout")
	cmd.Flags().StringVar(&format, "format", "",
		"the `FORMAT`: html or markdown (default: markdown for a .md file, else html)")
	formats := cobra.FixedCompletions([]string{asHTML, asMarkdown}, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("format", formats)
	reporting(cmd).MarkFlagsMutuallyExclusive("format", jsonFlag)
	return aboutChange(cmd)
}

type reportWriting func(*render.Printer, page.Report) error

func reportWriter(format, output string, asJSON bool) (reportWriting, error) {
	text := page.HTML
	switch {
	case asJSON:
		return func(p *render.Printer, r page.Report) error { return p.JSON(r) }, nil
	case format == asMarkdown || format == "" && strings.EqualFold(filepath.Ext(output), ".md"):
		text = page.Markdown
	case format != "" && format != asHTML:
		return nil, check.Unknown("format", format, []string{asHTML, asMarkdown})
	case output == "" && term.IsTerminal(int(os.Stdout.Fd())):
		return nil, problem.Errorf("a page of HTML is no use in a terminal").
			WithNext("%s", gate.Invocation("report", "-o", "FILE"))
	}
	return func(p *render.Printer, r page.Report) error { return p.Document(text(r)) }, nil
}

func saveReport(cmd *cobra.Command, c *check.Case, file string, report page.Report, write reportWriting) error {
	var content bytes.Buffer
	if err := write(render.New(&content), report); err != nil {
		return err
	}
	if err := os.WriteFile(file, content.Bytes(), 0o644); err != nil {
		return err
	}
	printer := render.New(cmd.ErrOrStderr())
	printer.Reported(file, report.Decision)
	if c.Subject.Work == nil {
		return nil
	}
	if now, err := c.Again(); err == nil && now.Scope.Workspace != c.Scope.Workspace {
		printer.Findings(contracts.Findings{{
			Level: contracts.Warning, Place: contracts.Place{Path: file},
			Message: "the report is now part of the workspace, and so of the next commit",
			Next:    "move it out of the work tree, or have git ignore it",
		}})
	}
	return nil
}
