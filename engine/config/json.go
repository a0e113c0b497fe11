package config

import (
	"encoding/json"
	"net/url"
	"reflect"
	"strings"
	"time"
)

// JSON returns every block as a report shows it: with durations as text, without secret keys, and without the password
// or query of a URL.
func (c Config) JSON() json.RawMessage {
	file, _ := json.Marshal(c.File)
	whole := map[string]json.RawMessage{"config_file": file}
	for _, block := range blockNames() {
		whole[block] = c.BlockJSON(block)
	}
	encoded, _ := json.Marshal(whole)
	return encoded
}

// BlockJSON returns one block in the same form as JSON.
func (c Config) BlockJSON(block string) json.RawMessage {
	values := map[string]any{}
	for _, key := range keys() {
		if key.Block() == block && !key.secret() {
			values[key.leaf()] = publicValue(key.field(&c))
		}
	}
	encoded, _ := json.Marshal(values)
	return encoded
}

func publicValue(field reflect.Value) any {
	switch value := field.Interface().(type) {
	case time.Duration:
		return value.String()
	case []string:
		return append([]string{}, value...)
	case string:
		return PublicURL(value)
	default:
		return value
	}
}

// PublicURL returns a URL without its user, password and query. It returns any other text unchanged.
func PublicURL(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return text
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

// Secrets returns the values that a redactor must be given: those of the secret
// keys, and the passwords in URLs.
func (c Config) Secrets() []string {
	var secrets []string
	for _, key := range keys() {
		text, _ := reflect.TypeAssert[string](key.field(&c))
		if key.secret() && text != "" {
			secrets = append(secrets, text)
		} else if u, err := url.Parse(text); err == nil && strings.Contains(text, "@") {
			if password, ok := u.User.Password(); ok {
				secrets = append(secrets, password)
			}
		}
	}
	return secrets
}
