package plan

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/mutate"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers"
)

// mutation is how the plan answers for that capability by itself.
type mutation struct {
	// unwired is for the claims that no provider serves. It has a provider for each provider of tests whose code changed.
	unwired mutationAnswer
	// wired is for each provider that has the mutate adapter.
	wired map[*contracts.Provider]mutationAnswer
	// files has what each provider mutates.
	files map[*contracts.Provider][]mutant.File
}

type mutationAnswer struct {
	providers []*contracts.Provider
	// known is the part of the answer that takes no run, if there is one.
	known *providers.Result
}

func (a mutationAnswer) needs(jobOf func(*contracts.Provider) *Job) (needs []Need) {
	for _, provider := range a.providers {
		needs = append(needs, Need{Capability: contracts.Mutation, Job: jobOf(provider)})
	}
	if a.known != nil {
		needs = append(needs, Need{Capability: contracts.Mutation, Known: a.known})
	}
	return needs
}

const wireMutation = "add a provider with `capability: mutation` to execution.yaml: " +
	"a tool that writes a Stryker report, or `adapter: revert` with the command of your tests"

// planMutation works out what is to be mutated, if anything asks for it.
func (p *Plan) planMutation() (err error) {
	m := &p.mutation
	m.wired, m.files = map[*contracts.Provider]mutationAnswer{}, map[*contracts.Provider][]mutant.File{}
	for _, contract := range p.request.Judged {
		for _, provider := range contract.Providers {
			if provider.Adapter != contracts.MutateAdapter {
				continue
			}
			m.wired[provider], err = p.answerWired(provider)
			if err != nil {
				return err
			}
		}
	}
	if !p.request.Mutate && !slices.ContainsFunc(p.request.Judged, p.leavesMutationUnwired) {
		return nil
	}
	builtIn := map[*contracts.Provider]*contracts.Provider{}
	everyFile := func(string) bool { return true }
	m.unwired, err = p.answerMutation(everyFile, func(file string, language *mutate.Language) *contracts.Provider {
		tests := p.testsOf(file, language)
		if builtIn[tests] == nil {
			builtIn[tests] = p.mutator(tests, language)
		}
		return builtIn[tests]
	})
	return err
}

func (p *Plan) answerWired(provider *contracts.Provider) (mutationAnswer, error) {
	included, excluded := contracts.SplitInputs(provider.Mutate)
	for _, pattern := range included {
		matches, err := p.Tree.Matches(pattern)
		if err != nil {
			return mutationAnswer{}, err
		}
		if !matches {
			p.Findings = append(p.Findings, contracts.Finding{
				Level: contracts.Error, Code: "input-matches-nothing", Place: provider.Place, Change: provider.Contract.Change,
				Message: fmt.Sprintf("provider %q: %q under mutate matches no file", provider.Name, pattern),
				Next:    "correct or remove the pattern",
			})
		}
	}
	in, out := tree.NewPatterns(included...), tree.NewPatterns(excluded...)
	isChosen := func(file string) bool { return (len(included) == 0 || in.Match(file)) && !out.Match(file) }
	return p.answerMutation(isChosen, func(string, *mutate.Language) *contracts.Provider { return provider })
}

// answerMutation gives each of the chosen files that has something to mutate to a provider.
func (p *Plan) answerMutation(
	isChosen func(file string) bool, providerFor func(file string, language *mutate.Language) *contracts.Provider,
) (answer mutationAnswer, _ error) {
	if p.Base == nil {
		answer.known = new(providers.Blocked(providers.Inconclusive, noBase.Reason, noBase.Next))
		return answer, nil
	}
	files, err := p.mutableFiles(isChosen)
	var unsupported []string
	for _, file := range files {
		language := mutate.LanguageOf(file.Path)
		if language == nil {
			unsupported = append(unsupported, file.Path)
			continue
		}
		provider := providerFor(file.Path, language)
		if !slices.Contains(answer.providers, provider) {
			answer.providers = append(answer.providers, provider)
		}
		p.mutation.files[provider] = append(p.mutation.files[provider], file)
	}
	switch {
	case len(unsupported) > 0:
		reason := "built-in mutation cannot mutate " + gate.Few(unsupported, 3)
		answer.known = new(providers.Blocked(providers.Missing, reason, wireMutation))
	case len(files) == 0:
		answer.known = new(providers.NothingToMutate())
	}
	return answer, err
}

func (p *Plan) leavesMutationUnwired(contract *contracts.Contract) bool {
	return slices.ContainsFunc(contract.Claims, func(claim contracts.Claim) bool {
		asks := slices.Contains(p.request.Policy.Needs(claim), contracts.Mutation)
		return asks && len(contract.Serving(claim, contracts.Mutation)) == 0
	})
}

// adviseOnMutation plans the built-in providers that no claim needs. They block nothing.
func (p *Plan) adviseOnMutation() {
	for _, provider := range p.mutation.unwired.providers {
		if p.jobs[provider] == nil {
			p.job(provider).Advisory = true
		}
	}
	if known := p.mutation.unwired.known; known != nil && !slices.ContainsFunc(p.request.Judged, p.leavesMutationUnwired) {
		p.Notices = append(p.Notices, contracts.Finding{
			Level: contracts.Notice, Code: gate.CodeMutation, Message: "mutation: " + known.Reason, Next: known.Next,
		})
	}
}

// mutableFiles lists the source files whose changed lines may have mutants.
func (p *Plan) mutableFiles(isChosen func(file string) bool) (files []mutant.File, err error) {
	sources, err := p.ChangedSources("mutable/"+mutant.Version, func(file, text string, changed diff.Ranges) diff.Ranges {
		if !mutate.MayHaveMutants(file, text, changed) {
			return nil
		}
		return changed
	})
	for _, source := range sources {
		if isChosen(source.Path) {
			files = append(files, mutant.File{Path: source.Path, Lines: source.Lines})
		}
	}
	return files, err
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
	others := slices.AppendSeq(slices.Clone(tests.Contract.Providers), maps.Keys(p.mutation.files))
	for n := 2; slices.ContainsFunc(others, isTaken); n++ {
		name = fmt.Sprintf("%s-%d", contracts.Mutation, n)
	}
	const timesTheTests = 6
	return &contracts.Provider{
		Name: name, Contract: tests.Contract, Place: tests.Place, Schedule: tests.Schedule,
		Criteria: contracts.Criteria{Capability: contracts.Mutation},
		Execution: contracts.Execution{
			Adapter: contracts.MutateAdapter, Command: tests.Command, Dir: tests.Dir, Variables: tests.Variables,
			Services: tests.Services, Tools: tests.Tools, LocalInputs: tests.LocalInputs, Writes: outputsOf(tests),
			Incremental: tests.Incremental, TimeoutMs: timesTheTests * int(tests.Timeout().Milliseconds()),
		},
	}
}

// bindMutated makes the changed lines part of what a built-in provider executes.
func (p *Plan) bindMutated(job *Job) error {
	if p.Base == nil {
		job.Obstacle = noBase
	}
	job.Mutated = p.mutation.files[job.Provider]
	var contents []string
	for _, file := range job.Mutated {
		entry, _, err := p.Tree.Lookup(file.Path)
		if err != nil {
			return err
		}
		contents = append(contents, entry.ID.String())
	}
	job.Content.Base = string(receipt.Sum("mutated/"+mutant.Version, job.Mutated, contents))
	return nil
}

// MutationRequest is what a job with the mutate adapter is asked, in a checkout.
func (j *Job) MutationRequest(root, scratch string) mutant.Request {
	p := j.Provider
	return mutant.Request{
		Root: root, Scratch: scratch, Command: p.Command, Files: j.Mutated,
		OnlyNamedTests: slices.Contains(p.Contract.Providers, p),
		OneAtATime:     len(p.Services)+len(p.Resources) > 0,
	}
}

// salt hides the values in a job's environment. It is the same whichever lines are mutated,
// so that the environments of such runs can be compared.
func (j *Job) salt() string {
	if len(j.Mutated) == 0 {
		return string(j.Key)
	}
	content := j.Content
	content.Base = ""
	return content.Execution()
}
