package service

import (
	"context"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
)

// AskExternal tries an external service's readiness address once. It starts nothing, so
// it finds no fault with any other service, or with one that has a readiness command.
func AskExternal(ctx context.Context, s *contracts.Service) error {
	if !s.External || s.Readiness.URL == "" {
		return nil
	}
	values := map[string]string{}
	if port := fixedPort(s); port != "" {
		values["PORT"], values[portVariable(s.Name)] = port, port
	}
	return newCheck(s.Readiness, values, nil, proc.Spec{}).once(ctx)
}
