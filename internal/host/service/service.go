// Package service runs the servers that providers need. Each is started once,
// is known to be the one that answers, and is always stopped.
package service

import (
	"cmp"
	"net"
	"net/url"
	"strconv"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/sorted"
)

// Of lists a provider's services with their dependencies, in start order. Each
// comes from the provider's own contract, else from the root's.
func Of(p *contracts.Provider) []*contracts.Service {
	ordered, _ := resolve(p)
	return ordered
}

// resolve also gives the names that stand for no service.
func resolve(p *contracts.Provider) (ordered []*contracts.Service, unknown []string) {
	seen := map[*contracts.Service]bool{}
	var visit func(c *contracts.Contract, names []string)
	visit = func(c *contracts.Contract, names []string) {
		for _, name := range names {
			switch s, owner := find(c, name); {
			case s == nil:
				unknown = append(unknown, name)
			case !seen[s]:
				seen[s] = true
				visit(owner, s.DependsOn)
				ordered = append(ordered, s)
			}
		}
	}
	visit(p.Contract, p.Services)
	return ordered, unknown
}

func find(c *contracts.Contract, name string) (*contracts.Service, *contracts.Contract) {
	for ; c != nil; c = c.Root {
		if s := c.Services[name]; s != nil {
			return s, c
		}
	}
	return nil, nil
}

// Resources lists what a provider's services hold, sorted. A service that is
// started on a fixed port holds port:<n>.
func Resources(p *contracts.Provider) []string {
	var resources []string
	for _, s := range Of(p) {
		resources = append(resources, s.Resources...)
		if port := fixedPort(s); port != "" && !s.External {
			resources = append(resources, "port:"+port)
		}
	}
	return sorted.Set(resources)
}

// fixedPort is the port that the contract gives a service, or "".
func fixedPort(s *contracts.Service) string {
	switch {
	case s.Port > 0:
		return strconv.Itoa(s.Port)
	case s.Port == contracts.AnyPort:
		return ""
	}
	u, err := url.Parse(s.Readiness.URL)
	if err != nil {
		return ""
	}
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

// address is where a service listens, going by the host of its readiness URL.
func address(readinessURL, port string) string {
	host := "127.0.0.1"
	if u, err := url.Parse(readinessURL); err == nil {
		host = cmp.Or(u.Hostname(), host)
	}
	return net.JoinHostPort(host, port)
}

// portVariable names the variable through which others learn a service's port.
func portVariable(service string) string {
	return "FOUNDATION_PORT_" + strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(service))
}
