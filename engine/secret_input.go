package engine

import (
	"context"
	"slices"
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
	secrets := redactor.AddTyped(text)
	if field == nil {
		return
	}
	app.typed.add(typedField{*field, secrets, redactor})
	if field.Masked {
		return
	}
	// The scenario may come by the field's content without reading the element, as through a script or a request.
	c.OnDone(func(err error) {
		if app.Alive() && !app.hung && !fault.Is(err, fault.AppDown) {
			ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Hang)
			defer cancel()
			_, _ = app.Elements.Tree(ctx) // the next step reports an app that does not answer
		}
	})
}

// typedField is a field as it was before it was given secrets.
type typedField struct {
	before   ui.Element
	secrets  []string
	redactor *redact.Redactor
}

// is also accepts an element that a page has drawn in the field's place.
func (f typedField) is(e ui.Element) bool {
	return e.Ref == f.before.Ref || e.Name+e.ID != "" && e.Role == f.before.Role && e.Name == f.before.Name && e.ID == f.before.ID
}

// typedFields holds the fields of an app that were given a secret.
type typedFields struct {
	mu     sync.Mutex
	fields []typedField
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
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, field := range t.fields {
		if e == nil || e.Masked || !field.is(*e) {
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
