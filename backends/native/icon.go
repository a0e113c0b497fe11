package native

import (
	"context"
	"image"
	"image/color"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// severityOnScreen looks at a message box's icon. It waits a little for a box that has not been painted yet.
func (l *look) severityOnScreen(ctx context.Context, icon *tree.Node) (severity, error) {
	if err := l.Load(ctx, []*tree.Node{icon}, tree.Position); err != nil || icon.Rect.Empty() {
		return unstated, err
	}
	for deadline := time.Now().Add(layoutTimeout); time.Now().Before(deadline); {
		onTop, err := l.app.display.WindowAt(ctx, icon.Rect.Center())
		if err != nil {
			return unstated, err
		}
		if onTop != nil && onTop.ID == icon.Top().Window.ID {
			screen, err := l.app.display.Capture(ctx)
			if err != nil {
				return unstated, err
			}
			if level, painted := severityOfIcon(screen, icon.Rect.Bounds()); painted {
				return level, nil
			}
		} else if l.windowOf[icon.Top()].Mapped {
			break // another window covers it
		}
		if err := ui.Sleep(ctx, 5*layoutPollInterval); err != nil {
			return unstated, err
		}
	}
	return unstated, nil
}

// severityOfIcon goes by what icon themes agree on: an error is red, a warning is yellow or orange, and information or
// a question has another colour or none. painted is false if the area is of one colour.
func severityOfIcon(screen *image.RGBA, area image.Rectangle) (level severity, painted bool) {
	area = area.Intersect(screen.Bounds())
	background := screen.RGBAAt(area.Min.X, area.Min.Y)
	var drawn, red, yellow, other int
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			pixel := screen.RGBAAt(x, y)
			if pixel == background {
				continue
			}
			drawn++
			switch hue, coloured := hueOf(pixel); {
			case !coloured:
			case hue < 18 || hue > 335:
				red++
			case hue < 70:
				yellow++
			default:
				other++
			}
		}
	}
	switch {
	case drawn == 0:
		return unstated, false
	case 3*red > drawn && red > 4*(yellow+other):
		return critical, true
	case 4*yellow > drawn && yellow > 4*other:
		return warning, true
	case 20*other > drawn:
		return harmless, true
	}
	return unstated, true
}

// hueOf returns a colour's hue in degrees, unless the colour is nearly grey.
func hueOf(c color.RGBA) (hue int, coloured bool) {
	const minChroma = 50
	r, g, b := int(c.R), int(c.G), int(c.B)
	chroma := max(r, g, b) - min(r, g, b)
	switch {
	case chroma < minChroma:
		return 0, false
	case r >= g && r >= b:
		return (360 + 60*(g-b)/chroma) % 360, true
	case g >= b:
		return 120 + 60*(b-r)/chroma, true
	}
	return 240 + 60*(r-g)/chroma, true
}
