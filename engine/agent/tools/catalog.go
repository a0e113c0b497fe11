// Package tools offers the builtins as JSON tools to the agent and to MCP clients.
// Their calls go through the same dispatcher as a script's.
package tools

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/engine/agent/replay"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// Caller identifies who calls the tools. It is recorded as a row's actor.
type Caller report.Word

// The callers.
const (
	Agent Caller = "agent"
	MCP   Caller = "mcp"
)

// Tool describes one tool.
type Tool struct {
	Name        string
	Description string
	// Schema is the JSON Schema of its arguments.
	Schema json.RawMessage
	// ReadOnly is set when it changes nothing in the app.
	ReadOnly bool
}

// Catalog is the tools that one caller may use.
type Catalog struct {
	caller Caller
	allow  []string
	// restricted holds, by tool name, the builtins that are withheld because tools.allow does not list them.
	restricted map[string]decl.Signature
	offered    map[string]decl.Signature
	// secretBuiltin names the builtin that reads a secret. It is not a tool, but an argument {"secret": NAME} calls it.
	secretBuiltin string
	// fileParams names the parameters that reveal a file's content.
	fileParams []string
}

// NewCatalog derives a caller's tools from the declarations and the setting tools.allow.
func NewCatalog(language decl.Language, allow []string, caller Caller) (*Catalog, error) {
	c := &Catalog{caller: caller, allow: allow, restricted: map[string]decl.Signature{}, offered: map[string]decl.Signature{}}
	var known []string
	for _, s := range append(slices.Clip(language.Signatures), extraSignatures(caller)...) {
		if s.Offer != decl.NotOffered {
			known = append(known, namesOf(s)...)
		}
		if s.ReadsSecret {
			c.secretBuiltin = s.Name
		}
		for _, p := range s.Params {
			if p.ReadsFile {
				c.fileParams = append(c.fileParams, p.Name)
			}
		}
		if c.forbids(s) {
			c.restricted[s.ToolName()] = s
		} else if s.Offer != decl.NotOffered && !s.ReadsSecret && isCallable(s) {
			c.offered[s.ToolName()] = s
		}
	}
	for _, name := range allow {
		if !slices.Contains(known, name) {
			return nil, fault.New(fault.Scenario, "tools.allow: there is no tool or module %q%s", name, fault.DidYouMean(name, known))
		}
	}
	return c, nil
}

// namesOf returns the names that select a builtin in a list: its own, its tool's and its module's, and the same for its alias.
func namesOf(s decl.Signature) []string {
	module, _, _ := strings.Cut(s.Name, ".")
	names := []string{s.Name, s.ToolName(), cmp.Or(s.ToolModule, module)}
	if s.Alias != "" {
		names = append(names, namesOf(decl.Signature{Name: s.Alias})...)
	}
	return names
}

func isListed(s decl.Signature, list []string) bool {
	return slices.ContainsFunc(namesOf(s), func(name string) bool { return slices.Contains(list, name) })
}

func (c *Catalog) forbids(s decl.Signature) bool {
	restricted := s.Offer == decl.Restricted || s.Offer == decl.StartsPrograms && c.caller == Agent
	return restricted && !isListed(s, c.allow)
}

// mayReadFiles reports whether the caller may read files. An MCP client always may,
// because it can start any program anyway.
func (c *Catalog) mayReadFiles() bool { return c.caller == MCP || slices.Contains(c.allow, "files") }

func (c *Catalog) mayUseSecrets() bool { return slices.Contains(c.allow, c.secretBuiltin) }

// keepOnly removes the tools that are not listed.
func (c *Catalog) keepOnly(only []string) error {
	for _, name := range only {
		var known []string
		for _, s := range c.offered {
			known = append(known, namesOf(s)...)
		}
		if slices.Contains(known, name) {
			continue
		}
		for _, s := range c.restricted {
			if slices.Contains(namesOf(s), name) {
				return fault.New(fault.Scenario, "tools: %s is offered only when the setting tools.allow lists it", name)
			}
		}
		slices.Sort(known)
		return fault.New(fault.Scenario, "tools: there is no tool or module %q%s", name, fault.DidYouMean(name, known))
	}
	for name, s := range c.offered {
		if !isListed(s, only) {
			delete(c.offered, name)
		}
	}
	return nil
}

// Tools returns the tools, sorted by name.
func (c *Catalog) Tools() []Tool {
	tools := make([]Tool, 0, len(c.offered))
	for name, s := range c.offered {
		readOnly := s.Effect == decl.Reads || s.Effect == decl.Checks
		if s.IsAlias {
			s.Doc = "An older name of " + decl.Signature{Name: s.Alias}.ToolName() + "."
		}
		tools = append(tools, Tool{Name: name, Description: s.Doc, Schema: c.schemaOf(s), ReadOnly: readOnly})
	}
	slices.SortFunc(tools, func(a, b Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools
}

// find returns a tool's signature, or an error that says why the caller has no such tool.
func (c *Catalog) find(name string) (decl.Signature, error) {
	name = strings.ReplaceAll(name, ".", "_")
	if s, ok := c.offered[name]; ok {
		return s, nil
	}
	if _, ok := c.restricted[name]; ok {
		return decl.Signature{}, fault.New(fault.Scenario, "%s is not offered: the setting tools.allow does not list it", name)
	}
	known := slices.Sorted(maps.Keys(c.offered))
	return decl.Signature{}, fault.New(fault.Scenario, "there is no tool %q%s", name, fault.DidYouMean(name, known))
}

// params returns the parameters that the caller may pass. For a method, the first is the receiver.
func (c *Catalog) params(s decl.Signature) []decl.Param {
	params := slices.DeleteFunc(slices.Clone(s.Params), func(p decl.Param) bool {
		return len(jsonTypes(p.Type)) == 0 || p.ReadsFile && !c.mayReadFiles()
	})
	if owner, _, _ := strings.Cut(s.Name, "."); s.Method {
		receiver := decl.Param{Name: owner, Type: decl.Type{Name: owner, Accepts: []string{owner}}, Doc: "Which " + owner + "."}
		params = slices.Insert(params, 0, receiver)
	}
	return params
}

// isCallable reports whether JSON can express every required argument of a builtin.
func isCallable(s decl.Signature) bool {
	owner, _, _ := strings.Cut(s.Name, ".")
	return (!s.Method || replay.IsHandle(owner)) &&
		!slices.ContainsFunc(s.Params, func(p decl.Param) bool { return p.Required() && len(jsonTypes(p.Type)) == 0 })
}
