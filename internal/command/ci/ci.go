// Package ci sets a repository up to be proven by a CI system: it writes the job, makes
// the key that the job signs with, and lists that key. It overwrites nothing, and it
// never prints the private key or puts it in the work tree.
package ci

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/attest"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// keyName is what policy.trust calls CI's key.
const keyName = "ci"

// Result is what was done, and what is left for a person to do.
type Result struct {
	Files []string `json:"files"`
	// Listed are the entries added to policy.trust.
	Listed []contracts.TrustedKey `json:"listed"`
	// KeyFile holds CI's private key until the user has handed it over. It is empty if CI had a key already.
	KeyFile string   `json:"keyFile,omitempty"`
	Steps   []string `json:"steps"`
}

// KeyFile is where CI's new key is kept: in git's folder, from which no commit can take it.
func KeyFile(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "claude-foundation-ci-key") }

// SetUp writes a platform's job and, unless policy.trust has a key for CI, makes and lists one.
func SetUp(p *check.Project, platform Platform) (Result, error) {
	if p.Repo.WorkTree == "" {
		return Result{}, problem.Errorf("a bare repository has no files to write the job in").WithNext("run it in a clone")
	}
	root, err := os.OpenRoot(p.Repo.WorkTree)
	if err != nil {
		return Result{}, err
	}
	defer root.Close()
	listed, err := trustedKeys(root.FS())
	if err != nil {
		return Result{}, err
	}
	for _, f := range platform.files {
		if err := requireAbsent(root, f.path); err != nil {
			return Result{}, err
		}
	}
	result := Result{Listed: []contracts.TrustedKey{}}
	secret := fmt.Sprintf("the private key that policy.trust lists as %q", keyName)
	if !slices.ContainsFunc(listed, isForCI) {
		result.KeyFile = KeyFile(p.Repo)
		secret = "the file " + contracts.Quote(result.KeyFile)
		result.Listed, err = addKeys(p, platform, len(listed) == 0)
		if err != nil {
			return Result{}, err
		}
	}
	for _, f := range platform.files {
		if err := create(root, f); err != nil {
			return Result{}, err
		}
		result.Files = append(result.Files, f.path)
	}
	result.Steps = []string{fmt.Sprintf(platform.addSecret, secret)}
	if result.KeyFile != "" {
		result.Steps = append(result.Steps, "Delete that file: whoever can read it can sign as CI.")
	}
	result.Steps = append(result.Steps, platform.settings...)
	return result, nil
}

func isForCI(key contracts.TrustedKey) bool {
	return key.Name == keyName && (len(key.For) == 0 || slices.Contains(key.For, contracts.RoleRuns))
}

func trustedKeys(project fs.FS) ([]contracts.TrustedKey, error) {
	if _, err := fs.Stat(project, contracts.EvidenceFile); errors.Is(err, fs.ErrNotExist) {
		return nil, problem.Errorf("there is no %s, so CI would have nothing to prove", contracts.EvidenceFile).
			WithNext("%s", gate.Invocation("init"))
	}
	contract, findings := contracts.Load(project, ".", "", nil)
	if findings.Has(contracts.Error) {
		return nil, &check.InvalidError{Findings: findings.At(contracts.Error)}
	}
	return contract.Policy.Trust, nil
}

func requireAbsent(root *os.Root, path string) error {
	_, err := root.Lstat(path)
	switch {
	case err == nil:
		return problem.Refusef("%s is there already, so nothing was changed", path).
			WithNext("to have it written anew, move it away and run this again")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return problem.Errorf("cannot write %s: %w", path, err).WithNext("make its folder a plain folder of this repository")
}

// addKeys makes CI's key and lists it. The first list also gets the user's key, since
// with nobody to sign a waiver the list could never be edited again.
func addKeys(p *check.Project, platform Platform, firstList bool) ([]contracts.TrustedKey, error) {
	private, public, err := trust.NewKey()
	if err != nil {
		return nil, err
	}
	entries := []contracts.TrustedKey{{Name: keyName, Key: public, For: []contracts.Role{contracts.RoleRuns}}}
	if firstList {
		if p.Repo.Config("user.email") == "" {
			return nil, problem.Errorf("your own key is listed too, under your address, and git does not know that").
				WithNext("git config user.email ADDRESS")
		}
		own, err := attest.KeyEntry(p, "", "", []string{"review", "acceptance", "waivers"})
		if err != nil {
			return nil, err
		}
		entries = append(entries, own)
	}
	keyFile := KeyFile(p.Repo)
	if err := writeKey(keyFile, platform.encodeKey(private)); err != nil {
		return nil, err
	}
	if err := attest.AddKey(p, entries...); err != nil {
		return nil, errors.Join(err, os.Remove(keyFile))
	}
	return entries, nil
}

const createOnly = os.O_WRONLY | os.O_CREATE | os.O_EXCL

func writeKey(path string, key []byte) error {
	out, err := os.OpenFile(path, createOnly, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return problem.Refusef("%s holds an earlier key for CI, so nothing was changed", path).
			WithNext("delete it if CI has it or will not need it, and run this again")
	}
	if err != nil {
		return err
	}
	_, err = out.Write(key)
	return errors.Join(err, out.Close())
}

func create(root *os.Root, f file) error {
	if err := root.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return err
	}
	out, err := root.OpenFile(f.path, createOnly, 0o644)
	if err != nil {
		return err
	}
	_, err = out.WriteString(f.text)
	return errors.Join(err, out.Close())
}
