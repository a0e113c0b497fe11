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
	call, scoped := fmt.Sprintf("%s(%s)", kind, arguments), "searches only inside this locator's matches"
	if kind == ui.ByPoint {
		scoped = "measures from the top left corner of this locator's match"
	}
	return []engine.Builtin{
		defineLink(decl.Signature{Name: "by." + string(kind), Doc: doc, Params: params, Example: "expect(by." + call + ")"}, linkWithKind),
		defineLink(decl.Signature{
			Name: "locator." + string(kind), Method: true, Params: params,
			Doc:     fmt.Sprintf("Works like by.%s, but %s.", kind, scoped),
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
		defineFinder(ui.ByName, "Locates elements by accessible name. If no name matches, it tries the elements' own text.", `"Save"`,
			patternLink, kit.Required("name", kit.NameType, "The whole accessible name.")),
		defineFinder(ui.ByRole, "Locates elements by ARIA role, and optionally by name. AT-SPI role names also work.", `"button", "Save"`,
			roleLink, kit.Required("role", kit.RoleType, `The role, such as "button".`),
			kit.Optional("name", engine.PatternType, starlark.None, "The whole accessible name.")),
		defineFinder(ui.ByText, "Locates the innermost element that contains some text.", `"Saved"`,
			patternLink, kit.Required("text", kit.NameType, "The text, or a part of it.")),
		defineFinder(ui.ByLabel, "Locates a form field by its label or placeholder.", `"Name"`,
			patternLink, kit.Required("label", kit.NameType, "The whole label or placeholder.")),
		defineFinder(ui.ByID, "Locates elements by test id (data-testid), id or accessible id.", `"total"`,
			patternLink, kit.Required("id", kit.NameType, "The id.")),
		defineFinder(ui.ByDescription, "Locates elements by accessible description or tooltip.", `"Open a file"`,
			patternLink, kit.Required("description", kit.NameType, "The whole description or tooltip.")),
		defineFinder(ui.ByWindow, "Locates a top-level window or dialog by its title. "+
			"It is usually the start of a chained locator.", `"Save*"`,
			patternLink, kit.Required("title", kit.NameType, "The window's title, as a glob.")),
		defineFinder(ui.ByCSS, "Locates elements by CSS selector. It works only in web pages.", `"li.done"`,
			sourceLink, kit.Required("selector", kit.NonBlankString, "The CSS selector.")),
		defineFinder(ui.ByXPath, "Locates elements by XPath. It works only in web pages.", `"//h1"`,
			sourceLink, kit.Required("path", kit.NonBlankString, "The XPath expression.")),
		defineFinder(ui.ByFrame,
			"Locates a frame (iframe) of a web page. Chain another locator to it to search inside the frame.", `"#payment"`,
			sourceLink, kit.Required("selector", kit.NonBlankString, "The frame's CSS selector.")),
		defineFinder(ui.ByImage, "Locates an image on the screen by comparing pixels. It needs no model.", `"play.png"`,
			imageLink, kit.Required("path", kit.ImageType, "A PNG, JPEG, GIF, BMP or WebP file. The path is resolved as in load."),
			kit.Optional("threshold", kit.ThresholdType, starlark.None, "The minimum similarity score for a match.")),
		defineFinder(ui.ByOCR, "Locates text on the screen with OCR. It needs no model.", `"Start"`,
			patternLink, kit.Required("text", kit.NameType, "The exact words.")),
		defineFinder(ui.BySight, "Locates something on the screen from a description, using the vision model.", `"the red disc"`,
			sourceLink, kit.Required("description", kit.NonBlankString, "A description of what to find.")),
		defineFinder(ui.ByPoint, "Locates a point by its coordinates, or by a name from scenario(points=).", "40, 30",
			pointLink,
			kit.Required("x", decl.Type{Name: "int or name", Accepts: []string{"int", "string"}},
				"Pixels from the left edge, or the point's name."),
			kit.Optional("y", decl.Int, starlark.None, "Pixels from the top edge.")),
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
