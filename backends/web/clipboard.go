package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"kasmstar/backends/ui"
)

// Clipboard returns the text on the browser's clipboard. A headless browser has a private clipboard.
func (t *Tab) Clipboard(ctx context.Context) (text string, err error) {
	err = t.inScratchTab(ctx, func(scratch *Tab) error {
		const listen = `var pasted = ""; document.onpaste = event => { pasted = event.clipboardData.getData("text/plain") }; null`
		if _, err := scratch.Eval(ctx, listen, nil); err != nil {
			return err
		}
		if err := scratch.Press(ctx, ui.Chord{Modifiers: []ui.Key{ui.Control}, Key: "v"}); err != nil {
			return err
		}
		pasted, err := scratch.Eval(ctx, "pasted", nil)
		if err != nil {
			return err
		}
		return json.Unmarshal(pasted, &text)
	})
	return text, err
}

// SetClipboard puts text on the browser's clipboard.
func (t *Tab) SetClipboard(ctx context.Context, text string) error {
	return t.inScratchTab(ctx, func(scratch *Tab) error { return scratch.copyText(ctx, text) })
}

// copyText puts text on the clipboard through the tab's page, which must be blank.
func (t *Tab) copyText(ctx context.Context, text string) error {
	const copyText = `text => {
		document.oncopy = event => { event.clipboardData.setData("text/plain", text); event.preventDefault() };
		return document.execCommand("copy");
	}`
	argument, _ := json.Marshal(text) // marshalling a string cannot fail
	// Eval would first load the page script, which takes ten times as long.
	copied, err := t.driver.Evaluate(ctx, fmt.Sprintf("(%s)(%s)", copyText, argument))
	if err == nil && string(copied.JSON) != "true" {
		return errors.New("the browser refused to copy")
	}
	return t.translateError(ctx, err)
}

// inScratchTab runs work in a temporary blank tab, so that the page sees no events and needs no permission.
func (t *Tab) inScratchTab(ctx context.Context, work func(*Tab) error) error {
	if err := t.Settle(ctx); err != nil {
		return err
	}
	scratch, err := t.browser.Open(ctx, t.Player())
	if err != nil {
		return err
	}
	return errors.Join(work(scratch), scratch.Close(ctx), t.Raise(ctx))
}
