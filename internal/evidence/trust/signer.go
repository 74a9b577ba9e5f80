package trust

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"golang.org/x/crypto/ssh"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/problem"
)

// Signer is a private key.
type Signer struct {
	key ssh.Signer
	// secret is known only to whoever can read the key. It is nil for one that an agent holds.
	secret []byte
}

// Own loads this user's key: CI's from its secret variable, else the one on
// disk. It returns nil if there is none yet.
func Own() (*Signer, error) {
	const variable = environment.SigningKeyVariable
	if secret := os.Getenv(variable); secret != "" {
		return parseSigner("$"+variable, []byte(secret), "set it to an SSH private key with no passphrase")
	}
	path, err := ownKeyPath()
	if err != nil {
		return nil, nil // With no home folder there is no key; making one reports why.
	}
	encoded, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseSigner(path, encoded, "restore the file, or remove it to have a new key made")
}

// OwnOrNew is [Own], making the key on first use.
func OwnOrNew() (*Signer, error) {
	if signer, err := Own(); signer != nil || err != nil {
		return signer, err
	}
	if err := createOwnKey(); err != nil {
		return nil, fmt.Errorf("cannot make the key that signs receipts: %w", err)
	}
	return Own()
}

// ownKeyPath ignores XDG_CONFIG_HOME, which a hook run by an editor may lack.
func ownKeyPath() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config", "claude-foundation", "signing-key"), err
}

// NewKey makes a key: the private half in OpenSSH's format, and the public half as policy.trust lists it.
func NewKey() (private []byte, public string, err error) {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, "", err
	}
	block, err := ssh.MarshalPrivateKey(key, "claude-foundation")
	if err != nil {
		return nil, "", err
	}
	listed, err := ssh.NewPublicKey(key.Public())
	if err != nil {
		return nil, "", err
	}
	return pem.EncodeToMemory(block), authorized(listed), nil
}

func createOwnKey() error {
	path, err := ownKeyPath()
	if err != nil {
		return err
	}
	private, _, err := NewKey()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(private)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// A link, unlike a rename, never replaces the key that a racing process made.
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func parseSigner(source string, encoded []byte, next string) (*Signer, error) {
	key, err := ssh.ParsePrivateKey(encoded)
	if err != nil {
		return nil, problem.Errorf("%s is not a usable signing key: %w", source, err).WithNext("%s", next)
	}
	secret := sha256.Sum256(append([]byte("memo/1\n"), encoded...))
	return &Signer{key, secret[:]}, nil
}

// Public is the key as policy.trust lists it.
func (s *Signer) Public() string { return authorized(s.key.PublicKey()) }

func authorized(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

// Seal signs a receipt or a run into a DSSE envelope.
func (s *Signer) Seal(statement receipt.Statement) ([]byte, error) {
	payload := statement.Payload()
	signature, err := s.sign(receipt.PayloadType, payload)
	if err != nil {
		return nil, err
	}
	return receipt.Encode(dsse.Envelope{
		PayloadType: receipt.PayloadType,
		Payload:     base64.StdEncoding.EncodeToString(payload),
		Signatures:  []dsse.Signature{{KeyID: ssh.FingerprintSHA256(s.key.PublicKey()), Sig: signature}},
	}), nil
}

// WarmUp builds the tables that the first [Signer.Seal] needs, which takes longer than many seals.
func (s *Signer) WarmUp() {
	_, _ = s.sign("warm-up", receipt.Statement{Run: &receipt.Run{}}.Payload())
}

// sign writes an Ed25519 signature bare, as every DSSE library expects, and any
// other kind in SSH's wire form, which names its algorithm.
func (s *Signer) sign(payloadType string, payload []byte) (string, error) {
	message := dsse.PAE(payloadType, payload)
	var signature *ssh.Signature
	var err error
	if rsa, ok := s.key.(ssh.AlgorithmSigner); ok && s.key.PublicKey().Type() == ssh.KeyAlgoRSA {
		signature, err = rsa.SignWithAlgorithm(rand.Reader, message, ssh.KeyAlgoRSASHA256)
	} else {
		signature, err = s.key.Sign(rand.Reader, message)
	}
	if err != nil {
		return "", fmt.Errorf("cannot sign: %w", err)
	}
	if signature.Format == ssh.KeyAlgoED25519 {
		return base64.StdEncoding.EncodeToString(signature.Blob), nil
	}
	return base64.StdEncoding.EncodeToString(ssh.Marshal(signature)), nil
}

func verifies(key ssh.PublicKey, payloadType string, payload []byte, encoded string) bool {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	signature := &ssh.Signature{Format: ssh.KeyAlgoED25519, Blob: raw}
	if err == nil && key.Type() != ssh.KeyAlgoED25519 {
		err = ssh.Unmarshal(raw, signature)
	}
	return err == nil && key.Verify(dsse.PAE(payloadType, payload), signature) == nil
}
