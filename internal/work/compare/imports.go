package compare

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// In JavaScript and Python, one import that cannot be met keeps all the tests of a file from running. So that
// import is taken out, and the file is tried again. Only the tests that use it then fail, for want of a name.

// missingImport is a name that a module lacks, or else a whole module, by the last part of its path.
type missingImport struct {
	Name   string `json:"name,omitempty"`
	Module string `json:"module,omitempty"`
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	nameError = pattern(`(?:cannot import name|provide an export named|Named export) '([\w$]+)'`)
	// moduleError has the name of a Python module first, and the path of a JavaScript one second.
	moduleError = pattern(`No module named '([\w.]+)'|(?:Cannot find (?:module|package)|Failed to resolve import) ['"]([^'"]+)`)

	// In both, the groups are the indentation, the module and the names.
	pythonImport = pattern(`(?m)^([ \t]*)(?:from +([\w.]+) +import *(\([^)]*\)|(?:.*\\\r?\n)*.*)|import +([\w.]+)(?: +as +\w+)?[ \t\r]*$)`)
	scriptImport = pattern(`(?m)^(?:import\s(?:([^'"]*)\sfrom)?\s*|(?:const|let|var)\s[^=;]*=\s*require\()['"]([^'"]+)['"]\)?;?[ \t\r]*$`)
)

// missingImportsIn reads the error of a file that could not be loaded.
func missingImportsIn(message string) (all []missingImport) {
	for _, match := range nameError().FindAllStringSubmatch(message, -1) {
		all = append(all, missingImport{Name: match[1]})
	}
	for _, match := range moduleError().FindAllStringSubmatch(message, -1) {
		all = append(all, missingImport{Module: lastOfPython(match[1]) + lastOfScript(match[2])})
	}
	return all
}

func lastOfPython(module string) string { return module[strings.LastIndexByte(module, '.')+1:] }

func lastOfScript(module string) string {
	_, name := path.Split(module)
	return strings.TrimSuffix(name, path.Ext(name))
}

// without gives a test file that lacks this import. Every line keeps its number.
func (m missingImport) without(file, text string) string {
	name := regexp.MustCompile(`([\s,({]|^)` + regexp.QuoteMeta(m.Name) + `(?: +as +[\w$]+)?([ \t]*,|[\s)}]|$)`)
	lineBreaks := func(statement string) string { return strings.Repeat("\n", strings.Count(statement, "\n")) }
	if path.Ext(file) == ".py" {
		return pythonImport().ReplaceAllStringFunc(text, func(statement string) string {
			match := pythonImport().FindStringSubmatch(statement)
			indentation, module, names := match[1], match[2]+match[4], match[3]
			if m.Name != "" {
				// Every module has that name, so the list stays whole.
				return strings.TrimSuffix(statement, names) + name.ReplaceAllString(names, "${1}__name__ as _gone$2")
			}
			if strings.Contains("."+module+".", "."+m.Module+".") {
				return indentation + "pass" + lineBreaks(statement)
			}
			return statement
		})
	}
	return scriptImport().ReplaceAllStringFunc(text, func(statement string) string {
		match := scriptImport().FindStringSubmatch(statement)
		if names := match[1]; m.Name != "" && strings.Contains(names, "{") {
			return strings.Replace(statement, names, name.ReplaceAllStringFunc(names, func(item string) string {
				around := name.FindStringSubmatch(item)
				return around[1] + strings.TrimSuffix(around[2], ",")
			}), 1)
		}
		if m.Module != "" && lastOfScript(match[2]) == m.Module {
			return lineBreaks(statement)
		}
		return statement
	})
}
