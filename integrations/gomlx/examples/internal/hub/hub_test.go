package hub

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var content = func() []byte {
	data := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}()

var model = Model{"maker/model", "abc", []File{{"weights", int64(len(content)), fmt.Sprintf("%x", sha256.Sum256(content))}}}

func whole(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func firstHalf(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = w.Write(content[:len(content)/2])
}

func secondHalf(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Range") != fmt.Sprintf("bytes=%d-", len(content)/2) {
		http.Error(w, "", http.StatusBadRequest)
		return
	}
	whole(w, r)
}

func sending(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

func refusing(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

// serve gives a client of a server that answers each request with the next handler, and must get to use them all.
func serve(t *testing.T, handlers ...http.HandlerFunc) Client {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(func() {
		server.Close()
		assert.EqualValues(t, len(handlers), requests.Load(), "requests")
	})
	return Client{Endpoint: server.URL, Cache: t.TempDir(), Patience: time.Minute, Progress: func(File, int64) {}}
}

func assertGets(t *testing.T, c Client) {
	folder, err := c.Get(t.Context(), model)
	if assert.NoError(t, err) {
		got, err := os.ReadFile(filepath.Join(folder, "weights"))
		assert.NoError(t, err)
		assert.True(t, bytes.Equal(content, got))
	}
}

func TestAFileIsDownloadedOnce(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/maker/model/resolve/abc/weights", r.URL.Path)
		whole(w, r)
	})
	offline := c
	offline.IsOffline = true
	_, err := offline.Get(t.Context(), model)
	require.ErrorContains(t, err, "HF_HUB_OFFLINE")

	var reports []int64
	c.Progress = func(_ File, arrived int64) { reports = append(reports, arrived) }
	assertGets(t, c)
	require.Greater(t, len(reports), 2)
	require.EqualValues(t, len(content), reports[len(reports)-1])
	assertGets(t, c)
	assertGets(t, offline)
	require.FileExists(t, filepath.Join(c.Cache, "models--maker--model/snapshots/abc/weights"))
}

func TestDownloadsRecover(t *testing.T) {
	for name, test := range map[string]struct {
		handlers []http.HandlerFunc
		// firstError is from the first of two calls, if one is not enough.
		firstError string
	}{
		"a broken connection":        {[]http.HandlerFunc{firstHalf, secondHalf}, ""},
		"a server without ranges":    {[]http.HandlerFunc{firstHalf, sending(content)}, ""},
		"a mirror without commits":   {[]http.HandlerFunc{http.NotFound, whole}, ""},
		"a server that goes down":    {[]http.HandlerFunc{firstHalf, refusing(503), secondHalf}, "503 Service Unavailable"},
		"a server that breaks off":   {[]http.HandlerFunc{firstHalf, firstHalf, secondHalf}, "after 100000 of 200000 bytes"},
		"a missing file":             {[]http.HandlerFunc{http.NotFound, http.NotFound, whole}, "/main/weights answered 404"},
		"a page in the file's place": {[]http.HandlerFunc{sending([]byte("Please log in")), whole}, "wrong SHA-256"},
		"another file":               {[]http.HandlerFunc{sending(make([]byte, 2*len(content))), whole}, "wrong SHA-256"},
	} {
		t.Run(name, func(t *testing.T) {
			c := serve(t, test.handlers...)
			if test.firstError != "" {
				_, err := c.Get(t.Context(), model)
				require.ErrorContains(t, err, test.firstError)
			}
			assertGets(t, c)
		})
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	c := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	c.Patience = time.Second
	_, err := c.Get(t.Context(), model)
	require.ErrorContains(t, err, "sent nothing for 1s")
}

func TestTwoDownloadsShareACache(t *testing.T) {
	var requests, calls sync.WaitGroup
	requests.Add(2)
	together := func(w http.ResponseWriter, r *http.Request) {
		requests.Done()
		requests.Wait()
		whole(w, r)
	}
	c := serve(t, together, together)
	for range 2 {
		calls.Go(func() { assertGets(t, c) })
	}
	calls.Wait()
}

func TestTheEnvironment(t *testing.T) {
	for _, name := range strings.Fields("HF_ENDPOINT HF_HUB_CACHE HF_HOME XDG_CACHE_HOME HF_HUB_OFFLINE HF_HUB_DOWNLOAD_TIMEOUT") {
		t.Setenv(name, "")
	}
	with := func(name, value string) Client {
		t.Setenv(name, value)
		c, err := FromEnvironment()
		require.NoError(t, err)
		return c
	}
	require.Equal(t, filepath.FromSlash("x/huggingface/hub"), with("XDG_CACHE_HOME", "x").Cache)
	require.Equal(t, filepath.FromSlash("y/hub"), with("HF_HOME", "y").Cache)
	require.Equal(t, "z", with("HF_HUB_CACHE", "z").Cache)
	require.Equal(t, "https://mirror.invalid", with("HF_ENDPOINT", "https://mirror.invalid/").Endpoint)
	require.False(t, with("HF_HUB_OFFLINE", "0").IsOffline)
	require.True(t, with("HF_HUB_OFFLINE", "TRUE").IsOffline)
	require.Equal(t, 7*time.Second, with("HF_HUB_DOWNLOAD_TIMEOUT", "7").Patience)
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "soon")
	_, err := FromEnvironment()
	require.ErrorContains(t, err, "whole number of seconds")
}
