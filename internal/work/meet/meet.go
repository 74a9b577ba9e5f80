// Package meet lets a provider's command run as the project wrote it, and still
// learns the tests of every runner that starts inside it.
//
// [Homes.Prepare] gives the command wrappers on PATH and a few variables. Each wrapper
// is a link to this program, in which [Main] takes over.
package meet

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"claude-foundation/internal/host/proc"
	"claude-foundation/providers"
	"claude-foundation/providers/runner"
)

// Meeting is one command's contact with its runners.
type Meeting struct {
	// Env is the whole environment for the command.
	Env []string
	// Folder is where the runners find what is offered to them, and write their events.
	Folder string
}

// Prepare readies a command that has the given scratch folder and environment.
func (h *Homes) Prepare(scratch string, env []string) (Meeting, error) {
	// The folder lies beside the scratch folder, so that no report pattern matches its files.
	folder := scratch + runner.Marker
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return Meeting{}, err
	}
	variables := runner.ParseEnv(env).Unmet()
	home, err := h.find(variables["PATH"], scratch)
	if err != nil {
		return Meeting{}, err
	}
	variables[runner.FolderVariable] = folder
	variables.Prepend("PATH", filepath.Join(home, wrapperFolder))
	for _, hook := range hooks() {
		if hook.Prepare != nil {
			hook.Prepare(variables, home)
		}
	}
	return Meeting{variables.List(), folder}, nil
}

// Reports are the files that the runners wrote, once the command has ended. They read with the secrets masked.
func (m Meeting) Reports(secrets ...string) []providers.File {
	entries, _ := os.ReadDir(m.Folder)
	var files []providers.File
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".jsonl" {
			continue
		}
		open := func() (io.ReadCloser, error) { return openMasked(filepath.Join(m.Folder, entry.Name()), secrets) }
		files = append(files, providers.File{Name: entry.Name(), Open: open})
	}
	return files
}

func openMasked(path string, secrets []string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	masked, pipe := io.Pipe()
	go func() {
		defer file.Close()
		mask := proc.Mask(pipe, secrets)
		_, err := io.Copy(mask, file)
		pipe.CloseWithError(errors.Join(err, mask.Close()))
	}()
	return masked, nil
}
