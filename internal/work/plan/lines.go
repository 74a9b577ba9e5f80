package plan

import (
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/work/mutate"
	"claude-foundation/providers"
)

// ChangedSource is a source file, and some of its lines that differ from the base.
type ChangedSource struct {
	diff.File
	Lines diff.Ranges
}

// LineFilter keeps those of a file's changed lines that are of interest.
type LineFilter func(path, text string, changed diff.Ranges) diff.Ranges

// ChangedSources lists the source files that have changed lines which a filter keeps. The answer
// for each is remembered under the filter's name, since reading it may take a git process.
func (p *Plan) ChangedSources(name string, keep LineFilter) ([]ChangedSource, error) {
	if p.Base == nil {
		return nil, nil
	}
	changed, err := diff.Files(p.Base, p.Tree)
	if err != nil {
		return nil, err
	}
	var sources []ChangedSource
	for _, file := range changed {
		if !mutate.IsSource(file.Path) {
			continue
		}
		var lines diff.Ranges
		key := cachefile.KeyOf(name, file.Path, file.Before.String(), file.After.String())
		if encoded, known := p.request.Memo.Get(key); !known || receipt.Decode(encoded, &lines) != nil {
			var text []byte
			text, lines, err = file.Read(p.Base, p.Tree)
			if err != nil {
				return nil, err
			}
			if len(lines) > 0 {
				lines = keep(file.Path, string(text), lines)
			}
			p.request.Memo.Put(key, receipt.Encode(lines))
		}
		if len(lines) > 0 {
			sources = append(sources, ChangedSource{file, lines})
		}
	}
	return sources, nil
}

// RunsTests reports whether a provider's command runs tests on the subject.
func RunsTests(p *contracts.Provider) bool {
	isAboutTests := func(c contracts.Capability) bool { return c.Entry().Rule == contracts.RuleCases }
	return !p.Command.IsZero() && !providers.NeedsBase(p) && slices.ContainsFunc(p.Answers(), isAboutTests)
}

// planTestsForLines plans the tests whose runs answer for changed-quality, where a contract does not wire it.
func (p *Plan) planTestsForLines(contract *contracts.Contract) {
	p.NeedsLines = true
	for _, provider := range slices.Concat(p.request.Judged[0].Providers, contract.Providers) {
		if RunsTests(provider) && slices.Contains(provider.Answers(), contracts.Test) {
			p.job(provider)
		}
	}
}
