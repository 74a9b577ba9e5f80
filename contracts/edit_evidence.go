package contracts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// The functions here edit an evidence.yaml, in YAML or JSON; an empty input is a
// new file. Comments, order, indentation, encoding and line ends stay as they
// were, so that a pull request shows only the edit.

func evidenceEditor() editable[evidenceFile] {
	return editable[evidenceFile]{EvidenceFile, "version: 2", evidenceKeys()}
}

// AddClaim appends claims, whose ids must be new, in one pass over the file.
func AddClaim(file []byte, claims ...Claim) ([]byte, error) {
	if len(claims) == 0 {
		return file, nil
	}
	return evidenceEditor().edit(file, func(top *yaml.Node, now evidenceFile) (*yaml.Node, error) {
		taken := map[ClaimID]bool{}
		for _, c := range now.claims {
			taken[c.ID] = true
		}
		list := listAt(top, "claims")
		for _, c := range claims {
			if taken[c.ID] {
				return nil, fmt.Errorf("there is already a claim %s", quote(string(c.ID)))
			}
			taken[c.ID] = true
			claim, err := written(claimShape(), c)
			if err != nil {
				return nil, err
			}
			list = append(list, claim)
		}
		return with(top, "claims", listNode(list...)), nil
	})
}

// LinkScenario appends a title to a claim's scenarios, unless it is there.
func LinkScenario(file []byte, id ClaimID, title string) ([]byte, error) {
	return editClaim(file, id, func(node *yaml.Node, now Claim) (*yaml.Node, error) {
		title := strings.TrimSpace(title)
		if slices.Contains(now.Scenarios, title) {
			return node, nil
		}
		scenarios, err := written(listOf(text[string]()), append(now.Scenarios, title))
		return with(node, "scenarios", scenarios), err
	})
}

// RewordClaim replaces a claim's scenario.
func RewordClaim(file []byte, id ClaimID, scenario string) ([]byte, error) {
	return editClaim(file, id, func(node *yaml.Node, _ Claim) (*yaml.Node, error) {
		wording, err := written(text[string](), scenario)
		return with(node, "scenario", wording), err
	})
}

func editClaim(file []byte, id ClaimID, change func(node *yaml.Node, now Claim) (*yaml.Node, error)) ([]byte, error) {
	return evidenceEditor().edit(file, func(top *yaml.Node, now evidenceFile) (_ *yaml.Node, err error) {
		i := slices.IndexFunc(now.claims, func(c Claim) bool { return c.ID == id })
		if i < 0 {
			return nil, fmt.Errorf("there is no claim %s", quote(string(id)))
		}
		claims := listAt(top, "claims")
		claims[i], err = change(claims[i], now.claims[i])
		return with(top, "claims", listNode(claims...)), err
	})
}

// SetProviders replaces the embedded providers. Defaults are left out.
func SetProviders(file []byte, ps []*Provider) ([]byte, error) {
	return putProviders(file, ps, false)
}

// AddProviders adds embedded providers, replacing those of the same names.
func AddProviders(file []byte, ps []*Provider) ([]byte, error) {
	return putProviders(file, ps, true)
}

func putProviders(file []byte, ps []*Provider, keepOthers bool) ([]byte, error) {
	return evidenceEditor().edit(file, func(top *yaml.Node, now evidenceFile) (*yaml.Node, error) {
		old := valuesOf(valueAt(top, "providers"))
		wanted := map[string]*yaml.Node{}
		if keepOthers {
			maps.Copy(wanted, old)
		}
		for _, p := range ps {
			if !isName(p.Name) {
				return nil, fmt.Errorf("%s cannot be a provider's name", quote(p.Name))
			}
			n, err := writtenProvider(p)
			if err != nil {
				return nil, err
			}
			if d := now.providers[p.Name]; d != nil && old[p.Name] != nil && d.meansTheSameAs(n) {
				n = old[p.Name]
			}
			wanted[p.Name] = n
		}
		if len(wanted) == 0 {
			return with(top, "providers", nil), nil
		}
		providers := mapNode()
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			providers.Content = append(providers.Content, stringNode(name), wanted[name])
		}
		return with(top, "providers", providers), nil
	})
}

// writtenProvider is a provider's node, with the defaults left out.
func writtenProvider(p *Provider) (*yaml.Node, error) {
	n, err := written(providerKeys().shape(), withoutDefaults(p))
	if err != nil {
		return nil, fmt.Errorf("provider %s: %w", quote(p.Name), err)
	}
	return n, nil
}

// meansTheSameAs reports whether the draft is another way to write this provider.
func (d *draft) meansTheSameAs(provider *yaml.Node) bool {
	d.Capability = cmp.Or(d.Capability, d.defaultCapability())
	d.fillDefaults()
	return !d.previewOnly && !d.misread && same(providerKeys().write(withoutDefaults(&d.Provider)), provider)
}

// SetWaivers replaces the waivers; with none, it removes the key.
func SetWaivers(file []byte, ws []Waiver) ([]byte, error) {
	return EditWaivers(file, func([]Waiver) []Waiver { return ws })
}

// EditWaivers replaces the waivers with what change makes of those that the file has.
func EditWaivers(file []byte, change func([]Waiver) []Waiver) ([]byte, error) {
	return evidenceEditor().edit(file, func(top *yaml.Node, now evidenceFile) (*yaml.Node, error) {
		waivers, err := written(waiversShape(), change(now.waivers))
		return with(top, "waivers", waivers), err
	})
}

// AddTrustedKey adds a key to policy.trust, or updates its entry if it has one.
func AddTrustedKey(file []byte, k TrustedKey) ([]byte, error) {
	return evidenceEditor().edit(file, func(top *yaml.Node, now evidenceFile) (*yaml.Node, error) {
		if len(k.For) == 0 {
			k.For = []Role{RoleRuns}
		}
		entry, err := written(trustedKeyShape(), k)
		if err != nil {
			return nil, err
		}
		k.Key, _ = cleanKey(k.Key)
		policy := valueAt(top, "policy")
		trust := listAt(policy, "trust")
		i := slices.IndexFunc(now.policy.Trust, func(other TrustedKey) bool { return other.Key == k.Key })
		if i >= 0 && i < len(trust) {
			trust[i] = with(with(trust[i], "name", valueAt(entry, "name")), "for", valueAt(entry, "for"))
		} else {
			trust = append(trust, entry)
		}
		return with(top, "policy", with(policy, "trust", listNode(trust...))), nil
	})
}
