package trust

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
)

// Verified is a receipt that is whole, is about the content asked for, and is
// signed by a key trusted for it.
type Verified struct {
	id      receipt.ID
	receipt *receipt.Receipt
	signer  string
}

// ID names the receipt.
func (v Verified) ID() receipt.ID { return v.id }

// Receipt is what was signed.
func (v Verified) Receipt() *receipt.Receipt { return v.receipt }

// Signer is the key's name in policy.trust, or empty for the user's own key.
func (v Verified) Signer() string { return v.signer }

// Rejected is a stored record that does not count.
type Rejected struct {
	ID receipt.ID
	// Damaged is true if the record may once have counted, as a failure perhaps.
	Damaged bool
	// Why completes "receipt 1a2b…".
	Why string
}

// Evidence is the records for one content, sorted into those that count and those that do not.
type Evidence struct {
	Verified []Verified
	Rejected []Rejected
}

// Unsettled names the records that a new result comes after: all but the passes.
func (e Evidence) Unsettled() []receipt.ID {
	var ids []receipt.ID
	for _, v := range e.Verified {
		if !v.receipt.AllPassed() {
			ids = append(ids, v.id)
		}
	}
	for _, r := range e.Rejected {
		ids = append(ids, r.ID)
	}
	return ids
}

// Examine verifies the records stored under a provider's content key.
func (k Keyring) Examine(p *contracts.Provider, key receipt.Key, records []receipt.Record) Evidence {
	var e Evidence
	for _, record := range records {
		verified, rejected := k.examine(p, key, record)
		if rejected.Why != "" {
			e.Rejected = append(e.Rejected, rejected)
		} else {
			e.Verified = append(e.Verified, verified)
		}
	}
	return e
}

func (k Keyring) examine(p *contracts.Provider, key receipt.Key, record receipt.Record) (Verified, Rejected) {
	damaged := func(why string) (Verified, Rejected) { return Verified{}, Rejected{record.ID, true, why} }
	sealed, err := Unseal(record)
	if err != nil {
		return damaged("is damaged or was edited")
	}
	r, role := sealed.Receipt, RoleFor(p)
	h, may := k.find(sealed.KeyID, role)
	switch {
	case h.key == nil:
		return Verified{}, Rejected{ID: record.ID, Why: fmt.Sprintf("(%s) is signed by a key that is not trusted here, %s", r.Verdict.Overall().Status, sealed.KeyID)}
	case !k.memoFor(role).holds(k.own, record.ID, func() bool { return verifies(h.key, receipt.PayloadType, sealed.payload, sealed.signature) }):
		return damaged("was edited after it was signed")
	case sealed.Key != key:
		return damaged(fmt.Sprintf("was copied from another workspace or provider (%s)", r.Content.Label()))
	case !may:
		return Verified{}, Rejected{ID: record.ID, Why: fmt.Sprintf("is signed by %s, whom policy.trust does not list for %s", h.name, role)}
	}
	if err := fitsProvider(r, p); err != nil {
		return Verified{}, Rejected{ID: record.ID, Why: err.Error()}
	}
	return Verified{record.ID, r, h.name}, Rejected{}
}

// fitsProvider keeps a person's word from standing in for a command or a CI system.
func fitsProvider(r *receipt.Receipt, p *contracts.Provider) error {
	switch {
	case p.Adapter != contracts.ExternalAdapter:
		if r.Execution != receipt.Harness {
			return errors.New("was recorded by hand, for a provider that must be run")
		}
	case r.Attestation == nil:
		return errors.New("does not say who recorded it")
	case p.CI != nil:
		result, err := VerifyCI(r.Attestation.Envelope, *p.CI, r.Content)
		if err != nil {
			return fmt.Errorf("has no valid CI envelope: %w", err)
		}
		if result.Status() != r.Verdict.Overall().Status {
			return errors.New("does not say what its CI envelope says")
		}
	}
	return nil
}

// Sealed is a receipt whose signature has not been checked. It is good for
// showing, explaining and housekeeping, never for deciding.
type Sealed struct {
	Receipt *receipt.Receipt
	Key     receipt.Key
	KeyID   string

	payload   []byte
	signature string
}

// Unseal opens a record's envelope, and checks only that it is whole.
func Unseal(record receipt.Record) (Sealed, error) {
	if receipt.IDOf(record.Envelope) != record.ID {
		return Sealed{}, errors.New("its content does not match its name")
	}
	var envelope dsse.Envelope
	if err := json.Unmarshal(record.Envelope, &envelope); err != nil {
		return Sealed{}, err
	}
	if envelope.PayloadType != receipt.PayloadType || len(envelope.Signatures) == 0 {
		return Sealed{}, errors.New("not a signed in-toto statement")
	}
	payload, err := envelope.DecodeB64Payload()
	if err != nil {
		return Sealed{}, err
	}
	r, key, err := receipt.Parse(payload)
	return Sealed{r, key, envelope.Signatures[0].KeyID, payload, envelope.Signatures[0].Sig}, err
}
