package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"

	"claude-foundation/contracts"
	"claude-foundation/internal/cli"
)

type example struct{ info, text string }

func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob(filepath.Join(projectRoot, "docs", "*.md"))
	require.NoError(t, err)
	texts := map[string]string{}
	for _, name := range append(names, filepath.Join(projectRoot, "README.md")) {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		texts[name] = string(text)
	}
	return texts
}

func examplesIn(page string) []example {
	var found []example
	for _, match := range regexp.MustCompile("(?ms)^```([^\n]+)\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		found = append(found, example{match[1], match[2]})
	}
	return found
}

const newcomersProject = `
git init -q --bare remote.git && git init -q greet && cd greet
printf 'module greet\n\ngo 1.22\n' >go.mod
printf 'package greet\n\nfunc Hello(name string) string { return "Hello, " + name }\n' >greet.go
printf 'package greet\n\nimport "testing"\n\nfunc TestHello(t *testing.T) {\n\tif Hello("you") != "Hello, you" {\n\t\tt.Fail()\n\t}\n}\n' >greet_test.go
git add -A && git commit -qm Greet && git remote add origin ../remote.git && git push -qu origin main
`

// A console block is run, and must print the lines that it shows, where "…" stands for any text.
func TestWalkthroughsRunAsWritten(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"README.md", "docs/getting-started.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			top := t.TempDir()
			env, err := userEnvironment(filepath.Join(top, "home"))
			require.NoError(t, err)
			shell := func(dir, script string) (string, error) {
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir, cmd.Env = dir, env
				out, err := cmd.CombinedOutput()
				return string(out), err
			}
			out, err := shell(top, newcomersProject)
			require.NoError(t, err, out)

			project, steps := filepath.Join(top, "greet"), 0
			for _, e := range examplesIn(pages(t)[filepath.Join(projectRoot, page)]) {
				if _, name, isFile := strings.Cut(e.info, " file="); isFile {
					require.NoError(t, os.WriteFile(filepath.Join(project, name), []byte(e.text), 0o644))
				}
				if e.info != "console" {
					continue
				}
				for _, step := range strings.Split("\n"+e.text, "\n$ ")[1:] {
					command, shown, _ := strings.Cut(step, "\n")
					out, err := shell(project, command)
					require.Equal(t, strings.Contains(shown, "blocked"), err != nil, "%s\n%s", command, out)
					for line := range strings.Lines(shown) {
						require.Regexp(t, strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "…", ".*"), out, command)
					}
					steps++
				}
			}
			assert.Greater(t, steps, 4)
		})
	}
}

func TestEveryCommandInTheManualParses(t *testing.T) {
	checked := 0
	for name, page := range pages(t) {
		for _, e := range examplesIn(page) {
			if e.info != "sh" {
				continue
			}
			script, err := syntax.NewParser().Parse(strings.NewReader(e.text), name)
			require.NoError(t, err)
			syntax.Walk(script, func(node syntax.Node) bool {
				if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 0 && call.Args[0].Lit() == "claude-foundation" {
					assert.NoError(t, parseCall(call.Args[1:]), "%s:\n%s", name, e.text)
					checked++
				}
				return true
			})
		}
	}
	assert.Greater(t, checked, 20)
}

func parseCall(words []*syntax.Word) error {
	args := make([]string, len(words))
	for i, word := range words {
		if args[i] = word.Lit(); args[i] == "" {
			args[i] = "quoted"
		}
	}
	root := cli.New()
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

// An example whose first line names a contract file must load as that file.
func TestEveryContractInTheManualLoads(t *testing.T) {
	checked := 0
	for name, page := range pages(t) {
		for _, e := range examplesIn(page) {
			for _, file := range []string{contracts.EvidenceFile, contracts.ExecutionFile} {
				heading, body, _ := strings.Cut(e.text, "\n")
				if !strings.HasPrefix(heading, "# "+file) {
					continue
				}
				if strings.HasPrefix(body, "  ") {
					body = "providers:\n" + body
				}
				_, findings := contracts.Load(fstest.MapFS{file: {Data: []byte(body)}}, ".", "", nil)
				for _, f := range findings.At(contracts.Error) {
					t.Errorf("%s: %s\n%s", name, f.Message, e.text)
				}
				checked++
			}
		}
	}
	assert.Greater(t, checked, 8)
}

// A release has the manual without the source, so a link must stay within what .ci/dist copies.
func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	for name, page := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			file := name
			if link[1] != "" {
				file = filepath.Join(filepath.Dir(name), link[1])
			}
			shipped, err := filepath.Rel(projectRoot, file)
			require.NoError(t, err)
			assert.Regexp(t, `^(LICENSE$|README\.md$|docs/)`, filepath.ToSlash(shipped), name)
			target, err := os.ReadFile(file)
			if assert.NoError(t, err, name) && link[2] != "" {
				assert.Contains(t, anchorsIn(string(target)), link[2], name)
			}
		}
	}
}

// anchorsIn spells a page's headings as GitHub does in links.
func anchorsIn(page string) []string {
	var anchors []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
