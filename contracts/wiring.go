package contracts

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// wiring turns a contract's drafts into its providers.
type wiring struct {
	contract *Contract
	drafts   map[string]*draft
	// answeredBy maps a dropped placeholder to the provider whose run answers it.
	answeredBy map[string]string
}

// wire sets the contract's providers, and returns their drafts in the same order.
func wire(c *Contract, embedded, wired map[string]*draft) []*draft {
	w := wiring{contract: c, drafts: make(map[string]*draft, len(embedded)+len(wired)), answeredBy: map[string]string{}}
	maps.Copy(w.drafts, embedded)
	maps.Copy(w.drafts, wired)
	maps.DeleteFunc(w.drafts, func(_ string, d *draft) bool { return d.previewOnly })

	drafts := slices.SortedFunc(maps.Values(w.drafts), func(a, b *draft) int { return strings.Compare(a.Name, b.Name) })
	for _, d := range drafts {
		d.Contract = c
		d.Capability = cmp.Or(d.Capability, d.defaultCapability())
	}
	for _, d := range drafts {
		w.resolveOutputs(d)
		d.fillDefaults()
		w.absorbDiscovery(d)
	}
	drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return w.answeredBy[d.Name] != "" })
	for _, d := range drafts {
		c.Providers = append(c.Providers, &d.Provider)
	}
	for _, d := range drafts {
		d.check()
		w.resolveDependencies(d)
	}
	loop := cycle(providerNames(c), func(name string) []string {
		if d := w.drafts[name]; d != nil {
			return d.DependsOn
		}
		return nil
	})
	if loop != nil {
		w.drafts[loop[0]].fail("dependsOn", "dependency-cycle", "waits for itself: "+strings.Join(loop, " -> "),
			"remove one of these dependencies")
	}
	return drafts
}

// resolveOutputs replaces providers' names by their capabilities. Change Loop
// wires such an output as an external provider whose receipt the run writes.
func (w wiring) resolveOutputs(d *draft) {
	names := d.Outputs
	d.Outputs = nil
	for _, name := range names {
		output := name.Entry().Name
		if other := w.drafts[string(name)]; other != nil && other != d {
			output = other.Capability
			if other.Adapter == ExternalAdapter && other.CI == nil && len(d.Claims) == 0 && !d.Command.IsZero() {
				w.answeredBy[other.Name] = d.Name
			}
		}
		switch {
		case output == "":
			d.fail("outputs", "unknown-capability", "has the output "+quote(string(name))+", which is no capability",
				d.file.suggest(string(name), capability().words, "claude-foundation providers lists them"))
		case !d.answers(output):
			d.Outputs = append(d.Outputs, output)
		}
	}
}

// absorbDiscovery drops the discovery provider that Change Loop pairs with a
// test provider and never runs. What it demanded is demanded of the tests.
func (w wiring) absorbDiscovery(d *draft) {
	other := w.drafts[cmp.Or(d.discoveryProvider, string(Discovery))]
	if other == nil || other.Capability != Discovery || other.CI != nil || d.Capability != Test || !d.runs() {
		return
	}
	ownRun := !other.Command.IsZero() && other.Command.String() != d.Command.String()
	if d.discoveryProvider == "" && (ownRun || d.Name != string(Test)) || len(other.Cases) > 0 {
		return
	}
	w.answeredBy[other.Name] = d.Name
	d.Minimum = max(d.Minimum, other.Minimum)
	d.CriticalCases = tidied(slices.Concat(d.CriticalCases, other.CriticalCases))
}

func (w wiring) resolveDependencies(d *draft) {
	var resolved []string
	for _, name := range d.DependsOn {
		name = cmp.Or(w.answeredBy[name], name)
		names := []string{name}
		if w.drafts[name] == nil && w.contract.Root.Provider(name) == nil {
			names = w.answering(Capability(name), d)
		}
		if len(names) == 0 {
			known := slices.Concat(providerNames(w.contract), providerNames(w.contract.Root))
			d.fail("dependsOn", "unknown-provider", "depends on "+quote(name)+", which no other provider is or shows",
				d.file.suggest(name, known, "add that provider, or remove the dependency"))
		}
		resolved = append(resolved, names...)
	}
	d.DependsOn = tidied(resolved)
}

// answering names the providers of a capability other than d: the contract's
// own or, where it wires none, the root's.
func (w wiring) answering(capability Capability, d *draft) (names []string) {
	if capability.Entry().Name == "" {
		return nil
	}
	for c := w.contract; c != nil && len(names) == 0; c = c.Root {
		for _, p := range c.Providers {
			// A root provider cannot be named where the packet has one of its name.
			if p != &d.Provider && p.answers(capability) && (c == w.contract || w.drafts[p.Name] == nil) {
				names = append(names, p.Name)
			}
		}
	}
	return names
}

func providerNames(c *Contract) (names []string) {
	if c == nil {
		return nil
	}
	for _, p := range c.Providers {
		names = append(names, p.Name)
	}
	return names
}

// cycle finds a path that leads back to its start, as in [a b a], or nil.
func cycle(names []string, next func(string) []string) []string {
	var trail []string
	onTrail, done := map[string]bool{}, map[string]bool{}
	var visit func(names []string) []string
	visit = func(names []string) []string {
		for _, name := range names {
			if done[name] || len(next(name)) == 0 {
				continue
			}
			if onTrail[name] {
				return append(trail[slices.Index(trail, name):], name)
			}
			trail = append(trail, name)
			onTrail[name] = true
			if loop := visit(next(name)); loop != nil {
				return loop
			}
			trail = trail[:len(trail)-1]
			done[name] = true
		}
		return nil
	}
	return visit(names)
}
