// Package e2e tests the built binary against real git, as its users meet it.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const projectRoot = "../../.."

// binary is the tool, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "e2e-bin-")
	if err == nil {
		err = build(dir)
	}
	if err == nil {
		m.Run()
	}
	_ = os.RemoveAll(dir)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func build(dir string) error {
	binary = filepath.Join(dir, "claude-foundation")
	cmd := exec.Command("go", "build", "-o", binary, "./cmd/claude-foundation")
	cmd.Dir = projectRoot
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the tool: %w\n%s", err, out)
	}
	// Some tests run it as another user.
	return os.Chmod(dir, 0o755)
}

// userEnvironment is that of a user whose home is dir, with the tool on PATH.
func userEnvironment(home string) ([]string, error) {
	caches, err := goCaches()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(home, 0o755); err != nil {
		return nil, err
	}
	config := "[user]\n\tname = author\n\temail = author@example.com\n[init]\n\tdefaultBranch = main\n[protocol \"file\"]\n\tallow = always\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n"
	var handedOn []string
	for _, name := range []string{"FOUNDATION_NODE_MODULES", "GIT_DEFAULT_REF_FORMAT", "CGO_ENABLED"} {
		if value, set := os.LookupEnv(name); set {
			handedOn = append(handedOn, name+"="+value)
		}
	}
	return append(handedOn,
		"HOME="+home,
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GOCACHE="+caches[0],
		"GOMODCACHE="+caches[1],
		"GOTOOLCHAIN=local",
	), os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o644)
}

// goCaches are shared with the tests' own build, which keeps a real `go test` quick.
var goCaches = sync.OnceValues(func() ([]string, error) {
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	return strings.Split(string(out), "\n"), err
})
