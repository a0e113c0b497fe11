package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTrafficLosesItsCredentials(t *testing.T) {
	t.Parallel()
	// Each credential is between « and ».
	for _, marked := range []string{
		"https://«ann:pw»@shop.test/a?item=42&access_token=«abc»&code=«0123456789abcdef0»&zip=1#id_token=«x»",
		"https://shop.test/login?next=%2Fa%3Ftoken%3D«abc»%26b%3D1&code=SPRING",
		"user=ann&user%5Bpassword%5D=«a%26b+c»&newPassword=«it's»&author=bo",
		`{"user":"ann","password":"«a \"b\" c»","code":"PAYMENT_DECLINED_BY_BANK","key":"row-1","has_token":true}`,
		`{"payload":"{\"apiKey\":\"«abc»\",\"n\":1}","error":"Bad token: it has expired"}`,
		`[{"name":"user","value":"ann"},{"name":"passwd","value":"«abc»"}]`,
		`mutation { login(user: "ann", password: "«abc»") { id } }`,
		"--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n«a b»\r\n--b\r\n" +
			"Content-Disposition: form-data; name=\"user\"\r\n\r\nann\r\n--b--",
		`<input value="«abc»" name="csrf_token"><input name="q" value="shoes"><ws:Password>«abc»</ws:Password> kept <b>too</b>`,
		"saw «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» and {user: ann, pin: «1234»}",
	} {
		text, want := strings.NewReplacer("«", "", "»", "").Replace(marked), ""
		for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
			want += []string{part, Placeholder}[i%2]
		}
		if got := NewTraffic(nil).Text(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTrafficKeepsJSONValidAndLearns(t *testing.T) {
	t.Parallel()
	run := New()
	traffic := NewTraffic(run)
	traffic.LearnHeader("Cookie", "theme=dark; order=ORD-123456; sid=0f3a9c0f3a9c0f3a9c")
	traffic.Learn(`{"errors":{"password":"too short"}}`)
	for got, want := range map[string]string{
		traffic.Text(`{"pin":1234,"credentials":{"a":["}"]},"n":1}`): `{"pin":"[redacted]","credentials":"[redacted]","n":1}`,
		traffic.Text("/dark/0f3a9c0f3a9c0f3a9c/ORD-123456"):          "/dark/[redacted]/[redacted]",
		traffic.Header("Set-Cookie", "theme=dark; Path=/"):           "theme=[redacted]; Path=/",
		traffic.Header("X-Auth-User", "ann"):                         Placeholder,
		traffic.Header("Access-Control-Allow-Credentials", "true"):   "true",
		run.Text("too short ORD-123456 0f3a9c0f3a9c0f3a9c"):          "too short ORD-123456 [redacted]",
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTrafficLosesASecretAmongAnyFields(t *testing.T) {
	t.Parallel()
	const secret = "left-part&token=right-part"
	run := New()
	run.Add(secret)
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{
		"password", "name", "value", "=", ":", `"`, "'", `\`, "{", "}", "[", "<", ">", "&", " ", "%3D", "://", "@", "é", "\r\n",
	}))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(pieces.Draw(t, "before"), "") + secret + strings.Join(pieces.Draw(t, "after"), "")
		if got := NewTraffic(run).Text(text); strings.Contains(got, "-part") {
			t.Fatal(got)
		}
	})
}
