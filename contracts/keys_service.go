package contracts

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

func servicesShape() shape[map[string]*Service] {
	started := scope[Service]{"a service that is started here", func(s *Service) bool { return !s.External }}
	external := scope[Service]{"an external service", func(s *Service) bool { return s.External }}
	static := scope[Service]{"a service with staticRoot", func(s *Service) bool { return s.StaticRoot != "" }}
	service := record("a service", slices.Concat([]field[Service]{
		key("command", command(), func(s *Service) *Command { return &s.Command },
			"Starts the server, and keeps running."),
		key("staticRoot", pathShape("a path", cleanPath), func(s *Service) *string { return &s.StaticRoot },
			"A folder to serve over HTTP, in place of a command."),
		key("external", boolean(), func(s *Service) *bool { return &s.External },
			"The developer's own server: checked, never started or stopped."),
		key("probe", command(), func(s *Service) *Command { return &s.Probe },
			"Prints the server's version, which receipts bind.").only(external),
		key("port", port(), func(s *Service) *int { return &s.Port },
			"`auto` picks a free one: `$PORT` for the service, `$FOUNDATION_PORT_<NAME>` for providers. "+
				"Default: the readiness URL's."),
		key("readiness", readinessShape(), func(s *Service) *Readiness { return &s.Readiness },
			"How to tell that it is up, as in `http://127.0.0.1:8080/health`.").mandatory(),
		key("timeoutMs", atLeast(1), func(s *Service) *int { return &s.TimeoutMs },
			"The wait for readiness. Default 30000."),
		key("identityHeader", headers(), func(s *Service) *map[string]string { return &s.IdentityHeader },
			"Headers that the static server adds.").only(static),
		key("dependsOn", setOf(name()), func(s *Service) *[]string { return &s.DependsOn },
			"Services to start first."),
		key("resources", setOf(text[string]()), func(s *Service) *[]string { return &s.Resources },
			"Names that it holds alone while it runs."),
		key("repository", name(), func(s *Service) *string { return &s.Repository },
			"The repository that it runs in.").only(started),
	}, variableKeys(func(s *Service) *Variables { return &s.Variables }, scope[Service]{}))...)

	return then(mapOf(name(), optional(then(service, checkService))), nameServices)
}

// nameServices gives each service its name and place, and drops those that could not be read.
func nameServices(r *reader, n *yaml.Node, services *map[string]*Service) {
	for key := range pairs(n) {
		name := strings.TrimSpace(key.Value)
		if s := (*services)[name]; s != nil {
			s.Name = name
			s.Place = r.place(key)
		} else {
			delete(*services, name)
		}
	}
}

func checkService(r *reader, n *yaml.Node, s *Service) {
	if !exactlyOne(hasKey(n, "command"), hasKey(n, "staticRoot"), s.External) {
		r.fail(n, "invalid-service", `a service has exactly one of "command", "staticRoot" and "external: true"`,
			"keep the one that says how it is started")
	}
	if s.External && s.Port == AnyPort {
		r.fail(keyOr(n, "port"), "invalid-service",
			"an external service is not started here, so its port cannot be chosen", "write the port that it listens on")
	}
	if url := s.Readiness.URL; s.Port == AnyPort && !s.External && url != "" && !strings.Contains(url, "PORT") {
		r.fail(keyOr(n, "readiness"), "invalid-service",
			"the port is chosen anew for each run, and the readiness URL does not use it",
			"write $PORT in the URL, as in http://127.0.0.1:$PORT/")
	}
	checkVariables(r, n, s.Variables)
}

func exactlyOne(conditions ...bool) bool {
	first := slices.Index(conditions, true)
	return first >= 0 && !slices.Contains(conditions[first+1:], true)
}

func headers() shape[map[string]string] { return mapOf(text[string](), verbatim()) }

func readinessShape() shape[Readiness] {
	web := scope[Readiness]{"an http or https URL", func(r *Readiness) bool { return strings.HasPrefix(r.URL, "http") }}
	long := then(record("a readiness check",
		key("url", address(), func(r *Readiness) *string { return &r.URL },
			"An `http`, `https` or `tcp` address that answers once the server is up."),
		key("command", command(), func(r *Readiness) *Command { return &r.Command },
			"Exits 0 once the server is up, in place of a URL."),
		key("expectStatus", integer(100, 599), func(r *Readiness) *int { return &r.ExpectStatus },
			"The answer's status. Default 200.").only(web),
		key("expectBody", verbatim(), func(r *Readiness) *string { return &r.ExpectBody },
			"Text that the answer holds.").only(web),
		key("expectHeader", headers(), func(r *Readiness) *map[string]string { return &r.ExpectHeader },
			"Headers that the answer has, with their exact values.").only(web),
	), func(r *reader, n *yaml.Node, ready *Readiness) {
		if (ready.URL == "") == ready.Command.IsZero() {
			r.fail(n, "invalid-readiness", `a readiness check has exactly one of "url" and "command"`,
				"keep the one that shows that the server is up")
		}
	})
	return either(address(), func(url string) Readiness { return Readiness{URL: url} }, long)
}
