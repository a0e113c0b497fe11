package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/report"
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	listType     = reflect.TypeFor[[]string]()
	headersType  = reflect.TypeFor[map[string]string]()
)

// set parses text and stores it as the key's value. A relative path is resolved against dir. On an error the key keeps
// its old value.
func (k Key) set(c *Config, text, dir string) error {
	if k.kind == listType {
		return k.setList(c, strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\n' }), dir)
	}
	if k.kind == headersType {
		return k.setHeadersFromJSON(c, text)
	}
	value, err := k.parse(strings.TrimSpace(text), dir)
	if err != nil {
		return err
	}
	field := k.field(c)
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(k.kind))
		field = field.Elem()
	}
	field.Set(value.Convert(k.kind))
	return nil
}

func (k Key) setList(c *Config, items []string, dir string) error {
	var list []string
	for i, item := range items {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		if k.tag.Get("form") == "variable" {
			if err := checkVariableName(item); err != nil {
				return fmt.Errorf("item %d %w", i+1, err)
			}
		}
		item, err := k.parseString(item, dir)
		if err != nil {
			return err
		}
		list = append(list, item)
	}
	k.field(c).Set(reflect.ValueOf(list))
	return nil
}

func (k Key) parse(text, dir string) (reflect.Value, error) {
	switch k.kind.Kind() {
	case reflect.String:
		s, err := k.parseString(text, dir)
		return reflect.ValueOf(s), err
	case reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			return reflect.ValueOf(true), nil
		case "false", "no", "off", "0":
			return reflect.ValueOf(false), nil
		}
	default:
		if n, ok := k.number(text); ok && k.inRange(n) {
			return reflect.ValueOf(n), nil
		}
	}
	return reflect.Value{}, k.invalidValue(text)
}

// number parses an int, a float or a duration. It returns a duration in nanoseconds.
func (k Key) number(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	switch {
	case k.kind == durationType:
		const maxDuration = 365 * 24 * time.Hour
		if n = math.Round(n * float64(time.Second)); err != nil {
			var d time.Duration
			d, err = time.ParseDuration(strings.ReplaceAll(text, " ", ""))
			n = float64(d)
		}
		return n, err == nil && n >= 0 && n <= float64(maxDuration)
	case k.kind.Kind() == reflect.Float64:
		return n, err == nil && math.Abs(n) <= math.MaxFloat64
	}
	return n, err == nil && n == math.Trunc(n) && math.Abs(n) <= math.MaxInt32
}

func (k Key) inRange(n float64) bool {
	low, hasMin := k.number(k.tag.Get("min"))
	high, hasMax := k.number(k.tag.Get("max"))
	return (!hasMin || n >= low) && (!hasMax || n <= high)
}

func (k Key) parseString(text, dir string) (string, error) {
	if choices := k.choices(); len(choices) > 0 {
		if !slices.Contains(choices, strings.ToLower(text)) {
			return "", fmt.Errorf("%w%s", k.invalidValue(text), fault.DidYouMean(text, choices))
		}
		return strings.ToLower(text), nil
	}
	if text == "" {
		return k.Default(), nil
	}
	switch k.tag.Get("form") {
	case "program":
		if strings.Contains(text, "/") {
			return absolute(text, dir), nil
		}
	case "path":
		return absolute(text, dir), nil
	case "folder":
		if info, err := os.Stat(absolute(text, dir)); err != nil || !info.IsDir() {
			return "", fmt.Errorf("there is no folder %s", absolute(text, dir))
		}
		return absolute(text, dir), nil
	case "warning":
		if !slices.Contains(report.WarningCodes, report.WarningCode(text)) {
			return "", fmt.Errorf("%q is not a warning code%s", text, fault.DidYouMean(text, report.WarningCodeNames()))
		}
	case "size":
		width, height, err := ParseSize(text)
		return fmt.Sprintf("%dx%d", width, height), err
	case "url":
		if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			// The value is left out, because a URL may hold a password.
			return "", errors.New("want a URL that starts with http:// or https://")
		}
	}
	return parseWebForm(k.tag.Get("form"), text)
}

// ParseSize reads the size of a screen, such as "1280x720".
func ParseSize(text string) (width, height int, err error) {
	const minSide, maxSide = 100, 8192
	across, down, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x", " ", "").Replace(text), "x")
	width, _ = strconv.Atoi(across)
	height, _ = strconv.Atoi(down)
	if min(width, height) < minSide || max(width, height) > maxSide {
		return 0, 0, fmt.Errorf("got %q, want a size such as 1280x720, each side from %d to %d", text, minSide, maxSide)
	}
	return width, height, nil
}

func absolute(path, dir string) string {
	if below, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, below)
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (k Key) choices() []string { return strings.Fields(k.tag.Get("oneof")) }

func (k Key) invalidValue(text string) error {
	advice := ""
	if k.kind == durationType {
		advice = ` (seconds, or with a unit as in 500ms)`
	}
	return fmt.Errorf("got %q, want %s%s", text, k.Accepts(), advice)
}

// Accepts says in words which values the key takes.
func (k Key) Accepts() string {
	var noun string
	switch choices := k.choices(); {
	case k.kind == listType:
		return "a list"
	case k.kind == headersType:
		return "a block of names and values"
	case len(choices) > 1:
		return strings.Join(choices[:len(choices)-1], ", ") + " or " + choices[len(choices)-1]
	case k.kind == durationType:
		noun = "a duration"
	case k.kind.Kind() == reflect.Bool:
		return "true or false"
	case k.kind.Kind() == reflect.Float64:
		noun = "a number"
	case k.kind.Kind() != reflect.String:
		noun = "a whole number"
	default:
		return map[string]string{
			"": "text", "path": "a path", "folder": "a folder", "program": "a program", "size": "WxH", "url": "a URL",
			"locale": "a language tag", "timezone": "an IANA name", "credentials": "user:password",
		}[k.tag.Get("form")]
	}
	if low := k.tag.Get("min"); low != "" {
		noun += " from " + low
	}
	if high := k.tag.Get("max"); high != "" {
		noun += " up to " + high
	}
	return noun
}
