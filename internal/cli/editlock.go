package cli

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"claude-foundation/internal/command/check"
)

// editing makes a command that writes contracts wait for any other such command in the work tree.
// No edit would be lost without it, but the later one would find that its files had changed, and fail.
// If flag is not empty, the command writes only with that flag.
func editing(cmd *cobra.Command, flag string) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flag != "" && !cmd.Flags().Changed(flag) {
			return run(cmd, args)
		}
		p, err := check.Open(".")
		if err != nil {
			return err
		}
		lock := flock.New(filepath.Join(p.Repo.GitDir, "claude-foundation-edit.lock"))
		p.Close()
		if _, err := lock.TryLockContext(cmd.Context(), 5*time.Millisecond); err != nil {
			return fmt.Errorf("cannot take a turn to edit the contracts: %w", err)
		}
		defer lock.Close()
		return run(cmd, args)
	}
	return cmd
}
