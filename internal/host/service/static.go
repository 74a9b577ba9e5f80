package service

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
)

// prepareStatic serves a folder from this process, and nothing outside it.
func (sv *server) prepareStatic(ctx context.Context, repository string) (run func() string, err error) {
	root, err := os.OpenRoot(filepath.Join(repository, sv.StaticRoot))
	if err != nil {
		return nil, fmt.Errorf("cannot serve its staticRoot: %w", err)
	}
	listener, err := net.Listen("tcp", sv.address())
	if err != nil {
		root.Close()
		return nil, fmt.Errorf("cannot listen: %w", err)
	}
	identity := sv.IdentityHeader
	if len(identity) == 0 {
		identity = map[string]string{"X-Foundation-Service": sv.Name}
	}
	files := http.FileServerFS(root.FS())
	web := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range identity {
			w.Header().Set(name, value)
		}
		w.Header().Set("X-Foundation-Proof-Run", sv.options.RunID)
		w.Header().Set("Cache-Control", "no-store") // a browser must not show an earlier run's page
		files.ServeHTTP(w, r)
	})}
	return func() string {
		defer root.Close()
		context.AfterFunc(ctx, func() { web.Close() })
		return web.Serve(listener).Error()
	}, nil
}
