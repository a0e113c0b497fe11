package bidi

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// Evaluate runs the source in a block, because the protocol refuses to declare a name again.
func (t *tab) Evaluate(ctx context.Context, source string) (driver.Value, error) {
	expression, err := t.withTopLevelAwait(ctx, source)
	if err != nil {
		return driver.Value{}, err
	}
	page := target{Context: t.top.id}
	value, err := valueOf(ctx, script{Target: page, Expression: expression, Ownership: "root", UserGesture: true}.send(t.session))
	if err != nil || value.Handle == "" {
		return driver.Value{JSON: value.primitiveJSON()}, err
	}
	apply := func(ctx context.Context, function string, args wire.JSON) (string, error) {
		defer t.session.Send("script.disown", struct {
			Target  target   `json:"target"`
			Handles []string `json:"handles"`
		}{page, []string{value.Handle}})
		result, err := valueOf(ctx, script{
			Target: page, Function: "function (args) { return (" + function + ").call(this, JSON.parse(args)) }",
			This: &remoteValue{Handle: value.Handle}, Arguments: []remoteValue{stringValue(string(args))}, UserGesture: true,
		}.send(t.session))
		return result.text(), err
	}
	return driver.Value{IsFunction: value.Type == "function", Apply: apply}, nil
}

var awaitWord = regexp.MustCompile(`\bawait\b`)

// maxStatementBreaks limits the search for the start of a source's last statement.
const maxStatementBreaks = 200

// withTopLevelAwait returns an expression that runs a source. A source that awaits becomes the body of an async function, which
// returns the value of its last statement. The browser's own parser decides where that begins.
func (t *tab) withTopLevelAwait(ctx context.Context, source string) (string, error) {
	var failure error
	parses := func(function string) bool {
		_, err := valueOf(ctx, evaluate(t.session, target{t.top.id, inject.World}, "void ("+function+")"))
		if _, threw := errors.AsType[*driver.Thrown](err); !threw {
			failure = cmp.Or(failure, err)
		}
		return err == nil
	}
	// A static block allows await only inside a function.
	if !awaitWord.MatchString(source) || parses("() => class { static {"+source+"\n} }") {
		return "{" + source + "\n}", failure
	}
	source = strings.TrimRight(source, "; \t\r\n")
	for at, tried := 0, 0; failure == nil; {
		head, last := source[:at], source[at:]
		function := "async () => {" + head + "\nreturn (" + last + "\n) }"
		if parses(function) {
			return "(" + function + ")()", nil
		}
		next := strings.IndexAny(last, ";\n}")
		if tried++; next < 0 {
			break
		}
		if tried == maxStatementBreaks {
			return "", cannot("use await at the top level of a script this long; put the script in an async function")
		}
		at += next + 1
	}
	return "(async () => {" + source + "\n})()", failure
}
