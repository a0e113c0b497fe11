package elements

import (
	"fmt"
	"os"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

// locatorValue is the value that by.* and the locator methods return.
type locatorValue struct {
	kit.Opaque
	env     engine.Env
	locator ui.Locator
}

var locatorType = decl.Type{Name: "locator", Accepts: []string{"locator"}}

func (l *locatorValue) Type() string          { return locatorType.Name }
func (l *locatorValue) String() string        { return l.locator.String() }
func (l *locatorValue) Locator() ui.Locator   { return l.locator }
func (l *locatorValue) AttrNames() []string   { return l.env.MethodNames(l) }
func (l *locatorValue) Hash() (uint32, error) { return starlark.String(l.String()).Hash() }

func (l *locatorValue) Attr(name string) (starlark.Value, error) { return l.env.Method(l, name), nil }

// CompareSameType compares locators by their source text, so that they work as dict keys.
func (l *locatorValue) CompareSameType(op syntax.Token, other starlark.Value, depth int) (bool, error) {
	return starlark.String(l.String()).CompareSameType(op, starlark.String(other.String()), depth)
}

func (l *locatorValue) Unused() error {
	return fault.New(fault.Scenario, "%s only describes an element: pass it to expect(...) or to an action", l)
}

// receiverLocator returns the locator that a method was called on, or an empty locator for by.*.
func receiverLocator(c *engine.Call) ui.Locator {
	if c.Receiver == nil {
		return ui.Locator{}
	}
	return engine.TargetOf(c.Receiver)
}

// linkFunc builds a locator link from a call's arguments.
type linkFunc func(*engine.Call) (ui.Link, error)

// defineLink declares a builtin that returns its receiver with one more link.
func defineLink(signature decl.Signature, link linkFunc) engine.Builtin {
	signature.Returns, signature.MustUse = locatorType, true
	return kit.Define(signature, func(c *engine.Call) (starlark.Value, error) {
		next, err := link(c)
		return &locatorValue{env: c.Env(), locator: receiverLocator(c).Then(next)}, err
	})
}

// defineFinder declares by.<kind>, and the locator method that does the same search inside a scope. arguments is the
// argument list for their examples.
func defineFinder(kind ui.LinkKind, doc, arguments string, link linkFunc, params ...decl.Param) []engine.Builtin {
	linkWithKind := func(c *engine.Call) (ui.Link, error) {
		next, err := link(c)
		next.Kind = kind
		return next, err
	}
	call := fmt.Sprintf("%s(%s)", kind, arguments)
	return []engine.Builtin{
		defineLink(decl.Signature{Name: "by." + string(kind), Doc: doc, Params: params, Example: "expect(by." + call + ")"}, linkWithKind),
		defineLink(decl.Signature{
			Name: "locator." + string(kind), Method: true, Params: params,
			Doc:     fmt.Sprintf("Searches as by.%s does, inside this locator's matches.", kind),
			Example: `expect(by.role("dialog").` + call + ")",
		}, linkWithKind),
	}
}

func patternLink(c *engine.Call) (ui.Link, error) {
	pattern := c.Pattern(c.Builtin.Params[0].Name)
	return ui.Link{Pattern: &pattern}, nil
}

func sourceLink(c *engine.Call) (ui.Link, error) {
	return ui.Link{Source: c.Text(c.Builtin.Params[0].Name)}, nil
}

func locatorBuiltins() []engine.Builtin {
	return slices.Concat(kit.Group("Locators", finderBuiltins()...), kit.Group("Locators", refinementBuiltins()...))
}

func finderBuiltins() []engine.Builtin {
	return slices.Concat(
		defineFinder(ui.ByName, "Finds by accessible name. An element's own text is tried only when no name matches.", `"Save"`,
			patternLink, kit.Required("name", kit.NameType, "The whole name.")),
		defineFinder(ui.ByRole, "Finds by ARIA role, or by AT-SPI's spelling of a role.", `"button", "Save"`,
			roleLink, kit.Required("role", kit.RoleType, "The role."),
			kit.Optional("name", engine.PatternType, starlark.None, "The whole name.")),
		defineFinder(ui.ByText, "Finds the innermost element that contains a text.", `"Saved"`,
			patternLink, kit.Required("text", kit.NameType, "Part of the text.")),
		defineFinder(ui.ByLabel, "Finds a field by its label or placeholder.", `"Name"`,
			patternLink, kit.Required("label", kit.NameType, "The whole label.")),
		defineFinder(ui.ByID, "Finds by data-testid, id or accessible id.", `"total"`,
			patternLink, kit.Required("id", kit.NameType, "The id.")),
		defineFinder(ui.ByDescription, "Finds by accessible description or tooltip.", `"Open a file"`,
			patternLink, kit.Required("description", kit.NameType, "The whole description.")),
		defineFinder(ui.ByWindow, "Finds a top-level window or dialog, usually as a scope.", `"Save*"`,
			patternLink, kit.Required("title", kit.NameType, "A glob of its title.")),
		defineFinder(ui.ByCSS, "Finds by CSS selector, in a page.", `"li.done"`,
			sourceLink, kit.Required("selector", kit.NonBlankString, "The selector.")),
		defineFinder(ui.ByXPath, "Finds by XPath, in a page.", `"//h1"`,
			sourceLink, kit.Required("path", kit.NonBlankString, "The expression.")),
		defineFinder(ui.ByFrame, "Enters a frame of a page, as a scope.", `"#payment"`,
			sourceLink, kit.Required("selector", kit.NonBlankString, "The frame's CSS selector.")),
		defineFinder(ui.ByImage, "Finds a picture on the screen, with no model.", `"play.png"`,
			imageLink, kit.Required("path", kit.ImageType, "A PNG or JPEG, found as load finds a file."),
			kit.Optional("threshold", kit.ThresholdType, starlark.None, "The least score that counts as a match.")),
		defineFinder(ui.ByOCR, "Finds words on the screen by reading its pixels, with no model.", `"Start"`,
			patternLink, kit.Required("text", kit.NameType, "The words, exactly.")),
		defineFinder(ui.BySight, "Asks the vision model where something is.", `"the red disc"`,
			sourceLink, kit.Required("description", kit.NonBlankString, "What to look for.")),
		defineFinder(ui.ByPoint, "Aims at a pixel, or at a point that scenario(points=) names.", "40, 30",
			pointLink,
			kit.Required("x", decl.Type{Name: "int or name", Accepts: []string{"int", "string"}},
				"Pixels from the left, or the point's name."),
			kit.Optional("y", decl.Int, starlark.None, "Pixels from the top.")),
	)
}

func roleLink(c *engine.Call) (ui.Link, error) {
	return ui.Link{Role: c.Text("role"), Pattern: kit.OptionalPattern(c, "name")}, nil
}

func imageLink(c *engine.Call) (ui.Link, error) {
	path := c.Env().Resolve(c.Text("path"))
	if _, err := os.Stat(c.Env().VariantPath(path)); err == nil {
		path = c.Env().VariantPath(path)
	}
	return ui.Link{Source: path, Threshold: c.Float("threshold")}, nil
}

func pointLink(c *engine.Call) (ui.Link, error) {
	name, named := c.Value("x").(starlark.String)
	if named && name != "" && !c.Has("y") {
		return ui.Link{Source: string(name)}, nil
	}
	if decl.Int.Check(c.Value("x")) != nil || !c.Has("y") {
		return ui.Link{}, fault.New(fault.Scenario, "%s takes x and y in pixels, or one name", c.Builtin.Name)
	}
	return ui.Link{Point: ui.Point{X: c.Int("x"), Y: c.Int("y")}}, nil
}
