package mutate

import (
	"io"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/work/mutate/golang"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/internal/work/mutate/python"
	"claude-foundation/internal/work/mutate/stryker"
	"claude-foundation/providers"
)

// Language is one that can be mutated.
type Language struct {
	// Tests runs its tests, in a project that wires none.
	Tests []string
	// Programs are those by which a command shows that it tests this language.
	Programs []string

	extensions []string
	hasMutants func(text string, changed diff.Ranges) bool
	run        func(mutant.Request, io.Writer) ([]*mutant.Mutant, error)
}

var languages = []*Language{
	{
		Tests: []string{"go", "test", "./..."}, Programs: []string{"go", "gotestsum"},
		extensions: []string{".go"}, hasMutants: golang.HasMutants, run: golang.Run,
	},
	{
		Tests: []string{"pytest"}, Programs: []string{"pytest", "python", "python3", "uv", "poetry", "tox", "coverage"},
		extensions: []string{".py"}, run: python.Run,
	},
	{
		Tests: []string{"npm", "test"}, Programs: []string{"npm", "npx", "pnpm", "yarn", "node", "vitest", "jest", "mocha"},
		extensions: strings.Fields(".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte"), run: stryker.Run,
	},
}

// otherExtensions are those of source files that cannot be mutated.
const otherExtensions = ".astro .bash .c .cc .clj .cljs .coffee .cpp .cr .cs .cu .cxx .dart .elm .erl .ex .exs .f90 .fs .gleam .groovy " +
	".h .hh .hpp .hs .java .jl .kt .lua .m .ml .mm .nim .php .pl .pm .ps1 .pyx .r .rb .rs .s .scala .sh .sol .swift " +
	".vb .zig .zsh"

// LanguageOf is nil for a file that cannot be mutated.
func LanguageOf(file string) *Language {
	for _, language := range languages {
		if slices.Contains(language.extensions, path.Ext(file)) {
			return language
		}
	}
	return nil
}

// IsSource reports whether a file is the project's own code, in any language, going by its path.
func IsSource(file string) bool {
	isOthers := func(folder string) bool { return folder == "vendor" || folder == "node_modules" }
	switch {
	case slices.ContainsFunc(strings.Split(file, "/"), isOthers):
		return false
	case path.Ext(file) == ".go": // Go has its own rule, and a package may well be named spec.
		return !strings.HasSuffix(file, "_test.go") && !slices.Contains(strings.Split(file, "/"), "testdata")
	case providers.IsTestFile(&contracts.Provider{}, file):
		return false
	}
	return LanguageOf(file) != nil || slices.Contains(strings.Fields(otherExtensions), strings.ToLower(path.Ext(file)))
}

// MayHaveMutants is false where the changed lines of a source file plainly have nothing to mutate.
func MayHaveMutants(file, text string, changed diff.Ranges) bool {
	if language := LanguageOf(file); language != nil && language.hasMutants != nil {
		return language.hasMutants(text, changed)
	}
	lines := strings.Split(text, "\n")
	if slices.ContainsFunc(lines[:min(len(lines), headerLines)], MarksGenerated) {
		return false
	}
	for i, line := range lines {
		line = strings.TrimSpace(line)
		isComment := line == "#" || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "//")
		if line != "" && !isComment && changed.Overlap(i+1, i+1) {
			return true
		}
	}
	return false
}

// headerLines is how far down a file may say that it is generated.
const headerLines = 5

// MarksGenerated reports whether a line is a comment which says that its file is generated.
func MarksGenerated(line string) bool {
	line = strings.ToLower(strings.Trim(line, "\ufeff \t"))
	isComment := strings.IndexAny(line, "#/*") == 0
	forbidsEdits := strings.Contains(line, "generated") && strings.Contains(line, "do not edit")
	return isComment && (forbidsEdits || strings.Contains(line, "@generated"))
}
