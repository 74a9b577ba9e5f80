package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"mvdan.cc/sh/v3/syntax"
)

// TestScript runs testdata/script, whose README describes the commands.
func TestScript(t *testing.T) { runScripts(t, "script") }

func runScripts(t *testing.T, folder string, more ...string) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(projectRoot, "testdata", folder),
		RequireExplicitExec: true,
		Condition:           condition,
		Setup: func(env *testscript.Env) error {
			variables, err := userEnvironment(filepath.Join(env.WorkDir, "home"))
			env.Vars = append(append(env.Vars, variables...), more...)
			return err
		},
		Cmds: scriptCommands,
	})
}

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

var scriptCommands = map[string]scriptCommand{
	"cf":      notNegated(toolCommand),
	"commit":  notNegated(commitCommand),
	"json":    jsonCommand,
	"replace": notNegated(replaceCommand),
	"repo":    notNegated(repoCommand),
	"runs":    notNegated(runsCommand),
	"serve":   notNegated(serveCommand),
	"sh":      shellCommand,
}

// notNegated refuses a "!" that the command would ignore.
func notNegated(command scriptCommand) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts, false, args)
	}
}

// The default project has one claim, shown by a suite that fails if app.txt says "broken".
var defaultProject = map[string]string{
	"evidence.yaml":  "version: 2\nclaims:\n  - id: works\n    scenario: The app works\n    impact: medium\n    capabilities: [test]\n",
	"execution.yaml": "version: 1\nproviders:\n  unit:\n    capability: test\n    command: sh suite.sh\n    minimum: 1\n",
	"suite.sh":       "echo run >>\"$HOME/runs\"\necho 1..1\nif grep -q broken app.txt; then echo 'not ok 1 - app works'; exit 1; fi\necho 'ok 1 - app works'\n",
	"app.txt":        "sound\n",
}

func repoCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "init", "-q"))
	for _, arg := range args {
		switch arg {
		case "default":
			for name, content := range defaultProject {
				if _, err := os.Stat(ts.MkAbs(name)); err != nil {
					ts.Check(os.WriteFile(ts.MkAbs(name), []byte(content), 0o644))
				}
			}
		case "committed":
			commitCommand(ts, false, nil)
		case "pushed":
			commitCommand(ts, false, nil)
			shellCommand(ts, false, []string{`git init -q --bare "$WORK/remote.git" && git remote add origin "$WORK/remote.git" && git push -qu origin main`})
		default:
			ts.Fatalf("usage: repo [default] [committed|pushed]")
		}
	}
}

func commitCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Work", "-m", strings.Join(args, " ")))
}

func toolCommand(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 0 {
		ts.Fatalf("usage: cf EXIT-CODE ARGUMENT...")
	}
	exit := 0
	err := ts.Exec(binary, args[1:]...)
	if ended, ran := errors.AsType[*exec.ExitError](err); ran {
		exit = ended.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(exit) != args[0] {
		ts.Fatalf("exit code %d, want %s", exit, args[0])
	}
}

func shellCommand(ts *testscript.TestScript, negated bool, args []string) {
	line := strings.Join(args, " ")
	ts.Check(checkShellLine(line))
	err := ts.Exec("sh", "-ec", line)
	if !negated {
		ts.Check(err)
		return
	}
	const cannotRun, notFound = 126, 127
	ended, ran := errors.AsType[*exec.ExitError](err)
	if !ran || ended.ExitCode() == cannotRun || ended.ExitCode() == notFound {
		ts.Fatalf("want a command that runs and fails, but the shell ended with %v", err)
	}
}

// checkShellLine refuses a line that is no shell, and one with a check whose failure "sh -e" would pass over.
func checkShellLine(line string) error {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return err
	}
	if len(parsed.Stmts) == 0 {
		return errors.New("usage: sh 'SCRIPT'")
	}
	for _, statement := range parsed.Stmts[:len(parsed.Stmts)-1] {
		list, isList := statement.Cmd.(*syntax.BinaryCmd)
		if statement.Negated || isList && list.Op == syntax.AndStmt && !statement.Background {
			return fmt.Errorf("%s: the shell goes on if this fails; join it to the rest with &&", statement.Pos())
		}
	}
	return nil
}

// absent is how a script spells a null, or a key that its object lacks.
const absent = "<nil>"

func jsonCommand(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 0 {
		ts.Fatalf("usage: json PATH=VALUE...")
	}
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	for _, arg := range args {
		path, want, hasValue := strings.Cut(arg, "=")
		if !hasValue {
			ts.Fatalf("usage: json PATH=VALUE...")
		}
		got, err := valueAt(document, path)
		if err != nil {
			ts.Fatalf("%s: %v", path, err)
		}
		if (got == want) == negated || got == absent && want != absent {
			ts.Fatalf("%s is %s", path, got)
		}
	}
}

// valueAt prints the value at a path. Only the last step may be absent, and only from an object.
func valueAt(value any, path string) (string, error) {
	if path == "" {
		return fmt.Sprint(value), nil
	}
	step, rest, _ := strings.Cut(path, ".")
	switch parent := value.(type) {
	case map[string]any:
		return valueAt(parent[step], rest)
	case []any:
		index, err := strconv.Atoi(step)
		switch {
		case err == nil && index >= 0 && index < len(parent):
			return valueAt(parent[index], rest)
		case step == "length":
			return valueAt(len(parent), rest)
		case step == "*" && len(parent) > 0:
			return valuesAt(parent, rest)
		}
	}
	return "", fmt.Errorf("there is no %q in %v", step, value)
}

func valuesAt(items []any, path string) (string, error) {
	var values []string
	for _, item := range items {
		value, err := valueAt(item, path)
		if err != nil {
			return "", err
		}
		values = append(values, value)
	}
	return strings.Join(slices.Compact(values), ","), nil
}

func serveCommand(ts *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs("."))))
	ts.Defer(server.Close)
	ts.Setenv("SERVED_PORT", strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port))
}

func runsCommand(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: runs N")
	}
	log := filepath.Join(ts.Getenv("HOME"), "runs")
	content, _ := os.ReadFile(log)
	_ = os.Remove(log)
	if got := strings.Count(string(content), "\n"); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d runs, want %s:\n%s", got, args[0], content)
	}
}

func replaceCommand(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 3 || args[1] == "" || !strings.Contains(ts.ReadFile(args[0]), args[1]) {
		ts.Fatalf("usage: replace FILE OLD NEW, where FILE holds OLD")
	}
	edited := strings.Replace(ts.ReadFile(args[0]), args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(edited), 0o644))
}

func condition(name string) (bool, error) {
	if name != "configured-hooks" {
		return false, fmt.Errorf("there is no condition %q", name)
	}
	usage, _ := exec.Command("git", "hook", "-h").CombinedOutput()
	return strings.Contains(string(usage), "git hook list"), nil
}
