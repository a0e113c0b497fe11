package e2e

import (
	"slices"
	"strings"
	"testing"

	"kasmstar/backends/model/modeltest"
	"kasmstar/report"
)

// An agent can be called from anywhere that a function can.
func TestReplayOfEveryKindOfCallSite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"pad": `<input aria-label=PIN onchange="log(this.value)"><script>
		for (const key of "abcdef")
			document.body.insertAdjacentHTML("beforeend", "<button onclick='log(this.textContent)'>" + key + "</button>")
	</script>`})
	var replies []modeltest.Reply
	for key := range strings.FieldsSeq("a b c d e f") {
		replies = append(replies, modeltest.Call("click", `{"target": "`+key+`"}`), goalMet)
	}
	withModel(w, modeltest.InTurn(replies...))
	w.Env["KASM_RUNTIME_MODEL_READ_LAUNCH"], w.Env["SHOP_PIN"] = "false", "4711-0815"
	w.Write("kasmstar.yaml", "")
	w.Write("tests/data/word.txt", "word")
	w.Write("tests/lib/plain.star", `word = files.read(files.path("../data/word.txt"))`)
	w.Write("tests/lib/inner.star", "def ask():\n\tagent.run(\"d\")  # in a library\n")
	w.Write("tests/lib/outer.star", "load(\"inner.star\", \"ask\")\ndef helper():\n    ask()\n")
	w.WriteBytes("tests/keys.star", []byte(strings.ReplaceAll(w.expand(dedent(`
		load("lib/plain.star", "word")
		load("lib/outer.star", "helper")

		def log_in():
		    fill("PIN", secret("SHOP_PIN"))
		    click("gone", timeout = 0)

		def test_keys():
		    browse("$URL/pad")
		    é = "ü"; outcome = agent.run(
		        "a\n\"quoted\"",
		    )
		    expect_equal((outcome.verdict, word), ("goal-met", files.read(files.path("data/word.txt"))))
		    for goal in ["b", "c"]:
		        agent.run(goal)
		    helper()
		    step("in a lambda", lambda: agent.run("e"))
		    plan(log_in, fallback = "f")
	`)), "\n", "\r\n")))

	r := w.RunPaths(report.PassWithConcerns, "tests")
	did := []string{"a", "b", "c", "d", "e", "4711-0815", "f"}
	same(t, "what the page saw", w.Events(), did)
	r.NowhereHolds("4711-0815")

	delete(w.Env, "KASM_RUNTIME_MODEL_ENDPOINT")
	again := w.Start("run", r.Folder+"/replay.star", "--out", "again")
	again.Out = w.Path("again")
	again.Finish(report.Pass)
	same(t, "what the page saw of the replay", w.Events(), slices.Concat(did, did))
}

func TestTheAgentCannotReadFilesThroughOtherTools(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("private.txt", "for nobody")
	var replies []modeltest.Reply
	for _, call := range [][2]string{
		{"cdp_navigate", `{"url": " FILE://$DIR/private.txt"}`},
		{"cdp_navigate", `{"url": "view-source:file://$DIR/private.txt"}`},
		{"expect", `{"file": "private.txt", "contains": "other", "timeout": 0}`},
		{"press_key", `{"key": "a", "timeout": 0, "expect": ["until(file = 'private.txt', contains = 'other')"]}`},
	} {
		replies = append(replies, modeltest.Call(call[0], w.expand(call[1])))
	}
	server := withModel(w, modeltest.InTurn(append(replies, goalMet)...))
	w.Env["KASM_RUNTIME_MODEL_READ_LAUNCH"] = "false"
	r := w.Run(report.Pass, "browse(\"about:blank\")\nagent.run(\"Look around\")")
	same(t, "the calls that were made", len(r.Rows("tool:cdp"))+len(r.Rows("tool:expect"))+len(r.Rows("tool:press")), 0)
	last := server.Requests()[len(replies)].Text
	has(t, last, "starts with http://", `no argument "file"`, "file= is not offered")
	lacks(t, last, "for nobody")
}
