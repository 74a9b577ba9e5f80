package shell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/contracts"
)

// programs lists every program that the command calls, in order, each once.
func programs(c contracts.Command) []string {
	var names []string
	for _, call := range Calls(c, nil) {
		names = append(names, call.Args[0])
	}
	return contracts.Distinct(names)
}

func TestPrograms(t *testing.T) {
	for script, want := range map[string]string{
		`go test ./... | tee out && go vet`:                 "go tee",
		`echo "$(git rev-parse HEAD)" <(sort a)`:            "git sort",
		`sh -c 'bash -eo pipefail -c "node a.js"'`:          "sh bash node",
		`env -u X A=1 B=$HOME timeout -k 2 10 pytest`:       "env timeout pytest",
		`time exec ./run.sh`:                                "./run.sh",
		`check() { cargo test; }; check; cd a; true; [ a ]`: "cargo",
		`command -v jq || command 'my'\-tool`:               "my-tool",
		`eval "make all"; $RUNNER test`:                     "make",
		`find . | xargs -n 1 gofmt -l`:                      "find xargs gofmt",
		`bash script.sh -c other`:                           "bash",
		`go test "`:                                         "",
	} {
		assert.Equal(t, want, strings.Join(programs(contracts.Command{Shell: script}), " "), script)
	}
}

func TestArgvHasNoBuiltinsAndNoSyntax(t *testing.T) {
	assert.Equal(t, []string{"echo"}, programs(contracts.Command{Argv: []string{"echo", "$(go version)"}}))
	assert.Equal(t, []string{"sh", "go"}, programs(contracts.Command{Argv: []string{"sh", "-c", "go version"}}))
}

func TestWords(t *testing.T) {
	words := Words(contracts.Command{Shell: `CONF=a.ini ./lint --config=b.yml -v src/*.go "c d.txt" $X/e <in >out; sh -c 'cd web && cat f'; cat g`})
	assert.Subset(t, words, []string{"a.ini", "./lint", "b.yml", "src/*.go", "c d.txt", "in", "out", "f", "web/f", "g"})
	for _, unwanted := range []string{"-v", "/e", "web/g", ""} {
		assert.NotContains(t, words, unwanted)
	}
}

func TestCallsFollowFoldersAndVariables(t *testing.T) {
	calls := Calls(contracts.Command{Shell: `(cd web && npm test); "${CC}" $UNSET; ${CC:+other}`}, map[string]string{"CC": "clang"})
	assert.Equal(t, []Call{{"web", []string{"npm", "test"}}, {".", []string{"clang", ""}}}, calls)
}

func TestExpandTouchesOnlyKnownNames(t *testing.T) {
	assert.Equal(t, "80 80x $PORTS $HOME $$ ${PORT", Expand("$PORT ${PORT}x $PORTS $HOME $$ ${PORT", map[string]string{"PORT": "80"}))
}

func FuzzRead(f *testing.F) {
	f.Add(`env A=1 sh -ec 'cd a; eval "b $(c)"' | timeout 1 d\ e`)
	f.Fuzz(func(t *testing.T, script string) {
		command := contracts.Command{Shell: script}
		assert.NotContains(t, programs(command), "")
		assert.NotContains(t, Words(command), "")
	})
}
