package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// neverTrue is a variable that every package is given.
// An edit tests it, and so changes the compiled code, but no result.
const neverTrue = "benchNeverTrue"

// spent is wall and processor time.
type spent struct{ wall, cpu time.Duration }

func (c *spent) add(more spent) { c.wall, c.cpu = c.wall+more.wall, c.cpu+more.cpu }

// units times prove beside go test ./... on a copy of a Go module, whose tests must pass.
func (b *bench) units(project string, edits int, seed uint64) {
	dir := must(os.MkdirTemp(b.dir, "project-"))
	files := b.copyModule(project, dir)
	prove, goTest := []string{b.tool, "prove"}, []string{"go", "test", "./..."}
	b.exec(dir, "", goTest...)
	b.exec(dir, "", prove...)

	printCostsHeading("go test")
	var ours, theirs spent
	for range b.slowRounds() {
		ours.add(b.timed(dir, append(prove, "--force")))
		theirs.add(b.timed(dir, []string{"go", "test", "-count=1", "./..."}))
	}
	reportCosts("a full run", ours, theirs, b.slowRounds())

	ours, theirs = spent{}, spent{}
	for i := range b.rounds {
		write(dir, "README.md", fmt.Sprintln("Edit", i))
		ours.add(b.timed(dir, prove))
		theirs.add(b.timed(dir, goTest))
	}
	reportCosts("a README edited", ours, theirs, b.rounds)

	ours, theirs = spent{}, spent{}
	random := rand.New(rand.NewPCG(seed, 0))
	for done := 0; done < edits; {
		name, undo := editFunction(files, random)
		plain, err := b.try(dir, goTest)
		if err != nil {
			log.Printf("%s: go test fails with this edit, so another is drawn", name)
			undo()
			continue
		}
		done++
		proof := b.timed(dir, prove)
		log.Printf("%s: prove %.2f s (%.2f CPU), go test %.2f s (%.2f CPU)",
			name, proof.wall.Seconds(), proof.cpu.Seconds(), plain.wall.Seconds(), plain.cpu.Seconds())
		ours.add(proof)
		theirs.add(plain)
	}
	reportCosts(fmt.Sprintf("a function edited, mean of %d", edits), ours, theirs, edits)
}

// copyModule makes a repository of a module, and lists its sources.
func (b *bench) copyModule(project, dir string) (files []string) {
	b.exec(".", "", "cp", "-R", project+"/.", dir)
	b.exec(dir, "", "chmod", "-R", "u+w", ".")
	check(os.RemoveAll(filepath.Join(dir, ".git")))
	const format = "{{if .GoFiles}}{{.Dir}}\t{{.Name}}\t{{join .GoFiles \"\\t\"}}{{end}}"
	b.exec(dir, "", "go", "mod", "download")
	for line := range strings.Lines(b.exec(dir, "", "go", "list", "-f", format, "./...")) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		write(fields[0], "bench_never.go", fmt.Sprintf("package %s\n\nvar %s bool\n", fields[1], neverTrue))
		for _, name := range fields[2:] {
			files = append(files, filepath.Join(fields[0], name))
		}
	}
	suite{command: "go test ./..."}.writeContracts(dir)
	write(dir, "README.md", "Start\n")
	b.git(dir, "init", "-q")
	b.git(dir, "add", "-A")
	b.git(dir, "commit", "-qm", "Start")
	b.git(dir, "switch", "-qc", "work")
	return files
}

// editFunction edits one function, each as likely as another.
func editFunction(files []string, random *rand.Rand) (name string, undo func()) {
	var file string
	offset, seen := 0, 0
	for _, candidate := range files {
		positions := token.NewFileSet()
		for _, declaration := range must(parser.ParseFile(positions, candidate, nil, parser.SkipObjectResolution)).Decls {
			function, is := declaration.(*ast.FuncDecl)
			if !is || function.Body == nil {
				continue
			}
			seen++
			if random.IntN(seen) == 0 {
				file, offset = candidate, positions.Position(function.Body.Lbrace).Offset+1
				name = filepath.Base(filepath.Dir(file)) + "." + function.Name.Name
			}
		}
	}
	text := string(must(os.ReadFile(file)))
	write("", file, fmt.Sprintf("%s\n\tif %s {\n\t\tpanic(%d)\n\t}\n%s", text[:offset], neverTrue, random.Int32(), text[offset:]))
	return name, func() { write("", file, text) }
}

func (b *bench) timed(dir string, argv []string) spent { return must(b.try(dir, argv)) }

func (b *bench) try(dir string, argv []string) (spent, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, b.env
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%v in %s: %w\n%s", argv, dir, err, out)
	}
	if cmd.ProcessState == nil {
		return spent{}, err
	}
	return spent{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, err
}

// shareDownloads lets real projects use this user's registries, and what has been fetched from them.
func (b *bench) shareDownloads() {
	modules := must(exec.Command("go", "env", "GOMODCACHE").Output())
	home := must(os.UserHomeDir())
	b.env = append(b.env, "GOMODCACHE="+strings.TrimSpace(string(modules)),
		"npm_config_cache="+filepath.Join(home, ".npm"), "npm_config_userconfig="+filepath.Join(home, ".npmrc"))
	for _, name := range []string{"GOPROXY", "GOFLAGS", "CGO_ENABLED"} {
		b.env = append(b.env, name+"="+os.Getenv(name))
	}
}

func printCostsHeading(rival string) {
	fmt.Printf("| work | prove, s | %s, s | times faster | prove, CPU s | %[1]s, CPU s | times less CPU |\n", rival)
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
}

func reportCosts(work string, ours, theirs spent, count int) {
	mean := func(sum time.Duration) float64 { return sum.Seconds() / float64(count) }
	fmt.Printf("| %s | %.3f | %.3f | %.2f | %.3f | %.3f | %.2f |\n", work,
		mean(ours.wall), mean(theirs.wall), mean(theirs.wall)/mean(ours.wall),
		mean(ours.cpu), mean(theirs.cpu), mean(theirs.cpu)/mean(ours.cpu))
}
