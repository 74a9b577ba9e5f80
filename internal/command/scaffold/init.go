package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/scaffold/ecosystem"
	"claude-foundation/providers"
)

// Init writes standing contracts for the ecosystems that it finds in files, the
// work tree less what is ignored. Then trial, unless it is nil, proves them, and
// they are settled by its verdicts, which are by provider name. After an error,
// neither file remains, unless it has been edited.
func Init(root string, files fs.FS, trial func() (map[string]providers.Verdict, error)) (w Written, err error) {
	pair := []string{contracts.EvidenceFile, contracts.ExecutionFile}
	for _, name := range pair {
		if _, err := os.Lstat(onDisk(root, name)); err == nil {
			return w, fmt.Errorf("%s already exists, and init never overwrites; check it with claude-foundation doctor, or remove it to start again", name)
		}
	}
	project, err := ecosystem.Detect(ecosystem.Source{Files: files, Disk: os.DirFS(root), Works: worksIn(root)})
	if err != nil {
		return w, err
	}
	if len(project.Providers) == 0 {
		return w, fmt.Errorf("found no tests or checks for Go, JavaScript, Python, Cargo, Maven or Gradle; write %s and %s by hand, as docs/recipes.md shows", pair[0], pair[1])
	}
	s := newStanding(project)
	first := s.files()
	defer func() {
		if err != nil {
			for _, name := range w.Files {
				removeUnedited(onDisk(root, name), first[name])
			}
			w = Written{}
		}
	}()
	for _, name := range pair {
		if err := create(onDisk(root, name), first[name]); err != nil {
			return w, err
		}
		w.Files = append(w.Files, name)
	}
	if err := loads(os.DirFS(root)); err != nil || trial == nil {
		return w, err
	}
	verdicts, err := trial()
	if err != nil {
		return w, errors.Join(errors.New("the trial run did not finish, so nothing is written"), err)
	}
	s.settle(root, verdicts, &w)
	s.noteLeftovers(root, &w)
	settled := s.files()
	for _, name := range pair {
		if err := rewrite(root, name, first[name], settled[name], loads); err != nil {
			w.note("%v", err) // the first version works, or the user has edited it
		}
	}
	return w, nil
}

func loads(fsys fs.FS) error {
	_, findings := contracts.Load(fsys, ".", "", nil)
	return errorOf(findings)
}

func worksIn(root string) func(argv ...string) bool {
	return func(argv ...string) bool {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = root, append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1")
		return cmd.Run() == nil
	}
}
