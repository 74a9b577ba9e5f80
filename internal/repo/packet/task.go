package packet

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"claude-foundation/contracts"
)

// Task is one checkbox of tasks.md.
type Task struct {
	// ID is "T001" or "1.2", or empty if the task has none.
	ID    string `json:"id"`
	Title string `json:"title"`
	Done  bool   `json:"done"`
	// Mark is what the checkbox holds. One such as "~" is started but not done.
	Mark string `json:"-"`
	contracts.Place

	Claims []contracts.ClaimID `json:"claimIds,omitempty"`
	// Repository is the task's [repo:], or empty for the root.
	Repository string `json:"repository,omitempty"`
	// Verify is the command after "verify:". Anything more than one backticked
	// command is VerifyProse, which is never run.
	Verify      string `json:"verify,omitempty"`
	VerifyProse string `json:"verifyProse,omitempty"`
}

// Name is the task's id or, failing that, its title.
func (t Task) Name() string {
	if t.ID == "" {
		return t.Title
	}
	return t.ID
}

func parseTasks(name string, lines []line) []Task {
	var tasks []Task
	for i, l := range lines {
		mark, rest, found := checkbox(l.text)
		if !found || l.hidden {
			continue
		}
		task := Task{Mark: mark, Done: isTick(mark), Place: contracts.Place{Path: name, Line: l.number}}
		task.ID, rest = taskID(rest)
		task.read(paragraphs(rest, lines[i+1:]))
		tasks = append(tasks, task)
	}
	return tasks
}

// checkbox splits "- [x] rest". As in OpenSpec, a box holds at most one character, and a link is no box.
func checkbox(content string) (mark, rest string, found bool) {
	item, listed := bullet(content)
	inside, opened := strings.CutPrefix(item, "[")
	inside, rest, closed := strings.Cut(inside, "]")
	mark = strings.TrimSpace(strings.TrimSuffix(inside, "\ufe0f"))
	blank := inside != "" && mark == ""
	link := !blank && (strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "[") && !isAnnotated(rest))
	if !listed || !opened || !closed || link || utf8.RuneCountInString(mark) > 1 {
		return "", "", false
	}
	return mark, strings.TrimSpace(rest), true
}

// isAnnotated tells "[claims:a]" from the label of a link.
func isAnnotated(rest string) bool {
	label, _, _ := strings.Cut(rest, "]")
	return strings.Contains(label, ":")
}

func isTick(mark string) bool { return strings.EqualFold(mark, "x") }

// taskID splits off a leading "T001", "**T001**" or "1.2".
func taskID(content string) (id, rest string) {
	end := strings.IndexFunc(content+" ", func(r rune) bool { return unicode.IsSpace(r) || r == '[' })
	word := strings.Trim(content[:end], "*_`:")
	id = strings.ToUpper(strings.TrimRight(word, ".)"))
	number, lettered := strings.CutPrefix(id, "T")
	// A bare number is the start of a title, as in "404 page".
	if number == "" || !isDigit(rune(number[0])) || !lettered && !strings.ContainsAny(word, ".)") {
		return "", content
	}
	if suffix := strings.TrimLeft(number, "0123456789."); len(suffix) > 1 { // "1.2a" is an id
		return "", content
	}
	return id, content[end:]
}

// paragraphs gathers a task's text: its first line and the wrapped or indented
// lines after it, up to the next task.
func paragraphs(first string, following []line) []string {
	var done []string
	current := []string{first}
	for _, l := range following {
		if l.hidden {
			continue
		}
		content := strings.TrimSpace(l.text)
		item, listed := bullet(content)
		level, _ := l.heading()
		_, _, task := checkbox(content)
		outdented := content != "" && strings.HasPrefix(l.text, content)
		if task || outdented && (listed || level > 0 || current == nil) {
			break
		}
		if content == "" || listed || strings.HasPrefix(content, "```") {
			done = append(done, strings.Join(current, " "))
			current = nil
		}
		if content != "" {
			current = append(current, item)
		}
	}
	return append(done, strings.Join(current, " "))
}
