//go:build linux && (amd64 || arm64)

package observe

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

type traced struct {
	Trace
	Hindered string
}

// printTrace traces a command in the working folder, with "../tree" as the work tree.
func printTrace(argv []string) {
	root := value(os.Getwd())
	output := os.Stdout
	os.Stdout = os.Stderr
	o := Start(Options{Root: root, WorkTree: filepath.Join(root, "../tree")})
	_, _, err := watch(context.Background(), o, value(exec.LookPath(argv[0])), argv)
	must(err)
	trace, hindered := o.Finish()
	if trace != nil {
		must(json.NewEncoder(output).Encode(traced{*trace, hindered}))
	}
}

func (p project) traced(argv ...string) (t traced) {
	p.Helper()
	cmd := p.command(append([]string{tool, "trace"}, argv...)...)
	var log strings.Builder
	cmd.Stderr = &log
	output, err := cmd.Output()
	require.NoError(p, err, log.String())
	require.NoError(p, json.Unmarshal(output, &t), log.String())
	return t
}

func (p project) traceShell(script string) Trace { return p.traced("sh", "-c", script).Trace }

func (p project) traceAct(args ...string) Trace {
	return p.traced(append([]string{tool, "act"}, args...)...).Trace
}

// summary is a trace's paths, each after the initial of its list. It leaves
// out asking about the root, which shells do as they start.
func summary(t *Trace) string {
	var words []string
	for i, paths := range [][]string{t.Read, t.Asked, t.Named, t.Listed, t.Written, t.Strayed} {
		for _, name := range paths {
			words = append(words, "RANLWS"[i:i+1]+":"+name)
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "A:." }), " ")
}

func expectAsked(t *testing.T, file string, acts map[string][]string) {
	for name, act := range acts {
		assert.Contains(t, newProject(t).traceAct(act...).Asked, file, name)
	}
}

func TestEveryLookupIsTraced(t *testing.T) {
	t.Parallel()
	const cwd, a, attribute = unix.AT_FDCWD, "src/a.txt", "user.note"
	expectAsked(t, a, map[string][]string{
		"O_PATH":                    callArgs(unix.SYS_OPENAT, cwd, a, unix.O_PATH),
		"newfstatat":                callArgs(unix.SYS_NEWFSTATAT, "<src", "a.txt"),
		"newfstatat, AT_EMPTY_PATH": callArgs(unix.SYS_NEWFSTATAT, "<src", "a.txt", 0, unix.AT_EMPTY_PATH),
		"statx":                     callArgs(unix.SYS_STATX, cwd, a),
		"statfs":                    callArgs(unix.SYS_STATFS, a),
		"faccessat":                 callArgs(unix.SYS_FACCESSAT, cwd, a),
		"faccessat2":                callArgs(unix.SYS_FACCESSAT2, cwd, a),
		"readlinkat":                callArgs(unix.SYS_READLINKAT, cwd, a),
		"chdir":                     callArgs(unix.SYS_CHDIR, a),
		"getxattr":                  callArgs(unix.SYS_GETXATTR, a, attribute),
		"lgetxattr":                 callArgs(unix.SYS_LGETXATTR, a, attribute),
		"getxattrat":                callArgs(unix.SYS_GETXATTRAT, cwd, a),
		"listxattr":                 callArgs(unix.SYS_LISTXATTR, a),
		"llistxattr":                callArgs(unix.SYS_LLISTXATTR, a),
		"listxattrat":               callArgs(unix.SYS_LISTXATTRAT, cwd, a),
		"file_getattr":              callArgs(unix.SYS_FILE_GETATTR, cwd, a),
		"name_to_handle_at":         callArgs(unix.SYS_NAME_TO_HANDLE_AT, cwd, a),
		"inotify_add_watch":         callArgs(unix.SYS_INOTIFY_ADD_WATCH, -1, a),
		"mkdirat":                   callArgs(unix.SYS_MKDIRAT, cwd, a),
	})
	assert.Equal(t, []string{a}, newProject(t).traceAct("openat2").Written)
}

func TestWhatAScriptDependsOn(t *testing.T) {
	for _, c := range []struct{ script, want string }{
		{`cat src/a.txt absent`, "R:absent R:src/a.txt"},
		{`test -e src/absent/deep; test -r src/a.txt`, "A:src/a.txt A:src/absent/deep"},
		{`exec 5<src`, "R:src"},
		{`echo src/*`, "A:src L:src"},
		{`cd src; cat ../tmp/scratch`, "R:tmp/scratch A:src"},
		{`cat absent/../src/a.txt`, "R:src/a.txt A:absent"},
		{`cat link/a.txt`, "R:link R:src/a.txt"},
		{`cat deep/../a.txt`, "R:deep R:src/a.txt A:src/empty"},
		{`test -L link`, "A:link"},
		{`cat loop`, "R:loop"},
		{`cat "$HOME/inward/a.txt"`, "R:src/a.txt"},
		{`cat /proc/self/cwd/src/a.txt "/proc/$$/root$PWD/src/b.txt"`, "R:src/a.txt R:src/b.txt"},
		{`exec 5<src; cat /dev/fd/5/a.txt`, "R:src R:src/a.txt"},
		{`./script`, "R:interpreter R:script"},
		{`echo >>src/a.txt; echo >new; rm -f absent`, "A:absent W:new W:src/a.txt"},
		{`rmdir src`, "L:src W:src"},
		{`link src/a.txt "$HOME/a"`, "R:src/a.txt"},
		{`mv -T tmp "$HOME/moved"`, "R:tmp R:tmp/scratch L:tmp W:tmp W:tmp/scratch"},
		// What was no link a moment ago may be one now.
		{`cat "$HOME/l/a.txt"; ln -sT "$PWD/src" "$HOME/l"; cat "$HOME/l/b.txt"`, "R:src/b.txt"},
		{`cat "$HOME/d/l"; mkdir "$HOME/e"; ln -sT "$PWD/x" "$HOME/e/l"; mv "$HOME/e" "$HOME/d"; cat "$HOME/d/l"`, "R:x"},
		{`cat "$HOME/tree/mine" "$HOME/tree/absent"; ls "$HOME/tree"; test -e "$HOME/tree/other"`, "S:mine"},
	} {
		t.Run(c.script, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.file("script", "#!./interpreter\n")
			p.file("interpreter", "#!/bin/true\n")
			p.file("../tree/mine", "")
			p.file("../tree/other", "")
			for link, target := range map[string]string{
				"link": "src", "deep": "src/empty", "loop": "loop", "../inward": p.root + "/src",
			} {
				must(os.Symlink(target, filepath.Join(p.root, link)))
			}
			trace := p.traceShell(c.script)
			assert.Equal(t, c.want, summary(&trace))
			assert.Empty(t, trace.Incomplete)
		})
	}
}

func TestALoaderInTheRootIsRead(t *testing.T) {
	binary := value(os.ReadFile("/bin/true"))
	loader := readProgram(strings.NewReader(string(binary))).interpreter
	if loader == "" {
		t.Skip("true is linked statically")
	}
	p := newProject(t)
	ours := strings.Repeat("l", len(loader))
	p.file(ours, string(value(os.ReadFile(loader))))
	p.file("true", strings.Replace(string(binary), loader, ours, 1))
	assert.Equal(t, []string{ours, "true"}, p.traced("./true").Read)
}

func TestReadingGitsDataMakesATraceIncomplete(t *testing.T) {
	t.Parallel()
	plain, linked := newProject(t), newProject(t)
	plain.file(".git/HEAD", "")
	linked.file(".git", "gitdir: ../main/worktrees/one\n")
	linked.file("../main/worktrees/one/commondir", "../..\n")
	assert.Empty(t, plain.traceShell("ls -a . .git; test -d .git").Incomplete)
	assert.Contains(t, plain.traceShell("cat .git/HEAD").Incomplete, "git's data (HEAD)")
	assert.Empty(t, linked.traceShell("cat .git .git/HEAD; test -d ../main/worktrees/one").Incomplete)
	assert.Contains(t, linked.traceShell("cat ../main/worktrees/one/HEAD").Incomplete, "git's data")
	assert.Contains(t, linked.traceShell("cat ../main/packed-refs").Incomplete, "git's data")
}

func TestBlindSpotsMakeATraceIncomplete(t *testing.T) {
	t.Parallel()
	for _, act := range [][]string{
		{"undumpable"}, callArgs(unix.SYS_CHROOT, "absent"), callArgs(unix.SYS_IO_URING_SETUP, 256), callArgs(newestCall + 1),
	} {
		result := newProject(t).traced(append([]string{tool, "act"}, act...)...)
		assert.NotEmpty(t, result.Incomplete, act)
		assert.Empty(t, result.Hindered, act)
	}
}

func TestAFullTraceIsIncomplete(t *testing.T) {
	full := newTracer("/root", "")
	full.bytes = maxTraceBytes
	full.about(&call{}).note("/root/file", read)
	assert.Equal(t, &Trace{Incomplete: "it used too many files to keep track of"}, full.trace())
}

func TestGoBindsOnlyTheNamesOfFilesThatItCannotCompile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	if p.command("sh", "-c", "go env GOROOT").Run() != nil {
		t.Skip("Go is installed where an unprivileged user cannot run it")
	}
	files := map[string]string{
		"go.mod": "module example.com/sum\n\ngo 1.22\n", "README.md": "", "embedded.txt": "",
		"sum.go": "package sum\n\nimport _ \"embed\"\n\n//go:embed embedded.txt\nvar text string\n",
	}
	for name, content := range files {
		p.file(name, content)
		must(os.Chtimes(filepath.Join(p.root, name), time.Time{}, time.Now().Add(-time.Hour))) // Go indexes no new file.
	}
	built := p.traced("go", "build", "-n", ".")
	assert.Contains(t, built.Named, "README.md")
	assert.NotContains(t, built.Named, "sum.go")
	assert.Contains(t, built.Read, "embedded.txt")
	assert.Contains(t, p.traceShell("go list -json=Name .; test -L README.md").Asked, "README.md")
}

func TestOnlyAServerOutsideTheRunCounts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	file, abstract := p.root+"/../socket", "@"+p.root
	tcp := listenOn(t, "tcp", "127.0.0.1:0").Addr().String()
	listenOn(t, "unix", file)
	listenOn(t, "unix", abstract)
	udp := value(net.ListenPacket("udp", "127.0.0.1:0"))
	defer udp.Close()
	assert.Equal(t, tcp, p.traceAct("dial", "tcp", tcp).Server)
	assert.Equal(t, udp.LocalAddr().String(), p.traceAct("send", "sendto", udp.LocalAddr().String()).Server)
	assert.Equal(t, "unix:"+filepath.Clean(file), p.traceAct("dial", "unix", file).Server)
	assert.Equal(t, "unix:"+abstract, p.traceAct("dial", "unix", abstract).Server)
	assert.Empty(t, p.traceAct("dial", "unix", "absent").Server)

	for address, network := range map[string]string{"127.0.0.1:0": "tcp", "own": "unix", abstract + "own": "unix"} {
		trace := p.traceAct("serve", network, address, "sh", "-c", `"$TOOL" act dial `+network+` "$0" && cat reached`)
		assert.Contains(t, trace.Read, "reached")
		assert.Empty(t, trace.Server+trace.Incomplete, address)
	}
	for _, rename := range []string{"ln", "mv"} {
		script := rename + ` "$0" "$0.new" && "$TOOL" act dial unix "$0.new" && cat reached`
		trace := p.traceAct("serve", "unix", rename, "sh", "-c", script)
		assert.Contains(t, trace.Read, "reached")
		assert.Empty(t, trace.Server, rename)
	}
}

func TestTableAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"0100007F:0050":                         "127.0.0.1:80",
		"00000000000000000000000000000000:1F90": "[::]:8080",
		"00000000000000000000000001000000:0001": "[::1]:1",
		"0000000000000000FFFF00000100007F:0001": "127.0.0.1:1",
	} {
		assert.Equal(t, want, parseTableAddress(text).String())
	}
}

func TestUnitsKeepTheirOrphans(t *testing.T) {
	t.Parallel()
	trace := newProject(t).traceShell(fmt.Sprintf(`
		cat before
		(test -e %[1]sa%%2Fb; echo >shared; (sleep 0.1; cat orphaned) &)
		test -e %[1]sc; cat shared
		test -e %[1]s; cat after`, UnitMark))
	require.Len(t, trace.Units, 2)
	assert.Equal(t, "R:orphaned W:shared", summary(trace.Units["a/b"]))
	assert.Equal(t, "R:shared", summary(trace.Units["c"]))
	assert.Equal(t, "R:after R:before", summary(trace.Outside))
	assert.Equal(t, "R:after R:before R:orphaned R:shared W:shared", summary(&trace))
}

func TestMarksForNamesThreadsAndChildren(t *testing.T) {
	t.Parallel()
	trace := newProject(t).traceShell(fmt.Sprintf(`
		test -e '%[1]s?names'; test -e found; cat opened
		test -e '%[1]s'; test -e asked
		test -e '%[1]sown?thread'; test -e by-thread; cat by-its-child
		test -e '%[1]s?return'; test -e after
		gate=$(mktemp -u); mkfifo $gate; cat $gate by-child &
		test -e "%[1]schild?child=$!"; echo >$gate; wait; rm $gate
		test -e "%[1]sstranger?child=$$"`, UnitMark))
	assert.Contains(t, trace.Outside.Named, "found")
	assert.Equal(t, []string{"by-its-child", "opened"}, trace.Outside.Read)
	assert.Subset(t, trace.Outside.Asked, []string{"after", "asked"})
	assert.Equal(t, []string{"by-thread"}, trace.Units["own"].Asked)
	assert.Equal(t, []string{"by-child"}, trace.Units["child"].Read)
	assert.Contains(t, trace.Units["stranger"].Incomplete, "could not be told from others")
}

func TestAServerInAnotherUnitCountsForItsClient(t *testing.T) {
	t.Parallel()
	client := `test -e ` + UnitMark + `client; "$TOOL" act dial tcp $0`
	trace := newProject(t).traceShell(`test -e ` + UnitMark + `server; "$TOOL" act serve tcp 127.0.0.1:0 sh -c '` + client + `'`)
	assert.Contains(t, trace.Units["client"].Server, "127.0.0.1:")
	assert.Empty(t, trace.Units["server"].Server)
	assert.Empty(t, trace.Server)
}

func TestHindrances(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	assert.Contains(t, p.traced(tool, "trace", "true").Hindered, "only one listener")
	seize := callArgs(unix.SYS_PTRACE, unix.PTRACE_SEIZE, -1, 0, unix.PTRACE_O_TRACESECCOMP)
	assert.Contains(t, p.traced(append([]string{tool, "act"}, seize...)...).Hindered, "seccomp filter")
	if os.Getuid() != 0 {
		return
	}
	// This program, outside the project, keeps its owner. It does nothing.
	setuid := filepath.Join(filepath.Dir(tool), "setuid")
	require.NoError(t, exec.Command("install", "-m", "4755", "/bin/true", setuid).Run())
	defer os.Remove(setuid)
	assert.Contains(t, p.traced(setuid).Hindered, "no privileges")
}

func TestASignalNeverMakesACallFailUnnoticed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	shell := p.traced("sh", "-c", `
		for i in $(seq 60); do
			/bin/true &
			for j in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do test -e src || test -e missed; done
		done; wait`)
	assert.NotContains(t, shell.Asked, "missed")
	assert.Empty(t, shell.Hindered)
	assert.Contains(t, p.traced(tool, "act", "alarms").Hindered, "a signal may have")
}
