package host

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/shell"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/starlib/kit"
)

// requestMarker is stored in a session once it has sent an HTTP request. hasActed checks for it.
type requestMarker struct{}

func (requestMarker) Close() error { return nil }

var requestSentState = engine.State[requestMarker]{Label: "the requests"}

var (
	scalarType = decl.Type{Name: "string", Accepts: []string{"string", "secret", "int", "float"}}
	fieldsType = decl.DictOf(decl.OneOrList(scalarType))
	authType   = decl.Type{
		Name: "token or pair", Accepts: []string{"string", "secret", "list", "tuple"}, Item: &decl.Text,
		Validate: func(value starlark.Value) error {
			if pair, ok := value.(starlark.Sequence); ok && pair.Len() != 2 {
				return errors.New("want a token, or a user and a password")
			}
			return nil
		},
	}
	responseType = decl.Struct("response", "status", "headers", "text", "json", "cookies", "url").
			WithFieldType(decl.Int, "status").WithFieldType(decl.String, "text", "url")
)

func httpBuiltins() []engine.Builtin {
	params := []decl.Param{
		{Name: "url", Type: decl.Text, Doc: "An http:// or https:// URL, or a path such as /api on the site of web.base_url."},
		kit.Keyword("params", fieldsType, starlark.None, "Query parameters to add to the URL."),
		kit.Keyword("headers", decl.DictOf(scalarType), starlark.None, "The request headers."),
		kit.Keyword("json", decl.Any, starlark.None, "A value to send as a JSON body."),
		kit.Keyword("form", fieldsType, starlark.None, "Fields to send as a form body."),
		kit.Keyword("body", decl.Text, starlark.None, "Text to send as the body, unchanged."),
		kit.Keyword("auth", authType, starlark.None, "A bearer token, or (user, password) for basic authentication."),
		kit.Keyword("check", decl.Bool, starlark.True, "Whether a status of 400 or above fails the step."),
		kit.Keyword("follow_redirects", decl.Bool, starlark.True,
			"Whether to follow redirects. If False, the redirect response itself is returned."),
		kit.Keyword("verify", decl.Bool, starlark.True, "Whether to verify the TLS certificate. If False, any certificate is accepted."),
		engine.TimeoutParam,
	}
	examples := map[string]string{
		"get":    `expect_equal(http.get(api + "/orders/7").json["state"], "paid")`,
		"post":   `expect_equal(http.post(api + "/orders", json = {"item": "tea"}).status, 201)`,
		"put":    `http.put(api + "/users/7", json = {"name": "Zoë"}, auth = secret("API_TOKEN"))`,
		"patch":  `http.patch(api + "/orders/7", form = {"state": "paid"})`,
		"delete": `defer(http.delete, api + "/orders/7")`,
	}
	var builtins []engine.Builtin
	for _, verb := range []string{"get", "post", "put", "patch", "delete"} {
		method := strings.ToUpper(verb)
		signature := decl.Signature{
			Name: "http." + verb, Effect: decl.Acts, Params: params, Returns: responseType,
			Doc: "Sends an HTTP " + method + " request, and returns the response. Its json is None unless the body is JSON. " +
				"Its header names are case-insensitive. Its cookies is a dict of the cookies that the server set.",
			Example: "api = param(\"api\", \"\")\nif api:\n    " + examples[verb],
		}
		if verb == "get" {
			signature.Effect = decl.Reads
		}
		builtins = append(builtins, kit.Define(signature, func(c *engine.Call) (starlark.Value, error) { return sendRequest(c, method) }))
	}
	return builtins
}

func sendRequest(c *engine.Call, method string) (starlark.Value, error) {
	request, err := requestOf(c, method)
	if err != nil {
		return nil, fault.New(fault.Scenario, "%w", err)
	}
	requestSentState.Ensure(c, func() requestMarker { return requestMarker{} })
	response, err := runWithDeadline(c, "no complete response", func(ctx context.Context) (shell.Response, error) {
		return shell.Send(ctx, request)
	})
	if err != nil {
		return nil, err
	}
	c.Sent = true
	status := strings.TrimSpace(fmt.Sprint(response.Status, " ", http.StatusText(response.Status)))
	if response.Status >= http.StatusBadRequest && c.Bool("check") {
		failed := fault.New(fault.Failed, "the server answered %s", status)
		failed.Wanted, failed.Seen = "a status below 400 (check = False accepts any status)", excerpt(c, strings.TrimSpace(response.Text))
		return nil, failed
	}
	// The row omits the body, because a login response holds a token that the redactor does not know.
	c.Row.Result = fmt.Sprintf("%s, %d bytes", status, len(response.Text))
	return responseValue(response), nil
}

func requestOf(c *engine.Call, method string) (shell.Request, error) {
	request := shell.Request{
		Method: method, URL: c.Text("url"), Query: fieldsOf(c.Value("params")), Header: http.Header{},
		SkipVerify: !c.Bool("verify"), NoRedirects: !c.Bool("follow_redirects"),
	}
	if config.IsPath(request.URL) {
		var err error
		if request.URL, err = c.Env().Config().Web.Resolve(request.URL); err != nil {
			return request, err
		}
	}
	// The parser takes a part of a password for the host if the password has an unescaped / or #.
	if parsed, err := url.Parse(strings.TrimSpace(request.URL)); err == nil {
		request.HideHost = !strings.Contains(c.Env().Redactor().Text(request.URL), parsed.Host)
	}
	bodies := slices.DeleteFunc([]string{"json", "form", "body"}, func(name string) bool { return !c.Has(name) })
	switch {
	case len(bodies) > 1:
		return request, fmt.Errorf("a request has one body, and this has %s=", strings.Join(bodies, "= and "))
	case c.Has("json"):
		encoded, err := script.EncodeJSON(c.Value("json"))
		if err != nil {
			return request, err
		}
		request.Body = []byte(encoded)
		request.Header.Set("Content-Type", "application/json")
	case c.Has("form"):
		request.Body = []byte(fieldsOf(c.Value("form")).Encode())
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	default:
		request.Body = []byte(c.Text("body"))
	}
	if auth := c.Texts("auth"); len(auth) == 2 {
		request.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(auth[0]+":"+auth[1])))
	} else if len(auth) == 1 {
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(auth[0]))
	}
	for name, value := range c.TextMap("headers") {
		// A token that was read from a file ends in a line break.
		request.Header.Set(name, strings.TrimSpace(value))
	}
	return request, nil
}

func fieldsOf(value starlark.Value) url.Values {
	fields := url.Values{}
	if dict, ok := value.(*starlark.Dict); ok {
		for name, items := range dict.Entries() {
			for _, item := range decl.Items(items) {
				fields.Add(decl.TextOf(name), decl.TextOf(item))
			}
		}
	}
	return fields
}

func responseValue(response shell.Response) starlark.Value {
	parsed, err := script.DecodeJSON(response.Text)
	if err != nil {
		parsed = starlark.None
	}
	cookies := starlark.NewDict(len(response.Cookies))
	for _, cookie := range response.Cookies {
		_ = cookies.SetKey(starlark.String(cookie.Name), starlark.String(cookie.Value)) // a string is always a valid key
	}
	return responseType.New(starlark.MakeInt(response.Status), headersOf(response.Header), starlark.String(response.Text),
		parsed, cookies, starlark.String(response.URL))
}
