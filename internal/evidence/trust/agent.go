package trust

import (
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"claude-foundation/internal/problem"
)

// Choose loads the key that --sign-with names: a private key file, a public or
// passphrase-protected one whose key the SSH agent holds, or "agent" for the
// agent's first. With no name it is the user's own key.
func Choose(name string) (*Signer, error) {
	switch name {
	case "":
		return OwnOrNew()
	case "agent":
		return fromAgent("")
	}
	encoded, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if public, err := PublicKey(encoded); err == nil {
		return fromAgent(public)
	}
	signer, err := parseSigner(name, encoded, "name an SSH private key, or the .pub file of a key in your agent")
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return fromAgent(authorized(locked.PublicKey))
	}
	return signer, err
}

// PublicKey reads a line of authorized_keys, or a .pub file, as policy.trust lists it.
func PublicKey(line []byte) (string, error) {
	key, _, _, _, err := ssh.ParseAuthorizedKey(line)
	if err != nil {
		return "", err
	}
	return authorized(key), nil
}

func fromAgent(public string) (*Signer, error) {
	// The connection has to outlive this call, and ends with the process.
	connection, err := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK"))
	if err != nil {
		return nil, problem.Errorf("cannot reach the SSH agent: %w", err).
			WithNext("start ssh-agent, and add the key with ssh-add")
	}
	keys, err := agent.NewClient(connection).Signers()
	if err != nil {
		return nil, fmt.Errorf("cannot list the SSH agent's keys: %w", err)
	}
	for _, key := range keys {
		if public == "" || authorized(key.PublicKey()) == public {
			return &Signer{key: key}, nil
		}
	}
	return nil, problem.Errorf("the SSH agent does not hold that key").WithNext("add it with ssh-add")
}
