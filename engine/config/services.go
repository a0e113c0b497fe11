package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"kasmstar/backends/fault"
	"kasmstar/report/redact"
)

const (
	servicesBlock         = "services"
	maxServices           = 100
	defaultServiceTimeout = time.Minute
)

// Service is a program that runs for as long as the run does.
type Service struct {
	Name string
	// Source is the file and line of its name.
	Source string
	Argv   []string
	// Env holds NAME=VALUE entries, which are added to kasmstar's own.
	Env     []string
	Dir     string
	Ready   Ready
	Timeout time.Duration
	Reuse   bool
}

// Ready is the sign that a service has started: an address, with or without a URL, or else a text in its output.
type Ready struct {
	URL string
	// Host is "" for this machine.
	Host, Port string
	Text       string
}

// String describes the address, without a URL's password.
func (r Ready) String() string {
	switch {
	case r.URL != "":
		return PublicURL(r.URL)
	case r.Host != "":
		return net.JoinHostPort(r.Host, r.Port)
	}
	return "port " + r.Port
}

func (s Service) addSecrets(redactor *redact.Redactor, secretNames []string) {
	redactor.AddEnv(s.Env, secretNames)
	redactor.AddVariable("URL", s.Ready.URL)
	redactor.AddVariable("", strings.Join(s.Argv, " "))
}

// servicesJSON returns the services as a report shows them. It leaves out the commands and variables, which may hold secrets.
func servicesJSON(services []Service) json.RawMessage {
	type shown struct {
		Ready   string `json:"ready"`
		Dir     string `json:"cwd"`
		Timeout string `json:"timeout"`
		Reuse   bool   `json:"reuse"`
	}
	byName := map[string]shown{}
	for _, s := range services {
		byName[s.Name] = shown{cmp.Or(s.Ready.Text, s.Ready.String()), s.Dir, s.Timeout.String(), s.Reuse}
	}
	encoded, _ := json.Marshal(byName)
	return encoded
}

var serviceKeys = []string{"command", "ready", "env", "cwd", "timeout", "reuse"}

// ownEntries returns the entries of a mapping, once for each key, and reports a key that is set twice. path names the mapping.
func (f *operatorFile) ownEntries(path string, node *yaml.Node) []entry {
	f.merged = map[*yaml.Node]bool{}
	return slices.DeleteFunc(f.entries(node, false), func(e entry) bool {
		// A separator that no name holds, because the name of a service may have a dot.
		id := path + "\x00" + e.key.Value
		first, twice := f.lines[id]
		if !twice {
			f.lines[id] = e.key.Line
		} else if !e.inherited {
			f.addMistake(f.at(e.key.Line), "%s.%s is set twice, here and on line %d", path, e.key.Value, first)
		}
		return twice
	})
}

func (f *operatorFile) readServices(node *yaml.Node) {
	if node.Tag == "!!null" {
		return
	}
	if node.Kind != yaml.MappingNode {
		f.addMistake(f.at(node.Line), "services: want each service's name as a key, with its command and ready below it")
		return
	}
	validName := regexp.MustCompile(`^\w[\w.-]{0,63}$`)
	for _, e := range f.ownEntries(servicesBlock, node) {
		where := f.at(e.key.Line)
		switch name := e.key.Value; {
		case len(f.Config.Services) == maxServices:
			f.addMistake(where, "there are more than %d services", maxServices)
			return
		case !validName.MatchString(name):
			f.addMistake(where, "%q cannot name a service: use up to 64 of A-Z, a-z, 0-9, _, . and -", name)
		case e.value.Kind != yaml.MappingNode:
			f.addMistake(where, "services.%s: want a service's name here, with `command:` and `ready:` lines below it", name)
		default:
			f.Config.Services = append(f.Config.Services, f.readService(name, where, e.value))
		}
	}
}

func (f *operatorFile) readService(name, where string, node *yaml.Node) Service {
	path := servicesBlock + "." + name
	s := Service{Name: name, Source: where, Dir: filepath.Dir(f.Config.File), Timeout: defaultServiceTimeout}
	lines := map[string]int{}
	for _, e := range f.ownEntries(path, node) {
		switch key := e.key.Value; {
		case !slices.Contains(serviceKeys, key):
			key, _, _ = strings.Cut(key, ":") // with no space after the colon, the key includes its value
			f.unknown = append(f.unknown,
				fmt.Sprintf("%s: unknown key %q%s", f.at(e.key.Line), path+"."+key, fault.DidYouMean(key, serviceKeys)))
		case e.value.Tag == "!!null":
		case key == "env":
			s.Env = f.readServiceEnv(path+".env", e.value)
		default:
			lines[key] = e.key.Line
			if err := s.set(key, e.value, filepath.Dir(f.Config.File)); err != nil {
				f.addMistake(f.at(e.key.Line), "%s.%s: %w", path, key, err)
			}
		}
	}
	if lines["command"] == 0 {
		f.addMistake(where, "%s needs a command", path)
	}
	if lines["ready"] == 0 {
		f.addMistake(where, "%s needs ready: %s", path, readyForms)
	}
	if s.Reuse && s.Ready.Text != "" {
		f.addMistake(f.at(lines["reuse"]), "%s.reuse needs a URL or a port in ready, to tell whether the service is already up", path)
	}
	return s
}

const readyForms = "a URL, a port or a line of its output"

func (s *Service) set(key string, node *yaml.Node, dir string) (err error) {
	if key == "command" {
		s.Argv, err = parseCommand(node)
		return err
	}
	if node.Kind != yaml.ScalarNode {
		if key == "ready" {
			return errors.New("want " + readyForms + ", not a list or a block; put a line that has a colon in quotes")
		}
		return errors.New("want one value, not a list or a block")
	}
	var value reflect.Value
	switch text := strings.TrimSpace(node.Value); key {
	case "ready":
		s.Ready, err = parseReady(text)
	case "cwd":
		s.Dir = absolute(text, dir)
	case "timeout":
		if value, err = (Key{kind: durationType, tag: `min:"1ms"`}).parse(text, dir); err == nil {
			s.Timeout = time.Duration(value.Float())
		}
	case "reuse":
		if value, err = (Key{kind: reflect.TypeFor[bool]()}).parse(text, dir); err == nil {
			s.Reuse = value.Bool()
		}
	}
	return err
}

func parseCommand(node *yaml.Node) ([]string, error) {
	if node.Kind == yaml.ScalarNode && strings.TrimSpace(node.Value) != "" {
		return []string{"/bin/sh", "-c", node.Value}, nil
	}
	var words []string
	if node.Kind != yaml.SequenceNode || node.Decode(&words) != nil || len(words) == 0 || words[0] == "" {
		return nil, errors.New("want a command line for the shell, or a list of words")
	}
	return words, nil
}

// portPattern matches a port, alone or after a host. A word with no dot before a colon is more likely a part of a log line.
const portPattern = `^(?:(localhost|[\w-]+(?:\.[\w-]+)+|\[[[:xdigit:]:.]+\])?:)?(-?\d+)$`

func parseReady(text string) (Ready, error) {
	if parts := regexp.MustCompile(portPattern).FindStringSubmatch(text); parts != nil {
		return readyAt(Ready{Host: strings.Trim(parts[1], "[]")}, parts[2])
	}
	switch {
	case text == "" || strings.Contains(text, "\n"):
		return Ready{}, errors.New("want " + readyForms)
	case regexp.MustCompile(`^(localhost|[\d.]+):\d+/\S*$`).MatchString(text):
		return Ready{}, errors.New("a URL starts with http:// or https://")
	case !regexp.MustCompile(`^\w+://\S*$`).MatchString(text):
		return Ready{Text: text}, nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		// The value is left out, because a URL may hold a password.
		return Ready{}, errors.New("want a URL such as http://localhost:3000/, with no variable in it; for another protocol, give the port")
	}
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	return readyAt(Ready{URL: text, Host: u.Hostname()}, port)
}

func readyAt(ready Ready, port string) (Ready, error) {
	n, err := strconv.ParseUint(port, 10, 16)
	if err != nil || n == 0 {
		return Ready{}, fmt.Errorf("got the port %s, want one from 1 to 65535", port)
	}
	ready.Port = strconv.FormatUint(n, 10)
	return ready, nil
}

func (f *operatorFile) readServiceEnv(path string, node *yaml.Node) []string {
	if node.Kind != yaml.MappingNode {
		f.addMistake(f.at(node.Line), "%s: want `NAME: value` lines", path)
		return nil
	}
	var env []string
	for _, e := range f.ownEntries(path, node) {
		// No message quotes a name that is wrong, as it may include the value.
		switch name := e.key.Value; {
		case name == "" || checkVariableName(name) != nil:
			f.addMistake(f.at(e.key.Line), "%s: want `NAME: value`, with the name of a variable and a space after the colon", path)
		case e.value.Kind != yaml.ScalarNode:
			f.addMistake(f.at(e.key.Line), "%s.%s: want one value, not a list or a block", path, name)
		case e.value.Tag == "!!null":
			env = append(env, name+"=")
		default:
			env = append(env, name+"="+e.value.Value)
		}
	}
	return env
}
