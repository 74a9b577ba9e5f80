package service

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
)

// Options is what a [Set] needs from the proof that it serves.
type Options struct {
	Pool   *proc.Pool
	LogDir string
	RunID  string
	// Root is the folder of a repository; the id is empty for the contract's own.
	Root func(repository string) string
	// Environ is a service's whole environment, with extra added.
	Environ func(s *contracts.Service, extra map[string]string) []string
	Secrets func(contracts.Variables) []string
}

// Set is the services of one proof. It is safe for concurrent use.
type Set struct {
	options Options

	mu sync.Mutex
	// servers are in start order.
	servers []*server
	// started counts every server so far, so that no two share a log.
	started int
}

// NewSet starts nothing yet.
func NewSet(o Options) *Set { return &Set{options: o} }

// Running is what a provider gets of its services.
type Running struct {
	// Variables holds FOUNDATION_PORT_<NAME> for each service with a port.
	Variables map[string]string
	Logs      []string
}

// Need starts those of a provider's services that are not yet started, and waits
// until all are ready. With an error, Logs still has the log that explains it.
func (s *Set) Need(ctx context.Context, p *contracts.Provider) (Running, error) {
	running := Running{Variables: map[string]string{}}
	services, unknown := resolve(p)
	if len(unknown) > 0 {
		return running, fmt.Errorf("there is no service %q", unknown[0])
	}
	for _, definition := range services {
		if err := ctx.Err(); err != nil {
			return running, err
		}
		sv, err := s.start(definition, running.Variables)
		if err != nil {
			return running, fmt.Errorf("service %s: %w", definition.Name, err)
		}
		if sv.log != "" {
			running.Logs = append(running.Logs, sv.log)
		}
		if err := sv.await(ctx); err != nil {
			return running, fmt.Errorf("service %s %w", definition.Name, err)
		}
		if sv.port != "" {
			running.Variables[portVariable(sv.Name)] = sv.port
		}
	}
	return running, nil
}

// start gives the server of a definition. Ports are those of its dependencies.
func (s *Set) start(definition *contracts.Service, ports map[string]string) (*server, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sv := s.serverOf(definition); sv != nil {
		return sv, nil
	}
	port, err := s.portFor(definition)
	if err != nil {
		return nil, err
	}
	sv := &server{
		Service: definition, identity: identityOf(definition), options: s.options, port: port, values: maps.Clone(ports),
	}
	s.started++
	if !definition.Command.IsZero() {
		sv.log = filepath.Join(s.options.LogDir, fmt.Sprintf("service-%d-%s.log", s.started, filepath.Base(definition.Name)))
	}
	sv.start()
	s.servers = append(s.servers, sv)
	return sv, nil
}

// identityOf is equal for packets that repeat one service word for word.
func identityOf(s *contracts.Service) string {
	definition, _ := json.Marshal(s) // it holds only strings and numbers
	return s.Name + " " + string(definition)
}

func (s *Set) serverOf(definition *contracts.Service) *server {
	identity := identityOf(definition)
	if i := slices.IndexFunc(s.servers, func(sv *server) bool { return sv.identity == identity }); i >= 0 {
		return s.servers[i]
	}
	return nil
}

func (s *Set) portFor(definition *contracts.Service) (string, error) {
	holder := func(port string) int {
		return slices.IndexFunc(s.servers, func(sv *server) bool {
			return sv.port == port && !sv.External && !isClosed(sv.ended)
		})
	}
	if definition.Port != contracts.AnyPort {
		port := fixedPort(definition)
		if i := holder(port); port != "" && i >= 0 && !definition.External {
			return "", fmt.Errorf("port %s is taken by service %s; give one of them \"port: auto\"", port, s.servers[i].Name)
		}
		return port, nil
	}
	for {
		// A port that was just handed out stays free until its service listens.
		port, err := freePort()
		if err != nil || holder(strconv.Itoa(port)) < 0 {
			return strconv.Itoa(port), err
		}
	}
}

// Died names a service of the provider that was ready and has since ended.
func (s *Set) Died(p *contracts.Provider) error {
	for _, definition := range Of(p) {
		s.mu.Lock()
		sv := s.serverOf(definition)
		s.mu.Unlock()
		if sv == nil {
			continue
		}
		if how := sv.death(); how != "" {
			return fmt.Errorf("service %s ended while it was needed: %s", sv.Name, how)
		}
	}
	return nil
}

// Stop ends every service, each before those that it depends on. The Set may be
// used again afterwards.
func (s *Set) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sv := range slices.Backward(s.servers) {
		sv.stop()
	}
	s.servers = nil
}
