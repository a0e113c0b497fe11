package elements

import (
	"fmt"
	"image"

	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/pixels"
)

func looksLikeCondition(c *engine.Call) engine.Condition {
	path := c.Env().VariantPath(c.Env().Resolve(c.Text("looks_like")))
	check := pixels.ReferenceCheck{Path: path, Tolerance: c.Env().Config().Baseline.Tolerance}
	if c.Has("target") {
		check.Target = new(c.Target("target"))
	}
	if c.Has("tolerance") {
		check.Tolerance = c.Float("tolerance")
	}
	condition := engine.Condition{Kind: "looks_like", Arg: check.Path, Wanted: "the pixels of " + check.Path, Pixels: true}
	masks := decl.Items(c.Value("mask"))
	if _, isBox := boxOf(c.Value("mask")); isBox {
		masks = []starlark.Value{c.Value("mask")}
	}
	for _, mask := range masks {
		if box, isBox := boxOf(mask); isBox {
			check.MaskBoxes = append(check.MaskBoxes, box)
		} else {
			check.Masks = append(check.Masks, engine.TargetOf(mask))
		}
	}
	condition.Look = check.Look
	return condition
}

// masksType is the type of a target or a box, or of a list of them.
var masksType = decl.Type{
	Name: "target, box or list", Accepts: append([]string{"list", "tuple", "struct"}, engine.TargetType.Accepts...),
	Validate: func(value starlark.Value) error {
		if _, isBox := boxOf(value); isBox {
			return nil
		}
		for _, mask := range decl.Items(value) {
			if _, isBox := boxOf(mask); !isBox && engine.TargetType.Check(mask) != nil {
				return fmt.Errorf("got %s, want a target, or a box (x, y, w, h) with an area", mask)
			}
		}
		return nil
	},
}

// boxOf converts four ints, or a struct with x, y, w and h, to a rectangle. It returns false for any other value, and for a
// box with no area.
func boxOf(value starlark.Value) (image.Rectangle, bool) {
	items := decl.Items(value)
	if fields, ok := value.(starlark.HasAttrs); ok && value.Type() == "struct" {
		items = nil
		for _, name := range kit.RectType.Fields {
			if field, _ := fields.Attr(name); field != nil {
				items = append(items, field)
			}
		}
	}
	var n [4]int
	if len(items) != len(n) {
		return image.Rectangle{}, false
	}
	for i, item := range items {
		var err error
		if n[i], err = starlark.AsInt32(item); err != nil {
			return image.Rectangle{}, false
		}
	}
	return image.Rect(n[0], n[1], n[0]+n[2], n[1]+n[3]), n[2] > 0 && n[3] > 0
}

func screenCondition(c *engine.Call) engine.Condition {
	sentence := c.Text("screen")
	return engine.Condition{
		Kind: "screen", Arg: sentence, Wanted: fmt.Sprintf("a screen of which the model says %q", sentence), Pixels: true,
		Look: func(c *engine.Call) (string, error) { return pixels.Judge(c, sentence) },
	}
}
