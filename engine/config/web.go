package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a container often has no list of time zones
	"unicode"

	"golang.org/x/text/language"

	"kasmstar/backends/fault"
)

// Web holds the options of pages. All but BaseURL are also keywords of browse.
type Web struct {
	BaseURL                 string            `json:"base_url" form:"url" doc:"The base URL for relative addresses such as /login."`
	Locale                  string            `json:"locale" form:"locale" doc:"The language and the number and date formats of pages, such as de-DE. By default, those of the machine."`
	Timezone                string            `json:"timezone" form:"timezone" doc:"The time zone of pages, such as Asia/Tokyo. By default, that of the machine."`
	ColorScheme             string            `json:"color_scheme" oneof:"light dark" doc:"The value of prefers-color-scheme in pages."`
	Viewport                string            `json:"viewport" form:"size" doc:"The viewport size in CSS pixels. By default it follows runner.screen or the browser's window."`
	PixelRatio              *float64          `json:"pixel_ratio" min:"0.5" max:"4" doc:"The device pixel ratio: the number of device pixels for each CSS pixel."`
	Permissions             []string          `json:"permissions" form:"permission" doc:"The permissions that pages get without a prompt, such as geolocation."`
	Credentials             string            `json:"credentials" form:"credentials" secret:"true" doc:"The user name and password for HTTP authentication."`
	Headers                 map[string]string `json:"headers" doc:"Extra HTTP headers for every request that a page makes. In an environment variable, write them as a JSON object."`
	IgnoreCertificateErrors bool              `json:"ignore_certificate_errors" doc:"Load pages even if the server's TLS certificate is invalid."`
}

// Permissions lists what a page can be allowed, by the names of the Permissions API.
var Permissions = []string{
	"accelerometer", "background-sync", "camera", "clipboard-read", "clipboard-write", "geolocation", "gyroscope", "idle-detection",
	"local-fonts", "magnetometer", "microphone", "midi", "notifications", "payment-handler", "persistent-storage", "screen-wake-lock",
	"storage-access", "window-management",
}

// parseWebForm is Key.parseString for the forms that only the options of pages have.
func parseWebForm(form, text string) (string, error) {
	switch form {
	case "locale":
		return ParseLocale(text)
	case "timezone":
		_, err := ParseTimezone(text)
		return text, err
	case "credentials":
		_, _, err := ParseCredentials(text)
		return text, err
	case "permission":
		if !slices.Contains(Permissions, text) {
			advice := cmp.Or(fault.DidYouMean(text, Permissions), "; the permissions are "+strings.Join(Permissions, ", "))
			return "", fmt.Errorf("%q is not a permission%s", text, advice)
		}
	}
	return text, nil
}

// ParseLocale returns a language tag in its usual spelling.
func ParseLocale(text string) (string, error) {
	tag, err := language.Raw.Parse(text)
	if base, _, _ := tag.Raw(); err != nil || base.String() == "und" {
		return "", fmt.Errorf("got %q, want a language tag such as de or de-DE", text)
	}
	return tag.String(), nil
}

// ParseTimezone reads the name of a zone in the IANA database.
func ParseTimezone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// Go also takes its own word for the machine's zone, and any file in the machine's list.
	if err != nil || name == "" || name == "Local" || name == "Factory" || !unicode.IsUpper(rune(name[0])) {
		return nil, fmt.Errorf("got %q, want the IANA name of a time zone, such as Europe/Berlin or UTC", name)
	}
	return zone, nil
}

// ParseCredentials splits "user:password". Its error does not quote the text.
func ParseCredentials(text string) (user, password string, err error) {
	user, password, found := strings.Cut(text, ":")
	if !found || strings.ContainsFunc(text, unicode.IsControl) {
		return "", "", errors.New("want user:password, on one line")
	}
	return user, password, nil
}

// maxHeaderBytes limits the extra headers together. Most servers accept less.
const maxHeaderBytes = 64 << 10

var headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")

// browserHeaders are the headers that a browser refuses or replaces.
var browserHeaders = []string{
	"Connection", "Content-Length", "Cookie", "Cookie2", "Host", "Keep-Alive", "Set-Cookie",
	"Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// ParseHeaders returns extra request headers without the white space around their values. Its error quotes no value.
func ParseHeaders(given map[string]string) (map[string]string, error) {
	headers, size := map[string]string{}, 0
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, usual := strings.TrimSpace(given[name]), http.CanonicalHeaderKey(name)
		_, twice := headers[usual]
		switch size += len(name) + len(value); {
		case !headerName.MatchString(name):
			name, _, _ = strings.Cut(name, ":") // the rest may be the value
			return nil, fmt.Errorf("the name of the header %q is empty, or has a character that HTTP does not allow", name)
		case strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
			return nil, fmt.Errorf("the header %s holds a line break or a control character", name)
		case usual == "Cookie":
			return nil, errors.New("the browser writes the header Cookie itself; use web.set_cookies")
		case slices.Contains(browserHeaders, usual) || strings.HasPrefix(usual, "Proxy-"):
			return nil, fmt.Errorf("the browser writes the header %s itself", name)
		case twice:
			return nil, fmt.Errorf("the header %s is given twice", usual)
		case size > maxHeaderBytes:
			return nil, fmt.Errorf("the headers are longer than %d KiB", maxHeaderBytes>>10)
		}
		headers[usual] = value
	}
	return headers, nil
}

func (k Key) setHeaders(c *Config, decode func(*map[string]string) error) error {
	var given map[string]string
	if decode(&given) != nil { // the decoder's error would quote a value
		return errors.New("want a block of `name: value` lines, or a JSON object of strings")
	}
	headers, err := ParseHeaders(given)
	if err == nil {
		k.field(c).Set(reflect.ValueOf(headers))
	}
	return err
}

func (k Key) setHeadersFromJSON(c *Config, text string) error {
	return k.setHeaders(c, func(into *map[string]string) error { return json.Unmarshal([]byte(text), into) })
}

// IsPath reports whether an address, or a glob of one, starts at the root of a site that it does not name.
func IsPath(address string) bool {
	return strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//")
}

// Resolve returns the whole address of a path such as /login.
func (w Web) Resolve(path string) (string, error) {
	base, err := url.Parse(w.BaseURL)
	if err != nil || base.Host == "" {
		return "", fault.New(fault.Scenario,
			"%q is not a full URL: begin it with http:// or https://, or set web.base_url", path)
	}
	return (&url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host}).String() + path, nil
}
