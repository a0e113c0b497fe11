// Package headed combines a tab with the desktop that shows it. While the browser has a native dialog open,
// such as a file chooser, that dialog is read through AT-SPI and gets input through the display.
// When the dialog closes, calls go to the tab again.
package headed

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"regexp"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web"
)

// Desktop is where a browser shows its windows.
type Desktop struct {
	Display ui.Display
	// Owns reports whether a process is part of the browser.
	Owns func(pid int) bool
	// Native returns the browser as a native app. It is first called when a dialog opens.
	Native func(ctx context.Context, pid int) (ui.App, error)
}

// Page is a tab, or the native dialog in front of it.
type Page struct {
	*web.Tab
	desktop Desktop
	// native is the process of the latest dialog, as a native app.
	native ui.App
	// natives holds the app of every dialog so far, by process ID. None is released before the page is, because it may be
	// the launched program itself.
	natives map[int]ui.App
	changed ui.Signal
	// keyHolder is the tab or the native app in which keys are held down, or nil.
	keyHolder ui.App
}

// New returns the page of a tab that shows on a desktop.
func New(tab *web.Tab, desktop Desktop) *Page {
	p := &Page{Tab: tab, desktop: desktop, natives: map[int]ui.App{}}
	go p.relay(tab.Changed(), tab.Changed)
	go p.relay(desktop.Display.WindowsChanged(), desktop.Display.WindowsChanged)
	return p
}

// relay forwards a source's changes to p.changed. It subscribes again before it fires, so that no change is missed.
func (p *Page) relay(next <-chan struct{}, source func() <-chan struct{}) {
	for {
		select {
		case <-next:
			next = source()
			p.changed.Fire()
		case <-p.Ended():
			return
		}
	}
}

// Abilities implements ui.App.
func (p *Page) Abilities() ui.Abilities {
	abilities := p.Tab.Abilities()
	abilities.Elements, abilities.Actions = p, p.dialogActions
	abilities.Display, abilities.Clipboard = p.desktop.Display, nil
	abilities.FillValue = p.FillValue
	abilities.ShownBy = p.desktop.Owns
	abilities.Focus, abilities.HoldKeys, abilities.Subtree = p.focus, p.holdKeys, p.subtree
	abilities.Snapshots, abilities.Screencast = p, nil // a frame is dated by a rate that only a headless browser is known to have
	abilities.Mark = p.mark
	return abilities
}

// Changed implements ui.App.
func (p *Page) Changed() <-chan struct{} { return p.changed.Next() }

// Repainted implements ui.App.
func (p *Page) Repainted() <-chan struct{} { return p.desktop.Display.Repainted() }

// dialogs lists the browser's native dialogs and their pop-ups, topmost first.
func (p *Page) dialogs(ctx context.Context) ([]ui.DesktopWindow, error) {
	windows, err := p.desktop.Display.Windows(ctx)
	isDialog := func(w ui.DesktopWindow) bool { return !w.Popup && (w.Modal || w.Type == "dialog") }
	var own []ui.DesktopWindow
	for _, w := range windows {
		if w.Mapped && (w.Popup || isDialog(w)) && (p.desktop.Owns(w.PID) || p.showsDialogForBrowser(w.PID, windows)) {
			own = append(own, w)
		}
	}
	if !slices.ContainsFunc(own, isDialog) {
		return nil, err
	}
	return own, err
}

// showsDialogForBrowser reports whether a process shows a dialog on the browser's behalf, as a desktop portal does.
func (p *Page) showsDialogForBrowser(pid int, windows []ui.DesktopWindow) bool {
	return slices.ContainsFunc(windows, func(dialog ui.DesktopWindow) bool {
		return dialog.PID == pid && dialog.TransientFor != 0 && slices.ContainsFunc(windows, func(parent ui.DesktopWindow) bool {
			return parent.ID == dialog.TransientFor && p.desktop.Owns(parent.PID)
		})
	})
}

// topDialog returns the topmost native dialog, or nil. If there is one, it sets p.native to the dialog's process.
func (p *Page) topDialog(ctx context.Context) (*ui.DesktopWindow, error) {
	windows, err := p.dialogs(ctx)
	at := slices.IndexFunc(windows, func(w ui.DesktopWindow) bool { return !w.Popup })
	if at < 0 {
		return nil, err
	}
	pid := windows[at].PID
	if p.natives[pid] == nil {
		native, err := p.desktop.Native(ctx, pid)
		if err != nil {
			return nil, err
		}
		p.natives[pid] = native
		go p.relay(native.Changed(), native.Changed)
	}
	p.native = p.natives[pid]
	return &windows[at], nil
}

// frontApp returns the native app if a dialog is open, and otherwise the tab.
func (p *Page) frontApp(ctx context.Context) (ui.App, error) {
	dialog, err := p.topDialog(ctx)
	if dialog == nil {
		return p.Tab, err
	}
	return p.native, nil
}

// dialogActions returns the actions of the native dialog in front of the page, or nil.
func (p *Page) dialogActions(ctx context.Context) ui.Actions {
	if dialog, _ := p.topDialog(ctx); dialog == nil {
		return nil
	}
	return p.native.Abilities().Actions(ctx)
}

// Mechanisms implements ui.App.
func (p *Page) Mechanisms() ui.Mechanisms {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	front, _ := p.frontApp(ctx) // the call that follows reports the error
	return front.Mechanisms()
}

// Find implements ui.Elements. If an open dialog has no match, it searches the page behind the dialog.
func (p *Page) Find(ctx context.Context, target ui.Locator, limit int) (ui.Found, error) {
	dialog, err := p.topDialog(ctx)
	if err != nil {
		return ui.Found{}, err
	}
	if dialog == nil || target.Uses(ui.LinkKind.NeedsDOM) {
		return p.Tab.Find(ctx, target, limit)
	}
	inDialog, err := p.native.Abilities().Elements.Find(ctx, scopeToDialog(*dialog, target), limit)
	if inDialog.Count > 0 || ctx.Err() != nil {
		return inDialog, err
	}
	dialogErr := err
	found, err := p.Tab.Find(ctx, target, limit)
	if err == nil && found.Count == 0 && dialogErr != nil {
		// The dialog may be closing, so this is an obstacle and not yet an error in the scenario.
		return found, ui.Obstructed("the dialog %q is up, and %v", dialog.Title, dialogErr)
	}
	found.NoScope = found.NoScope && inDialog.NoScope
	if found.Count == 0 && found.Partial == "" {
		found.Partial = inDialog.Partial
	}
	return found, err
}

// scopeToDialog keeps a search out of the browser's toolbar and out of the accessibility tree's copy of the page.
func scopeToDialog(dialog ui.DesktopWindow, target ui.Locator) ui.Locator {
	first := target.Links[0]
	role, _ := ui.CanonicalRole(first.Role)
	if first.Kind == ui.ByWindow || first.Kind == ui.Choice || role == "window" || strings.HasSuffix(role, "dialog") {
		return target
	}
	title := ui.Pattern{Regexp: regexp.MustCompile("^" + regexp.QuoteMeta(strings.ToValidUTF8(ui.Normalize(dialog.Title), "")) + "$")}
	target.Links = slices.Concat([]ui.Link{{Kind: ui.ByWindow, Pattern: &title}}, target.Links)
	return target
}

// Tree implements ui.Elements.
func (p *Page) Tree(ctx context.Context) ([]ui.Node, error) {
	dialog, err := p.topDialog(ctx)
	if err != nil {
		return nil, err
	}
	page, err := p.Tab.Tree(ctx)
	if dialog == nil || err != nil {
		return page, err
	}
	nodes, err := p.native.Abilities().Elements.Tree(ctx)
	return slices.Concat(slices.DeleteFunc(nodes, func(node ui.Node) bool { return node.WindowID != dialog.ID }), page), err
}

// Windows implements ui.App.
func (p *Page) Windows(ctx context.Context) ([]ui.Window, error) {
	dialog, err := p.topDialog(ctx)
	if err != nil {
		return nil, err
	}
	windows, err := p.Tab.Windows(ctx)
	if dialog != nil {
		windows = slices.Insert(windows, 0, dialog.Window)
	}
	return windows, err
}

var backdrop = image.NewUniform(color.Gray{Y: 0x80})

// Capture implements ui.App. While a dialog is open, it returns the screen with everything but the dialog blanked.
// A secret in the page could not be located on the screen, and so could not be masked.
func (p *Page) Capture(ctx context.Context) (*image.RGBA, error) {
	windows, err := p.dialogs(ctx)
	if err != nil {
		return nil, err
	}
	if len(windows) == 0 {
		return p.Tab.Capture(ctx)
	}
	screen, err := p.desktop.Display.Capture(ctx)
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(screen.Rect)
	draw.Draw(picture, picture.Rect, backdrop, image.Point{}, draw.Src)
	for _, w := range windows {
		box := w.VisibleRect().Bounds()
		draw.Draw(picture, box, screen, box.Min, draw.Src)
	}
	return picture, nil
}

// Release implements ui.App.
func (p *Page) Release(ctx context.Context) error {
	p.releaseNative(ctx)
	return p.Tab.Release(ctx)
}

func (p *Page) releaseNative(ctx context.Context) {
	for _, native := range p.natives {
		_ = native.Release(ctx) // a native app's Release never fails
	}
}
