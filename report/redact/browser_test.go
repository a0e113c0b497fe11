package redact

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestSettingsInCookiesAreNotRedacted(t *testing.T) {
	for _, name := range []string{"theme", "session"} {
		for _, value := range []string{
			"1", "en", "dark", "true", "en-US", "active", "anonymous", "America/Los_Angeles", "2027-01-01", "1280x720", "/orders/new",
		} {
			r := New()
			if r.AddCookie(name, value, false); r.Holds("it was " + value + " then") {
				t.Errorf("%s=%s is redacted everywhere", name, value)
			}
		}
	}
}

func TestRandomTokensAreRedacted(t *testing.T) {
	random := rand.NewChaCha8([32]byte{17})
	encodings := []func([]byte) string{hex.EncodeToString, base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString}
	for i := range 300 {
		raw := make([]byte, 12+i%24)
		_, _ = random.Read(raw)
		token := encodings[i%len(encodings)](raw)
		for source, add := range map[string]func(*Redactor){
			"cookie":     func(r *Redactor) { r.AddCookie("c", token, false) },
			"Cookie":     func(r *Redactor) { r.AddTrafficHeader("Cookie", "a=1; c="+token) },
			"Set-Cookie": func(r *Redactor) { r.AddTrafficHeader("Set-Cookie", "c="+token+"; Path=/") },
			"Bearer":     func(r *Redactor) { r.AddTrafficHeader("Authorization", "Bearer "+token) },
			"storage": func(r *Redactor) {
				item := strconv.Quote(`{"list":["` + token + `"]}`)
				r.AddState(fmt.Sprintf(`{"cookies":[],"origins":[{"localStorage":[{"name":"a","value":%s}]}]}`, item))
			},
		} {
			first, second := New(), New()
			add(first)
			if second.AddLearned(first.Learned()); second.Text("("+token+")") != "("+Placeholder+")" {
				t.Errorf("%s from %s is not redacted", token, source)
			}
		}
	}
}

func TestLongStateIsRedacted(t *testing.T) {
	value := strconv.Quote(strings.Repeat(`a "b" %20 `, minLongBytes))
	state := `{"cookies":[],"origins":[{"localStorage":[{"name":"a","value":` + value + `}]}]}`
	r := New()
	r.AddState(state)
	if got := r.Text(state + " " + strconv.Quote(state)); got != Placeholder+` "`+Placeholder+`"` {
		t.Errorf("got %.80s", got)
	}
}

func TestStateKeepsOrdinaryDataReadable(t *testing.T) {
	const state = `{"cookies":[],"origins":[{"origin":"https://shop.example","localStorage":[{"name":"cart","value":"Blue Widget 3000"},` +
		`{"name":"authToken","value":"abc123"}],"databases":[{"name":"main","stores":[{"keyPath":"category","records":` +
		`[{"key":"preferences","value":{"order":"order-10001"}}]}]}]}]}`
	r := New()
	r.AddState(state)
	for text, want := range map[string]bool{
		strconv.Quote(state): true, "abc123": true,
		"Blue Widget 3000": false, "https://shop.example": false, "category": false, "preferences": false, "order-10001": false,
	} {
		if r.Holds(text) != want {
			t.Errorf("whether %q is redacted: want %t", text, want)
		}
	}
}
