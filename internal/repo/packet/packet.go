// Package packet reads a change packet: its contract, its tasks.md and its spec
// deltas. A file reads the same however it was saved, and what cannot be read
// is an error, never an empty list.
package packet

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
)

// The files of a packet, beside its contract.
const (
	TasksFile    = "tasks.md"
	SpecFile     = "spec.md"
	DeltasFolder = "specs"
)

// Packet is one change, as written.
type Packet struct {
	Ref
	// Contract is never nil; its Exists says whether there is an evidence.yaml.
	Contract *contracts.Contract
	Metadata
	Tasks []Task
	// Specs are the Markdown files under specs/.
	Specs []Spec
	// Scenarios are those of Specs that the change promises: all but the removed.
	Scenarios []Scenario

	// exampleTasks are unticked boxes in code or comments. They are no tasks here, but are to OpenSpec.
	exampleTasks []contracts.Place
	// hasMistakes is true if something could not be read, so that its tasks or promises may be unknown.
	hasMistakes bool
}

// Load reads a packet. Its errors are only for what cannot be read; see
// [Validate] for the rest. The packet is never nil.
func Load(fsys fs.FS, ref Ref, root *contracts.Contract) (*Packet, contracts.Findings) {
	contract, findings := contracts.Load(fsys, ref.Dir, ref.ID, root)
	p := &Packet{Ref: ref, Contract: contract}
	entries, err := fs.ReadDir(fsys, ref.Dir)
	if err != nil {
		findings = append(findings, unreadable(ref.Dir, err))
	}
	p.Metadata = readYAML[Metadata](fsys, path.Join(ref.Dir, metadataFile))
	taskFiles := p.trackedTaskFiles(fsys)
	for _, name := range taskFiles {
		findings = append(findings, p.loadTasks(fsys, name)...)
	}
	for _, entry := range entries {
		name := path.Join(ref.Dir, entry.Name())
		switch strings.ToLower(entry.Name()) {
		case TasksFile:
			if len(taskFiles) == 0 {
				findings = append(findings, p.loadTasks(fsys, name)...)
			}
		case DeltasFolder:
			findings = append(findings, p.loadSpecs(fsys, name, entry)...)
		default:
			if entry.IsDir() && !contract.Exists {
				findings = append(findings, nestedPacket(fsys, name)...)
			}
		}
	}
	p.hasMistakes = findings.Has(contracts.Error)
	return p, p.withChangeID(findings)
}

// nestedPacket refuses a packet inside a folder that only groups it, where its claims would go unread.
func nestedPacket(fsys fs.FS, folder string) contracts.Findings {
	name := path.Join(folder, contracts.EvidenceFile)
	if _, err := fs.Stat(fsys, name); err != nil {
		return nil
	}
	return contracts.Findings{finding(contracts.Error, "nested-packet", contracts.Place{Path: name},
		"move its folder to "+path.Join(Folder, path.Base(folder)), "is one folder too deep, so its claims are not read")}
}

// Proposal reports whether no work on the change has started: none of its tasks
// has, or it has neither tasks nor promises yet. An archived change is no
// proposal: its deltas are in the specs, as promises that hold now.
func (p *Packet) Proposal() bool {
	switch {
	case p.Archived:
		return false
	case len(p.Tasks) == 0:
		return !p.hasMistakes && !p.Contract.Exists && len(p.Scenarios) == 0
	}
	return !slices.ContainsFunc(p.Tasks, func(t Task) bool { return t.Mark != "" })
}

// RecordFile lists an archived packet's receipts. As Markdown under openspec/, it is no part of any workspace.
const RecordFile = "receipts.md"

// Open lists the tasks that are not ticked.
func (p *Packet) Open() []Task {
	return slices.DeleteFunc(slices.Clone(p.Tasks), func(t Task) bool { return t.Done })
}

func (p *Packet) loadTasks(fsys fs.FS, name string) contracts.Findings {
	if info, err := fs.Lstat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return contracts.Findings{irregular(name)}
	}
	lines, findings := readMarkdown(fsys, name)
	p.Tasks = append(p.Tasks, parseTasks(name, lines)...)
	for _, l := range lines {
		if mark, _, found := checkbox(l.text); found && l.hidden && !isTick(mark) {
			p.exampleTasks = append(p.exampleTasks, contracts.Place{Path: name, Line: l.number})
		}
	}
	return findings
}

func (p *Packet) loadSpecs(fsys fs.FS, name string, entry fs.DirEntry) (findings contracts.Findings) {
	switch {
	case entry.IsDir():
		entries, err := fs.ReadDir(fsys, name)
		if err != nil {
			findings = append(findings, unreadable(name, err))
		}
		for _, child := range entries {
			// Editors and file managers leave hidden files with a spec's own extension.
			if !strings.HasPrefix(child.Name(), ".") {
				findings = append(findings, p.loadSpecs(fsys, path.Join(name, child.Name()), child)...)
			}
		}
	case !entry.Type().IsRegular():
		findings = append(findings, irregular(name))
	case strings.EqualFold(path.Ext(name), ".md"):
		var spec Spec
		spec, findings = readSpec(fsys, name)
		p.Specs = append(p.Specs, spec)
		p.Scenarios = append(p.Scenarios, spec.Scenarios...)
	}
	return findings
}

func (p *Packet) withChangeID(findings contracts.Findings) contracts.Findings {
	for i := range findings {
		findings[i].Change = p.ID
	}
	return findings
}

func finding(
	level contracts.Level, code string, place contracts.Place, next, format string, args ...any,
) contracts.Finding {
	return contracts.Finding{Level: level, Code: code, Place: place, Message: fmt.Sprintf(format, args...), Next: next}
}

func unreadable(name string, err error) contracts.Finding {
	return finding(contracts.Error, "unreadable", contracts.Place{Path: name},
		"restore it, or save it as UTF-8 Markdown", "cannot be read: %v", err)
}

// irregular refuses links, whose target may lie outside what is judged.
func irregular(name string) contracts.Finding {
	return finding(contracts.Error, "unreadable", contracts.Place{Path: name},
		"put the content itself here", "is not a plain file")
}
