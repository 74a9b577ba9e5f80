package packet

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"claude-foundation/contracts"
)

const dir = Folder + "/demo"

// tree takes pairs of name and content; names are within the packet unless they start with "openspec".
func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		name := pairs[i]
		if !strings.HasPrefix(name, "openspec") {
			name = dir + "/" + name
		}
		files[name] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

func load(t *testing.T, pairs ...string) *Packet {
	t.Helper()
	p, findings := Load(tree(pairs...), RefOf(dir), nil)
	require.Empty(t, findings)
	return p
}

func codes(findings contracts.Findings) (list []string) {
	for _, f := range findings {
		list = append(list, fmt.Sprintf("%s:%d", f.Code, f.Line))
	}
	return list
}

func TestListing(t *testing.T) {
	files := tree("tasks.md", "", Folder+"/README.md", "", Folder+"/.staged/tasks.md", "",
		ArchiveFolder+"/2026-01-31-old/tasks.md", "", ArchiveFolder+"/undated-change/tasks.md", "")
	active, err := Active(files)
	require.NoError(t, err)
	assert.Equal(t, []Ref{{ID: "demo", Dir: dir}}, active)
	archived, err := Archived(files)
	require.NoError(t, err)
	assert.Equal(t, []Ref{{"old", ArchiveFolder + "/2026-01-31-old", true}, {"undated-change", ArchiveFolder + "/undated-change", true}}, archived)
	assert.Equal(t, "2026-01-31-new", RefOf(Folder+"/2026-01-31-new").ID)

	none, err := Active(fstest.MapFS{})
	require.NoError(t, err)
	assert.Empty(t, none)
}

func TestValidID(t *testing.T) {
	require.NoError(t, ValidID("add-2fa"))
	require.ErrorContains(t, ValidID("Add Profile"), "add-profile")
	for _, id := range []string{"", "archive", "../x", "a/b", "-a", "ไทย", strings.Repeat("a", MaxID+1)} {
		assert.Error(t, ValidID(id), id)
	}
}

func TestTasks(t *testing.T) {
	type ids = []contracts.ClaimID
	for text, want := range map[string]Task{
		"- [x] **T001** Do it [claims:a, b] [kind:x] — verify: `go test ./...`": {ID: "T001", Title: "Do it", Done: true, Claims: ids{"a", "b"}, Verify: "go test ./..."},
		"* [X] t002: Do it - Verify: `make` [Claims:a] [repo:api].":             {ID: "T002", Title: "Do it", Done: true, Claims: ids{"a"}, Verify: "make", Repository: "api"},
		"1. [ ] 1.2 Plain OpenSpec":                                             {ID: "1.2", Title: "Plain OpenSpec"},
		"        + [] 404 page":                                                 {Title: "404 page"},
		"- [ ] T1 Route [paths:app/[tenant]/[[...x]]] [claims:a] [claims:b,a]":  {ID: "T1", Title: "Route", Claims: ids{"a", "b"}},
		"- [ ] T1 Wrapped\nover lines\n  [claims:a]\n\n  - **verify:** `make`":  {ID: "T1", Title: "Wrapped over lines", Claims: ids{"a"}, Verify: "make"},
		"- [ ] T1 Mine\n\nNot mine [claims:a]":                                  {ID: "T1", Title: "Mine"},
		"- [ ] T1 X <!-- [claims:a] --> — verify: `existing`":                   {ID: "T1", Title: "X"},
		"- [ ] T1 X — verify: `grep '[claims:a]  x' f && npm run verify:all`":   {ID: "T1", Title: "X", Verify: "grep '[claims:a]  x' f && npm run verify:all"},
		"- [ ] T1 X — verify: `` echo `date` ``":                                {ID: "T1", Title: "X", Verify: "echo `date`"},
		"- [ ] T1 X — verify: `rm -r out` is refused [claims:a]":                {ID: "T1", Title: "X", Claims: ids{"a"}, VerifyProse: "`rm -r out` is refused"},
		"- [ ] T1 X — verify: `rm -r out`\n  is refused":                        {ID: "T1", Title: "X", VerifyProse: "`rm -r out` is refused"},
		"- [ ] T1 X — verify: by eye":                                           {ID: "T1", Title: "X", VerifyProse: "by eye"},
	} {
		tasks := load(t, "tasks.md", "# Tasks\n\n"+text).Tasks
		require.Len(t, tasks, 1, text)
		assert.Equal(t, contracts.Place{Path: dir + "/tasks.md", Line: 3}, tasks[0].Place)
		tasks[0].Place, tasks[0].Mark = contracts.Place{}, ""
		assert.Equal(t, want, tasks[0], text)
	}
	for _, text := range []string{"```\n- [x] T1\n```", "<!--\n- [x] T1\n-->", "- [x](link)", "- [x][label]", "- [12] a source", "- item\n  ~~~\n  - [x] T1\n  ~~~"} {
		assert.Empty(t, load(t, "tasks.md", text).Tasks, text)
	}
}

func TestProposal(t *testing.T) {
	for text, want := range map[string]struct {
		proposal bool
		open     int
	}{
		"":                         {true, 0},
		"- [ ] a\n- [o] b":         {false, 2},
		"- [ ] a\n- [ ] b":         {true, 2},
		"- [ ] a\n      - [x] b":   {false, 1},
		"- [ ] a\n- [~] under way": {false, 2},
		"- [ ] a\n- [✔️] b":        {false, 2},
	} {
		p := load(t, "tasks.md", text)
		assert.Equal(t, want.proposal, p.Proposal(), text)
		assert.Len(t, p.Open(), want.open, text)
	}
	unreadable, _ := Load(tree("tasks.md", "caf\xe9"), RefOf(dir), nil)
	assert.False(t, unreadable.Proposal())
}

const delta = "## ADDED Requirements\n### Requirement: Login\nIt SHALL work.\n#### Scenario: เข้าสู่ระบบ\n" +
	"````md\n```\n#### Scenario: fenced\n````\n<!--\n#### Scenario: comment\n-->\n#### **scenario:** ログイン ##\n" +
	"## Removed Requirements\n### Requirement: Old\n#### Scenario: removed\n" +
	"## MODIFIED Requirements\n### Requirement: Other\n<details>\n#### Scenario: C#\n</details>\n"

func TestScenarios(t *testing.T) {
	at := func(line int) contracts.Place { return contracts.Place{Path: dir + "/specs/a/b/spec.md", Line: line} }
	assert.Equal(t, []Scenario{{"เข้าสู่ระบบ", "Login", at(4)}, {"ログイン", "Login", at(12)}, {"C#", "Other", at(19)}},
		load(t, "specs/a/b/spec.md", delta, "specs/a/._spec.md", "\x00", "specs/a/diagram.png", "\x00").Scenarios)
	assert.Len(t, load(t, "Specs/a/SPEC.MD", delta).Scenarios, 3)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const tasks = "- [x] T001 ทำ [claims:a] — verify: `make`\n- [ ] T002 Two\n"
	clean := load(t, "tasks.md", tasks, "specs/a/spec.md", delta)
	for name, save := range map[string]func(string) string{
		"BOM":  func(s string) string { return "\ufeff" + s },
		"CRLF": strings.NewReplacer("\n", "\r\n").Replace,
		"NBSP": strings.NewReplacer(" ", "\u00a0").Replace,
		"CR":   strings.NewReplacer("\n", "\r").Replace,
		"pad":  strings.NewReplacer("\n", " \t\n").Replace,
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		p := load(t, "tasks.md", save(tasks), "specs/a/spec.md", save(delta))
		assert.Equal(t, clean.Tasks, p.Tasks, name)
		assert.Equal(t, clean.Scenarios, p.Scenarios, name)
	}
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	for text, want := range map[string][]string{
		"text\n```sh\nmake\n#### Scenario: hidden\n": {"unclosed-block:2"},
		"<!-- note\n- [x] hidden":                    {"unclosed-block:1"},
		"```sh\n# hides nothing":                     nil,
		"\x1b[1m#### Scenario: bold":                 {"unreadable:1"},
		strings.Repeat("  ", maxNesting) + "- x":     {"unreadable:1"},
		"caf\xe9":                                    {"unreadable:0"},
		strings.Repeat("x", maxBytes+1):              {"unreadable:0"},
		strings.Repeat("\n", maxLines+1):             {"unreadable:0"},
		strings.Repeat("- ", maxNesting+1) + "x":     {"unreadable:1"},
		strings.Repeat("-", 500):                     nil,
	} {
		_, findings := Load(tree("specs/a/spec.md", text), RefOf(dir), nil)
		assert.Equal(t, want, codes(findings))
	}
	_, findings := Load(fstest.MapFS{dir + "/specs/a": {Mode: fs.ModeSymlink, Data: []byte("../../elsewhere")}}, RefOf(dir), nil)
	assert.Equal(t, []string{"unreadable:0"}, codes(findings))
}

func TestValidateTasks(t *testing.T) {
	p := load(t, "tasks.md", "- [ ] T001 a\n- [ ] t001 b\n- [ ] c\n- [-] 1.1 d\n```\n- [ ] e\n```")
	assert.Equal(t, []string{"example-task:6", "duplicate-task:2", "task-without-id:3", "unknown-task-mark:4"}, codes(validateTasks(p)))
	assert.Equal(t, []string{"no-tasks:0"}, codes(validateTasks(load(t, "tasks.md", "# Tasks"))))
	assert.False(t, validateTasks(load(t, "tasks.md", "- [ ] 1.1 a\n- [ ] 1.1 b")).Has(contracts.Error))
}

func TestTasksAreWhereTheSchemaKeepsThem(t *testing.T) {
	const schema = "artifacts:\n  - {id: work, generates: '**/todo.md'}\napply: {tracks: '**/todo.md'}\n"
	files := []string{"openspec/schemas/split/schema.yaml", schema, "tasks.md", "- [x] a", "api/todo.md", "- [ ] b", "web/todo.md", "- [ ] c"}
	assert.Empty(t, load(t, files...).Open())
	assert.Len(t, load(t, append(files, ".openspec.yaml", "schema: split")...).Open(), 2)
	assert.Len(t, load(t, append(files, "openspec/config.yaml", "schema: split")...).Open(), 2)
}

func TestScenariosWithoutTheLabel(t *testing.T) {
	const spec = "### Requirement: A\n#### Escenario: uno\ntexto\n" +
		"### Requirement: B\n#### Scenario: two\n#### Edge case\n- **WHEN** x\n#### Notes\ntext\n"
	var titles []string
	for _, scenario := range load(t, "specs/a/spec.md", spec).Scenarios {
		titles = append(titles, scenario.Title)
	}
	assert.Equal(t, []string{"Escenario: uno", "two", "Edge case"}, titles)
}

func FuzzLoad(f *testing.F) {
	f.Add(delta)
	f.Add("- [x] **T001** a [claims:b] — verify: `c`\n  d\n## RENAMED Requirements\nTO: x")
	f.Fuzz(func(t *testing.T, text string) {
		files := tree("tasks.md", text, "specs/a/spec.md", text)
		p, findings := Load(files, RefOf(dir), nil)
		for _, finding := range append(findings, Validate(files, p)...) {
			assert.NotEmpty(t, finding.Next)
		}
		for _, task := range p.Tasks {
			assert.False(t, task.Verify != "" && task.VerifyProse != "")
		}
	})
}
