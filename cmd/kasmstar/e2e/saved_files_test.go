package e2e

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// savedAs is one way in which an editor or a shell saves text.
type savedAs struct {
	encoding encoding.Encoding
	lineEnd  string
	// isCut is set if the last line has no end.
	isCut bool
}

func (s savedAs) write(w *world, name, text string) {
	w.t.Helper()
	if text = strings.ReplaceAll(text, "\n", s.lineEnd); s.isCut {
		text = strings.TrimSuffix(text, s.lineEnd)
	}
	encoded, err := s.encoding.NewEncoder().Bytes([]byte(text))
	must(w.t, err)
	w.WriteBytes(name, encoded)
}

// projectInputs has a service, a variant, a stored state and a tree snapshot, whose every text the scenario of newInputsWorld checks.
var projectInputs = map[string]string{
	"kasmstar.yaml": `services:
  greeter:
    command: |
      printf %s "$WHO" > who.txt
      echo prêt
      exec sleep 600
    env: {WHO: Zoë}
    ready: prêt
variants:
  french:
    params: {city: Orléans}
`,
	"state.json": `{
  "cookies": [],
  "origins": [{"origin": "$URL", "localStorage": [{"name": "user", "value": "Zoë"}, {"name": "token", "value": "k3Xq9Zt7Lw2Vb8Nn4Rr6"}]}]
}
`,
	"tree@french.txt": `# A comment
- group "Café"
  - button "Zoë"
`,
}

func newInputsWorld(t *testing.T) *world {
	w := newWorld(t)
	w.Pages(map[string]string{"cafe": `<div role=group aria-label="Caf&eacute;"><button></button></div>
		<script>document.querySelector("button").textContent = localStorage.user</script>`})
	w.Write("inputs.star", `
		expect_equal(files.read("who.txt"), "Zoë")
		expect_equal(param("city"), "Orléans")
		browse("$URL/cafe", state = files.read("state.json"))
		print(web.eval("localStorage.token"))
		expect(by.role("group"), tree = "tree.txt")
	`)
	return w
}

func TestInputsWorkHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	for name, way := range map[string]savedAs{
		"Notepad":         {unicode.UTF8BOM, "\r\n", true},
		"PowerShell":      {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\r\n", false},
		"big-endian":      {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "\n", true},
		"trailing spaces": {unicode.UTF8, "  \n\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newInputsWorld(t)
			for file, text := range projectInputs {
				way.write(w, file, strings.ReplaceAll(text, "$URL", w.Names["URL"]))
			}
			code, output := w.CLI("run", "inputs.star")
			same(t, "the exit code", code, 0)
			has(t, output, "1 passed")
			lacks(t, output, "k3Xq9Zt7")
		})
	}
}

func TestAnInputInAnotherEncodingIsNamed(t *testing.T) {
	t.Parallel()
	for odd, place := range map[string]string{
		"kasmstar.yaml": "kasmstar.yaml: line 5", "state.json": "state: line 3", "tree@french.txt": "tree@french.txt: line 2",
	} {
		t.Run(odd, func(t *testing.T) {
			w := newInputsWorld(t)
			for file, text := range projectInputs {
				way := savedAs{unicode.UTF8, "\n", false}
				if file == odd {
					way.encoding = charmap.Windows1252
				}
				way.write(w, file, strings.ReplaceAll(text, "$URL", w.Names["URL"]))
			}
			code, output := w.CLI("run", "inputs.star")
			same(t, "the exit code", code, 2)
			has(t, output, place, "UTF-8")
		})
	}
}
