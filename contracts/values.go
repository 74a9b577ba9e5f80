package contracts

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/crypto/ssh"
	"gopkg.in/yaml.v3"
)

var capability = sync.OnceValue(func() shape[Capability] {
	names := make([]Capability, len(Catalog))
	for i, entry := range Catalog {
		names[i] = entry.Name
	}
	return oneOf(names...).called("a capability")
})

// isName reports whether text may name a provider, a service or a repository.
// Such names go into file names, variables and command lines.
func isName(text string) bool {
	if text == "" || len(text) > 200 {
		return false
	}
	return strings.Contains(alphanumeric, text[:1]) && strings.Trim(text, alphanumeric+"._-") == ""
}

func name() shape[string] {
	return checked[string](form{label: "a name", json: "string"}, func(text string) (string, *mistake) {
		if !isName(text) {
			return text, &mistake{`a name of letters, digits, ".", "_" and "-"`, "rename it, starting with a letter or a digit"}
		}
		return text, nil
	})
}

func claimID() shape[ClaimID] {
	return checked[ClaimID](form{label: "a claim id", json: "scalar"}, func(text string) (string, *mistake) {
		if strings.ContainsFunc(text, unicode.IsControl) {
			return "", &mistake{"one line of text", "use a short id such as profile-update"}
		}
		return text, nil
	})
}

func variableName() shape[string] {
	return checked[string](form{label: "a variable name", json: "string"}, func(text string) (string, *mistake) {
		if strings.Trim(text, alphanumeric+"_") != "" || unicode.IsDigit(rune(text[0])) {
			return "", &mistake{"a variable's name", `use letters, digits and "_", with no "$", "=" or pattern`}
		}
		return text, nil
	})
}

const day = 24 * time.Hour

// age is a duration as Go writes it, which may start with days: "7d", "1d12h".
func age() shape[time.Duration] {
	return parsed(form{label: "a duration", json: "string"}, func(text string) (time.Duration, *mistake) {
		days, rest, found := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "d")
		if !found {
			days, rest = "0", days
		}
		count, daysErr := strconv.ParseUint(days, 10, 16)
		part, partErr := time.ParseDuration(cmp.Or(rest, "0"))
		total := time.Duration(count)*day + part
		if daysErr != nil || partErr != nil || part < 0 || total <= 0 {
			return 0, &mistake{"a duration", "write one such as 7d, 12h or 30m"}
		}
		return total, nil
	}, func(d time.Duration) *yaml.Node {
		switch {
		case d == 0:
			return nil
		case d%day == 0:
			return stringNode(strconv.Itoa(int(d/day)) + "d")
		case d%time.Hour == 0:
			return stringNode(strconv.Itoa(int(d/time.Hour)) + "h")
		}
		return stringNode(d.String())
	})
}

func date() shape[string] {
	return checked[string](form{label: "a date", json: "string"}, func(text string) (string, *mistake) {
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return "", &mistake{"a date", "write it as YYYY-MM-DD"}
		}
		return text, nil
	})
}

func quantity() shape[Quantity] {
	return parsed(form{label: "a quantity", json: "scalar"}, parseQuantity, func(q Quantity) *yaml.Node {
		if q.Unit == "" {
			return literalNode(formatNumber(q.Value))
		}
		return stringNode(formatNumber(q.Value) + " " + q.Unit)
	})
}

func parseQuantity(text string) (Quantity, *mistake) {
	const digits = "+-.0123456789"
	unit := strings.TrimLeft(text, digits)
	if len(unit) > 1 && strings.ContainsAny(unit[:1], "eE") && strings.ContainsAny(unit[1:2], digits) {
		unit = strings.TrimLeft(unit[1:], digits)
	}
	value, wrong := parseNumber(strings.TrimSuffix(text, unit))
	unit = strings.TrimSpace(unit)
	first, _ := utf8.DecodeRuneInString(unit)
	if wrong != nil || unit != "" && first != '%' && !unicode.IsLetter(first) {
		return Quantity{}, &mistake{"a number and its unit",
			`write one such as 20ms, 1.5 MB or "3 allocs/op", with no separator between thousands`}
	}
	return Quantity{Value: value, Unit: unit}, nil
}

func publicKey() shape[string] {
	return checked[string](form{label: "an SSH public key", json: "string"}, cleanKey)
}

// cleanKey drops the comment of an authorized_keys line.
func cleanKey(text string) (string, *mistake) {
	key, _, options, rest, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil || len(options) > 0 || len(rest) > 0 {
		return "", &mistake{"one SSH public key", `paste the line of a .pub file, as in "ssh-ed25519 AAAA…"`}
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), nil
}

func port() shape[int] {
	fixed := integer(1, math.MaxUint16)
	f := form{label: "a port or auto", anyOf: []form{fixed.form, oneOf("auto").form}}
	return parsed(f, func(text string) (int, *mistake) {
		if strings.EqualFold(text, "auto") {
			return AnyPort, nil
		}
		number, err := strconv.ParseUint(text, 10, 16)
		if err != nil || number == 0 {
			return 0, &mistake{"a port or auto", `write a number from 1 to 65535, or "auto" for any free one`}
		}
		return int(number), nil
	}, func(port int) *yaml.Node {
		if port == AnyPort {
			return stringNode("auto")
		}
		return fixed.write(port)
	})
}

func address() shape[string] {
	return checked[string](form{label: "a URL", json: "string"}, func(text string) (string, *mistake) {
		scheme, rest, _ := strings.Cut(text, "://")
		if rest == "" || scheme != "http" && scheme != "https" && scheme != "tcp" {
			return text, &mistake{"an http, https or tcp URL", "write one such as http://127.0.0.1:8080/health"}
		}
		return text, nil
	})
}

// label is any value at all, kept as text.
func label() shape[string] {
	s := verbatim()
	s.form = form{label: "anything"}
	s.read = func(_ *reader, n *yaml.Node) string {
		switch {
		case isNull(n):
			return ""
		case n.Kind == yaml.ScalarNode:
			return n.Value
		}
		return flow(n, true)
	}
	return s
}

// statement is verbatim text that may not be blank.
func statement() shape[string] {
	return then(text[string](), func(_ *reader, n *yaml.Node, s *string) {
		if *s != "" {
			*s = n.Value
		}
	})
}

func command() shape[Command] {
	argv := listOf(verbatim())
	return shape[Command]{
		form: form{label: "command", anyOf: []form{verbatim().form, {json: "array", item: argv.item}}},
		read: func(r *reader, n *yaml.Node) (c Command) {
			switch {
			case n.Kind == yaml.SequenceNode:
				c.Argv = argv.read(r, n)
				if len(c.Argv) == 0 || strings.TrimSpace(c.Argv[0]) == "" {
					r.invalid(n, "names no program", "start the list with the program to run")
				}
			case r.expect(n, yaml.ScalarNode, "a shell string or a list of arguments"):
				c.Shell = n.Value
				if strings.TrimSpace(c.Shell) == "" {
					r.invalid(n, "is empty", "write the command to run")
				}
			}
			if strings.Contains(c.Shell, "\u00a0") {
				message := "the command holds a no-break space (U+00A0), which a shell does not split words at"
				r.report(Warning, n, "no-break-space", message, "replace it with a plain space")
			}
			return c
		},
		write: func(c Command) *yaml.Node {
			if len(c.Argv) > 0 {
				return argv.write(c.Argv)
			}
			return verbatim().write(c.Shell)
		},
	}
}
