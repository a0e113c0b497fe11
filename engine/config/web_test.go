package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"kasmstar/report/redact"
)

func loadWeb(t *testing.T, block string, environ ...string) (Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, FileName), []byte("web:\n"+block), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(Sources{Dir: dir, Environ: environ})
	return loaded.Config, err
}

func TestWebSettings(t *testing.T) {
	c, err := loadWeb(t, `
  locale: pt_br
  timezone: America/Sao_Paulo
  viewport: 390 x 844
  pixel_ratio: 2.5
  permissions: [camera, geolocation]
  headers:
    x-build: 17
`)
	want := Web{
		Locale: "pt-BR", Timezone: "America/Sao_Paulo", Viewport: "390x844", PixelRatio: new(2.5),
		Permissions: []string{"camera", "geolocation"}, Headers: map[string]string{"X-Build": "17"},
	}
	if err != nil || !reflect.DeepEqual(c.Web, want) {
		t.Errorf("got %+v (%v), want %+v", c.Web, err, want)
	}
}

func TestBadWebSettings(t *testing.T) {
	for line, want := range map[string]string{
		"locale: german":                "want a language tag",
		"timezone: Europe/Atlantis":     "want the IANA name",
		"timezone: Local":               "want the IANA name",
		"color_scheme: drak":            `did you mean "dark"`,
		"pixel_ratio: 0":                "from 0.5 up to 4",
		"permissions: [geolocaton]":     `did you mean "geolocation"`,
		"credentials: hunter22":         "want user:password",
		"base_url: localhost:80":        "want a URL",
		"headers: [hunter22]":           "want a block",
		"headers: {Host: hunter22}":     "writes the header Host itself",
		`headers: {"Key:hunter22": ""}`: "HTTP does not allow",
		`headers: {A: "hunter22\nB"}`:   "line break",
		"headers: {a: hunter22, A: b}":  "given twice",
	} {
		_, err := loadWeb(t, "  "+line)
		if err == nil || !strings.Contains(err.Error(), FileName+":2: web.") || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%s: got %v, want an error with its line that says %q", line, err, want)
		}
	}
}

func TestWebCredentialsAreSecrets(t *testing.T) {
	c, err := loadWeb(t, "  credentials: ann:open:sesame",
		`KASM_RUNTIME_WEB_HEADERS={"Authorization": "Bearer abcdefgh", "X-Api-Key": "ijklmnop", "X-Tenant": "northwind"}`)
	if err != nil {
		t.Fatal(err)
	}
	redactor := redact.New()
	c.AddSecrets(redactor)
	for _, secret := range []string{"open:sesame", "abcdefgh", "ijklmnop"} {
		if !redactor.Holds(secret) || strings.Contains(string(c.JSON()), secret) {
			t.Errorf("%s is not kept out of the record", secret)
		}
	}
	if redactor.Holds("ann of northwind") {
		t.Error("an ordinary value became a secret")
	}
}
