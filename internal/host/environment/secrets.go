package environment

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/sorted"
)

// Secrets lists the values to mask in the output of a process that gets v. Those of
// the providers' envFrom and .env files are among them, and those of their services:
// a value can travel from one process to another through a file or a response.
//
// Reports are read after masking, so a value that is also a report's syntax, or may be
// part of a test's name, is left out, unless it is declared a secret.
func (h *Host) Secrets(v contracts.Variables, providers ...*contracts.Provider) []string {
	settings := append(h.envFileSettings(providers), h.inheritedSettings(v)...)
	for _, p := range providers {
		settings = append(settings, h.inheritedSettings(p.Variables)...)
		for _, s := range service.Of(p) {
			settings = append(settings, h.inheritedSettings(s.Variables)...)
		}
	}
	var values, words []string
	for _, s := range withCredentialsInside(settings) {
		switch {
		case s.value == "" || h.isLocation(s.value):
		case isWords(s.value) && s.isDistinctive():
			words = append(words, s.value)
		case s.isDistinctive():
			values = append(values, s.value)
		case isCredential(s.name):
			values = append(values, s.name+"="+s.value)
		}
	}
	// Tests get their names from the repository, and what it spells out is no secret.
	return sorted.Set(slices.Concat(values, h.tracked.lacking(h.workTree, words), h.declaredSecrets(v)))
}

// declaredSecrets are the values of v.Secrets, the signing key, and the passwords in proxy and registry addresses.
func (h *Host) declaredSecrets(v contracts.Variables) []string {
	values := []string{h.inherited[SigningKeyVariable]}
	for _, name := range v.Secrets {
		values = append(values, h.inherited[canonical(name)])
	}
	for name := range strings.FieldsSeq(addresses) {
		for address := range strings.SplitSeq(h.inherited[name], ",") {
			// A short one is a placeholder, and masking it would garble reports.
			if u, err := url.Parse(address); err == nil {
				if password, _ := u.User.Password(); len(password) >= 12 {
					values = append(values, password)
				}
			}
		}
	}
	return slices.DeleteFunc(values, isCommon)
}

func (h *Host) inheritedSettings(v contracts.Variables) []setting {
	var settings []setting
	for _, name := range slices.Concat(v.EnvFrom, v.Secrets) {
		settings = append(settings, setting{name, h.inherited[canonical(name)]})
	}
	return settings
}

// withCredentialsInside adds the passwords and tokens of addresses and
// connection strings, which a program takes apart before it prints them.
func withCredentialsInside(settings []setting) []setting {
	var all []setting
	for _, s := range settings {
		s.value = strings.TrimSpace(s.value)
		all = append(all, s)
		if _, address, isURL := strings.Cut(s.value, "://"); isURL && strings.Contains(address, "@") {
			user, password, hasPassword := strings.Cut(address[:strings.LastIndex(address, "@")], ":")
			if !hasPassword {
				password = user // a token
			}
			decoded, _ := url.PathUnescape(password)
			all = append(all, setting{"password", password}, setting{"password", decoded})
		}
		for part := range strings.FieldsFuncSeq(s.value, func(r rune) bool { return strings.ContainsRune("?&; ", r) }) {
			if name, value, found := strings.Cut(part, "="); found && isCredential(name) {
				all = append(all, setting{name, value})
			}
		}
	}
	return all
}

// isLocation reports whether a value is a folder, or a part of the work tree's path. Reports name files by those.
func (h *Host) isLocation(value string) bool {
	if strings.Contains(h.workTree, value) {
		return true
	}
	info, err := os.Stat(value)
	return filepath.IsAbs(value) && err == nil && info.IsDir()
}

// isDistinctive reports whether a value is too long to turn up in a report by chance.
// A credential need not be as long.
func (s setting) isDistinctive() bool {
	minLength, minDigits := 6, 9
	if isCredential(s.name) {
		minLength, minDigits = 4, 6
	}
	if !strings.ContainsFunc(s.value, unicode.IsLetter) {
		// Counts, durations and dates are made of digits and these signs.
		return len(s.value)-countOf(s.value, " .,:-+") >= minDigits
	}
	if strings.ContainsFunc(s.value, unicode.IsDigit) {
		minLength = 4 // Letters mixed with digits are rare in a report.
	}
	return len(s.value) >= minLength && !isCommon(s.value)
}

// isWords reports whether a value looks like a name, such as "billing-api", and not like a generated token.
func isWords(value string) bool {
	const maxLength, maxDigits = 64, 2
	return len(value) <= maxLength && countOf(value, "0123456789") <= maxDigits && !strings.Contains(value, "\n")
}

func countOf(text, characters string) (count int) {
	for _, r := range text {
		if strings.ContainsRune(characters, r) {
			count++
		}
	}
	return count
}

func isCredential(name string) bool {
	name = strings.ToUpper(name)
	parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(parts, func(part string) bool {
		endsIn := func(word string) bool { return strings.HasSuffix(part, word) }
		return slices.ContainsFunc(strings.Fields(credentialWords), endsIn)
	})
}

// credentialWords end a word in the name of a credential, as in PGPASSWORD or API_KEY_2.
const credentialWords = `PASSWORD PASSWD PASSPHRASE PASS PWD PW PIN SECRET TOKEN KEY CREDENTIAL CREDENTIALS AUTH SALT`

// isCommon reports whether a value is so short or so usual that reports hold it anyway.
func isCommon(value string) bool {
	const minLength = 3
	return len(value) < minLength || strings.Contains(commonWords, strings.ToLower(value))
}

// commonWords are the words of the report formats, and the usual values of modes and switches.
const commonWords = `true false null none undefined enabled disabled default development production staging localhost
	testing testsuites testcase testresults numtotaltests assertionresults classname filename fullname subtest
	passed failed failures errors skipped pending todo success warning info debug verbose trace critical cancelled
	action package output elapsed duration timestamp hostname message status results version summary
	system-out system-err stdout stderr properties property encoding utf-8 expected actual coverage benchmark
	location title type start pause json junit node python chromium firefox webkit linux darwin windows`
