package web

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// resolveToLoopback makes every host name lead to 127.0.0.1 in this process, without a request to any DNS server.
func resolveToLoopback(t *testing.T) {
	before := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = before })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answerDNS(server)
		return client, nil
	}}
}

func answerDNS(conn net.Conn) {
	const headerSize, typeA = 12, 1
	defer conn.Close()
	var size uint16
	_ = binary.Read(conn, binary.BigEndian, &size) // the next read fails too
	query := make([]byte, max(size, headerSize))
	if _, err := io.ReadFull(conn, query); err != nil {
		return
	}
	nameEnd := headerSize + slices.Index(query[headerSize:], 0) + 1
	reply := slices.Concat(query[:2], []byte{0x81, 0x80, 0, 1, 0, 0, 0, 0, 0, 0}, query[headerSize:nameEnd+4])
	if binary.BigEndian.Uint16(query[nameEnd:]) == typeA {
		reply[7] = 1 // the number of answers
		reply = append(reply, 0xc0, headerSize, 0, typeA, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1)
	}
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
}

// listeningBrowser starts a Chromium with a DevTools port, and returns the address of its socket.
func listeningBrowser(t *testing.T) *url.URL {
	argv := []string{
		realChromium(t), "--headless", "--remote-debugging-port=0", "--user-data-dir=" + t.TempDir(),
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
	}
	if NeedsNoSandbox(false) {
		argv = append(argv, "--no-sandbox")
	}
	browser, err := proc.Start(proc.Spec{Argv: argv, Keep: 16 << 10, DieWithParent: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { browser.End(time.Second) })
	for ctx := testContext(t); ui.Sleep(ctx, 20*time.Millisecond) == nil; {
		if socket, _ := url.Parse(strings.TrimSpace(regexp.MustCompile(`ws://\S+\n`).FindString(browser.Output()))); socket.Host != "" {
			return socket
		}
	}
	t.Fatalf("the browser did not listen:\n%s", browser.Output())
	return nil
}

func TestAttachByHostName(t *testing.T) {
	resolveToLoopback(t)
	socket := listeningBrowser(t)
	// A hosted browser's gateway finds the browser by the name in the request.
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: socket.Host}) }}
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Host, "browser.test:") {
			http.NotFound(w, r)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	defer gateway.Close()
	for _, address := range []string{socket.Host, socket.String(), gateway.URL} {
		address = strings.Replace(address, "127.0.0.1", "browser.test", 1)
		b, err := Attach(testContext(t), address, true)
		if err != nil {
			t.Errorf("%s: %v", address, err)
			continue
		}
		wantEqual(t, strings.Contains(b.Endpoint(), "//browser.test:"), true)
		b.Close()
	}
}
