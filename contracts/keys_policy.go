package contracts

import "gopkg.in/yaml.v3"

func policyShape() shape[Policy] {
	strength := mapOf(impact(), oneOf(Weak, Partial, Strong))
	require := mapOf(impact(), setOf(capability()))
	return then(record("the policy",
		key("strength", strength, func(p *Policy) *map[Impact]Strength { return &p.Strength },
			"The least strength of evidence for each impact. Default `{high: partial}`."),
		key("require", require, func(p *Policy) *map[Impact][]Capability { return &p.Require },
			"Capabilities added to every claim of an impact, as in `{high: [review]}`."),
		key("cleanCheckout", optionalBoolean(), func(p *Policy) **bool { return &p.CleanCheckout },
			"`false` runs providers in the work tree; `true` lets none run there."),
		key("forbidWaivers", setOf(impact()), func(p *Policy) *[]Impact { return &p.ForbidWaivers },
			"The impacts whose claims no waiver excuses."),
		key("trust", listOf(trustedKeyShape()), func(p *Policy) *[]TrustedKey { return &p.Trust },
			"Whose signatures count. With no list, the user's own does."),
	), func(r *reader, n *yaml.Node, p *Policy) { p.Place = r.place(n) })
}

func trustedKeyShape() shape[TrustedKey] {
	roles := filled(setOf(oneOf(RoleRuns, RoleReview, RoleAcceptance, RoleWaivers)))
	return then(record("a trusted key",
		key("name", text[string](), func(k *TrustedKey) *string { return &k.Name },
			"Who holds the key.").mandatory(),
		key("key", publicKey(), func(k *TrustedKey) *string { return &k.Key },
			"The line of their `.pub` file.").mandatory(),
		key("for", roles, func(k *TrustedKey) *[]Role { return &k.For },
			"What the key may vouch for. Default `[runs]`."),
	), func(_ *reader, _ *yaml.Node, k *TrustedKey) {
		if k.For == nil {
			k.For = []Role{RoleRuns}
		}
	})
}
