package config

import (
	"encoding/json"
	"net/url"
	"reflect"
	"time"

	"kasmstar/report/redact"
)

// JSON returns every block as a report shows it: with durations as text, without secret keys, and without the password
// or query of a URL.
func (c Config) JSON() json.RawMessage {
	file, _ := json.Marshal(c.File)
	whole := map[string]json.RawMessage{"config_file": file, servicesBlock: servicesJSON(c.Services)}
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
	case map[string]string:
		// Any header may be a credential, whatever its name.
		names := map[string]string{}
		for name := range value {
			names[name] = redact.Placeholder
		}
		return names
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

// AddSecrets gives a redactor the values of the secret keys, and the passwords inside the other values.
func (c Config) AddSecrets(redactor *redact.Redactor) {
	for _, service := range c.Services {
		service.addSecrets(redactor, c.Transport.RedactEnvNames)
	}
	for _, key := range keys() {
		switch text, _ := reflect.TypeAssert[string](key.field(&c)); {
		case key.kind == headersType:
			for name, value := range c.Web.Headers {
				redactor.AddHeader(name, value)
			}
		case key.tag.Get("form") == "credentials":
			redactor.AddCredentials(text)
		case key.secret():
			redactor.Add(text)
		case key.Name == "runner.cdp" || key.tag.Get("form") == "url":
			redactor.AddVariable("URL", text)
		default:
			redactor.AddVariable("", text)
		}
	}
}
