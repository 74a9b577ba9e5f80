package attest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/problem"
)

// VerifyCI stores a CI system's signed envelope, for the gate to verify again each time.
func VerifyCI(
	ctx context.Context, c *check.Case, provider, envelopeFile string, signer *trust.Signer,
) (Recorded, error) {
	job, err := c.Job(provider)
	if err != nil {
		return Recorded{}, err
	}
	p := job.Provider
	if p.CI == nil {
		return Recorded{}, problem.Errorf("%s: provider %q names no CI system", p.Place, p.Name).
			WithNext("give it `ci: {issuer, publicKey}`")
	}
	envelope, err := readEnvelope(envelopeFile)
	if err != nil {
		return Recorded{}, err
	}
	about := job.Content
	about.Change = cmp.Or(about.Change, c.Scope.Change)
	result, err := trust.VerifyCI(envelope, *p.CI, about)
	if err == nil && result.Commit != "" && result.Commit != c.Subject.Head {
		err = fmt.Errorf("its commit is %s, not %s", result.Commit, c.Subject.Head)
	}
	if err != nil {
		return Recorded{}, problem.Refusef("%s is refused: %v", envelopeFile, err).
			WithNext("have CI sign a result for the hash that `%s` prints",
				gate.Invocation("hash", c.Scope.Change, "--provider", p.Name))
	}
	stated := &receipt.Attestation{
		Observed:   cmp.Or(result.Observed, result.RunURL),
		Source:     "signed-ci:" + result.Issuer,
		References: []string{result.RunURL},
		Envelope:   envelope,
	}
	for _, artifact := range result.Artifacts {
		stated.References = append(stated.References, "artifact:"+artifact.Name+":sha256:"+artifact.SHA256)
	}
	r := &receipt.Receipt{Attestation: stated, Verdict: reported(p, result.Status(), stated.Observed)}
	return signAndStore(ctx, c, job, r, nil, nil, signer)
}

const largestEnvelope = 1 << 20

func readEnvelope(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	raw, err := io.ReadAll(io.LimitReader(f, largestEnvelope+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > largestEnvelope {
		return nil, fmt.Errorf("%s is larger than 1 MiB, the limit for a CI envelope", name)
	}
	text, err := contracts.Text(raw)
	return []byte(text), err
}

// replayed reports whether a CI result is an old one that would now clear a later failure.
func replayed(r *receipt.Receipt, earlier trust.Evidence) bool {
	if len(r.Attestation.Envelope) == 0 || !r.AllPassed() {
		return false
	}
	var taken, current bool
	for _, v := range earlier.Verified {
		was := v.Receipt()
		if was.AllPassed() && slices.Equal(was.Attestation.References, r.Attestation.References) {
			taken = true
			current = current || len(was.Clears) >= len(r.Clears)
		}
	}
	return taken && !current
}
