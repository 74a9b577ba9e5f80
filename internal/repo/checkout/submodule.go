package checkout

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

// submodule is a submodule's content, and the repository that has it.
type submodule struct {
	source *git.Repo // nil if it is to stay empty
	tree   *tree.Tree
	commit string
}

// declaration is what .gitmodules and the user's settings say of a submodule.
type declaration struct {
	name, url string
	// isUsersURL is false of an address that only the tree gives.
	isUsersURL bool
	isOptedOut bool
}

// SkipsSubmodules reports whether the user's settings keep some submodule from being fetched.
func SkipsSubmodules(repo *git.Repo) bool {
	settings, _ := repo.Settings() // Open has reported a configuration that git cannot read
	return slices.ContainsFunc(settings, func(s git.Setting) bool {
		return strings.HasPrefix(s.Key, "submodule.") && strings.HasSuffix(s.Key, ".update") && s.Value == "none"
	})
}

func (r *repository) updateSubmodules(ctx context.Context, known writeLog) error {
	for i := range r.index.count() {
		if r.index.modeAt(i) != filemode.Submodule {
			continue
		}
		name := string(r.index.pathAt(i))
		if err := r.updateSubmodule(ctx, name, known); err != nil {
			return fmt.Errorf("submodule %s: %w", name, err)
		}
	}
	return nil
}

func (r *repository) updateSubmodule(ctx context.Context, name string, known writeLog) error {
	found, err := r.findSubmodule(ctx, name)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	prefix := r.prefix + name + "/"
	if found.source == nil {
		return cmp.Or(removeAll(r.checkout.stateDirFor(prefix)), removeAll(r.path(name)), os.Mkdir(r.path(name), 0o777))
	}
	return r.checkout.newRepository(prefix, found.source, found.tree, found.commit).update(ctx, known)
}

// findSubmodule looks in the work tree, then in the clones that git keeps by name, and then downloads.
func (r *repository) findSubmodule(ctx context.Context, name string) (submodule, error) {
	wanted, _, err := r.want.Lookup(name)
	if err != nil {
		return submodule{}, err
	}
	commit := wanted.ID.String()
	if r.source.WorkTree != "" {
		nested, err := tree.OpenNested(filepath.Join(r.source.WorkTree, name))
		if err != nil {
			return submodule{}, err
		}
		if found, ok := submoduleIn(nested, wanted.ID); ok {
			return found, nil
		}
	}
	declared, err := r.declarationOf(ctx, name)
	if err != nil {
		return submodule{}, err
	}
	download := filepath.Join(r.source.Home(), "modules", fmt.Sprintf("%x", sha256.Sum256([]byte(declared.url)))[:16])
	for _, dir := range []string{
		filepath.Join(r.source.GitDir, "modules", declared.name),
		filepath.Join(r.source.CommonDir, "modules", declared.name),
		download,
	} {
		if found, ok := submoduleIn(openGitFolder(dir), wanted.ID); ok {
			return found, nil
		}
	}
	if declared.isOptedOut || declared.url == "" {
		if r.source.WorkTree != "" && disk.Has(filepath.Join(r.source.WorkTree, name, ".git")) {
			return submodule{}, problem.Errorf("its clone lacks %s", commit).WithNext("git -C %s fetch", name)
		}
		return submodule{}, nil
	}
	err = r.download(ctx, download, declared, commit)
	if found, ok := submoduleIn(openGitFolder(download), wanted.ID); ok {
		return found, nil
	}
	return submodule{}, problem.Errorf("cannot fetch %s: %w", commit, cmp.Or(err, os.ErrNotExist)).WithNext(
		"git submodule update --init, or to prove without it: git config submodule.%s.update none", declared.name)
}

// submoduleIn finds a submodule's content in a repository, which may be nil. It closes one that lacks it.
func submoduleIn(source *git.Repo, id tree.ID) (submodule, bool) {
	if source == nil {
		return submodule{}, false
	}
	trees := tree.NewLoader(source)
	if committed, err := trees.Commit(id.String()); err == nil {
		return submodule{source, committed, id.String()}, true
	}
	if source.WorkTree != "" {
		if edited, err := trees.AsSubmodule(); err == nil && edited.IsEditedAs(id) {
			return submodule{source, edited.Snapshot.Tree, edited.Head}, true
		}
	}
	_ = trees.Close()
	_ = source.Close()
	return submodule{}, false
}

// openGitFolder returns nil if dir is no git folder. It does not look for the folder's work tree, which may be gone.
func openGitFolder(dir string) *git.Repo {
	if !disk.Has(filepath.Join(dir, "HEAD")) {
		return nil
	}
	repo, _ := git.OpenGitFolder(dir) // One that git refuses is as good as none.
	return repo
}

func (r *repository) declarationOf(ctx context.Context, path string) (declaration, error) {
	declared := declaration{name: path}
	if file, _, _ := r.want.Lookup(".gitmodules"); !file.Mode.IsRegular() && file.Mode != filemode.Executable {
		return declared, nil
	}
	listing, err := r.git(ctx, r.indexPath(), "", "config", "--no-includes", "--file", ".gitmodules", "--list", "-z")
	var modules git.Settings
	for line := range strings.SplitSeq(listing, "\x00") {
		key, value, _ := strings.Cut(line, "\n")
		modules = append(modules, git.Setting{Key: key, Value: value})
		name, isPath := strings.CutSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if isPath && value == path && filepath.IsLocal(name) {
			declared.name = name
		}
	}
	section := "submodule." + declared.name
	declared.url = r.source.Config(section + ".url")
	declared.isUsersURL = declared.url != ""
	if !declared.isUsersURL {
		declared.url = resolveURL(r.remoteURL(), modules.Get(section+".url"))
	}
	declared.isOptedOut = cmp.Or(r.source.Config(section+".update"), modules.Get(section+".update")) == "none"
	return declared, err
}

func (r *repository) remoteURL() string {
	url := r.source.Config("remote.origin.url")
	if remotes := r.source.Remotes(); url == "" && len(remotes) > 0 {
		url = r.source.Config("remote." + remotes[0] + ".url")
	}
	return cmp.Or(url, r.source.WorkTree, r.source.GitDir)
}

// resolveURL resolves an address that starts with ./ or ../ against the superproject's, as git does.
func resolveURL(base, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	base = strings.TrimSuffix(base, "/") + "/"
	for {
		url = strings.TrimPrefix(url, "./")
		rest, goesUp := strings.CutPrefix(url, "../")
		if !goesUp || base == "" {
			return base + url
		}
		url = rest
		base = base[:strings.LastIndexAny(base[:len(base)-1], "/:")+1]
	}
}

// download fetches a submodule into a bare repository that has the user's settings for reaching servers.
func (r *repository) download(ctx context.Context, dir string, declared declaration, commit string) error {
	users, err := r.source.Settings()
	settings := append(formatSettings(r.source.ObjectFormat),
		git.Setting{Key: "core.bare", Value: "true"}, git.Setting{Key: "remote.origin.url", Value: declared.url})
	files := map[string]string{"HEAD": "ref: refs/heads/main\n", "config": configText(settings)}
	if err := cmp.Or(err, writeGitFolder(dir, files)); err != nil {
		return err
	}
	// Settings may hold tokens, so they are passed in variables and not stored.
	transport := slices.DeleteFunc(slices.Clone(users), func(s git.Setting) bool { return !isTransport(s.Key) })
	variables := []string{"GIT_DIR=" + dir, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(transport))}
	for i, s := range transport {
		variables = append(variables,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.Value))
	}
	if !declared.isUsersURL {
		variables = append(variables, "GIT_PROTOCOL_FROM_USER=0")
	}
	// A server may refuse a request for one commit.
	for _, refs := range []string{commit + ":refs/fetched/" + commit, "+refs/heads/*:refs/heads/*"} {
		cmd := r.source.Command("fetch", "--quiet", "--no-auto-maintenance", "origin", refs)
		cmd.Env = append(git.WithoutLocation(cmd.Env), variables...)
		if _, err = outputUntil(ctx, cmd); err == nil {
			break
		}
	}
	return err
}

func isTransport(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	sections := []string{"url", "http", "credential", "protocol", "ssh"}
	return slices.Contains(sections, section) || key == "core.sshcommand"
}
