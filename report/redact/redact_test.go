package redact

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"html"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func newRedactor(secrets ...string) *Redactor {
	r := New()
	for _, secret := range secrets {
		r.Add(secret)
	}
	return r
}

func TestFormsThatOtherProgramsWrite(t *testing.T) {
	r := newRedactor(`s3"cr &t/é😀`, "it's-mine\n", "crème")
	for name, form := range map[string]string{
		"plain":           `s3"cr &t/é😀`,
		"folded":          "s3\"cr\n\t &t/é😀",
		"no-break space":  "s3\"cr\u00a0&t/é😀",
		"decomposed":      "s3\"cr &t/e\u0301😀",
		"Python JSON":     `s3\"cr &t/\u00e9\ud83d\ude00`,
		"PHP JSON":        `s3\"cr &t\/\u00E9\uD83D\uDE00`,
		"Python bytes":    `s3"cr &t/\xc3\xa9\xf0\x9f\x98\x80`,
		"Python ascii":    `cr\xe8me`,
		"git octal":       `s3\"cr &t/\303\251\360\237\230\200`,
		"Python quote":    `s3%22cr%20%26t/%C3%A9%F0%9F%98%80`,
		"lower-case form": `s3%22cr+%26t%2f%c3%a9%f0%9f%98%80`,
		"named entities":  `s3&quot;cr&nbsp;&amp;t&sol;&eacute;&#x1F600;`,
		"highlighted":     "it's\x1b[01;31m\x1b[K-mi\x1b[mne",
		"hex":             "69 74 27 73 2D 6D 69 6E 65",
		"CSV":             `s3""cr &t/é😀`,
		"shell trace":     `it'\''s-mine`,
		"base64":          `czMiY3IgJnQvw6nwn5iA`,
		"padded base64":   `Y3LDqG1l`,
	} {
		if got := r.Text("<" + form + ">"); got != "<"+Placeholder+">" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestText(t *testing.T) {
	key := "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END KEY-----"
	for _, c := range []struct {
		secrets    []string
		text, want string
	}{
		{[]string{"abcdef", "defghi"}, "x abcdefghi y", "x [redacted] y"},
		{[]string{"hunter2"}, "hunter2hunter2", "[redacted][redacted]"},
		{[]string{"hunter2"}, "Basic aHVudGVyMg== ok", "Basic [redacted] ok"},
		{[]string{"hunter2"}, `100% hunter &amp; C:\new`, `100% hunter &amp; C:\new`},
		{[]string{"act"}, "act [redacted]", "[redacted] [redacted]"},
		{[]string{"42"}, "NDI= 42 ND", "[redacted] [redacted] ND"},
		{[]string{"", " \n"}, "a b", "a b"},
		{[]string{key}, "app: MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n", "app: [redacted]\n"},
	} {
		if got := newRedactor(c.secrets...).Text(c.text); got != c.want {
			t.Errorf("%q without %q: got %q, want %q", c.text, c.secrets, got, c.want)
		}
	}
	if none := (*Redactor)(nil); none.Text("a") != "a" || none.Holds("a") {
		t.Error("a nil Redactor found a secret")
	}
}

func TestAddEnv(t *testing.T) {
	r := New()
	r.AddEnv([]string{
		"VNC_PW=vnc-word", "KASM_API_JWT=a.b=.cdef", "api_key=lower-case", "PIN=1234",
		"KEYBOARD=us-intl", "PWD=/home/me", "USE_TOKEN=false", "MONKEY=banana", "A_KEY=ééééé",
	}, []string{"PIN"})
	got := r.Text("vnc-word a.b=.cdef lower-case 1234 | us-intl /home/me false banana ééééé")
	if want := strings.Repeat(Placeholder+" ", 4) + "| us-intl /home/me false banana ééééé"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

var escapers = map[string]func(string) string{
	"plain": func(s string) string { return s },
	"query": url.QueryEscape,
	"path":  url.PathEscape,
	"html":  html.EscapeString,
	"go":    func(s string) string { q := strconv.QuoteToASCII(s); return q[1 : len(q)-1] },
	"json": func(s string) string {
		q, _ := json.Marshal(s)
		return string(q[1 : len(q)-1])
	},
	"xml": func(s string) string {
		var b strings.Builder
		_ = xml.EscapeText(&b, []byte(s))
		return b.String()
	},
}

func escaped(t *rapid.T, layers int, text string) string {
	for _, name := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(escapers))), 0, layers).Draw(t, "layers") {
		text = escapers[name](text)
	}
	return text
}

var secrets = rapid.StringMatching(`[!-~é中😀]{2}[ -~\n\té中😀]{4,30}[!-~é中😀]{2}`)

func TestOnlyTheEscapedSecretIsRedacted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		got := newRedactor(secret).Text("«" + escaped(t, maxEscapeDepth, secret) + "»")
		if got != "«"+Placeholder+"»" {
			t.Fatalf("got %q", got)
		}
	})
}

func TestBase64AtAnyAlignmentAlphabetAndWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secrets.Draw(t, "secret")
		around := rapid.SliceOfN(rapid.Byte(), 0, 7)
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "alphabet")
		encoded := encoding.EncodeToString(slices.Concat(around.Draw(t, "before"), []byte(secret), around.Draw(t, "after")))
		var wrapped strings.Builder
		for line := range slices.Chunk([]byte(encoded), rapid.IntRange(4, 76).Draw(t, "width")) {
			wrapped.WriteString(string(line) + "\r\n")
		}
		r, text := newRedactor(secret), escaped(t, 2, wrapped.String())
		if redacted := r.Text(text); !strings.Contains(redacted, Placeholder) || r.Holds(redacted) {
			t.Fatalf("%q became %q", text, redacted)
		}
	})
}

func TestCopyFindsSecretsAcrossItsWindows(t *testing.T) {
	r := newRedactor("hunter 2")
	for _, edge := range []int{1<<20 - 64<<10, 1 << 20} {
		for at := edge - 10; at <= edge; at += 5 {
			before, after := strings.Repeat("\x00", at), strings.Repeat("x", 100_000)
			var out strings.Builder
			n, err := r.Copy(&out, strings.NewReader(before+"hunter%202"+after))
			if err != nil || n == 0 || out.String() != before+Placeholder+after {
				t.Errorf("at %d: %d matches, %v", at, n, err)
			}
		}
	}
}

func TestAddingWhileRedacting(t *testing.T) {
	r := New()
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			secret := "secret-" + strconv.Itoa(i)
			if r.Add(secret); r.Text(secret) != Placeholder {
				t.Errorf("%s stayed", secret)
			}
		})
	}
	all.Wait()
}

func FuzzText(f *testing.F) {
	f.Add("hunter2", `a\u00`, "%4&#x;")
	f.Add("a b\xff", `\ud83d\`, "&amp")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		r := newRedactor(secret)
		if text := before + after; r.Holds(text) == (r.Text(text) == text) {
			t.Errorf("Holds and Text disagree on %q", text)
		}
		secret = strings.TrimSpace(secret)
		if strings.ContainsAny(secret, "[]") || strings.Contains(Placeholder, secret) {
			return // a placeholder may spell such a secret
		}
		if redacted := r.Text(before + secret + after); strings.Contains(redacted, secret) {
			t.Errorf("%q still holds %q", redacted, secret)
		}
	})
}

func BenchmarkText(b *testing.B) {
	r := newRedactor("hunter2-hunter2", "tok-9f8e7d6c5b4a", "eyJhbGciOiJIUzI1NiJ9.e30.c2ln")
	for name, text := range map[string]string{
		"row": `click(by.role("button", "Export"))`,
		"log": strings.Repeat("GET /a%20b?x=1+2&amp;y \"said \\\"hello\\\"\" and some ordinary words that follow it\n", 12000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.Text(text)
			}
		})
	}
}
