package listen

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"
)

var echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	_, _ = io.WriteString(w, r.URL.RequestURI()+string(body))
})

func TestGuardAllowsOnlyWhatThePolicyAllows(t *testing.T) {
	type headers = map[string]string
	fetch := func(site, mode string) headers { return headers{"Sec-Fetch-Site": site, "Sec-Fetch-Mode": mode} }
	local := newGuard(Policy{MaxBody: 8}, true, 80)
	remote := newGuard(Policy{Token: "sesame"}, false, 80)
	for name, c := range map[string]struct {
		guard              guard
		method, host, body string
		headers            headers
		want               int
	}{
		"localhost":             {local, "GET", "localhost:80", "", nil, 200},
		"IPv6 loopback":         {local, "GET", "[::1]:80", "", nil, 200},
		"another name":          {local, "GET", "other.test:80", "", nil, 403},
		"a local-looking name":  {local, "GET", "127.0.0.1.other.test", "", nil, 403},
		"any host when allowed": {newGuard(Policy{AnyHost: true}, true, 80), "GET", "proxy.test", "", nil, 200},
		"own origin":            {local, "POST", "localhost:80", "", headers{"Origin": "http://localhost:80"}, 200},
		"another port's origin": {local, "POST", "localhost:80", "", headers{"Origin": "http://localhost:81"}, 403},
		"an opaque origin":      {local, "POST", "localhost:80", "", headers{"Origin": "null"}, 403},
		"another site's image":  {local, "GET", "localhost", "", fetch("cross-site", "no-cors"), 403},
		"another site's link":   {local, "GET", "localhost", "", fetch("cross-site", "navigate"), 200},
		"another site's form":   {local, "POST", "localhost", "", fetch("same-site", "navigate"), 403},
		"a body at the limit":   {local, "POST", "localhost", "12345678", nil, 200},
		"a body over it":        {local, "POST", "localhost", "123456789", nil, 413},
		"no token":              {remote, "GET", "ci.test", "", nil, 401},
		"a wrong token":         {remote, "GET", "ci.test", "", headers{"Authorization": "Bearer sesam"}, 401},
		"the token":             {remote, "POST", "ci.test", "", headers{"Authorization": "bearer sesame"}, 200},
		"the token as a cookie": {remote, "GET", "ci.test", "", headers{"Cookie": "kasmstar-80=sesame"}, 401},
		"the token from another origin": {
			remote, "POST", "ci.test", "", headers{"Authorization": "Bearer sesame", "Origin": "http://other.test"}, 403,
		},
	} {
		request := httptest.NewRequest(c.method, "/", strings.NewReader(c.body))
		request.Host = c.host
		for key, value := range c.headers {
			request.Header.Set(key, value)
		}
		response := httptest.NewRecorder()
		c.guard.wrap(echo).ServeHTTP(response, request)
		if response.Code != c.want || response.Header().Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: got %d with %v, want %d", name, response.Code, response.Header(), c.want)
		}
	}
}

func TestBodyOfUnknownLengthIsCutOff(t *testing.T) {
	request := httptest.NewRequest("POST", "http://localhost/", io.MultiReader(strings.NewReader("123456789")))
	response := httptest.NewRecorder()
	newGuard(Policy{MaxBody: 8}, true, 80).wrap(echo).ServeHTTP(response, request)
	if response.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d", response.Code)
	}
}

func TestListenRefusesBadAddressesAndMissingTokens(t *testing.T) {
	for _, c := range []struct {
		address string
		policy  Policy
		want    string
	}{
		{"0.0.0.0:0", Policy{}, "needs a token"},
		{"0", Policy{BindHost: "::"}, "needs a token"},
		{"0", Policy{TokenOnLoopback: true}, "observe_token_required"},
		{"localhost", Policy{}, "give a port"},
		{":70000", Policy{}, "give a port"},
		{"", Policy{}, "give a port"},
	} {
		if _, err := Listen(c.address, c.policy); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.address, err, c.want)
		}
	}
}

func TestBrowserExchangesTheTokenForACookie(t *testing.T) {
	listener, err := Listen(":0", Policy{Token: "a b", TokenOnLoopback: true})
	if err != nil {
		t.Fatal(err)
	}
	if bound := listener.socket.Addr().String(); !strings.HasPrefix(bound, "127.0.0.1:") {
		t.Errorf("a bare port bound to %s", bound)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- listener.Serve(ctx, echo) }()

	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	for _, visit := range [][2]string{
		{"runs", "the token is missing"},
		{"/runs?token=a+b&q=x", "/runs?q=x"},
		{"later", "/later"},
	} {
		response, err := browser.Get(listener.URL() + visit[0])
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if !strings.HasPrefix(string(body), visit[1]) {
			t.Errorf("%s: got %q, want %q", visit[0], body, visit[1])
		}
	}
	stop()
	if err := <-served; err != nil {
		t.Error(err)
	}
}
