package cli

import (
	"github.com/spf13/cobra"

	"claude-foundation/internal/effects/capture"
	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/render"
)

func newCells() *cobra.Command {
	return reporting(&cobra.Command{
		Use:     "cells <archive>",
		Short:   "Say what an Assay archive lets you claim, and why",
		Example: "  claude-foundation cells run.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			seen, err := capture.Read(args[0])
			if err != nil {
				return err
			}
			return show(cmd, cell.Describe(seen), func(p *render.Printer, _ cell.Report) { p.Cells(seen) })
		},
	})
}

func newObserve() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:     "observe -o <archive> -- <command>...",
		Short:   "Run a command, and record the files, peers and programs that it uses",
		Long:    "The exit code is the command's own.",
		Example: "  claude-foundation observe -o run.tar.gz -- go build ./...",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, argv []string) error {
			exit, err := observe.Run(cmd.Context(), output, argv)
			if err != nil {
				return err
			}
			return exitCode(exit)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the archive to `FILE`")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}
