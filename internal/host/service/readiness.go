package service

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/host/shell"
)

const (
	maxPause       = 100 * time.Millisecond
	dialTimeout    = 750 * time.Millisecond
	attemptTimeout = 10 * time.Second
	maxBody        = 4 << 20
	maxRedirects   = 10
)

// check is a readiness check with its variables filled in.
type check struct {
	contracts.Readiness
	pool *proc.Pool
	// spec says where a readiness command runs.
	spec proc.Spec
}

func newCheck(r contracts.Readiness, values map[string]string, pool *proc.Pool, spec proc.Spec) check {
	r.URL = shell.Expand(r.URL, values)
	spec.Command = shell.ExpandCommand(r.Command, values)
	return check{r, pool, spec}
}

// Watch polls a provider's own readiness check while its command runs. Calling
// wasReady ends the polling, and says whether the check ever succeeded.
// dir and env are for a readiness command.
func Watch(
	ctx context.Context, r contracts.Readiness, values map[string]string, dir string, env []string,
) (wasReady func() bool) {
	ctx, stop := context.WithCancel(ctx)
	var ready bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		var pool proc.Pool
		defer pool.Close()
		ready = newCheck(r, values, &pool, proc.Spec{Dir: dir, Env: env}).poll(ctx) == nil
	}()
	return func() bool {
		select {
		case <-done:
		case <-time.After(maxPause): // an answer may be on its way
		}
		stop()
		<-done
		return ready
	}
}

// poll tries until the check succeeds or ctx ends, and then gives the last reason.
func (c check) poll(ctx context.Context) error {
	reason := errors.New("no answer")
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, maxPause) {
		err := c.once(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() == nil && !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, os.ErrDeadlineExceeded) {
			reason = err
		}
		select {
		case <-ctx.Done():
			return reason
		case <-time.After(pause):
		}
	}
}

func (c check) once(ctx context.Context) error {
	ctx, release := context.WithTimeout(ctx, attemptTimeout)
	defer release()
	if c.URL == "" {
		_, result := c.pool.Ask(ctx, c.spec)
		if result.Exit != 0 {
			return fmt.Errorf("its readiness command gave: %s", describe(result))
		}
		return nil
	}
	u, err := url.Parse(c.URL)
	switch {
	case err != nil:
		return err
	case u.Scheme == "tcp":
		return dial(ctx, u.Host)
	}
	return c.get(ctx, u)
}

func dial(ctx context.Context, address string) error {
	connection, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err == nil {
		connection.Close()
	}
	return err
}

func (c check) get(ctx context.Context, u *url.URL) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return err
	}
	response, err := c.client(u).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if want := cmp.Or(c.ExpectStatus, http.StatusOK); response.StatusCode != want {
		return fmt.Errorf("%s answered %d, not %d", u.Redacted(), response.StatusCode, want)
	}
	for name, want := range c.ExpectHeader {
		if response.Header.Get(name) != want {
			return fmt.Errorf("%s answered without the header %s: %s", u.Redacted(), name, want)
		}
	}
	if c.ExpectBody == "" {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxBody))
	if !strings.Contains(string(body), c.ExpectBody) {
		return fmt.Errorf("%s answered without %q", u.Redacted(), c.ExpectBody)
	}
	return nil
}

// client uses no proxy, and follows no redirect to another server.
func (c check) client(u *url.URL) *http.Client {
	// A development server on this machine signs its own certificate.
	local := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	return &http.Client{
		Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: local}},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if c.ExpectStatus/100 == 3 || next.URL.Host != u.Host || len(earlier) >= maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}
