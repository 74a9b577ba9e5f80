package contracts

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const scratchPrefix = "$" + ScratchVariable + "/"

func pathShape(label string, clean func(string) (string, *mistake)) shape[string] {
	return checked[string](form{label: label, json: "string"}, clean)
}

// cleanPath accepts a path inside the repository, with the same meaning on every system.
func cleanPath(text string) (string, *mistake) {
	if strings.Contains(text, `\`) {
		return "", backslash()
	}
	return inside(text)
}

func backslash() *mistake {
	return &mistake{`a path with "/" between its parts`, `replace each "\" with "/"`}
}

func inside(text string) (string, *mistake) {
	first, _, _ := strings.Cut(text, "/")
	cleaned := path.Clean(text)
	top, _, _ := strings.Cut(cleaned, "/") // once cleaned, a path has ".." only at its start
	switch {
	case first == "" || first == "~" || len(first) == 2 && first[1] == ':' || top == "..":
		return "", &mistake{"a path inside the repository", "write it from the repository's root"}
	case strings.HasPrefix(first, "$"):
		next := "write it from the repository's root; only report, archive and artifacts may start with " + scratchPrefix
		return "", &mistake{"a path with no variable", next}
	case strings.EqualFold(top, ".git"):
		return "", &mistake{"a path outside git's own folder", "name a path in the work tree"}
	}
	return cleaned, nil
}

func validPattern(text string) (string, *mistake) {
	if !doublestar.ValidatePattern(text) {
		return "", &mistake{"a valid pattern", `close each "[" and "{", or put "\" before it`}
	}
	return text, nil
}

// cleanPattern accepts a path, a folder or a doublestar pattern inside the repository.
func cleanPattern(text string) (string, *mistake) {
	if strings.HasPrefix(text, "!") {
		return "", &mistake{`a pattern with no leading "!"`, `list only what to include; "!" excludes in "inputs" alone`}
	}
	for _, escaped := range strings.Split(text, `\`)[1:] {
		if escaped == "" || !strings.ContainsAny(escaped[:1], "*?[]{}!,") {
			return "", backslash()
		}
	}
	pattern, wrong := inside(text)
	if wrong != nil {
		return "", wrong
	}
	if pattern == "." {
		return "**", nil
	}
	return validPattern(pattern)
}

// cleanInput accepts a pattern that may exclude, and may name its repository: "!api:gen/**".
func cleanInput(text string) (string, *mistake) {
	_, pattern := inputRepository(text)
	cleaned, wrong := cleanPattern(pattern)
	if wrong != nil {
		return "", wrong
	}
	return strings.TrimSuffix(text, pattern) + cleaned, nil
}

func inputRepository(input string) (id, pattern string) {
	input = strings.TrimPrefix(input, "!")
	if id, pattern, found := strings.Cut(input, ":"); found && isName(id) {
		return id, pattern
	}
	return "", input
}

// cleanWritten accepts a pattern for what a run creates. Such files are no
// provider's input, so one that matches any name would unbind every new file.
func cleanWritten(text string) (string, *mistake) {
	pattern, wrong := cleanPattern(text)
	if wrong != nil {
		return "", wrong
	}
	for _, anyFile := range []string{"§§§§§", "§§§§§.§", "§§§§§/§§§§§.§"} {
		if doublestar.MatchUnvalidated(pattern, anyFile) {
			return "", &mistake{"narrower than the whole repository", "name the folders or files that the command creates"}
		}
	}
	return pattern, nil
}

// cleanOutput accepts what cleanWritten does, or anything in the scratch folder.
func cleanOutput(text string) (string, *mistake) {
	for _, prefix := range []string{scratchPrefix, "${" + ScratchVariable + "}/"} {
		if rest, found := strings.CutPrefix(text+"/", prefix); found {
			pattern, wrong := cleanPattern("./" + rest)
			return scratchPrefix + pattern, wrong
		}
	}
	return cleanWritten(text)
}
