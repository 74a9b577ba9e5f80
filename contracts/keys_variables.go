package contracts

import (
	"strings"

	"gopkg.in/yaml.v3"
)

func variableKeys[T any](of func(*T) *Variables, where scope[T]) []field[T] {
	names := setOf(variableName())
	return []field[T]{
		key("env", mapOf(variableName(), verbatim()), func(t *T) *map[string]string { return &of(t).Env },
			"Variables to set. Receipts bind them.").only(where),
		key("envFrom", names, func(t *T) *[]string { return &of(t).EnvFrom },
			"Variables to inherit. Receipts bind them without revealing them.").only(where),
		key("secrets", names, func(t *T) *[]string { return &of(t).Secrets },
			"Variables to inherit, unbound and masked in logs.").only(where),
	}
}

func checkVariables(r *reader, n *yaml.Node, v Variables) {
	bound := toSet(v.EnvFrom)
	for _, secret := range v.Secrets {
		if _, set := v.Env[secret]; set || bound[secret] {
			message := secret + ` is a secret, and is also in "env" or "envFrom"`
			r.fail(keyOr(n, "secrets"), "invalid-value", message, "list it once")
		}
	}
	_, env := lookup(n, "env")
	for key := range pairs(env) {
		for _, word := range []string{"SECRET", "TOKEN", "PASSWORD", "CREDENTIAL", "PRIVATE_KEY", "API_KEY"} {
			if strings.Contains(strings.ToUpper(key.Value), word) {
				message := quote(key.Value) + " looks like a secret, and its value is in the repository"
				r.report(Warning, key, "secret-in-env", message, `if it is one, list its name under "secrets" instead`)
				break
			}
		}
	}
}
