package cargo

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"claude-foundation/providers/runner"
)

// Config is what Cargo's configuration says about the programs that this package stands in for.
type Config struct {
	// Targets are those to build for. With none, it is the host.
	Targets []string
	Rustdoc string
	// runners has the project's own, by target or by cfg(...) expression.
	runners map[string][]string
	env     runner.Env
}

type configFile struct {
	Build struct {
		// Target, like Runner, is a string or a list of them.
		Target  any
		Rustdoc string
	}
	Target map[string]struct{ Runner any }
}

// ReadConfig follows Cargo's order: options, variables, the files from dir upwards, and the user's file.
func ReadConfig(call Call, dir string, env runner.Env) Config {
	c := Config{Targets: call.values("--target"), Rustdoc: cmp.Or(env["RUSTDOC"], env["CARGO_BUILD_RUSTDOC"]), env: env}
	c.runners = map[string][]string{}
	if len(c.Targets) == 0 {
		c.Targets = strings.Fields(env["CARGO_BUILD_TARGET"])
	}
	for _, option := range slices.Backward(call.values("--config")) {
		if !c.addFile(option) {
			c.add([]byte(option), dir)
		}
	}
	for ; ; dir = filepath.Dir(dir) {
		c.addFolder(filepath.Join(dir, ".cargo"))
		if dir == filepath.Dir(dir) {
			break
		}
	}
	c.addFolder(cmp.Or(env["CARGO_HOME"], filepath.Join(env["HOME"], ".cargo")))
	return c
}

func (c *Config) addFolder(folder string) {
	if !c.addFile(filepath.Join(folder, "config")) {
		c.addFile(filepath.Join(folder, "config.toml"))
	}
}

func (c *Config) addFile(path string) (found bool) {
	text, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	path, _ = filepath.Abs(path)
	c.add(text, filepath.Dir(filepath.Dir(path)))
	return true
}

// add fills in what no earlier source has set. A relative path of a program is relative to base.
func (c *Config) add(text []byte, base string) {
	var file configFile
	_ = toml.Unmarshal(text, &file) // cargo reports a broken file itself
	if len(c.Targets) == 0 {
		c.Targets = wordsOf(file.Build.Target)
	}
	c.Rustdoc = cmp.Or(c.Rustdoc, programIn(base, file.Build.Rustdoc))
	for name, target := range file.Target {
		if words := wordsOf(target.Runner); len(words) > 0 && c.runners[name] == nil {
			words[0] = programIn(base, words[0])
			c.runners[name] = words
		}
	}
}

func programIn(base, program string) string {
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return filepath.Join(base, program)
	}
	return program
}

func wordsOf(value any) (words []string) {
	if text, is := value.(string); is {
		return strings.Fields(text)
	}
	list, _ := value.([]any)
	for _, item := range list {
		word, _ := item.(string)
		words = append(words, word)
	}
	return words
}

// RunnerVariable names the program that Cargo runs a target's binaries with.
func RunnerVariable(target string) string {
	target = strings.TrimSuffix(filepath.Base(target), ".json")
	return "CARGO_TARGET_" + strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToUpper(target)) + "_RUNNER"
}

// Runner is the project's own runner for a target, if it has one. Cfg gives the
// lines of rustc --print cfg, and is called only if they matter.
func (c Config) Runner(target, dir string, cfg func() []string) []string {
	if words := strings.Fields(c.env[RunnerVariable(target)]); len(words) > 0 {
		words[0] = programIn(dir, words[0])
		return words
	}
	if words := c.runners[strings.TrimSuffix(filepath.Base(target), ".json")]; words != nil {
		return words
	}
	for _, name := range slices.Sorted(maps.Keys(c.runners)) {
		if strings.HasPrefix(name, "cfg(") && holds(name, cfg()) {
			return c.runners[name]
		}
	}
	return nil
}

// holds evaluates an expression such as cfg(all(unix, target_os = "linux")).
func holds(expression string, facts []string) bool {
	operator, inside, isCall := strings.Cut(strings.ReplaceAll(expression, " ", ""), "(")
	if !isCall {
		return operator == "true" || slices.Contains(facts, operator)
	}
	operands := splitOperands(strings.TrimSuffix(inside, ")"))
	held := 0
	for _, operand := range operands {
		if holds(operand, facts) {
			held++
		}
	}
	switch operator {
	case "not":
		return held == 0
	case "any":
		return held > 0
	}
	return held == len(operands)
}

func splitOperands(list string) (operands []string) {
	depth, start := 0, 0
	for i, letter := range list + "," {
		switch {
		case letter == '(':
			depth++
		case letter == ')':
			depth--
		case letter == ',' && depth == 0 && i > start:
			operands = append(operands, list[start:i])
			start = i + 1
		}
	}
	return operands
}

// HostOf finds the host's target among the lines of rustc -vV.
func HostOf(lines []string) string {
	for _, line := range lines {
		if host, is := strings.CutPrefix(line, "host: "); is {
			return host
		}
	}
	return ""
}
