package contracts

import (
	"strings"

	"gopkg.in/yaml.v3"
)

func running() scope[draft] {
	return runningAnd("providers that run a command", func(*draft) bool { return true })
}

func runningAnd(where string, applies func(*draft) bool) scope[draft] {
	return scope[draft]{where, func(d *draft) bool { return d.runs() && applies(d) }}
}

func adapted(adapter Adapter) scope[draft] {
	return scope[draft]{"the " + string(adapter) + " adapter", func(d *draft) bool { return d.Adapter == adapter }}
}

func providersShape() shape[map[string]*draft] {
	keys := providerKeys()
	one := shape[*draft]{form: keys.shape().form, read: func(r *reader, n *yaml.Node) *draft {
		before := len(*r.findings)
		d := &draft{file: r, node: n}
		keys.readInto(r, n, d)
		d.misread = (*r.findings)[before:].Has(Error)
		return d
	}}
	return then(mapOf(name(), one), func(r *reader, n *yaml.Node, drafts *map[string]*draft) {
		for key := range pairs(n) {
			name := strings.TrimSpace(key.Value)
			if d := (*drafts)[name]; d != nil {
				d.Name = name
				d.Place = r.place(key)
				d.key = key
			}
		}
	})
}

func servedClaims() shape[[]ClaimID] {
	return then(filled(setOf(claimID())), func(_ *reader, n *yaml.Node, ids *[]ClaimID) {
		if n.Kind == yaml.ScalarNode && n.Value == "declared" {
			*ids = nil
		}
	})
}

func platformShape() shape[*Platform] {
	system := spelt(map[string]string{"macos": "darwin", "win32": "windows"}, "linux", "darwin", "windows", "freebsd",
		"netbsd", "openbsd")
	processor := spelt(map[string]string{"x64": "amd64", "x86_64": "amd64", "aarch64": "arm64"}, "amd64", "arm64",
		"386", "arm", "riscv64", "ppc64le", "s390x", "loong64")
	t := &table[Platform]{noun: "a platform", fields: []field[Platform]{
		key("os", system, func(p *Platform) *string { return &p.OS },
			"The operating system. Default: any."),
		key("arch", processor, func(p *Platform) *string { return &p.Arch },
			"The processor. Default: any."),
	}, refused: []refusal{
		{[]string{"platform", "system"}, "misspelt-key", `did you mean "os"?`},
		{[]string{"cpu"}, "misspelt-key", `did you mean "arch"?`},
	}}
	return optional(either(system, func(os string) Platform { return Platform{OS: os} }, t.shape()))
}

func toolShape() shape[Tool] {
	program := text[string]().called("a program")
	s := either(program, func(name string) Tool { return Tool{Name: name} }, record("a tool",
		key("name", program, func(t *Tool) *string { return &t.Name },
			"The program, as it is found on `PATH`.").mandatory(),
		key("probe", command(), func(t *Tool) *Command { return &t.Probe },
			"Prints its version. Default: a known probe, else the program's content."),
	))
	long := s.write
	s.write = func(t Tool) *yaml.Node {
		if t.Probe.IsZero() {
			return stringNode(t.Name)
		}
		return long(t)
	}
	return s
}

func issuerShape() shape[CI] {
	pem := then(statement().called("PEM text"), func(r *reader, n *yaml.Node, text *string) {
		if *text != "" && !strings.Contains(*text, "PUBLIC KEY") {
			r.invalid(n, "is not a public key in PEM form", `paste the text that starts "-----BEGIN PUBLIC KEY-----"`)
		}
	})
	return record("a CI issuer",
		key("issuer", text[string](), func(c *CI) *string { return &c.Issuer },
			"The name that its envelopes carry.").mandatory(),
		key("publicKey", pem, func(c *CI) *string { return &c.PublicKey },
			"Its Ed25519 public key.").mandatory(),
	)
}

func formatShape() shape[ReportFormat] {
	return spelt(map[string]ReportFormat{
		"auto": "", "vitest": FormatJest, "jest-json": FormatJest, "go-test-json": FormatGoTest, "gotest": FormatGoTest,
		"junit-xml": FormatJUnit, "mocha-json": FormatMocha, "playwright-json": FormatPlaywright,
		"cargo-test": FormatCargo, "axe-core": FormatAxe,
	}, FormatJSON, FormatGoTest, FormatJUnit, FormatTAP, FormatSpec, FormatJest, FormatMocha, FormatPlaywright,
		FormatCTRF, FormatCargo, FormatTRX, FormatRSpec, FormatMinitest, FormatGoogleTest, FormatSARIF, FormatAxe,
		FormatStryker, FormatGoBench, FormatHyperfine)
}
