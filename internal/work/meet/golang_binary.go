package meet

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"claude-foundation/internal/host/observe"
	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/golang"
)

// goBinaryRole is this program's first argument when go test starts a test binary through it.
const goBinaryRole = "--internal-go-test"

// goBinary says what to do with the test binary of one package.
type goBinary struct {
	Unit string
	// Skip is true if it was built only to see that it builds.
	Skip   bool
	Record string
}

// writeBinaries tells [runGoBinary] about each package, by its folder, and gives the flag that makes go call it.
func (p *goPlan) writeBinaries() (flag string, err error) {
	binaries := map[string]goBinary{}
	for i, u := range p.units {
		if u.reuse == nil && u.Records() {
			u.record = filepath.Join(p.scratch, strconv.Itoa(i))
			if err := os.WriteFile(u.record, make([]byte, u.RecordSize()), 0o600); err != nil {
				return "", err
			}
		}
		binaries[u.Dir] = goBinary{u.name, u.reuse != nil, u.record}
	}
	self, err := os.Executable()
	path := filepath.Join(p.scratch, "binaries.json")
	if err != nil || strings.Contains(self+path, "'") {
		return "", errWhole
	}
	return fmt.Sprintf("-exec='%s' %s '%s'", self, goBinaryRole, path), writeJSON(path, binaries)
}

// runGoBinary becomes a test binary, as part of its unit.
func runGoBinary(binariesFile string, argv []string) int {
	var binaries map[string]goBinary
	text, err := os.ReadFile(binariesFile)
	if err == nil {
		err = json.Unmarshal(text, &binaries)
	}
	call := runner.Call{Path: argv[0], Args: argv[1:], Env: runner.ParseEnv(os.Environ())}
	binary, known := binaries[call.Env["PWD"]]
	switch {
	case err != nil || !known:
		return cannotRecord(cmp.Or(err, fmt.Errorf("go list did not name %s", call.Env["PWD"])))
	case binary.Skip:
		return 0
	case binary.Record != "":
		call.Env[golang.RecordVariable] = binary.Record
	}
	markUnit(binary.Unit)
	return become(call)
}

// markUnit makes this process, and those that it starts, part of a unit. With no name, it leaves its unit.
func markUnit(name string) {
	_, _ = os.Stat(observe.UnitMark + url.PathEscape(name)) // The observer sees the call. There is no such file.
}
