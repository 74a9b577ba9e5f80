package scaffold

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/packet"
)

// New writes a packet to fill in. It is valid as it stands, and a proposal, but its claim cannot be proven.
func New(root, id string) (Written, error) {
	title := sentence(strings.ReplaceAll(id, "-", " "))
	w, err := draft{
		Intent: "Say what problem this change solves.", Impact: contracts.Medium,
		Requirements: []draftRequirement{{
			Key: id, Capability: id, Title: title, Outcome: "Say what will be true afterwards.",
			Description: "The system SHALL …",
			Scenario:    &draftScenario{Name: gate.Placeholder, When: sentences{"…"}, Then: sentences{"…"}},
		}},
		Tasks:    []draftTask{{Outcome: "Say what to do", Covers: []string{id}}},
		Evidence: map[string]draftEvidence{id: {Capabilities: []contracts.Capability{contracts.Test}}},
	}.create(root, id, false)
	if err == nil {
		w.note("write the scenarios in specs/, then add their claims: claude-foundation change audit --fix %s", id)
		w.note("to give a task its own provider, end it with \"— verify: `command`\" "+
			"and run: claude-foundation change wire %s", id)
	}
	return w, err
}

// Start compiles a semantic draft, version 3, into a wired packet. The id is the
// draft's own, else made from its intent, else from the file's name.
func Start(root, draftName string, source []byte) (id string, w Written, err error) {
	d, unused, err := parseDraft(draftName, source)
	if err != nil {
		return "", Written{}, err
	}
	fileName := strings.TrimSuffix(filepath.Base(draftName), filepath.Ext(draftName))
	id = cmp.Or(d.ID, packet.Slug(string(d.Intent)), packet.Slug(fileName))
	w, err = d.create(root, id, true)
	if err != nil {
		return "", Written{}, fmt.Errorf("%s: %w", draftName, err)
	}
	if len(unused) > 0 {
		w.note("left out of the packet: %s", strings.Join(unused, ", "))
	}
	return id, w, nil
}

// create builds the packet in a hidden folder, and renames it once it is whole and valid.
func (d draft) create(root, id string, wire bool) (Written, error) {
	if err := packet.ValidID(id); err != nil {
		return Written{}, err
	}
	dir := path.Join(packet.Folder, id)
	if disk.Has(onDisk(root, dir)) {
		return Written{}, fmt.Errorf("%s already exists; choose another id", dir)
	}
	c, err := d.compile()
	if err != nil {
		return Written{}, err
	}
	staged := packet.Ref{ID: id, Dir: path.Join(packet.Folder, "."+id+"."+rand.Text())}
	defer os.RemoveAll(onDisk(root, staged.Dir))
	p, err := c.stage(root, staged)
	var w Written
	if err == nil && wire {
		w, err = Wire(root, p)
	}
	if err != nil {
		cause := strings.ReplaceAll(err.Error(), staged.Dir, dir)
		return Written{}, &problem.Error{Cause: errors.New(cause), Next: problem.Next(err)}
	}
	if err := os.Rename(onDisk(root, staged.Dir), onDisk(root, dir)); err != nil {
		return Written{}, err
	}
	w.Files = nil
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		w.Files = append(w.Files, path.Join(dir, name))
	}
	return w, nil
}

// stage writes the files and reads them back, as every later command will.
func (c compiled) stage(root string, ref packet.Ref) (*packet.Packet, error) {
	for name, content := range c.files {
		target := onDisk(root, path.Join(ref.Dir, name))
		if err := os.MkdirAll(filepath.Dir(target), fs.ModePerm); err != nil {
			return nil, err
		}
		if err := create(target, []byte(content)); err != nil {
			return nil, err
		}
	}
	files := os.DirFS(root)
	standing, _ := contracts.Load(files, ".", "", nil) // its mistakes are not this packet's
	p, findings := packet.Load(files, ref, standing)
	for i, task := range c.tasks {
		if i >= len(p.Tasks) || p.Tasks[i].Verify != task.Verify || !slices.Equal(p.Tasks[i].Claims, task.Claims) {
			return nil, fmt.Errorf(`tasks[%d] would not read back as written: `+
				`keep "verify" to one line, and annotations and unpaired backticks out of "outcome"`, i)
		}
	}
	return p, errorOf(append(findings, packet.Validate(files, p)...))
}
