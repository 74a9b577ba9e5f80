package trust

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// CIResult is the payload of Change Loop's signed CI envelope.
type CIResult struct {
	Version       json.Number `json:"version"`
	Issuer        string      `json:"issuer"`
	ChangeID      string      `json:"changeId"`
	Provider      string      `json:"provider"`
	WorkspaceHash string      `json:"workspaceHash"`
	Outcome       string      `json:"status"`
	RunURL        string      `json:"runUrl"`
	Commit        string      `json:"commit"`
	Observed      string      `json:"observed"`
	Artifacts     []struct {
		Name   string `json:"name"`
		SHA256 string `json:"sha256"`
	} `json:"artifacts"`
}

// Status is the outcome in the gate's words, or empty for an unknown one.
func (r CIResult) Status() providers.Status {
	return map[string]providers.Status{
		"pass": providers.Pass, "fail": providers.Fail, "error": providers.Error, "pending": providers.Inconclusive,
	}[r.Outcome]
}

// VerifyCI checks an envelope's signature, and that it is about this content.
func VerifyCI(envelope []byte, ci contracts.CI, content receipt.Content) (CIResult, error) {
	var result CIResult
	payload, err := signedPayload(envelope, ci.PublicKey)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(payload, &result); err != nil {
		return result, fmt.Errorf("its payload cannot be read: %w", err)
	}
	bare := func(hash string) string { return strings.TrimPrefix(hash, "sha256:") }
	for _, field := range []struct{ name, got, want string }{
		{"version", result.Version.String(), "1"},
		{"issuer", result.Issuer, ci.Issuer},
		// A root provider serves every change, so its envelope may name any.
		{"changeId", result.ChangeID, cmp.Or(content.Change, result.ChangeID)},
		{"provider", result.Provider, content.Provider},
		{"workspaceHash", bare(result.WorkspaceHash), bare(content.Workspace)},
	} {
		if field.got != field.want {
			return result, fmt.Errorf("its %s is %q, not %q", field.name, field.got, field.want)
		}
	}
	return result, result.complete()
}

func (r CIResult) complete() error {
	switch {
	case r.Status() == "":
		return fmt.Errorf("its status %q is not pass, fail, error or pending", r.Outcome)
	case !strings.HasPrefix(r.RunURL, "https://") && !strings.HasPrefix(r.RunURL, "http://"):
		return errors.New("its runUrl is not an http or https address")
	case r.Status() == providers.Pass && len(r.Artifacts) == 0:
		return errors.New("a pass must list at least one artifact")
	}
	for _, artifact := range r.Artifacts {
		if sum, err := hex.DecodeString(artifact.SHA256); err != nil || len(sum) != 32 || artifact.Name == "" {
			return fmt.Errorf("its artifact %q needs a name and a sha256 of 64 hex digits", artifact.Name)
		}
	}
	return nil
}

func signedPayload(encoded []byte, publicPEM string) ([]byte, error) {
	var envelope struct {
		Version   json.Number     `json:"version"`
		Payload   json.RawMessage `json:"payload"`
		Signature string          `json:"signature"`
	}
	if err := json.Unmarshal(encoded, &envelope); err != nil {
		return nil, fmt.Errorf("it is not a JSON envelope: %w", err)
	}
	if envelope.Version != "1" {
		return nil, fmt.Errorf("its version is %q, not 1", envelope.Version)
	}
	// RFC 8785 is JavaScript's JSON with sorted keys, which is what the issuer signed.
	payload := jsontext.Value(envelope.Payload)
	if err := payload.Canonicalize(); err != nil {
		return nil, fmt.Errorf("its payload cannot be read: %w", err)
	}
	key, err := ed25519Key(publicPEM)
	if err != nil {
		return nil, err
	}
	signature, err := base64.StdEncoding.DecodeString(envelope.Signature)
	if err != nil || !ed25519.Verify(key, payload, signature) {
		return nil, errors.New("its signature is not by the provider's ci.publicKey")
	}
	return payload, nil
}

func ed25519Key(text string) (ed25519.PublicKey, error) {
	if block, _ := pem.Decode([]byte(text)); block != nil {
		key, _ := x509.ParsePKIXPublicKey(block.Bytes)
		if key, ok := key.(ed25519.PublicKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("the provider's ci.publicKey is not an Ed25519 public key in PEM form")
}
