package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// growth is how many times larger the second size of a shape is than its usual one.
const growth = 10

// shape is one way for a repository to be large, and the work to time in it.
type shape struct {
	name  string
	usual int
	build func(p project, size int)
	works []work
}

// work is one command. It must exit with 0, and show what it should.
type work struct {
	name, args, shows string
	// before prepares each run, untimed.
	before func(project)
}

// cost is the median of some runs.
type cost struct{ wall, cpu float64 }

// wide prints how each work's cost grows with its input.
func (b *bench) wide(only string) {
	fmt.Println("| input | work | usual | tenfold | ms | ms | ratio | CPU ms | CPU ms | ratio |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, s := range shapes {
		if !strings.Contains(s.name, only) {
			continue
		}
		small, large := b.project(s, s.usual), b.project(s, s.usual*growth)
		time.Sleep(1100 * time.Millisecond) // until git trusts its index
		for _, p := range []project{small, large} {
			p.run("git status --untracked-files=no && sync")
		}
		for _, w := range s.works {
			a, z := small.time(w), large.time(w)
			fmt.Printf("| %s | %s | %d | %d | %.0f | %.0f | %.1f | %.0f | %.0f | %.1f |\n",
				s.name, w.name, s.usual, s.usual*growth, a.wall, z.wall, z.wall/a.wall, a.cpu, z.cpu, z.cpu/a.cpu)
		}
	}
}

// time runs a work a few times, or fewer once it has taken long enough for noise not to matter.
func (p project) time(w work) cost {
	const enough = 1500 * time.Millisecond
	var wall, cpu []float64
	for start := time.Now(); len(wall) == 0 || len(wall) < p.slowRounds() && time.Since(start) < enough; {
		if w.before != nil {
			w.before(p)
		}
		used := p.cpu
		wall = append(wall, p.once(rival{dir: p.dir, argv: p.command(w.args), shows: w.shows}))
		cpu = append(cpu, float64(p.cpu-used)/float64(time.Millisecond))
	}
	slices.Sort(wall)
	slices.Sort(cpu)
	return cost{wall[len(wall)/2], cpu[len(cpu)/2]}
}

// project is a repository with one standing claim, one provider, and a remote.
type project struct {
	*bench
	dir string
}

const passing = `"printf '1..1\\nok 1 - works\\n'"`

func (b *bench) project(s shape, size int) project {
	home := filepath.Join(b.dir, fmt.Sprint(strings.NewReplacer(" ", "-", "`", "", ",", "").Replace(s.name), "-", size))
	check(os.RemoveAll(home))
	own := *b
	own.env = append(slices.Clip(b.env), "XDG_CACHE_HOME="+filepath.Join(home, "cache"))
	p := project{&own, filepath.Join(home, "app")}
	p.write("app.txt", "sound\n")
	p.write(".gitignore", "node_modules\n")
	wire(p.dir, "test", []task{{name: "check", argv: passing}})
	p.run("git init -q && git init -q --bare ../remote.git && git remote add origin ../remote.git")
	s.build(p, size)
	return p
}

func (p project) command(args string) []string {
	return append([]string{p.tool}, strings.Fields(args)...)
}

func (p project) do(args string)             { p.exec(p.dir, "", p.command(args)...) }
func (p project) run(script string)          { p.exec(p.dir, "", "sh", "-ec", script) }
func (p project) write(name, content string) { write(p.dir, name, content) }
func (p project) commit()                    { p.run("git add -A && git commit -qm Work") }

// branch makes what is there the target, and leaves it for a branch with a packet, "more".
func (p project) branch(capabilities string) {
	p.commit()
	p.run("git update-ref refs/remotes/origin/main HEAD && git switch -qc work")
	p.write("app.txt", "better\n")
	p.packet("more", 1, capabilities)
	p.commit()
}

// packet writes a finished change, with a scenario and a task for each claim.
func (p project) packet(id string, claims int, capabilities string) {
	dir := "openspec/changes/" + id + "/"
	p.write(dir+"evidence.yaml", "version: 2\nclaims:\n"+
		lines(claims, "  - {id: "+id+"-@, scenario: Case @ works, impact: low, capabilities: ["+capabilities+"]}"))
	p.write(id+"_test.txt", "A new claim needs a new test.\n")
	p.write(dir+"tasks.md", lines(claims, "- [x] T@ Do it [claims:"+id+"-@]"))
	p.write(dir+"specs/"+id+"/spec.md", "## ADDED Requirements\n"+
		lines(claims, "### Requirement: Number @\nIt SHALL work.\n#### Scenario: Case @ works\n- **WHEN** asked\n- **THEN** it works"))
}

// files writes small files, a few to a folder.
func (p project) files(dir string, count int, content string) {
	for i := range count {
		p.write(fmt.Sprintf("%s/part%d/file%d.js", dir, i/filesPerFolder, i), fmt.Sprint("// ", i, content))
	}
}

// lines repeats a line, with a count from 1 in place of each @.
func lines(count int, line string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(line, "@", fmt.Sprint(i+1)) + "\n")
	}
	return text.String()
}
