package listen

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// guard decides which requests reach a handler.
type guard struct {
	localHostOnly bool
	needsToken    bool
	token         string
	// A browser sends a cookie to every port of a host. So the cookie holds a hash that is valid only for
	// this port, and never the token.
	cookieName, cookieValue string
	maxBody                 int64
}

func newGuard(policy Policy, loopback bool, port int) guard {
	name := "kasmstar-" + strconv.Itoa(port)
	digest := sha256.Sum256([]byte(name + "\x00" + policy.Token))
	return guard{
		localHostOnly: loopback && !policy.AnyHost,
		needsToken:    !loopback || policy.TokenOnLoopback,
		token:         policy.Token,
		cookieName:    name,
		cookieValue:   hex.EncodeToString(digest[:]),
		maxBody:       cmp.Or(policy.MaxBody, DefaultMaxBody),
	}
}

func (g guard) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header())
		switch {
		case g.localHostOnly && !IsLocalHost(r.Host):
			http.Error(w, "this listener answers only to localhost and loopback addresses", http.StatusForbidden)
		case isCrossOrigin(r):
			http.Error(w, "requests from other origins are refused", http.StatusForbidden)
		case g.needsToken && r.Method == http.MethodGet && constantTimeEqual(r.URL.Query().Get("token"), g.token):
			g.signIn(w, r)
		case g.needsToken && !g.carriesToken(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the token is missing or wrong: send Authorization: Bearer TOKEN, or open this page once with ?token=TOKEN",
				http.StatusUnauthorized)
		case r.ContentLength > g.maxBody:
			http.Error(w, fmt.Sprintf("the request is larger than %d bytes", g.maxBody), http.StatusRequestEntityTooLarge)
		default:
			r.Body = http.MaxBytesReader(w, r.Body, g.maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

// setSecurityHeaders forbids a response to run or load anything. A handler that serves a page replaces the
// Content-Security-Policy.
func setSecurityHeaders(h http.Header) {
	h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

// IsLocalHost reports whether a host, with or without a port, is localhost or a loopback address.
func IsLocalHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLoopback()
	}
	return strings.EqualFold(host, "localhost")
}

// isCrossOrigin reports whether another site's page made the request. Following a link from one is allowed.
func isCrossOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		if err != nil || parsed.Host == "" || !strings.EqualFold(parsed.Host, r.Host) {
			return true
		}
	}
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "same-origin", "none":
		return false
	}
	return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Mode") != "navigate"
}

func (g guard) carriesToken(r *http.Request) bool {
	if scheme, token, ok := strings.Cut(r.Header.Get("Authorization"), " "); ok && strings.EqualFold(scheme, "Bearer") {
		return constantTimeEqual(token, g.token)
	}
	cookie, err := r.Cookie(g.cookieName)
	return err == nil && constantTimeEqual(cookie.Value, g.cookieValue)
}

// signIn exchanges the token in the URL for a cookie, which keeps the token out of the history and of copied links.
func (g guard) signIn(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: g.cookieName, Value: g.cookieValue, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	query := r.URL.Query()
	query.Del("token")
	// A second leading slash would name another host.
	redirect := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, "/"), RawQuery: query.Encode()}
	w.Header().Set("Location", redirect.String())
	w.WriteHeader(http.StatusSeeOther)
}

// constantTimeEqual compares hashes, so that its timing reveals neither the content nor the length.
func constantTimeEqual(got, want string) bool {
	a, b := sha256.Sum256([]byte(got)), sha256.Sum256([]byte(want))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
