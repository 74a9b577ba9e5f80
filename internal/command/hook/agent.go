package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/problem"
)

// ClaudeCode is the coding agent whose Stop hook can be installed.
const ClaudeCode = "claude-code"

const (
	agentSettings = ".claude/settings.json"
	stopCommand   = "claude-foundation hook run stop"
	stopGroup     = `{"hooks": [{"type": "command", "command": "` + stopCommand + `"}]}`
)

// StopEvent is what Claude Code tells a Stop hook.
type StopEvent struct {
	Dir string `json:"cwd"`
	// Continuing is true if a Stop hook has already kept the agent going.
	Continuing bool `json:"stop_hook_active"`
}

// ReadStop parses a Stop hook's input.
func ReadStop(input io.Reader) (StopEvent, error) {
	event := StopEvent{Dir: "."}
	if err := json.NewDecoder(input).Decode(&event); err != nil {
		return event, fmt.Errorf("this is not a Stop hook's input: %w", err)
	}
	return event, nil
}

// Stop judges the work tree for an agent that wants to stop. What only a person
// or CI can give does not hold the agent back, and nor does work that it has not touched.
func Stop(ctx context.Context, dir string) (gate.Decision, error) {
	p, err := check.Open(dir)
	if err != nil {
		return gate.Decision{}, err
	}
	defer p.Close()
	subject, err := p.Subject("", "")
	if err != nil {
		return gate.Decision{}, err
	}
	if subject.Base != "" {
		if base, err := p.Trees.Commit(subject.Base); err == nil && base.ID() == subject.Tree.ID() {
			return gate.Decision{Allowed: true}, nil
		}
	}
	c, err := p.Examine(subject, check.Question{})
	if err != nil {
		return gate.Decision{}, err
	}
	return c.Decide(ctx, gate.Mode{BareEnvironment: true, AllowPending: true})
}

// KeepGoing is the answer that sends an agent back to work, with the reason.
func KeepGoing(reason string) []byte {
	return receipt.Encode(struct {
		Decision string `json:"decision"`
		Reason   string `json:"reason"`
	}{"block", reason})
}

type settings struct {
	Hooks *struct {
		Stop []struct {
			Hooks []agentHook `json:"hooks"`
		} `json:"Stop"`
	} `json:"hooks"`
}

type agentHook struct {
	Command string `json:"command"`
}

// pointer is where our hook is in the settings, as a JSON pointer, or empty.
func (s settings) pointer() string {
	if s.Hooks == nil {
		return ""
	}
	for i, group := range s.Hooks.Stop {
		switch j := slices.Index(group.Hooks, agentHook{stopCommand}); {
		case j >= 0 && len(group.Hooks) == 1:
			return fmt.Sprintf("/hooks/Stop/%d", i)
		case j >= 0:
			return fmt.Sprintf("/hooks/Stop/%d/hooks/%d", i, j)
		}
	}
	return ""
}

// InstallAgent adds the Stop hook to the project's settings, and keeps what is there.
func InstallAgent(root string) (string, error) {
	return "The Stop hook is in " + agentSettings, editSettings(root, func(s settings) string {
		add := func(path, value string) string {
			return `{"op": "add", "path": "` + path + `", "value": ` + value + `}`
		}
		switch {
		case s.pointer() != "":
			return ""
		case s.Hooks == nil:
			return add("/hooks", `{"Stop": [`+stopGroup+`]}`)
		case s.Hooks.Stop == nil:
			return add("/hooks/Stop", `[`+stopGroup+`]`)
		}
		return add("/hooks/Stop/-", stopGroup)
	})
}

// UninstallAgent takes the Stop hook out again.
func UninstallAgent(root string) (string, error) {
	return "The Stop hook is out of " + agentSettings, editSettings(root, func(s settings) string {
		if s.pointer() == "" {
			return ""
		}
		return `{"op": "remove", "path": "` + s.pointer() + `"}`
	})
}

// editSettings applies the JSON Patch operation that edit gives, if any.
func editSettings(root string, edit func(settings) string) error {
	file := filepath.Join(root, agentSettings)
	raw, err := atomicfile.Read(file)
	if err != nil {
		return err
	}
	text, err := contracts.Text(raw)
	if strings.TrimSpace(text) == "" {
		text = "{}"
	}
	var current settings
	if err := errors.Join(err, json.Unmarshal([]byte(text), &current)); err != nil {
		return problem.Errorf("%s cannot be read: %w", agentSettings, err).
			WithNext("mend the file; it was left as it is")
	}
	operation := edit(current)
	if operation == "" {
		return nil
	}
	document, err := hujson.Parse([]byte(text))
	if err == nil {
		err = document.Patch([]byte("[" + operation + "]"))
	}
	if err != nil {
		return fmt.Errorf("%s cannot be edited: %w", agentSettings, err)
	}
	var indented bytes.Buffer
	document.Minimize()
	if err := json.Indent(&indented, document.Pack(), "", "  "); err != nil {
		return err
	}
	return atomicfile.Rewrite(file, append(indented.Bytes(), '\n'))
}
