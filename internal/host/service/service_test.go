//go:build unix

package service

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
)

func TestMain(m *testing.M) {
	proc.Main()
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		fmt.Println("serving with", os.Getenv("FOUNDATION_PORT_DB"), "hunter2")
		http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "up") })
		http.HandleFunc("/quit", func(http.ResponseWriter, *http.Request) { os.Exit(4) })
		panic(http.ListenAndServe("127.0.0.1:"+os.Args[2], nil))
	}
	os.Exit(m.Run())
}

func newSet(t *testing.T) (set *Set, root string) {
	root = t.TempDir()
	pool := &proc.Pool{}
	set = NewSet(Options{
		Pool: pool, LogDir: t.TempDir(), RunID: "run-1",
		Root:    func(string) string { return root },
		Secrets: func(contracts.Variables) []string { return []string{"hunter2"} },
		Environ: func(_ *contracts.Service, extra map[string]string) []string {
			env := []string{"PATH=" + os.Getenv("PATH")}
			for name, value := range extra {
				env = append(env, name+"="+value)
			}
			return env
		},
	})
	t.Cleanup(func() { set.Stop(); pool.Close() })
	return set, root
}

// needing gives a provider that names the first service.
func needing(services ...*contracts.Service) *contracts.Provider {
	c := &contracts.Contract{Services: map[string]*contracts.Service{}}
	for _, s := range services {
		c.Services[s.Name] = s
	}
	return &contracts.Provider{
		Contract:  c,
		Execution: contracts.Execution{Services: []string{services[0].Name}},
	}
}

func web(t *testing.T, name string, dependsOn ...string) *contracts.Service {
	self, err := os.Executable()
	require.NoError(t, err)
	return &contracts.Service{
		Name: name, Port: contracts.AnyPort, DependsOn: dependsOn,
		Command:   contracts.Command{Argv: []string{self, "serve", "$PORT"}},
		Readiness: contracts.Readiness{URL: "http://127.0.0.1:${PORT}/", ExpectBody: "up"},
	}
}

func get(port, path string) (body string, err error) {
	response, err := http.Get("http://127.0.0.1:" + port + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

func TestServicesStartOnceInOrderAndStop(t *testing.T) {
	set, _ := newSet(t)
	var all [4]Running
	var wg sync.WaitGroup
	for i := range all {
		p := needing(web(t, "my-app", "db"), web(t, "db"))
		wg.Go(func() {
			var err error
			all[i], err = set.Need(t.Context(), p)
			assert.NoError(t, err)
			assert.NoError(t, set.Died(p))
		})
	}
	wg.Wait()
	for _, running := range all[1:] {
		assert.Equal(t, all[0], running)
	}
	ports := all[0].Variables
	body, err := get(ports["FOUNDATION_PORT_MY_APP"], "/")
	require.NoError(t, err)
	assert.Equal(t, "up", body)

	set.Stop()
	for _, port := range ports {
		require.Error(t, dial(t.Context(), "127.0.0.1:"+port))
	}
	log, err := os.ReadFile(all[0].Logs[1])
	require.NoError(t, err)
	assert.Equal(t, "serving with "+ports["FOUNDATION_PORT_DB"]+" ***\n", string(log))

	_, err = set.Need(t.Context(), needing(web(t, "db")))
	assert.NoError(t, err)
}

func TestErrorsSayWhy(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	sh := func(text string) contracts.Command { return contracts.Command{Shell: text} }
	never := contracts.Readiness{Command: sh("false")}
	for want, s := range map[string]contracts.Service{
		"exited before it was ready: exit code 3": {Command: sh("exit 3"), Readiness: never},
		"no such program: not-installed":          {Command: sh("not-installed"), Readiness: never},
		"never ready in 100ms":                    {Command: sh("sleep 60"), Readiness: never, TimeoutMs: 100},
		"already answering on port":               {Command: sh("sleep 60"), Readiness: contracts.Readiness{URL: other.URL}},
		"already answering its readiness check":   {Command: sh("sleep 60"), Readiness: contracts.Readiness{Command: sh("true")}},
		"answered 404, not 200":                   {External: true, Readiness: contracts.Readiness{URL: other.URL}, TimeoutMs: 400},
		"cannot serve its staticRoot":             {StaticRoot: "dist", Port: contracts.AnyPort},
		`there is no service "db"`:                {DependsOn: []string{"db"}},
	} {
		set, _ := newSet(t)
		s.Name = "app"
		_, err := set.Need(t.Context(), needing(&s))
		assert.ErrorContains(t, err, want)
	}
}

func TestDeathIsNoticed(t *testing.T) {
	set, _ := newSet(t)
	p := needing(web(t, "app"))
	running, err := set.Need(t.Context(), p)
	require.NoError(t, err)
	_, err = get(running.Variables["FOUNDATION_PORT_APP"], "/quit")
	require.Error(t, err)
	require.Eventually(t, func() bool { return set.Died(p) != nil }, 10*time.Second, time.Millisecond)
	assert.ErrorContains(t, set.Died(p), "service app ended while it was needed")
}

func TestServiceOutlivesTheProviderThatStartedIt(t *testing.T) {
	set, _ := newSet(t)
	p := needing(web(t, "app"))
	ctx, finish := context.WithCancel(t.Context())
	first, err := set.Need(ctx, p)
	require.NoError(t, err)
	finish()
	second, err := set.Need(t.Context(), p)
	require.NoError(t, err)
	assert.Equal(t, first, second)
	assert.NoError(t, set.Died(p))
}

func TestExternalServiceIsOnlyChecked(t *testing.T) {
	own := httptest.NewServer(http.NotFoundHandler())
	defer own.Close()
	set, _ := newSet(t)
	p := needing(&contracts.Service{Name: "db", External: true, Readiness: contracts.Readiness{URL: strings.Replace(own.URL, "http", "tcp", 1)}})
	_, err := set.Need(t.Context(), p)
	require.NoError(t, err)
	assert.Empty(t, Resources(p))
	set.Stop()
	assert.NoError(t, dial(t.Context(), own.Listener.Addr().String()))
}

func TestStaticRoot(t *testing.T) {
	set, root := newSet(t)
	require.NoError(t, os.Mkdir(filepath.Join(root, "site"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(root, "site", "index.html"), []byte("home"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(root, "outside"), []byte("private"), 0o600))
	require.NoError(t, os.Symlink("../outside", filepath.Join(root, "site", "link")))
	running, err := set.Need(t.Context(), needing(&contracts.Service{
		Name: "site", StaticRoot: "site", Port: contracts.AnyPort,
		Readiness: contracts.Readiness{
			URL: "http://127.0.0.1:$PORT/index.html", ExpectBody: "home",
			ExpectHeader: map[string]string{"x-foundation-service": "site", "x-foundation-proof-run": "run-1"},
		},
	}))
	require.NoError(t, err)
	body, err := get(running.Variables["FOUNDATION_PORT_SITE"], "/link")
	require.NoError(t, err)
	assert.NotContains(t, body, "private")
}

func TestPacketFallsBackOnTheRoot(t *testing.T) {
	db := &contracts.Service{Name: "db", Port: 5432, Resources: []string{"disk"}}
	app := &contracts.Service{Name: "app", DependsOn: []string{"db"}, Readiness: contracts.Readiness{URL: "http://localhost:8080/"}}
	p := needing(app)
	p.Contract.Root = needing(db, &contracts.Service{Name: "app"}).Contract
	assert.Equal(t, []*contracts.Service{db, app}, Of(p))
	assert.Equal(t, []string{"disk", "port:5432", "port:8080"}, Resources(p))
}

func TestWatch(t *testing.T) {
	for body, want := range map[string]bool{"up": true, "starting": false} {
		polls := make(chan struct{}, 100)
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, body)
			polls <- struct{}{}
		}))
		wasReady := Watch(t.Context(), contracts.Readiness{URL: "$ADDRESS", ExpectBody: "up"}, map[string]string{"ADDRESS": server.URL}, "", nil)
		<-polls
		server.Close() // as when the provider's command ends
		assert.Equal(t, want, wasReady(), body)
	}
}
