package assist_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"kasmstar/engine/author/assist"
	"kasmstar/engine/script"
	"kasmstar/starlib"
)

var (
	language = starlib.Library().Language()
	std      = fstest.MapFS{"shop.star": {Data: []byte("'''A shop.'''\n_own = 1\nCART = by.id('cart')\n" +
		"def pay(card, tip = 0):\n    'Pays.'\npage = struct(pay = pay)\n")}}
)

// documentWithCursor returns a document without the "|" in text, and the offset where it was.
func documentWithCursor(text string) (assist.Document, int) {
	return assist.Document{
		Path: "a.star", Text: strings.Replace(text, "|", "", 1),
		NewLoader: func() *script.Loader { return script.NewLoader(".", std, language) },
	}, strings.Index(text, "|")
}

const loads = `load("@std/shop.star", "CART", "page", buy = "pay")` + "\n"

var completions = map[string]string{
	"click_m|":                              "click_menu",
	"atspi.set|":                            "set_text set_value",
	"if by.name('a').nth(1).fi|:\n    pass": "first filter",
	"app = launch('a')\nprint(\n    app.cl|\n)": "close",
	"read('a').va|":                  "value",
	"re.find|":                       "findall finditer",
	"'a'.upp|":                       "upper",
	loads + "CART.rig|":              "right_of",
	loads + "buy(ti|":                "tip =  time",
	"click('a', timeout = 1, ti|)":   "time",
	"def f(amount):\n    amo|":       "amount",
	"def f(amount):\n    pass\namo|": "",
	"by.role(\"spinb|\")":            "spinbutton",
	"expect(by.name('a'), state = ['focused', 'col|": "collapsed",
	"load(\"@std/|":                "@std/shop.star",
	"load(\"@std/shop.star\", \"|": "CART pay page",
	"x = )\nclick_m|":              "click_menu",
	"# click_m|":                   "",
	"print('click_m|')":            "",
}

func TestCompletion(t *testing.T) {
	for text, want := range completions {
		d, offset := documentWithCursor(text)
		_, candidates := d.Complete(offset)
		var got []string
		for _, candidate := range candidates {
			got = append(got, candidate.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTheParameterAtTheCursor(t *testing.T) {
	for text, want := range map[string]string{
		"fill(|":                           "fill target",
		"fill(by.role('a', 'b'), |)":       "fill value",
		"fill(by.role('a', |":              "by.role name",
		"fill('a', verify = (1, |":         "fill verify",
		"click_menu('a', 'b', |":           "click_menu path",
		loads + "page.pay(\n    [1, 2], |": "pay tip",
	} {
		d, offset := documentWithCursor(text)
		if call, ok := d.CallAt(offset); !ok || call.Active < 0 || call.Name+" "+call.Params[call.Active].Name != want {
			t.Errorf("%q: got %s at %d, want %s", text, call.Name, call.Active, want)
		}
	}
}

func TestHoverAndDefinition(t *testing.T) {
	for text, want := range map[string][2]string{
		"atspi.pr|ess('a')":           {"expect_state", ""},
		"at|spi.press('a')":           {"The module `atspi` has", ""},
		"click('a', co|unt = 2)":      {"`count = 1` (int)", ""},
		"re.su|b":                     {"RE2", ""},
		"fi|ll('a'":                   {"fill(target, value", ""},
		loads + "b|uy(1)":             {"Pays.", "@std/shop.star:4:5"},
		loads + "page.p|ay(1)":        {"Pays.", "@std/shop.star:4:1"},
		loads + "click(CA|RT)":        {"`locator`", "@std/shop.star:3:1"},
		`load("@std/sh|op.star", "")`: {"A shop.", "@std/shop.star:1:1"},
		"def f(é):\n    return é|":    {"", "a.star:1:7"},
	} {
		d, offset := documentWithCursor(text)
		position := ""
		if file, pos := d.Definition(offset); file != nil {
			position = pos.String()
		}
		if hover := d.Hover(offset); !strings.Contains(hover, want[0]) || position != want[1] {
			t.Errorf("%q: got %q at %q, want %q", text, hover, position, want)
		}
	}
}

func FuzzAnyOffsetInAnyText(f *testing.F) {
	for text := range completions {
		f.Add(strings.ReplaceAll(text, "@std/", ""))
	}
	f.Fuzz(func(t *testing.T, text string) {
		// A path must not lead out of the test's own folder.
		if !strings.Contains(text, "|") || !utf8.ValidString(text) || strings.ContainsAny(text, `/\`) || strings.Contains(text, "..") {
			return
		}
		d, offset := documentWithCursor(text)
		d.Hover(offset)
		d.Definition(offset)
		d.CallAt(offset)
		if start, _ := d.Complete(offset); start < 0 || start > offset {
			t.Errorf("would replace from %d to %d", start, offset)
		}
	})
}
