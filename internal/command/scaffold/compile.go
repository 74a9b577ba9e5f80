package scaffold

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/packet"
)

// compiled is a packet in memory.
type compiled struct {
	// files are by path within the packet.
	files map[string]string
	// tasks have the claims and command that tasks.md must read back as.
	tasks []packet.Task
}

func (d draft) compile() (compiled, error) {
	c := compiled{files: map[string]string{}}
	claims, byKey := d.claims()
	const header = "# What this change promises: a claim for each scenario in specs/.\nversion: 2\n"
	evidence, err := contracts.AddClaim([]byte(header), claims...)
	if err != nil {
		return c, err
	}
	c.files[contracts.EvidenceFile] = string(evidence)
	c.files["proposal.md"] = d.proposal()
	c.addSpecs(d.Requirements)
	c.addTasks(d.Tasks, byKey)
	return c, nil
}

func (d draft) claims() (claims []contracts.Claim, byKey map[string][]contracts.ClaimID) {
	byKey, ids := map[string][]contracts.ClaimID{}, names{}
	for _, r := range d.Requirements {
		if r.operation() == packet.Removed {
			continue
		}
		scenarios, evidence := r.scenarios(), d.Evidence[r.Key]
		for i, s := range scenarios {
			name := r.Key
			if len(scenarios) > 1 {
				name += "-" + cmp.Or(packet.Slug(s.Key), packet.Slug(string(s.title())), strconv.Itoa(i+1))
			}
			id := contracts.ClaimID(ids.take(name))
			byKey[r.Key] = append(byKey[r.Key], id)
			claims = append(claims, contracts.Claim{
				ID: id, Scenario: string(s.title()), Impact: cmp.Or(evidence.Impact, d.Impact, contracts.Low),
				Capabilities: evidence.Capabilities,
			})
		}
	}
	return claims, byKey
}

func (d draft) proposal() string {
	var text strings.Builder
	fmt.Fprintf(&text, "## Why\n\n%s\n\n## What Changes\n\n", d.Intent.paragraph())
	for _, r := range d.Requirements {
		fmt.Fprintf(&text, "- %s\n", cmp.Or(r.Outcome, "Remove "+r.name()).paragraph())
	}
	return text.String()
}

func (c *compiled) addSpecs(requirements []draftRequirement) {
	for _, operation := range []packet.Operation{packet.Added, packet.Modified, packet.Removed} {
		begun := map[string]bool{}
		for _, r := range requirements {
			if r.operation() != operation {
				continue
			}
			name := r.specFile()
			if !begun[name] {
				c.files[name] = strings.TrimLeft(fmt.Sprintf("%s\n## %s Requirements\n", c.files[name], operation), "\n")
			}
			c.files[name] += r.block()
			begun[name] = true
		}
	}
}

// specFile slugs each part of the capability, so that none can leave the packet.
func (r draftRequirement) specFile() string {
	name := packet.DeltasFolder
	for part := range strings.SplitSeq(r.Capability, "/") {
		name = path.Join(name, packet.Slug(part))
	}
	return path.Join(name, packet.SpecFile)
}

func (r draftRequirement) name() sentence { return cmp.Or(r.Title, sentence(packet.Slug(r.Key))) }

func (r draftRequirement) block() string {
	text := fmt.Sprintf("\n### Requirement: %s\n", r.name())
	if r.operation() == packet.Removed {
		if r.Migration != "" {
			text += fmt.Sprintf("\n**Migration:** %s\n", r.Migration)
		}
		return text
	}
	statement := cmp.Or(r.Description, r.Outcome).paragraph()
	if !strings.Contains(statement, "SHALL") && !strings.Contains(statement, "MUST") {
		statement = "The system SHALL ensure: " + statement
	}
	text += "\n" + statement + "\n"
	for _, s := range r.scenarios() {
		if len(s.Then) == 0 {
			s.Then = sentences{r.Outcome}
		}
		text += fmt.Sprintf("\n#### Scenario: %s\n\n", s.title())
		text += s.Given.steps("GIVEN") + s.When.steps("WHEN") + s.Then.steps("THEN") + s.And.steps("AND")
	}
	return text
}

// paragraph escapes a first character that would make the line something else.
func (s sentence) paragraph() string {
	if text := string(s); strings.HasPrefix(text, "```") || strings.IndexAny(text, "#<>~-+[") == 0 {
		return `\` + text
	}
	return string(s)
}

func (s sentences) steps(keyword string) (text string) {
	for _, step := range s {
		text += fmt.Sprintf("- **%s** %s\n", keyword, step)
		keyword = "AND"
	}
	return text
}

func (c *compiled) addTasks(tasks []draftTask, claims map[string][]contracts.ClaimID) {
	lines := []string{"# Tasks", ""}
	for i, source := range tasks {
		task := packet.Task{ID: fmt.Sprintf("T%03d", i+1), Verify: strings.TrimSpace(source.Verify)}
		for _, key := range contracts.Distinct(source.Covers) {
			task.Claims = append(task.Claims, claims[key]...)
		}
		text := fmt.Sprintf("- [ ] **%s** %s", task.ID, source.Outcome)
		text += annotation("paths", source.Paths) + annotation("claims", task.Claims)
		switch {
		case task.Verify == "" || task.Verify == "existing":
			task.Verify = ""
		case strings.Contains(task.Verify, "`"):
			text += " — verify: `` " + task.Verify + " ``"
		default:
			text += " — verify: `" + task.Verify + "`"
		}
		lines = append(lines, text)
		c.tasks = append(c.tasks, task)
	}
	c.files[packet.TasksFile] = strings.Join(lines, "\n") + "\n"
}

func annotation[S ~string](name string, values []S) (text string) {
	if len(values) == 0 {
		return ""
	}
	for _, value := range values {
		text += "," + string(value)
	}
	return " [" + name + ":" + text[1:] + "]"
}
