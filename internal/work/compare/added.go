package compare

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"claude-foundation/providers/runner/golang"
)

// Most changes only add tests. The base's tests have then run on the new code already, in the change's own run, and
// need no second one. This file tells such an edit by its text. In any doubt it says no, which costs only that run.

// onlyAddsTests reports whether a test file keeps all that it had, and gains only tests that leave the others alone.
// Before is empty for a new file.
func onlyAddsTests(file, before, after string) bool {
	switch extension := path.Ext(file); {
	case strings.HasSuffix(file, "_test.go"):
		return golang.OnlyAddsTests([]byte(before), []byte(after))
	case extension == ".py" && before == "":
		return !python.reachesOtherTests(after) // pytest runs all files in one process.
	case before == "":
		return true
	case extension == ".py":
		return python.onlyAddsTests(before, after)
	case scriptExtension().MatchString(extension):
		return javaScript.onlyAddsTests(before, after)
	}
	return false
}

// script is how tests are written in one language. They are taken to be indented as usual.
type script struct {
	lineComment string
	// opens matches the first line of a test, or of a group of tests.
	opens func() *regexp.Regexp
	// lasts matches what may outlast a test, whatever its names stand for.
	lasts func() *regexp.Regexp
	// assigns matches an assignment that may change a shared value. Its group is the name that it starts with.
	assigns func() *regexp.Regexp
	// declares matches a statement that gives names to a test's own values. Its groups have those names.
	declares func() *regexp.Regexp
	// quotes can hide the lines between two of them.
	quotes []string
	// cutImports gives a file's imports, and the rest of it.
	cutImports func(text string) (imports []imported, rest string)
}

// imported is one item of an import, such as "a as b".
type imported struct{ module, item string }

const memberAssignment = `\b([A-Za-z_$][\w$]*)(?:\.[\w$]+|\[[^\]\n]*\])+ *[-+*/|?]*=[^=>]`

var (
	scriptExtension = pattern(`^\.[cm]?[jt]sx?$`)
	identifier      = pattern(`[\w$]+`)
	definition      = pattern(`^\s*(?:async +)?(?:def|class) +(\w+)`)
	// plainClass has no parent whose tests a new method could replace.
	plainClass = pattern(`^\s*class +\w+(?:\((?:object|(?:unittest\.)?TestCase)?\))?:`)

	python = script{
		lineComment: "#",
		opens:       pattern(`^\s*(?:@|(?:async +)?def +test|class +(?:Test\w*|\w+Tests?)\b)`),
		lasts:       pattern(`(?m)\bglobal\b|(?:^|[^.\w])(?:set|del)attr\(|\.start\(\)|\bsys\.modules\b|\bautouse\b`),
		assigns:     pattern(memberAssignment),
		declares:    pattern(`(?m)^[ \t]+([\w, ]+?) *= |\bdef \w+\(([^)]*)|^[ \t]+(?:async )?with .* as (\w+)|\bfor (.*?) in `),
		quotes:      []string{`"""`, `'''`},
		cutImports:  cutPythonImports,
	}
	javaScript = script{
		lineComment: "//",
		opens:       pattern(`^\s*(?:it|test|describe|suite)(?:\.each)?[(` + "`]"),
		lasts: pattern(`\.only\b|\b(?:vi|jest|sinon|mock|nock|process)\.|mock[A-Z]|/\*|` +
			`\bObject\.(?:assign|defineProperty|setPrototypeOf)\b`),
		assigns:    pattern(`(?m)` + memberAssignment + `|^\s*([\w$]+) *[-+*/|?]*=[^=>]`),
		declares:   pattern(`\b(?:const|let|var)\s+([^=;]+)`),
		quotes:     []string{"`"},
		cutImports: cutScriptImports,
	}
)

func (s script) onlyAddsTests(before, after string) bool {
	oldImports, oldRest := s.cutImports(before)
	newImports, newRest := s.cutImports(after)
	taken := map[string]bool{}
	for _, word := range identifier().FindAllString(before, -1) {
		taken[word] = true
	}
	if !onlyAddsImports(oldImports, newImports, taken) {
		return false
	}
	old, lines := s.linesOf(oldRest), s.linesOf(newRest)
	known := map[string]bool{}
	for _, line := range old {
		known[line] = true
	}
	kept := 0
	for len(lines) > 0 {
		block, heading := firstBlock(lines)
		switch {
		case s.opens().MatchString(lines[0]) && !known[heading] && replacesNoTest(heading, old[:kept], taken):
			if s.reachesOtherTests(strings.Join(block, "\n")) {
				return false
			}
			lines = lines[len(block):]
		case kept < len(old) && lines[0] == old[kept]:
			lines = lines[1:]
			kept++
		default:
			return false
		}
	}
	return kept == len(old)
}

// linesOf leaves out those that are blank, or only a comment.
func (s script) linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if content := strings.TrimSpace(line); content != "" && !strings.HasPrefix(content, s.lineComment) {
			lines = append(lines, strings.TrimRight(line, " \t\r\n"))
		}
	}
	return lines
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// firstBlock is the first line, with all that is indented below it or closes it. Its heading follows any decorators.
func firstBlock(lines []string) (block []string, heading string) {
	heading, depth := lines[0], indentOf(lines[0])
	for i, line := range lines[1:] {
		switch indent := indentOf(line); {
		case indent > depth || indent == depth && strings.ContainsRune(")]}`", rune(line[indent])):
		case indent == depth && heading[depth] == '@':
			heading = line
		default:
			return lines[:i+1], heading
		}
	}
	return lines, heading
}

// replacesNoTest is false for a Python definition that is no test, or that may take the name of another.
func replacesNoTest(heading string, above []string, taken map[string]bool) bool {
	defined := definition().FindStringSubmatch(heading)
	if defined == nil {
		return !strings.HasPrefix(strings.TrimSpace(heading), "@")
	}
	if !python.opens().MatchString(heading) || taken[defined[1]] {
		return false
	}
	for _, line := range slices.Backward(above) {
		if indentOf(line) < indentOf(heading) {
			return plainClass().MatchString(line)
		}
	}
	return true
}

// reachesOtherTests is true for code that may change what other tests see.
func (s script) reachesOtherTests(code string) bool {
	isOpen := func(quote string) bool { return strings.Count(code, quote)%2 != 0 }
	if s.lasts().MatchString(code) || slices.ContainsFunc(s.quotes, isOpen) {
		return true
	}
	own := map[string]bool{}
	for _, match := range s.declares().FindAllStringSubmatch(code, -1) {
		for _, word := range identifier().FindAllString(strings.Join(match[1:], " "), -1) {
			own[word] = true
		}
	}
	isShared := func(match []string) bool { return !own[strings.Join(match[1:], "")] }
	return slices.ContainsFunc(s.assigns().FindAllStringSubmatch(code, -1), isShared)
}

// onlyAddsImports is true if each new item brings a name that the file did not use, and loads no new file beside it.
func onlyAddsImports(before, after []imported, taken map[string]bool) bool {
	for _, added := range after {
		if slices.Contains(before, added) {
			continue
		}
		words := identifier().FindAllString(added.item, -1)
		isLoaded := slices.ContainsFunc(before, func(old imported) bool { return old.module == added.module })
		if len(words) == 0 || taken[words[len(words)-1]] || strings.HasPrefix(added.module, ".") && !isLoaded {
			return false
		}
	}
	return !slices.ContainsFunc(before, func(old imported) bool { return !slices.Contains(after, old) })
}

func cutPythonImports(text string) (imports []imported, rest string) {
	rest = pythonImport().ReplaceAllStringFunc(text, func(statement string) string {
		match := pythonImport().FindStringSubmatch(statement)
		indentation, module, names := match[1], match[2]+match[4], match[3]
		if indentation != "" || strings.ContainsAny(names, ";#") {
			return statement
		}
		imports = append(imports, itemsOf(module, cmp.Or(names, statement))...)
		return ""
	})
	return imports, rest
}

func cutScriptImports(text string) (imports []imported, rest string) {
	rest = scriptImport().ReplaceAllStringFunc(text, func(statement string) string {
		match := scriptImport().FindStringSubmatch(statement)
		names, module := match[1], match[2]
		if declared, _, isRequired := strings.Cut(statement, "="); isRequired && !strings.HasPrefix(statement, "import") {
			names = declared[strings.IndexAny(declared, " \t\r\n\f"):]
		}
		imports = append(imports, itemsOf(module, names)...)
		return ""
	})
	return imports, rest
}

// itemsOf gives one empty item for an import that names nothing.
func itemsOf(module, names string) (items []imported) {
	for item := range strings.FieldsFuncSeq(names, func(r rune) bool { return strings.ContainsRune(",(){}\\", r) }) {
		if words := strings.Fields(item); len(words) > 0 {
			items = append(items, imported{module, strings.Join(words, " ")})
		}
	}
	if len(items) == 0 {
		return []imported{{module: module}}
	}
	return items
}
