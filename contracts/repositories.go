package contracts

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
)

// mention is a use of a repository's id.
type mention struct {
	id    string
	place Place
}

func mentions(c *Contract) (all []mention) {
	add := func(place Place, ids ...string) {
		for _, id := range ids {
			if id != "" {
				all = append(all, mention{id, place})
			}
		}
	}
	for i := range c.Claims {
		add(c.Claims[i].Place, c.Claims[i].Repositories...)
	}
	for _, s := range c.Services {
		add(s.Place, s.Repository)
	}
	for _, p := range c.Providers {
		add(p.Place, p.Repository)
		add(p.Place, p.Repositories...)
		for id := range p.Copies {
			add(p.Place, id)
		}
		for _, input := range p.Inputs {
			id, _ := inputRepository(input)
			add(p.Place, id)
		}
	}
	return all
}

// StandingFiles lists every file that loading the standing contract may read.
func StandingFiles() []string {
	return []string{EvidenceFile, ExecutionFile, RepositoriesFile, path.Join("openspec", RepositoriesFile), submodulesFile}
}

// loadRepositories reads no file for a contract that names no repository.
func loadRepositories(fsys fs.FS, c *Contract, findings *Findings) {
	used := mentions(c)
	if len(used) == 0 {
		return
	}
	r := &reader{path: submodulesFile, findings: findings}
	known := catalog{RootRepository: {id: RootRepository, path: "."}}
	modules, _ := r.text(fsys)
	known.addSubmodules(modules)
	known.add(fsys, path.Join("openspec", RepositoriesFile), findings)
	known.add(fsys, RepositoriesFile, findings)
	next := "define it in " + RepositoriesFile
	if c.isPacket() {
		selection := path.Join(c.Dir, RepositoriesFile)
		selected := known.add(fsys, selection, findings)
		if len(selected) > 0 {
			known.keep(selected, findings)
			next = "select it in " + selection
		}
	}
	c.Repositories = make(map[string]Repository, len(known))
	for id, e := range known {
		c.Repositories[id] = Repository{Path: e.path, ReadOnly: e.mode == "read"}
	}
	ids := slices.Sorted(maps.Keys(known))
	for _, m := range used {
		if known[m.id] == nil {
			findings.failAt(m.place, "unknown-repository", "there is no repository "+quote(m.id)+" here",
				r.suggest(m.id, ids, next))
		}
	}
}

// catalog holds repositories by id.
type catalog map[string]*repositoryEntry

// add lays a file's entries over those known, and returns the ids that it lists.
func (known catalog) add(fsys fs.FS, file string, findings *Findings) map[string]bool {
	r := &reader{path: file, findings: findings}
	text, _ := r.text(fsys)
	listed := map[string]bool{}
	for _, e := range repositoriesKeys().read(r, r.document(text)) {
		switch earlier := known[e.id]; {
		case e.id == "":
		case listed[e.id]:
			findings.failAt(e.place, "duplicate-repository", "repository "+quote(e.id)+" is listed twice", "keep one of the two")
		case e.path != "":
			known[e.id] = &e
		case earlier == nil:
			findings.failAt(e.place, "unknown-repository", "repository "+quote(e.id)+" has no path",
				`add "path", here or in openspec/`+RepositoriesFile)
		default:
			earlier.place = e.place
			earlier.mode = cmp.Or(e.mode, earlier.mode)
			if e.dependsOn != nil {
				earlier.dependsOn = e.dependsOn
			}
		}
		listed[e.id] = true
	}
	return listed
}

// keep narrows the catalog to a packet's selection, and the root.
func (known catalog) keep(selected map[string]bool, findings *Findings) {
	maps.DeleteFunc(known, func(id string, _ *repositoryEntry) bool { return !selected[id] && id != RootRepository })
	for _, e := range known {
		for _, needed := range e.dependsOn {
			if known[needed] == nil {
				message := "repository " + quote(e.id) + " depends on " + quote(needed) + ", which is not selected"
				findings.failAt(e.place, "unknown-repository", message, "select that one too")
			}
		}
	}
}
