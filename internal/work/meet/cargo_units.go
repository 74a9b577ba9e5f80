package meet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/cargo"
)

// Each test binary is a unit, and so are the doctests of each package. Cargo builds everything as usual, and
// what it reads for that binds no unit: a unit is bound to the content of the built files that it uses.

// cargoBuildUnit is the mark of Cargo and its compilers.
const cargoBuildUnit = "the cargo build"

// cargoUnits is what the units of one call of cargo test have in common.
type cargoUnits struct {
	// Call starts each unit's name. It is empty if another program calls cargo test.
	Call string
	// WhyWhole says why every unit must run, if it must.
	WhyWhole string
	// Inherited has a digest of each variable that Cargo was given. Any other is its own, or a build script's.
	Inherited []string
}

func newCargoUnits(call runner.Call, env runner.Env) cargoUnits {
	offer, isOffered := runner.ReadOffer(call.Env[runner.FolderVariable])
	units := cargoUnits{Call: "cargo " + shortDigest(offer.Root, append([]string{call.Dir}, call.Args...))}
	for _, variable := range env.List() {
		units.Inherited = append(units.Inherited, shortDigest("", []string{variable}))
	}
	switch {
	case !isOffered:
		units.WhyWhole = "its provider runs whole"
	case !isLogPipe(os.Stdout) || !isLogPipe(os.Stderr):
		units.WhyWhole = "the command may read what the tests print"
	case env["LLVM_PROFILE_FILE"] != "":
		units.WhyWhole = "coverage is measured"
	}
	return units
}

func isLogPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode() == os.ModeNamedPipe|runner.LogPipeMode
}

// shortDigest is the same for words that differ only in the checkout's path.
func shortDigest(root string, words []string) string {
	text := strings.Join(words, "\x00")
	if root != "" {
		text = strings.ReplaceAll(text, root, ".")
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
}

// end gives the last event of a binary's unit: Reused if it need not run, and otherwise Ran.
func (u cargoUnits) end(
	folder string, binary *cargo.Binary, program string, argv []string, env runner.Env,
) runner.Event {
	end := runner.Event{Kind: runner.Ran, Name: binary.Label(), MustRun: u.WhyWhole, ChecksBuilt: true}
	// A library, a program and a test may have one name. The files that are built from them do not.
	end.Unit = strings.Join([]string{u.Call, binary.Package, filepath.Base(program)}, " ")
	if u.WhyWhole != "" {
		return end
	}
	offer, _ := runner.ReadOffer(folder)
	if binary.Target != "" && !strings.HasPrefix(program, offer.Root+"/") {
		end.MustRun = "it is built outside the checkout"
		return end
	}
	own := slices.DeleteFunc(env.List(), func(variable string) bool {
		return slices.Contains(u.Inherited, shortDigest("", []string{variable}))
	})
	end.Note, _ = json.Marshal(shortDigest(offer.Root, slices.Concat(argv, own))) // A string always encodes.
	for _, known := range offer.Units {
		if known.Name != end.Unit {
			continue
		}
		for _, pass := range known.Passes {
			why := whyNotReused(pass, end, offer.Root)
			if why == "" {
				return runner.Event{Kind: runner.Reused, Unit: end.Unit, Name: end.Name, ID: pass.ID}
			}
			end.Why = cmp.Or(end.Why, why)
		}
	}
	return end
}

func whyNotReused(pass runner.Pass, end runner.Event, root string) string {
	if string(pass.Note) != string(end.Note) {
		return "Cargo starts it with other arguments or variables"
	}
	switch changed := pass.Built.Changed(root); {
	case changed == "":
		return ""
	case strings.HasSuffix(end.Unit, " "+path.Base(changed)):
		return "its binary changed"
	default:
		return changed + " changed"
	}
}
