package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/report/redact"
)

// ConcealInput must be called before text is entered into an app. If the text holds a secret, it masks the field in screenshots,
// and makes a secret of whatever the field turns it into. field is nil if it is not known.
func (c *Call) ConcealInput(app *App, field *ui.Element, text string) {
	redactor := c.Env().Redactor()
	if !redactor.Holds(text) {
		if field != nil {
			app.typed.forget(*field)
		}
		return
	}
	app.maskSecrets(field)
	typed := typedField{secrets: redactor.AddTyped(text), plain: redactor.Text(text), redactor: redactor}
	if field == nil {
		return
	}
	typed.before = *field
	app.typed.add(typed)
	if field.Masked {
		return
	}
	// The scenario may come by the field's content without reading the element, as through a script or a request.
	c.OnDone(func(err error) {
		if app.Alive() && !app.hung && !fault.Is(err, fault.AppDown) {
			ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Hang)
			defer cancel()
			tree, _ := app.Elements.Tree(ctx) // the next step reports an app that does not answer
			app.concealOverflow(tree, typed, text)
		}
	})
}

// ConcealClipboard is ConcealInput for a text that may later be pasted into any field of an app.
func (c *Call) ConcealClipboard(app *App, text string) {
	if redactor := c.Env().Redactor(); redactor.Holds(text) {
		app.maskSecrets(nil)
		app.typed.mu.Lock()
		defer app.typed.mu.Unlock()
		app.typed.pastable = typedField{secrets: redactor.AddTyped(text), redactor: redactor}
	}
}

// concealOverflow conceals the later fields into which typing went on, after a Tab or as in the boxes of a one-time code.
func (a *App) concealOverflow(tree []ui.Node, first typedField, text string) {
	var reached []ui.Element
	rest := redact.Letters(text)
	for _, node := range tree {
		if !node.Is(ui.Editable) || node.Hidden || reached == nil && !first.is(node.Element) {
			continue
		}
		held := redact.Letters(node.Value)
		if held == "" || !strings.HasPrefix(rest, held) {
			break
		}
		reached, rest = append(reached, node.Element), rest[len(held):]
	}
	for _, field := range reached {
		isPart := func(secret string) bool { return strings.Contains(redact.Letters(secret), redact.Letters(field.Value)) }
		if len(reached) > 1 && !first.wasTypedPlainly(field.Value) && slices.ContainsFunc(first.secrets, isPart) {
			a.maskSecrets(&field)
			first.redactor.AddPart(field.Value)
		}
	}
}

// typedField is a field as it was before it was given secrets.
type typedField struct {
	before  ui.Element
	secrets []string
	// plain is the text that it was given, redacted.
	plain    string
	redactor *redact.Redactor
}

// wasTypedPlainly keeps a user name from becoming a secret only because the password contains it.
func (f typedField) wasTypedPlainly(content string) bool {
	return strings.Contains(strings.ReplaceAll(f.plain, redact.Placeholder, "\n"), content)
}

// is also accepts an element that a page has drawn in the field's place.
func (f typedField) is(e ui.Element) bool {
	return e.Ref == f.before.Ref || e.Name+e.ID != "" && e.Role == f.before.Role && e.Name == f.before.Name && e.ID == f.before.ID
}

// typedFields holds the fields of an app that were given a secret.
type typedFields struct {
	mu     sync.Mutex
	fields []typedField
	// pastable holds the secrets that were last put on the clipboard. It has no element.
	pastable typedField
}

func (t *typedFields) add(field typedField) {
	t.forget(field.before)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fields = append(t.fields, field)
}

func (t *typedFields) forget(e ui.Element) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fields = slices.DeleteFunc(t.fields, func(f typedField) bool { return f.is(e) })
}

// notice passes an element's content to the redactor, if the element is one of the fields.
func (t *typedFields) notice(e *ui.Element) {
	const minPastedBytes = 4
	if e == nil || e.Masked {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, secret := range t.pastable.secrets {
		held := redact.Letters(e.Value)
		if e.Is(ui.Editable) && len(held) >= minPastedBytes && strings.HasPrefix(redact.Letters(secret), held) {
			t.pastable.redactor.AddPart(e.Value)
		}
	}
	for _, field := range t.fields {
		if !field.is(*e) || e.Value != "" && field.wasTypedPlainly(e.Value) {
			continue
		}
		for _, secret := range field.secrets {
			if e.Value != field.before.Value {
				field.redactor.AddShown(e.Value, secret)
			}
			if e.Text != field.before.Text && e.Text != e.Value {
				field.redactor.AddShown(e.Text, secret)
			}
		}
	}
}

// watchedElements shows every element that is read to typedFields, before anything can write it to the record. A field may
// reformat its content at any time, such as when it loses the focus.
type watchedElements struct {
	ui.Elements
	typed *typedFields
}

func (w watchedElements) Find(ctx context.Context, target ui.Locator, limit int) (ui.Found, error) {
	found, err := w.Elements.Find(ctx, target, limit)
	for i := range found.Elements {
		w.typed.notice(&found.Elements[i])
	}
	return found, err
}

func (w watchedElements) Tree(ctx context.Context) ([]ui.Node, error) {
	tree, err := w.Elements.Tree(ctx)
	for i := range tree {
		w.typed.notice(&tree[i].Element)
	}
	return tree, err
}

func (w watchedElements) ElementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	element, err := w.Elements.ElementAt(ctx, at)
	w.typed.notice(element)
	return element, err
}
