package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/work/mutate"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers"
)

// mutation is how the plan answers for that capability where no contract wires it.
type mutation struct {
	// providers has one for each provider of tests whose code has changed, and files what each mutates.
	providers []*contracts.Provider
	files     map[*contracts.Provider][]mutant.File
	// known is the part of the answer that takes no run, if there is one.
	known *providers.Result
}

const wireMutation = "add a provider with `capability: mutation` to execution.yaml: " +
	"a tool that writes a Stryker report, or `adapter: revert` with the command of your tests"

// planMutation works out the built-in providers, if anything asks for them.
func (p *Plan) planMutation() error {
	if !p.request.Mutate && !slices.ContainsFunc(p.request.Judged, p.leavesMutationUnwired) {
		return nil
	}
	m := &p.mutation
	if p.Base == nil {
		m.known = new(providers.Blocked(providers.Inconclusive, noBase.Reason, noBase.Next))
		return nil
	}
	files, err := p.mutableFiles()
	m.files = map[*contracts.Provider][]mutant.File{}
	builtIn := map[*contracts.Provider]*contracts.Provider{}
	var unsupported []string
	for _, file := range files {
		language := mutate.LanguageOf(file.Path)
		if language == nil {
			unsupported = append(unsupported, file.Path)
			continue
		}
		tests := p.testsOf(file.Path, language)
		if builtIn[tests] == nil {
			builtIn[tests] = p.mutator(tests, language)
			m.providers = append(m.providers, builtIn[tests])
		}
		m.files[builtIn[tests]] = append(m.files[builtIn[tests]], file)
	}
	switch {
	case len(unsupported) > 0:
		reason := "no provider offers mutation, and the built-in one cannot mutate " + gate.Few(unsupported, 3)
		m.known = new(providers.Blocked(providers.Missing, reason, wireMutation))
	case len(files) == 0:
		m.known = new(providers.NothingToMutate())
	}
	return err
}

func (p *Plan) leavesMutationUnwired(contract *contracts.Contract) bool {
	return slices.ContainsFunc(contract.Claims, func(claim contracts.Claim) bool {
		asks := slices.Contains(p.request.Policy.Needs(claim), contracts.Mutation)
		return asks && len(contract.Serving(claim, contracts.Mutation)) == 0
	})
}

// mutationNeeds stand in for the providers of a claim that has none for mutation.
func (p *Plan) mutationNeeds(jobOf func(*contracts.Provider) *Job) (needs []Need) {
	for _, provider := range p.mutation.providers {
		needs = append(needs, Need{Capability: contracts.Mutation, Job: jobOf(provider)})
	}
	if p.mutation.known != nil {
		needs = append(needs, Need{Capability: contracts.Mutation, Known: p.mutation.known})
	}
	return needs
}

// adviseOnMutation plans the built-in providers that no claim needs. They block nothing.
func (p *Plan) adviseOnMutation() {
	for _, provider := range p.mutation.providers {
		if p.jobs[provider] == nil {
			p.job(provider).Advisory = true
		}
	}
	if known := p.mutation.known; known != nil && !slices.ContainsFunc(p.request.Judged, p.leavesMutationUnwired) {
		p.Notices = append(p.Notices, contracts.Finding{
			Level: contracts.Notice, Code: gate.CodeMutation, Message: "mutation: " + known.Reason, Next: known.Next,
		})
	}
}

// mutableFiles lists the source files whose changed lines may have mutants.
// The answer for each is remembered, since reading it may take a git process.
func (p *Plan) mutableFiles() ([]mutant.File, error) {
	changed, err := diff.Files(p.Base, p.Tree)
	if err != nil {
		return nil, err
	}
	var files []mutant.File
	for _, file := range changed {
		if !mutate.IsSource(file.Path) {
			continue
		}
		var lines diff.Ranges
		key := cachefile.KeyOf("mutable", mutate.Version, file.Path, file.Before.String(), file.After.String())
		if encoded, known := p.request.Memo.Get(key); !known || receipt.Decode(encoded, &lines) != nil {
			var text []byte
			if text, lines, err = file.Read(p.Base, p.Tree); err != nil {
				return nil, err
			}
			if len(lines) > 0 && !mutate.MayHaveMutants(file.Path, string(text), lines) {
				lines = nil
			}
			p.request.Memo.Put(key, receipt.Encode(lines))
		}
		if len(lines) > 0 {
			files = append(files, mutant.File{Path: file.Path, Lines: lines})
		}
	}
	return files, nil
}

// testsOf is the provider of tests that fits a file best, or nil if there is none. It goes by
// the language of the command, then by the nearest folder, and then takes the first.
func (p *Plan) testsOf(file string, language *mutate.Language) (best *contracts.Provider) {
	bestFit := -1
	for _, contract := range p.request.Judged {
		for _, provider := range contract.Providers {
			if !slices.Contains(provider.Answers(), contracts.Test) || provider.Command.IsZero() || elsewhere(provider) {
				continue
			}
			if fit := fitOf(provider, file, language); fit > bestFit {
				best, bestFit = provider, fit
			}
		}
	}
	return best
}

func fitOf(provider *contracts.Provider, file string, language *mutate.Language) (fit int) {
	const sameLanguage = 1 << 16 // More than the length of any folder's name.
	for _, call := range shell.Calls(provider.Command, nil) {
		own := 0
		if slices.Contains(language.Programs, path.Base(call.Args[0])) {
			own = sameLanguage
		}
		if dir := path.Join(provider.Dir, call.Dir); dir == "." || strings.HasPrefix(file, dir+"/") {
			own += len(dir)
		}
		fit = max(fit, own)
	}
	return fit
}

// mutator is the built-in provider that runs where, and as, a provider of tests does. Tests may be nil.
func (p *Plan) mutator(tests *contracts.Provider, language *mutate.Language) *contracts.Provider {
	if tests == nil {
		tests = &contracts.Provider{Contract: p.request.Judged[0]}
		tests.Command.Argv = language.Tests
	}
	name := string(contracts.Mutation)
	isTaken := func(other *contracts.Provider) bool { return other.Name == name }
	for n := 2; slices.ContainsFunc(slices.Concat(tests.Contract.Providers, p.mutation.providers), isTaken); n++ {
		name = fmt.Sprintf("%s-%d", contracts.Mutation, n)
	}
	const timesTheTests = 6
	return &contracts.Provider{
		Name: name, Contract: tests.Contract, Place: tests.Place, Schedule: tests.Schedule,
		Criteria: contracts.Criteria{Capability: contracts.Mutation},
		Execution: contracts.Execution{
			Adapter: providers.MutateAdapter, Command: tests.Command, Dir: tests.Dir, Variables: tests.Variables,
			Services: tests.Services, Tools: tests.Tools, LocalInputs: tests.LocalInputs, Writes: outputsOf(tests),
			Incremental: tests.Incremental, TimeoutMs: timesTheTests * int(tests.Timeout().Milliseconds()),
		},
	}
}

// bindMutated makes the changed lines part of what a built-in provider executes.
func (p *Plan) bindMutated(job *Job) error {
	job.Mutated = p.mutation.files[job.Provider]
	var contents []string
	for _, file := range job.Mutated {
		entry, _, err := p.Tree.Lookup(file.Path)
		if err != nil {
			return err
		}
		contents = append(contents, entry.ID.String())
	}
	job.Content.Base = string(receipt.Sum("mutated/"+mutate.Version, job.Mutated, contents))
	return nil
}
