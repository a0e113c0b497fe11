package redact

import (
	"net/url"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

// randomSecrets share no character with the placeholder or with the text that the tests put around them.
var randomSecrets = rapid.StringMatching(`([FGHJKMNPQfghjkmnpq][2-9]){6,15}`)

func holdsSecretCharacter(text string) bool {
	return strings.ContainsAny(text, "FGHJKMNPQfghjkmnpq23456789")
}

// reformat groups a text and changes its case, as a field may.
func reformat(t *rapid.T, text string) string {
	width := rapid.IntRange(1, 6).Draw(t, "width")
	separator := rapid.SampledFrom([]string{"", " ", "-", " / ", "\u00a0"}).Draw(t, "separator")
	var groups []string
	for ; text != ""; text = text[min(width, len(text)):] {
		groups = append(groups, text[:min(width, len(text))])
	}
	toCase := rapid.SampledFrom([]func(rune) rune{unicode.ToUpper, unicode.ToLower, func(r rune) rune { return r }}).Draw(t, "case")
	return strings.Map(toCase, strings.Join(groups, separator))
}

func TestAReformattedSecretIsRedacted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := randomSecrets.Draw(t, "secret")
		if got := newRedactor(secret).Text("«" + escaped(t, 2, reformat(t, secret)) + "»"); got != "«"+Placeholder+"»" {
			t.Fatalf("got %q", got)
		}
	})
}

func TestAPartOfATypedSecretIsRedacted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := randomSecrets.Draw(t, "secret")
		start := rapid.IntRange(0, len(secret)-minPartBytes).Draw(t, "start")
		part := secret[start:rapid.IntRange(start+minPartBytes, len(secret)).Draw(t, "end")]
		r := newRedactor(secret)
		r.AddTyped("user " + secret + "\n")
		if got := r.Text("«" + reformat(t, part) + "»"); got != "«"+Placeholder+"»" {
			t.Fatalf("got %q", got)
		}
	})
}

func TestWhatAFieldShowsOfASecretIsRedacted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := randomSecrets.Draw(t, "secret")
		shown := reformat(t, secret[:rapid.IntRange(2, len(secret)).Draw(t, "maxlength")])
		shown = rapid.SampledFrom([]string{"", "•••• ", "XXXX-XXXX-"}).Draw(t, "mask") + shown
		r := newRedactor(secret)
		r.AddShown(shown, secret)
		if got := r.Text(shown) + r.Text(`« "`+shown+`" »`); holdsSecretCharacter(got) {
			t.Fatalf("%q became %q", shown, got)
		}
	})
}

func TestOrdinaryTextSurvivesATypedSecret(t *testing.T) {
	r := newRedactor("Password123", "4929")
	r.AddTyped("Password123 4929")
	r.AddShown("Required", "Password123")
	r.AddShown("49", "4929")
	const text = `a.star:49: Change Password... Required: by.label("Password")`
	if got := r.Text(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestNoCutLeavesAPartOfASecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := randomSecrets.Draw(t, "secret")
		padding := strings.Repeat("z", rapid.SampledFrom([]int{0, 7, maxFormBytes}).Draw(t, "padding"))
		r, text := newRedactor(secret), padding+secret+padding
		n := len(padding) + rapid.IntRange(0, len(secret)).Draw(t, "cut")
		elided := r.Text(secret[:rapid.IntRange(minPartBytes, len(secret)).Draw(t, "head")] + "… …" +
			secret[rapid.IntRange(0, len(secret)-4).Draw(t, "tail"):])
		for _, got := range []string{r.Head(text, n), r.Tail(text, n), elided} {
			if holdsSecretCharacter(got) {
				t.Fatalf("got %q", strings.Trim(got, "z"))
			}
		}
		if !strings.HasPrefix(r.Head(text, n), padding) || !strings.HasSuffix(r.Tail(text, n), padding) {
			t.Fatal("text before the cut was lost")
		}
	})
}

func TestVariablesNamedLikeSecrets(t *testing.T) {
	for names, want := range map[string]bool{
		"PGPASSWORD DB_PASS DB_PASS_PROD MYSQL_PWD SSHPASS SMTP_PASSWD GPG_PASSPHRASE REDISCLI_AUTH GITHUB_PAT APIKEY " +
			"PASSWORD2 CREDS_PSW pass pwd db-password dbPassword clientSecret apiKey PassWord NPM_AUTHTOKEN": true,
		"PASSTHROUGH PASS_THROUGH BYPASS PROXY_BYPASS COMPASS GIT_ASKPASS PGPASSFILE DB_PASS_FILE PASS_RATE PASSENGER " +
			"SSH_AUTH_SOCK XAUTHORITY AUTHOR PATH MONKEY KEYBOARD TOKENIZER CREDENTIALS_DIRECTORY": false,
	} {
		for name := range strings.FieldsSeq(names) {
			if looksSecret(name, "hunter22") != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
	for name, value := range map[string]string{
		"PWD": "/gone/away", "OLDPWD": "/gone/away", "INIT_PWD": t.TempDir(), "DB_PASS": "test", "PROXY_PASS": "http://app:80",
	} {
		if looksSecret(name, value) {
			t.Errorf("%s=%s counts as a secret", name, value)
		}
	}
}

func TestPasswordsInsideAValue(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"A", "postgres://u:hunter22@db/x", "postgres://u:*@db/x"},
		{"A", "redis://:hunter22@db", "redis://:*@db"},
		{"A", "http://u:hun/ter#22@db/x", "http://u:*@db/x"},
		{"A", "http://u:hun@ter22@db/x", "http://u:*@db/x"},
		{"A", "amqp://amqp:amqp@a,amqp://u:u1@b", "amqp://amqp:*@a,amqp://u:*@b"},
		{"A", "https://ghp_0123456789abcdefghij@host/x", "https://*@host/x"},
		{"A", "jdbc:mysql://db:3306/x?user=root&password=hunter22&ssl=true", "jdbc:mysql://db:3306/x?user=root&password=*&ssl=true"},
		{"A", "Server=db;Pwd=hunter22;User=me", "Server=db;Pwd=*;User=me"},
		{"A", "-Xmx1g -Ddb.password='hunter 22'", "-Xmx1g -Ddb.password='*'"},
		{"A", `{"user": "annabel", "password": "hunter22"}`, `{"user": "annabel", "password": "*"}`},
		{"DB_DSN", "root:hunter22@tcp(db:3306)/x", "root:*@tcp(db:3306)/x"},
		{"A", "http://host:8080/?mail=a@b.example", "http://host:8080/?mail=a@b.example"},
		{"A", "http://[::1]:80/@scope/package", "http://[::1]:80/@scope/package"},
		{"A", "ssh://git@host/x image:latest@sha256:ab", "ssh://git@host/x image:latest@sha256:ab"},
	} {
		r := New()
		r.AddVariable(c.name, c.value)
		if got := strings.ReplaceAll(r.Text(c.value), Placeholder, "*"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	r := newRedactor("postgres://" + url.UserPassword("u", "hunter/22").String() + "@db")
	if got := r.Text("bad password hunter/22"); got != "bad password "+Placeholder {
		t.Errorf("got %q", got)
	}
}

func TestALogOfKeystrokesKeepsOnlyWhatCouldBeOrdinaryText(t *testing.T) {
	r := newRedactor("Zq7kMabc", "user1234")
	r.AddTyped("Zq7kMabc user1234")
	if got, want := r.Text("Zq7 Zq7k Zq7kM user1 user12"), "Zq7 [redacted] [redacted] user1 user12"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
