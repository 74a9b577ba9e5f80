package attest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/evidence/trust"
)

// KeyEntry makes the policy.trust entry for a key file, public or private, or
// with no file for the user's own key.
func KeyEntry(p *check.Project, file, name string, roles []string) (contracts.TrustedKey, error) {
	entry := contracts.TrustedKey{Name: name}
	if file == "" {
		entry.Name = cmp.Or(name, p.Repo.Config("user.email"))
	}
	if entry.Name == "" {
		return entry, errors.New("a trusted key needs its holder's --name, best the address that they commit with")
	}
	var known []string
	for _, role := range trust.Roles {
		known = append(known, string(role))
	}
	for _, role := range roles {
		if !slices.Contains(known, role) {
			return entry, check.Unknown("role", role, known)
		}
		entry.For = append(entry.For, contracts.Role(role))
	}
	if content, err := os.ReadFile(file); err == nil {
		entry.Key, err = trust.PublicKey(content)
		if err == nil {
			return entry, nil
		}
	}
	signer, err := trust.Choose(file)
	if err != nil {
		return entry, fmt.Errorf("cannot read the key: %w", err)
	}
	entry.Key = signer.Public()
	return entry, nil
}

// AddKey writes entries into the root evidence.yaml: all of them, or none.
func AddKey(p *check.Project, entries ...contracts.TrustedKey) error {
	return editEvidence(p.Repo.WorkTree, ".", func(file []byte) (_ []byte, err error) {
		for _, entry := range entries {
			file, err = contracts.AddTrustedKey(file, entry)
			if err != nil {
				return nil, err
			}
		}
		return file, nil
	})
}
