package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	filesPerFolder = 20
	fileSize       = 4096
	manyProviders  = 200
	// editable is the file that the task reads, and that the cases change.
	editable = "package000/part0/edited.js"
)

// origin is a packed repository to clone, set up for both tools with one task that only reads one file.
type origin struct {
	dir   string
	files int
	// packages are its top-level folders.
	packages []string
}

func (b *bench) origin(size string) *origin {
	o := &origin{dir: filepath.Join(b.dir, "origin-"+size)}
	if _, err := os.Stat(o.dir); err != nil {
		if size == "go" {
			check(os.CopyFS(o.dir, os.DirFS(filepath.Join(strings.TrimSpace(b.exec(".", "", "go", "env", "GOROOT")), "src"))))
		} else {
			generate(o.dir, must(strconv.Atoi(size)))
		}
		write(o.dir, ".gitignore", ".turbo\nnode_modules\n")
		write(o.dir, "package.json", `{"name": "bench", "packageManager": "npm@10.8.2"}`)
		write(o.dir, "package-lock.json", `{"name": "bench", "lockfileVersion": 3, "packages": {"": {"name": "bench"}}}`)
		write(o.dir, editable, "// A source file.\n")
		wire(o.dir, "static-analysis", []task{{name: "check", argv: `["cat", "` + editable + `"]`}})
		b.git(o.dir, "init", "-q")
		b.git(o.dir, "-c", "core.compression=1", "add", "-A")
		b.git(o.dir, "commit", "-qm", "Start")
		b.git(o.dir, "repack", "-adq", "--window=0")
	}
	o.files = strings.Count(b.git(o.dir, "ls-files"), "\n") + 1
	o.packages = strings.Fields(b.git(o.dir, "ls-tree", "-d", "--name-only", "HEAD"))
	return o
}

func generate(dir string, files int) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range files {
		var text strings.Builder
		for text.Len() < fileSize {
			fmt.Fprintf(&text, "export const value%d = compute(%d);\n", random.IntN(1000), random.Uint32())
		}
		folder := i / filesPerFolder
		write(dir, fmt.Sprintf("package%03d/part%d/file%d.js", folder%manyProviders, folder/manyProviders, i), text.String())
	}
}

// task is one provider, and the same thing as a Turborepo task. argv and inputs are JSON.
type task struct{ name, argv, inputs string }

func wire(dir, capability string, tasks []task) {
	var providers, turbo []string
	for _, t := range tasks {
		fields := `"command": ` + t.argv
		if t.inputs != "" {
			fields += `, "inputs": ` + t.inputs
		}
		turbo = append(turbo, fmt.Sprintf("%q: {%s}", t.name, fields))
		providers = append(providers, fmt.Sprintf("  %s: {capability: %s, %s}\n", t.name, capability, fields))
	}
	write(dir, "evidence.yaml", "version: 2\nclaims:\n  - {id: checked, scenario: It is checked, impact: low, capabilities: ["+capability+"]}\n")
	write(dir, "execution.yaml", "version: 1\nproviders:\n"+strings.Join(providers, ""))
	write(dir, "turbo.json", `{"futureFlags": {"experimentalTaskCommand": true}, "tasks": {`+strings.Join(turbo, ", ")+"}}")
}

func (b *bench) clone(o *origin, name string) string {
	dir := filepath.Join(b.dir, name+"-"+filepath.Base(o.dir))
	check(os.RemoveAll(dir))
	b.git(b.dir, "clone", "-q", o.dir, dir)
	return dir
}

// onBranch is a clone, changed by prepare, on a branch one commit ahead of a
// target that has the same contracts, and old enough for git to trust its index.
func (b *bench) onBranch(o *origin, name string, prepare func(dir string)) string {
	dir := b.clone(o, name)
	if prepare != nil {
		prepare(dir)
		b.git(dir, "add", "-A")
		b.git(dir, "commit", "-qm", "Prepare")
		b.git(dir, "update-ref", "refs/remotes/origin/main", "HEAD")
	}
	b.git(dir, "switch", "-qc", "work")
	edit(dir)
	b.git(dir, "commit", "-qam", "Work")
	time.Sleep(1100 * time.Millisecond)
	b.git(dir, "update-index", "-q", "--really-refresh")
	b.git(dir, "status")
	b.exec(dir, "", "sync")
	return dir
}

func edit(dir string) { write(dir, editable, fmt.Sprintln("//", rand.Uint64())) }
