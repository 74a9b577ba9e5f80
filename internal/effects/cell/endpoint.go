package cell

import (
	"errors"
	"net/netip"
	"path"
	"strconv"
	"strings"
)

// endpointPattern reads `loopback`, `unix`, `unix:PATH`, or a host, an address
// or a CIDR range, with a port or without.
func endpointPattern(text, root string) (pattern, error) {
	if name, isUnix := strings.CutPrefix(text, UnixPrefix); isUnix {
		return unixPattern(name, root)
	}
	if strings.EqualFold(text, "unix") || text == "**" {
		return func(value string) answer {
			_, isUnix := unixName(value)
			return answerOf(isUnix || text == "**")
		}, nil
	}

	host, port := splitEndpoint(text)
	if number, err := strconv.ParseUint(port, 10, 16); err == nil {
		port = strconv.FormatUint(number, 10)
	} else if port != "*" {
		return nil, errors.New("the port is not a number from 0 to 65535")
	}
	matchHost, err := hostPattern(strings.ToLower(host))
	if err != nil {
		return nil, err
	}
	return func(value string) answer {
		if _, isUnix := unixName(value); isUnix {
			return no
		}
		seenHost, seenPort := splitEndpoint(strings.TrimPrefix(value, ListenPrefix))
		return min(answerOf(port == "*" || port == seenPort), matchHost(strings.ToLower(seenHost)))
	}, nil
}

func unixPattern(name, root string) (pattern, error) {
	matchPath, err := pathPattern(name, root)
	if err != nil {
		return nil, err
	}
	// An abstract name, "@name", is compared as if it were a path under root.
	return func(value string) answer {
		seen, isUnix := unixName(value)
		return min(answerOf(isUnix), matchPath(seen))
	}, nil
}

func unixName(endpoint string) (string, bool) {
	return strings.CutPrefix(strings.TrimPrefix(endpoint, ListenPrefix), UnixPrefix)
}

// splitEndpoint gives the port "*" to text that has none.
func splitEndpoint(text string) (host, port string) {
	host, port = text, "*"
	if i := strings.LastIndex(text, ":"); strings.Contains(text, "]:") || strings.Count(text, ":") == 1 {
		host, port = text[:i], text[i+1:]
	}
	return strings.Trim(host, "[]"), port
}

// hostPattern answers maybe when one side is a name and the other an address:
// what the name resolved to during the run is not in the capture.
func hostPattern(host string) (pattern, error) {
	if host == "loopback" || host == "localhost" {
		return func(seen string) answer {
			address, _ := parseAddress(seen)
			return answerOf(seen == "localhost" || address.IsLoopback())
		}, nil
	}
	prefix, err := netip.ParsePrefix(host)
	if address, isAddress := parseAddress(host); isAddress {
		prefix, err = address.Prefix(address.BitLen())
	}
	if err == nil {
		return func(seen string) answer {
			if address, isAddress := parseAddress(seen); isAddress {
				return answerOf(prefix.Contains(address))
			}
			return maybe
		}, nil
	}
	if _, err := path.Match(host, ""); err != nil || host == "" || strings.ContainsAny(host, "/: ") {
		return nil, errors.New("expected loopback, unix, a host, host:port or a CIDR range")
	}
	numeric := strings.Trim(host, "0123456789.*") == ""
	return func(seen string) answer {
		matched, _ := path.Match(host, seen)
		if _, isAddress := parseAddress(seen); isAddress && !numeric {
			return maybe
		}
		return answerOf(matched)
	}, nil
}

func parseAddress(text string) (netip.Addr, bool) {
	address, err := netip.ParseAddr(text)
	return address.Unmap().WithZone(""), err == nil
}
