package contracts

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// repositoryEntry defines a repository if it has a path, and else selects one.
type repositoryEntry struct {
	id, path, mode string
	outside        bool
	dependsOn      []string
	place          Place
}

var repositoriesKeys = sync.OnceValue(func() *table[[]repositoryEntry] {
	type e = repositoryEntry
	entry := either(name(), func(id string) e { return e{id: id} }, record("a repository",
		key("id", name(), func(e *e) *string { return &e.id },
			"The name that claims and providers use.").mandatory(),
		key("path", text[string]().called("a path"), func(e *e) *string { return &e.path },
			"Its checkout, from the repository's root. Without it, the entry selects a repository defined elsewhere."),
		key("mode", oneOf("write", "read"), func(e *e) *string { return &e.mode },
			"Whether providers may change it. Default `write`."),
		key("allowOutsideRoot", boolean(), func(e *e) *bool { return &e.outside },
			"Needed for a path that leaves the repository."),
		key("dependsOn", setOf(name()), func(e *e) *[]string { return &e.dependsOn },
			"Repositories that a packet must select with it."),
		note[e]("type", oneOf("git", "submodule", "external"),
			"Written by Change Loop; not used."),
	))
	return &table[[]e]{noun: RepositoriesFile, fields: []field[[]e]{
		note[[]e]("version", integer(1, 1),
			"The format's version, 1."),
		key("repositories", listOf(then(entry, checkRepository)), func(all *[]e) *[]e { return all },
			"At the root or in `openspec/`, the other checkouts. In a packet, those that the change uses."),
	}}
})

func checkRepository(r *reader, n *yaml.Node, e *repositoryEntry) {
	e.place = r.place(n)
	if e.path == "" {
		return
	}
	e.path = path.Clean(e.path)
	switch at := keyOr(n, "path"); {
	case path.IsAbs(e.path) || strings.ContainsAny(e.path, `\:`):
		r.fail(at, "invalid-value", quote(e.path)+" is not a relative path",
			`write it from the repository's root, with "/", as in ../client`)
	case e.id == RootRepository && e.path != ".":
		r.fail(at, "invalid-value", `"root" is this repository`, "give the other one another id")
	case !e.outside && !fs.ValidPath(e.path):
		r.fail(at, "invalid-value", quote(e.path)+" is outside the repository",
			`add "allowOutsideRoot: true" if that is meant`)
	}
}
