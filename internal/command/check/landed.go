package check

import (
	"io/fs"
	"maps"
	"path"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/tree"
)

// landed lists the judged packets that are finished, and that the base has
// among its active ones. They may have been archived since, but not edited.
func (c *Case) landed() (found []*contracts.Contract) {
	for _, p := range c.Packets {
		if c.base == nil || len(p.Open()) > 0 {
			continue
		}
		if was := contentsOf(c.base, path.Join(packet.Folder, p.ID)); len(was) > 0 && maps.Equal(was, contentsOf(c.Subject.Tree, p.Dir)) {
			found = append(found, p.Contract)
		}
	}
	return found
}

// contentsOf identifies what a packet's folder holds, apart from the page that archiving adds. It is nil if unreadable.
func contentsOf(t *tree.Tree, dir string) map[string]tree.ID {
	entries, err := fs.ReadDir(t, dir)
	if err != nil {
		return nil
	}
	contents := map[string]tree.ID{}
	for _, entry := range entries {
		resolved, err := t.Resolve(path.Join(dir, entry.Name()))
		if err != nil {
			return nil
		}
		contents[entry.Name()] = resolved.ID
	}
	delete(contents, packet.RecordFile)
	return contents
}
