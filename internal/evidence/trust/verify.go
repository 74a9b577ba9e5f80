package trust

import (
	"errors"
	"fmt"
	"slices"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
)

// Verified is a record that is whole, is filed where it belongs, and is signed by a key trusted for it.
type Verified struct {
	id        receipt.ID
	statement receipt.Statement
	signer    string
}

// ID names the record.
func (v Verified) ID() receipt.ID { return v.id }

// Receipt is what was signed or, for a run, what [Verified.Judged] was given.
func (v Verified) Receipt() *receipt.Receipt { return v.statement.Receipt }

// Run is nil for what a person or a CI system has stated.
func (v Verified) Run() *receipt.Run { return v.statement.Run }

// Judged is a run together with the receipt that follows from it, which needs no signature of its own.
func (v Verified) Judged(r *receipt.Receipt) Verified {
	v.statement.Receipt = r
	return v
}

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
	// Unlisted are the user's own runs, where the policy does not list that key for runs.
	// They prove nothing, but still tell the user what failed.
	Unlisted []Verified
}

// Add takes in more records.
func (e *Evidence) Add(more Evidence) {
	e.Verified = append(e.Verified, more.Verified...)
	e.Rejected = append(e.Rejected, more.Rejected...)
	e.Unlisted = append(e.Unlisted, more.Unlisted...)
}

// Intact lists the records that can be read and believed, whether or not they count.
func (e Evidence) Intact() []Verified { return slices.Concat(e.Verified, e.Unlisted) }

// IDs names all the records, which a new one comes after.
func (e Evidence) IDs() []receipt.ID {
	var ids []receipt.ID
	for _, v := range e.Intact() {
		ids = append(ids, v.id)
	}
	for _, r := range e.Rejected {
		ids = append(ids, r.ID)
	}
	return ids
}

// NotPassed names the records that are not known to be passes.
func (e Evidence) NotPassed() []receipt.ID {
	e.Verified = slices.DeleteFunc(slices.Clone(e.Verified), func(v Verified) bool { return v.statement.Passed() })
	return e.IDs()
}

// Examine verifies the records stored under one of a provider's keys.
func (k Keyring) Examine(p *contracts.Provider, key receipt.Key, records []receipt.Record) Evidence {
	var e Evidence
	for _, record := range records {
		verified, rejected := k.examine(p, key, record)
		if rejected.Why == "" {
			e.Verified = append(e.Verified, verified)
			continue
		}
		own, rejectedAsOwn := NewKeyring(contracts.Policy{}, k.own).examine(p, key, record)
		if rejectedAsOwn.Why == "" && own.Run() != nil {
			e.Unlisted = append(e.Unlisted, own)
		} else {
			e.Rejected = append(e.Rejected, rejected)
		}
	}
	return e
}

func (k Keyring) examine(p *contracts.Provider, key receipt.Key, record receipt.Record) (Verified, Rejected) {
	damaged := func(why string) (Verified, Rejected) { return Verified{}, Rejected{record.ID, true, why} }
	refused := func(why string) (Verified, Rejected) { return Verified{}, Rejected{record.ID, false, why} }
	sealed, err := Unseal(record)
	if err != nil {
		return damaged("is damaged or was edited")
	}
	role := RoleFor(p)
	h, may := k.find(sealed.KeyID, role)
	checkSignature := func() bool { return verifies(h.key, receipt.PayloadType, sealed.payload, sealed.signature) }
	switch {
	case h.key == nil:
		outcome := "no pass"
		if sealed.Passed() {
			outcome = "pass"
		}
		return refused(fmt.Sprintf("(%s) is signed by a key that is not trusted here, %s", outcome, sealed.KeyID))
	case !k.memoFor(role).holds(k.own, record.ID, checkSignature):
		return damaged("was edited after it was signed")
	case sealed.Key != key:
		return damaged("was copied from another workspace or provider")
	case !may:
		return refused(fmt.Sprintf("is signed by %s, whom policy.trust does not list for %s", h.name, role))
	}
	if err := fitsProvider(sealed.Receipt, p); err != nil {
		return refused(err.Error())
	}
	return Verified{record.ID, sealed.Statement, h.name}, Rejected{}
}

// fitsProvider keeps a person's word from standing in for a command or a CI system. r is nil for a run.
func fitsProvider(r *receipt.Receipt, p *contracts.Provider) error {
	switch {
	case p.Adapter != contracts.ExternalAdapter:
		if r != nil {
			return errors.New("was recorded by hand, for a provider that must be run")
		}
	case r == nil || r.Attestation == nil:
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

// Sealed is a record whose signature has not been checked. It is good for
// showing, explaining and housekeeping, never for deciding.
type Sealed struct {
	receipt.Statement
	Key   receipt.Key
	KeyID string

	payload   []byte
	signature string
}

// Unseal opens a record's envelope, and checks only that it is whole.
func Unseal(record receipt.Record) (Sealed, error) {
	if receipt.IDOf(record.Envelope) != record.ID {
		return Sealed{}, errors.New("its content does not match its name")
	}
	var envelope dsse.Envelope
	if err := receipt.Decode(record.Envelope, &envelope); err != nil {
		return Sealed{}, err
	}
	if envelope.PayloadType != receipt.PayloadType || len(envelope.Signatures) == 0 {
		return Sealed{}, errors.New("not a signed in-toto statement")
	}
	payload, err := envelope.DecodeB64Payload()
	if err != nil {
		return Sealed{}, err
	}
	statement, key, err := receipt.Parse(payload)
	return Sealed{statement, key, envelope.Signatures[0].KeyID, payload, envelope.Signatures[0].Sig}, err
}
