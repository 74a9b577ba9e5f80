package ecosystem

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
)

const scratch = "$" + contracts.ScratchVariable + "/"

// Tests is a test provider for a shell command that runs in dir. Each runner
// that the command reaches, directly or through package.json scripts, is made
// to report. A command that reaches none is left as it is.
func Tests(files fs.FS, dir, command string) *contracts.Provider {
	m, _ := readManifest(files, dir) // with no readable manifest there are no scripts to follow
	r := reporter{manifest: m, provider: &contracts.Provider{Criteria: contracts.Criteria{Capability: contracts.Test}}}
	p := r.provider
	p.Command.Shell, _ = r.chain(command)
	if r.runs == 0 {
		p.Command.Shell = command
		return p
	}
	if r.reports > 1 {
		p.Report = scratch + "report*"
	} else if p.Report != "" && r.reports == 0 {
		p.Report = path.Join(literal(dir), p.Report)
	}
	for _, output := range r.moduleOutputs {
		r.writes = append(r.writes, moduleOutput(files, dir, output)...)
	}
	p.Writes = unignored(files, dir, append(r.writes, leftovers(files, dir, p)...)...)
	slices.Sort(p.Writes)
	p.Writes = slices.Compact(p.Writes)
	return p
}

// leftovers are what the project's configuration makes a run leave behind.
func leftovers(files fs.FS, dir string, p *contracts.Provider) (names []string) {
	d := detector{Source: Source{Files: files}}
	mentions := func(word string, configs ...string) bool {
		return strings.Contains(strings.ToLower(p.Command.Shell+d.text(dir, configs...)), word)
	}
	python := []string{"pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "requirements*.txt"}
	switch {
	case p.ReportFormat == contracts.FormatCargo && !d.has(dir, "Cargo.lock"):
		names = append(names, "Cargo.lock")
	case p.Env != nil:
		if mentions("--cov", python...) {
			names = append(names, ".coverage", "coverage.xml", "htmlcov")
		}
		if mentions("hypothesis", python...) {
			names = append(names, ".hypothesis")
		}
	case !strings.HasPrefix(p.Report, scratch):
	case mentions("nyc", "package.json"):
		names = append(names, "coverage", ".nyc_output")
	case mentions("coverage", "package.json", "jest.config.*", "vite*.config.*") || mentions("c8 ", "package.json"):
		names = append(names, "coverage")
	}
	return names
}

// reporter rewrites a command, and notes on the provider where its reports go.
type reporter struct {
	manifest
	provider              *contracts.Provider
	runs, reports         int
	writes, moduleOutputs []string
	// entered are the scripts being followed, one of which may call itself.
	entered []string
}

// chain rewrites "a && b". If all it did was to add arguments at the very end,
// it returns those too, since a package manager can pass them on.
func (r *reporter) chain(command string) (rewritten, appended string) {
	var parts []string
	moved, before := false, r.runs
	for _, s := range steps(command) {
		text, alone := s.String(), r.runs == before
		appended = ""
		// After a cd, this package's scripts are no longer the ones meant.
		moved = moved || s.calls("cd") > 0
		if call := s.script(r.manifest); call.name != "" && !moved {
			text = r.follow(s, call)
		} else if runner, at := runnerOf(s, r.manifest); at > 0 && call.name == "" {
			text = r.instrument(s, runner, at)
			if added, extends := strings.CutPrefix(text, s.String()); extends && alone && !strings.Contains(added, ">") {
				appended = added
			}
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " && "), appended
}

func (r *reporter) instrument(s step, runner runner, at int) string {
	p, flags := r.provider, runner.flags
	r.runs++
	if runner.extension != "" {
		r.reports++
		p.Report = scratch + "report." + runner.extension
		if r.reports > 1 {
			p.Report = fmt.Sprintf("%sreport-%d.%s", scratch, r.reports, runner.extension)
		}
		flags = strings.ReplaceAll(flags, "REPORT", `"`+p.Report+`"`)
	}
	p.Report, p.ReportFormat = cmp.Or(p.Report, runner.report), runner.format
	if runner.env != nil {
		p.Env = runner.env
	}
	r.writes = append(r.writes, runner.writes...)
	if runner.moduleOutput != "" {
		r.moduleOutputs = append(r.moduleOutputs, runner.moduleOutput)
	}

	s = s.without(at, runner.options, runner.switches)
	if !runner.leading {
		at = len(s.words)
	}
	if flags != "" {
		s.words = slices.Insert(s.words, at, flags)
	}
	return s.String()
}

// follow rewrites the call of a script. Where it can, it passes the flags to the
// script, so that later edits to the script take effect; else it spells it out.
// A post script is left out: it runs after the tests, to upload or audit.
func (r *reporter) follow(s step, call scriptCall) string {
	name, manager := call.name, call.manager
	if slices.Contains(r.entered, name) {
		return s.String()
	}
	before := r.runs
	r.entered = append(r.entered, name)
	body, appended := r.chain(strings.Join(append([]string{r.Scripts[name]}, call.arguments...), " "))
	r.entered = r.entered[:len(r.entered)-1]
	switch {
	case r.runs == before:
		return s.String()
	case appended != "" && r.Scripts["post"+name] == "":
		if manager == "npm" && !slices.Contains(s.words, "--") {
			s.words = append(s.words, "--")
		}
		s.words = append(s.words, strings.TrimSpace(appended))
		return s.String()
	}
	if len(call.wrapper) > 0 {
		if inner := steps(body); len(inner) > 1 || inner[0].before != "" {
			body = contracts.Command{Argv: []string{"sh", "-c", body}}.String()
		}
		body = strings.Join(call.wrapper, " ") + " " + body
	}
	if r.Scripts["pre"+name] != "" {
		body = manager + " run pre" + name + " && " + body
	}
	if s.before != "" {
		body = "export " + s.before + "&& " + body
	}
	if s.before+s.after != "" || strings.Contains(body, "cd ") || strings.Contains(body, "||") {
		body = "(" + body + ")"
	}
	return body + s.after
}
