package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/problem"
)

// Agent is a coding agent that runs a hook when it is about to stop.
type Agent struct {
	name string
	// file is the project's settings, and event the hook's name there.
	file, event string
	// projectVariable, if any, names the folder that the agent was started in.
	projectVariable string
	// flat is Cursor's form: its hooks are in no groups, and answer with a follow-up message.
	flat bool
	// next is what the user must do before the agent runs the hook.
	next string
}

// ClaudeCode is the agent that `hook run stop` answers unless it is told of another.
const ClaudeCode = "claude-code"

var agents = []Agent{
	{name: ClaudeCode, file: ".claude/settings.json", event: "Stop", projectVariable: "CLAUDE_PROJECT_DIR"},
	{name: "codex", file: ".codex/hooks.json", event: "Stop", next: "in Codex, trust the hook with /hooks"},
	{name: "cursor", file: ".cursor/hooks.json", event: "stop", projectVariable: "CURSOR_PROJECT_DIR", flat: true},
	{name: "gemini", file: ".gemini/settings.json", event: "AfterAgent", projectVariable: "GEMINI_PROJECT_DIR"},
}

// AgentNames lists the agents that [FindAgent] knows.
func AgentNames() (names []string) {
	for _, a := range agents {
		names = append(names, a.name)
	}
	return names
}

// FindAgent gives the agent of a name.
func FindAgent(name string) (Agent, error) {
	i := slices.Index(AgentNames(), name)
	if i < 0 {
		return Agent{}, check.Unknown("agent", name, AgentNames())
	}
	return agents[i], nil
}

func (a Agent) command() string {
	if a.name == ClaudeCode {
		return "claude-foundation hook run stop"
	}
	return "claude-foundation hook run stop --agent " + a.name
}

// settings is what this package reads of an agent's file.
type settings struct {
	Version *json.RawMessage `json:"version"`
	// Hooks has a list of [agentHook] for each event, and may have other keys.
	Hooks map[string]json.RawMessage `json:"hooks"`
}

// agentHook is a hook, or a group of them.
type agentHook struct {
	Command string      `json:"command"`
	Hooks   []agentHook `json:"hooks"`
}

// operation is one step of a JSON Patch.
type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Install adds the hook to the project's settings, and keeps what is there.
func (a Agent) Install(root string) (string, error) {
	hook := `{"command": "` + a.command() + `"}`
	if !a.flat {
		hook = `{"hooks": [{"type": "command", "command": "` + a.command() + `"}]}`
	}
	done := fmt.Sprintf("The %s hook is in %s", a.event, a.file)
	if a.next != "" {
		done += "\nnext: " + a.next
	}
	return done, a.edit(root, func(s settings, hooks []agentHook) (patch []operation) {
		add := func(path, value string) { patch = append(patch, operation{"add", path, json.RawMessage(value)}) }
		if a.pointer(hooks) != "" {
			return nil
		}
		if a.flat && s.Version == nil {
			add("/version", "1")
		}
		if s.Hooks == nil {
			add("/hooks", "{}")
		}
		if hooks == nil {
			add("/hooks/"+a.event, "[]")
		}
		add("/hooks/"+a.event+"/-", hook)
		return patch
	})
}

// Uninstall takes the hook out again.
func (a Agent) Uninstall(root string) (string, error) {
	done := fmt.Sprintf("The %s hook is out of %s", a.event, a.file)
	return done, a.edit(root, func(_ settings, hooks []agentHook) []operation {
		if a.pointer(hooks) == "" {
			return nil
		}
		return []operation{{Op: "remove", Path: a.pointer(hooks)}}
	})
}

// pointer is where our hook is among the event's, as a JSON pointer, or empty.
func (a Agent) pointer(hooks []agentHook) string {
	isOwn := func(h agentHook) bool { return h.Command == a.command() }
	for i, hook := range hooks {
		switch j := slices.IndexFunc(hook.Hooks, isOwn); {
		case isOwn(hook), j >= 0 && len(hook.Hooks) == 1:
			return fmt.Sprintf("/hooks/%s/%d", a.event, i)
		case j >= 0:
			return fmt.Sprintf("/hooks/%s/%d/hooks/%d", a.event, i, j)
		}
	}
	return ""
}

// edit applies the patch that plan makes from the settings and the event's hooks.
func (a Agent) edit(root string, plan func(settings, []agentHook) []operation) error {
	return atomicfile.Update(filepath.Join(root, a.file), 0o644, func(content []byte) ([]byte, error) {
		document, current, hooks, err := a.parse(content)
		if err != nil {
			return nil, problem.Errorf("%s cannot be read: %w", a.file, err).WithNext("mend the file; it was left as it is")
		}
		patch := plan(current, hooks)
		if len(patch) == 0 {
			return content, nil
		}
		encoded, err := json.Marshal(patch)
		if err == nil {
			err = document.Patch(encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be edited: %w", a.file, err)
		}
		if !document.IsStandard() {
			return document.Pack(), nil // indenting would drop its comments
		}
		var indented bytes.Buffer
		document.Minimize()
		err = json.Indent(&indented, document.Pack(), "", "  ")
		return append(indented.Bytes(), '\n'), err
	})
}

func (a Agent) parse(content []byte) (document hujson.Value, current settings, hooks []agentHook, err error) {
	text, err := contracts.Text(content)
	if err != nil {
		return document, current, nil, err
	}
	if strings.TrimSpace(text) == "" {
		text = "{}"
	}
	document, err = hujson.Parse([]byte(text))
	if err != nil {
		return document, current, nil, err
	}
	standard := document.Clone()
	standard.Standardize()
	err = json.Unmarshal(standard.Pack(), &current)
	if listed := current.Hooks[a.event]; err == nil && listed != nil {
		err = json.Unmarshal(listed, &hooks)
	}
	return document, current, hooks, err
}
