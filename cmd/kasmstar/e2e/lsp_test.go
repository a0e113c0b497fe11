package e2e

import (
	"fmt"
	"testing"
)

func TestNeovimGetsEveryKindOfHelp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASMSTAR"], w.Env["HOME"], w.Env["LANG"] = w.Binary, w.Dir, "C.UTF-8"
	w.Write("kasmstar.yaml", "")
	w.Write("my lib/shop.star", "# The shop.\ndef pay(card, tip = 0):\n    '''Pays the bill.'''\n")
	w.Write("tests/a.star", "load('//my lib/shop.star', 'pay')\nload('@std/dialogs.star', 'save_as')\nprint('😀', clik)\n")
	editor := w.Spawn(w.Command("nvim", "--headless", "--clean", "-n", "-S", checkout("cmd/kasmstar/e2e/testdata/editor.lua")))
	same(t, "exit code", editor.Wait(), 0)
	has(t, editor.Console.String(),
		`diagnostic: clik unknown name "clik"; did you mean "click"?`,
		`completion: print("😀", atspi.set_text`+"\n",
		"signature: tip = 0\n",
		"pay(card, tip = 0) ``` Pays the bill.",
		"definition: def pay(card",
		"definition: def save_as(",
		`formatted: pay("é😀", tip = 1)`,
		"exit: 0")
}

func TestLanguageServerAnswersBadMessages(t *testing.T) {
	t.Parallel()
	input := ""
	for _, body := range []string{
		`{"id":1,"method":"initialize","params":{}}`,
		`not JSON`,
		`{"id":2,"method":"no/such"}`,
		`{"id":3,"method":"textDocument/hover","params":7}`,
		`{"id":4,"method":"textDocument/hover","params":{"textDocument":{"uri":"untitled:1"},"position":{"line":99,"character":99}}}`,
	} {
		input += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	code, said := piped(newWorld(t), input+"Content-Length: 99999999999\r\n\r\n", "lsp")
	same(t, "exit code", code, 2)
	has(t, said, "-32700", "-32601", "-32602", `{"id":4,"jsonrpc":"2.0","result":null}`, `got Content-Length "99999999999"`)
}
