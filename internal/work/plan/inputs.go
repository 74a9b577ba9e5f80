package plan

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/repo/tree"
)

// Binds reports whether a file, if the subject had it, would be one of the job's inputs.
func (j *Job) Binds(file string) bool { return j.matcher()(file) }

// selection is the part of the subject that a provider binds.
func (p *Plan) selection(provider *contracts.Provider) (tree.Selection, error) {
	var s tree.Selection
	s.Include, s.Exclude = contracts.SplitInputs(rootInputs(provider))
	narrowed := len(s.Include)+len(s.Exclude) > 0
	if !slices.ContainsFunc(s.Include, namesDocuments) {
		s.Exclude = append(s.Exclude, documents...)
	}

	named, folders, err := p.namedBy(provider)
	if !narrowed {
		// Everything but the documents is bound already.
		s.Always = slices.DeleteFunc(named, func(pattern string) bool { return !namesDocuments(pattern) })
		return s, err
	}
	for _, pattern := range slices.Concat(s.Include, named) {
		folder, _ := doublestar.SplitPattern(pattern + "/")
		folders = append(folders, folder)
	}
	s.Always = slices.Concat(named, p.manifestsAbove(folders))
	return s, err
}

// rootInputs are the provider's inputs in this repository. Another one is bound whole.
func rootInputs(p *contracts.Provider) []string {
	var inputs []string
	for _, input := range p.Inputs {
		bare := strings.TrimPrefix(input, "!")
		repository, pattern, prefixed := strings.Cut(bare, ":")
		_, known := p.Contract.Repositories[repository]
		switch {
		case prefixed && repository == contracts.RootRepository:
			inputs = append(inputs, strings.TrimSuffix(input, bare)+pattern)
		case !elsewhere(p) && (!prefixed || !known):
			inputs = append(inputs, input)
		}
	}
	return inputs
}

func namesDocuments(pattern string) bool {
	return tree.Match(specsFolder, pattern) || strings.Contains(pattern, ".md") || strings.Contains(pattern, "yaml") ||
		strings.Contains(pattern, ".{") && strings.Contains(pattern, "md")
}

// namedBy finds what the provider's commands name: patterns for the files, and the folders.
func (p *Plan) namedBy(provider *contracts.Provider) (files, folders []string, err error) {
	folders = []string{"."}
	if provider.Dir != "" {
		folders = append(folders, provider.Dir)
	}
	words := slices.Concat(shell.Words(provider.Command), shell.Words(Setup(provider)))
	for _, s := range service.Of(provider) {
		words = append(words, shell.Words(s.Command)...)
		if s.StaticRoot != "" {
			files = append(files, tree.Literal(s.StaticRoot))
		}
	}
	for _, word := range words {
		// A word may be relative to any folder named before it, as after cd.
		for _, folder := range folders {
			name := path.Join(folder, word)
			if path.IsAbs(word) || !fs.ValidPath(name) || name == "." {
				continue
			}
			entry, exists, err := p.Tree.Lookup(name)
			switch {
			case err != nil:
				return nil, nil, err
			case exists && entry.Mode == filemode.Dir && !tree.Match(specsFolder, name):
				if !slices.Contains(folders, name) {
					folders = append(folders, name)
				}
			case exists:
				files = append(files, tree.Literal(name))
			case strings.Contains(word, "*") && doublestar.ValidatePattern(name):
				files = append(files, name)
			}
		}
	}
	return files, folders, nil
}

// checkPaths reports the provider's paths that the subject shows to be mistakes.
func (p *Plan) checkPaths(job *Job) (mistakes contracts.Findings, _ error) {
	provider := job.Provider
	mistake := func(code, message, next string) {
		mistakes = append(mistakes, contracts.Finding{
			Level: contracts.Error, Code: code, Place: provider.Place, Change: provider.Contract.Change,
			Message: fmt.Sprintf("provider %q: %s", provider.Name, message), Next: next,
		})
	}
	for _, pattern := range job.selection.Include {
		matches, err := p.Tree.Matches(pattern)
		if err != nil {
			return nil, err
		}
		if !matches {
			mistake("input-matches-nothing", fmt.Sprintf("the input %q matches no file that git would commit", pattern),
				"correct or remove the pattern; an ignored file belongs under localInputs")
		}
	}
	for _, report := range []string{provider.Report, provider.Archive} {
		if outsideTree(report) || elsewhere(provider) {
			continue
		}
		tracked, err := p.Tree.Matches(report)
		if err != nil {
			return nil, err
		}
		if tracked {
			mistake("report-is-tracked", fmt.Sprintf("git tracks %q, which a run must write afresh", report),
				"remove it with `git rm --cached`, or write it under $"+contracts.ScratchVariable)
		}
	}
	return mistakes, nil
}
