package tree

import (
	"flag"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/repo/git"
)

// TestMain makes the properties quick and repeatable; -rapid.checks and -rapid.seed override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"checks": "6", "steps": "15", "seed": "1", "nofailfile": "true"} {
		if err := flag.Set("rapid."+name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func TestWorkIsWhatGitWouldCommit(t *testing.T) {
	t.Parallel()
	paths := rapid.SampledFrom([]string{"a", "a.b", "a/a", "a/x.log", "a/d/e", "a-", "d/a", "d/d/x.log", "d"})
	contents := rapid.SampledFrom([]string{"one\n", "two\n", "dos\r\n", "mix\r\n\n", "\x00\r\n"})
	folders := rapid.SampledFrom([]string{".", "a", "d"})
	rapid.Check(t, func(rt *rapid.T) {
		r := gittest.New(t, "--object-format="+rapid.SampledFrom([]string{"sha1", "sha256"}).Draw(rt, "format"))
		repo := r.Open()
		try := func(args ...string) { _, _ = repo.Run(args...) } // a refusal is one more history
		makeRoom := func(name string) string {
			for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
				if info, err := os.Lstat(r.Path(dir)); err == nil && !info.IsDir() {
					r.Remove(dir)
				}
			}
			require.NoError(rt, os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
			if info, err := os.Lstat(r.Path(name)); err == nil && !info.Mode().IsRegular() {
				r.Remove(name)
			}
			return name
		}
		write := func(rt *rapid.T) { r.Write(makeRoom(paths.Draw(rt, "path")), contents.Draw(rt, "content")) }
		for range 4 {
			write(rt)
		}
		attributes := ""
		rt.Repeat(map[string]func(*rapid.T){
			"write":  write,
			"remove": func(rt *rapid.T) { r.Remove(makeRoom(paths.Draw(rt, "path"))) },
			"rename": func(rt *rapid.T) { _ = os.Rename(r.Path(paths.Draw(rt, "from")), r.Path(paths.Draw(rt, "to"))) },
			"chmod":  func(rt *rapid.T) { _ = os.Chmod(r.Path(paths.Draw(rt, "path")), 0o755) },
			"link": func(rt *rapid.T) {
				name := makeRoom(paths.Draw(rt, "path"))
				r.Remove(name)
				// No loops: git keeps, with a warning, the entries of a folder that has become one.
				target := rapid.SampledFrom([]string{"nowhere", ".", ignoreFile}).Draw(rt, "target")
				require.NoError(rt, os.Symlink(target, r.Path(name)))
			},
			"disguised edit": func(rt *rapid.T) {
				name := r.Path(paths.Draw(rt, "path"))
				if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
					disguisedEdit(rt, name)
				}
			},
			"ignore": func(rt *rapid.T) {
				r.Write(makeRoom(path.Join(folders.Draw(rt, "folder"), ignoreFile)),
					rapid.SampledFrom([]string{"", "*.log", "d/", "*", "!*.log", "a\n!a/a"}).Draw(rt, "rules"))
			},
			"attributes": func(rt *rapid.T) {
				r.Write(makeRoom(path.Join(folders.Draw(rt, "folder"), attributesFile)),
					rapid.SampledFrom([]string{"", "* text=auto", "* -text", "a* text=auto eol=crlf"}).Draw(rt, "rules"))
			},
			"stage": func(rt *rapid.T) {
				command := rapid.SampledFrom([]string{"add --force", "rm --cached -r -f", "restore", "update-index --assume-unchanged"})
				try(append(strings.Fields(command.Draw(rt, "command")), paths.Draw(rt, "path"))...)
			},
			"commit": func(*rapid.T) { try("add", "--all"); try("commit", "--message=next") },
			"history": func(rt *rapid.T) {
				try(strings.Fields(rapid.SampledFrom([]string{"stash -u", "stash pop", "reset --hard HEAD~", "reset HEAD~", "status"}).Draw(rt, "command"))...)
			},
			"": func(rt *rapid.T) {
				if now := attributeFiles(r); now != attributes {
					attributes = now
					restage(rt, r, repo)
				}
				if rapid.IntRange(0, 3).Draw(rt, "haste") < 3 {
					gittest.WaitOneTick()
				}
				snapshot := work(rt, r.Dir)
				if want := wouldCommit(rt, r.Dir); want != snapshot.Tree.ID().String() {
					changes := must(Diff(must(forestOf(t, r).Commit(want))(rt), snapshot.Tree))(rt)
					rt.Fatalf("from git's tree to the snapshot: %v\nindex:\n%s", changes, r.Git("ls-files", "--stage", "--eol"))
				}
				tracked := strings.Split(r.Git("ls-files", "-z"), "\x00")
				want := slices.DeleteFunc(pathsOf(rt, snapshot.Tree), func(p string) bool { return slices.Contains(tracked, p) })
				require.ElementsMatch(rt, want, snapshot.Untracked)
			},
		})
	})
}

func attributeFiles(r *gittest.Repo) string {
	var files []string
	for _, dir := range []string{".", "a", "d", "a/a", "a/d", "d/a", "d/d"} {
		files = append(files, r.Path(path.Join(dir, attributesFile)))
	}
	return git.DigestFiles(files)
}

// restage removes two things that make git's own answer depend on timing after a
// change of attributes: stat data, and attribute files that are only in the index.
func restage(t require.TestingT, r *gittest.Repo, repo *git.Repo) {
	entries := slices.DeleteFunc(strings.SplitAfter(r.Git("ls-files", "-z", "--stage"), "\x00"),
		func(entry string) bool { return strings.HasSuffix(entry, attributesFile+"\x00") })
	r.Remove(".git/index")
	cmd := repo.Command("update-index", "-z", "--index-info")
	cmd.Stdin = strings.NewReader(strings.Join(entries, ""))
	must(git.Output(cmd))(t)
}
