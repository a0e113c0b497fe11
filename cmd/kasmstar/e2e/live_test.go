package e2e

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kasmstar/backends/model/modeltest"
	"kasmstar/report"
)

// startWithLiveView starts a run whose live view takes input, and returns the view's address.
func startWithLiveView(w *world, script string) (*child, string) {
	w.t.Helper()
	w.Env["KASM_RUNTIME_TRANSPORT_OBSERVE_INPUT"] = "true"
	run := w.StartRun(script, "--live", "0")
	return run, announcedURL(w, run)
}

func awaitInTrace(w *world, folder, text string) {
	w.t.Helper()
	w.Await(text, func() bool {
		trace, _ := os.ReadFile(filepath.Join(w.Out, folder, "trace.jsonl"))
		return strings.Contains(string(trace), text)
	})
}

// postMessage posts a chat message, with a file for each name and content.
func postMessage(t *testing.T, url, text string, namesAndContents ...string) int {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(t, form.WriteField("text", text))
	for i := 0; i < len(namesAndContents); i += 2 {
		file, err := form.CreateFormFile("file", namesAndContents[i])
		must(t, err)
		fmt.Fprint(file, namesAndContents[i+1])
	}
	must(t, form.Close())
	status, _, _ := send(t, "POST", url+"scenarios/1/say", &body, "Content-Type", form.FormDataContentType())
	return status
}

func pressButton(t *testing.T, url string) int {
	t.Helper()
	status, _, _ := send(t, "POST", url, nil)
	return status
}

func TestLiveViewInABrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Names["MARKUP"] = markup
	w.Pages(map[string]string{"shop": `<body style="background:rgb(0,128,0)"><input aria-label=Code oninput="log(value)">`})
	w.Env["KASM_RUNTIME_TRANSPORT_TOKEN"], w.Env["KASM_RUNTIME_TRANSPORT_OBSERVE_TOKEN_REQUIRED"] = "the-live-token", "true"
	run, url := startWithLiveView(w, `
		browse("$URL/shop")
		fill("Code", human.ask("Which code? $MARKUP"))
		expect_equal(human.ask("Plug the reader in"), "")
		sleep("9m")
	`)
	status, _, _ := send(t, "GET", url+"events", nil)
	same(t, "with no token", status, http.StatusUnauthorized)

	drivePage(t, url+"?token=the-live-token", `
		def middle_of_the_screen():
		    return web.eval("""(() => {
		        const img = document.querySelector('img[alt="The screen now"]'), pen = new OffscreenCanvas(1, 1).getContext('2d');
		        if (img?.naturalWidth) pen.drawImage(img, -img.naturalWidth / 2, -img.naturalHeight / 2);
		        return [...pen.getImageData(0, 0, 1, 1).data].map((part) => Math.round(part / 64)).join();
		    })()""")

		state = by.role("status", "State")
		expect(by.role("alert"), contains = "Which code? $MARKUP", timeout = "2m")
		expect(state, text = "waiting for you")
		expect(by.role("option").filter(text = "human.ask"), contains = "running")
		eventually(lambda: middle_of_the_screen() == "0,2,0,4")
		files.write(files.scratch("note.txt"), "from the phone")
		web.upload(by.label("Attachments"), files.scratch("note.txt"))
		fill(by.role("textbox", "Message"), "4711")
		press_key("Enter")
		expect(by.role("log").role("link", "01-note.txt"))
		expect(by.role("alert"), contains = "Plug the reader in")
		screenshot("live")
		web.reload()
		expect(by.role("log"), contains = "4711")
		click("Resume")
		expect(by.role("option").filter(text = "sleep("))
		expect("Resume", state = "disabled")
		click(by.role("option").filter(text = "fill("))
		expect(by.role("tabpanel"), contains = "case.star:2")
		click("Back to live")
		click("Stop")
		expect(state, text = "test-error")
		expect(by.role("status", "Connection"), contains = "The run is over")
		screenshot("over")
	`)

	r := run.Finish(report.TestError)
	same(t, "what the page got", w.Events()[len(w.Events())-1], "4711")
	same(t, "the ending", fmt.Sprint(r.Outcome, " ", r.Run.State, " ", r.Run.StoppedBy), "interrupted stopped operator")
	same(t, "the inbox", r.Inbox.Summary, "messages from people: 1, attachments: 1, requests answered: 2 of 2")
	same(t, "the buttons", []report.Word{r.Inbox.Actions[0].Action, r.Inbox.Actions[1].Action}, []report.Word{"resume", "stop"})
	same(t, "the attachment", r.File(string(r.Inbox.Attachments[0].File)), "from the phone")
	has(t, r.File("inbox/"+string(r.Run.ID)+"/messages.jsonl"), `"kind":"ask"`, `"from":"person","text":"4711"`, `"kind":"stop"`)
	r.NowhereHolds("the-live-token")
}

func TestLiveViewOnlyWatchesByDefault(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	run := w.StartRun(`expect(file = "go-on", timeout = "2m")`, "--live", "0")
	url := announcedURL(w, run)
	awaitInTrace(w, "case", "step_started")
	same(t, "input",
		[]int{postMessage(t, url, "hello"), pressButton(t, url+"scenarios/1/stop"), pressButton(t, url+"stop")}, []int{403, 403, 403})
	w.Write("go-on", "")
	same(t, "the inbox", run.Finish(report.Pass).Inbox, nil)
}

func TestInboxEnforcesItsLimitsAndSanitizesFileNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["SHOP_PASSWORD"] = "pasted-by-mistake"
	run, url := startWithLiveView(w, "def test_a():\n    sleep('9m')\ndef test_b():\n    sleep('9m')")
	awaitInTrace(w, "case.test_a", "step_started")
	same(t, "refusals", []int{
		postMessage(t, url, " "),
		postMessage(t, url, strings.Repeat("x", 16<<10+1)),
		postMessage(t, url, "", "big", strings.Repeat("x", 10<<20+1)),
		pressButton(t, url+"scenarios/1/resume"),
		pressButton(t, url+"scenarios/2/stop"),
	}, []int{400, 413, 413, 409, 404})
	same(t, "a message",
		postMessage(t, url, "it is pasted-by-mistake", "../../DONE", "a", `..\x.html`, "pasted-by-mistake", "..", "c"), 204)
	same(t, "stop", pressButton(t, url+"scenarios/1/stop"), 204)
	awaitInTrace(w, "case.test_b", "step_started")
	status, _, _ := send(t, "GET", url+"scenarios/1/screen", nil)
	same(t, "the screen and the chat of an ended scenario", []int{status, postMessage(t, url, "too late")}, []int{204, 409})
	same(t, "stop all", pressButton(t, url+"stop"), 204)

	r := run.Finish(report.TestError)
	var kept []string
	for _, attachment := range r.Inbox.Attachments {
		kept = append(kept, strings.TrimPrefix(string(attachment.File), "inbox/"+string(r.Run.ID)+"/"))
	}
	same(t, "the files", kept, []string{"attachments/01-DONE", "attachments/02-_x.html", "attachments/03-scenario"})
	same(t, "who stopped the second", r.Reports["case.test_b"].Run.StoppedBy, "operator")
	r.NowhereHolds("pasted-by-mistake")
}

func TestEscalationWaitsForAPerson(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		button, limit string
		verdict       report.Verdict
		ending        string
	}{
		{"resume", "5m", report.PassWithConcerns, "pass-with-concerns operator"},
		{"stop", "5m", report.TestError, "escalated operator"},
		{"", "50ms", report.TestError, "escalated timeout"},
	} {
		w := newWorld(t)
		w.Env["KASM_RUNTIME_TIMING_HUMAN"] = c.limit
		model := modeltest.Serve(t, modeltest.InTurn(
			modeltest.Call("escalate", `{"reason": "a licence is needed"}`),
			modeltest.Call("finish", `{"verdict": "goal-met", "summary": "done"}`),
		))
		w.useModel(model.URL, "scripted")
		run, url := startWithLiveView(w, `agent.run("Register")`)
		if c.button != "" {
			awaitInTrace(w, "case", `"kind":"escalate"`)
			same(t, "answers", []int{postMessage(t, url, "I entered it"), pressButton(t, url+"scenarios/1/"+c.button)}, []int{204, 204})
		}
		r := run.Finish(c.verdict)
		same(t, "the ending", fmt.Sprint(r.Outcome, " ", r.Escalation.EndedBy), c.ending)
		if c.button == "resume" {
			has(t, r.Row("tool:escalate").Result, "I entered it")
		}
	}
}

func TestLiveViewStopsAnIdleMCPSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_TRANSPORT_OBSERVE_INPUT"] = "true"
	server := w.Start("mcp", "--http", "0", "--live", "0", "--out", w.Out)
	url := announcedURL(w, server)
	awaitInTrace(w, "", `"type":"inbox"`)
	same(t, "stop", pressButton(t, url+"scenarios/1/stop"), 204)
	same(t, "who stopped it", server.Finish(report.TestError).Run.StoppedBy, "operator")
}
