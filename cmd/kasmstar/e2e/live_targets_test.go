package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	neturl "net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"kasmstar/report"
)

// driveLiveView is drivePage with the live view's controls, and with the Names of the run's world.
func driveLiveView(w *world, url, script string) {
	w.t.Helper()
	drivePage(w.t, url, dedent(`
		state, message, draft = by.role("status", "State"), by.role("textbox", "Message"), by.role("status", "Draft")
		heading, banner, picker = by.css("h1"), by.css(".banner[role=alert]"), by.role("combobox", "Scenario")
		others = by.role("status", "Other questions")
		def allow(step):
		    files.write("`+w.Dir+`/" + step, "")
		expect(state, timeout = "2m")
	`)+"\n"+w.expand(dedent(script)))
}

func answersOf(r *report.Report) (answers []string) {
	for _, request := range r.Inbox.Requests {
		answers = append(answers, request.Question+" "+request.Answer)
	}
	return answers
}

func buttonsOf(r *report.Report) (buttons []string) {
	for _, action := range r.Inbox.Actions {
		buttons = append(buttons, string(action.Action))
	}
	return buttons
}

func TestLiveCommandsReachOnlyWhatTheyWereMeantFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_TIMING_SCENARIO"] = "10m"
	run, url := startWithLiveView(w, `
		def test_a():
		    defer(lambda: expect(file = "clean-up", timeout = "9m"))
		    for question in ["First?", "Second?", "User name?", "PIN?"]:
		        human.ask(question)
		    sleep("9m")
		def test_b():
		    human.ask("Still there?", timeout = "3h")
		def test_c():
		    sleep("9m")
	`)
	w.Names["OUT"] = w.Out
	driveLiveView(w, url, `
		def click_again(button, once_the_page_shows):
		    """The worst second click: it comes just as the page has moved on."""
		    web.eval("""(name, text) => {
		        const observer = new MutationObserver(() => {
		            if (!document.querySelector('.banner[role=alert]').textContent.includes(text)) return;
		            observer.disconnect();
		            [...document.querySelectorAll('button')].find((each) => each.textContent === name).click();
		        });
		        observer.observe(document.body, { childList: true, subtree: true });
		    }""", button, once_the_page_shows)

		expect(banner, contains = "First?")
		click_again("Resume", "Second?")
		double_click("Resume")
		expect(banner, contains = "Second?")
		fill(message, "two")
		press_key("Enter")

		expect(banner, contains = "User name?")
		fill(message, "bob")
		http.post("$PAGE" + "scenarios/1/say", headers = {"Content-Type": "multipart/form-data; boundary=b"},
		    body = '--b\r\nContent-Disposition: form-data; name="text"\r\n\r\nalice\r\n--b--\r\n')
		expect(banner, contains = "PIN?")
		press_key("Enter")
		expect(by.css(".toast"), text = 'Not sent: "User name?" has already been answered')
		expect(message, value = "bob")
		expect(draft, contains = "User name?")
		screenshot("refused")
		fill(message, "1234")
		press_key("Enter")

		expect(by.role("option").filter(text = "sleep("))
		click_again("Stop", "Still there?")
		double_click("Stop")
		expect(state, text = "stopping")
		allow("clean-up")
		expect(banner, contains = "when the scenario's time runs out")
		check("the wait ends within the scenario's ten minutes", web.eval("""(text) => Array.from({ length: 601 })
		    .some((_, s) => text.includes(new Date(Date.now() + s * 1000).toLocaleTimeString().replace(/\\s/g, ' ')))""",
		    read(banner).text))
		double_click("Stop all")
		expect(by.role("status", "Connection"), contains = "The run is over")

		web.navigate("file://$OUT/case.test_a/report.html")
		expect(by.role("option").filter(text = "person: Pressed Resume"), count = 1)
		click(by.role("tab", "Chat"))
		expect(by.role("tabpanel"), matches = re.compile("(?s)First.*Pressed Resume.*Second.*1234.*Pressed Stop"))
	`)

	r := run.Finish(report.TestError)
	a, b := r.Reports["case.test_a"], r.Reports["case.test_b"]
	same(t, "the answers", answersOf(a), []string{"First? ", "Second? two", "User name? alice", "PIN? 1234"})
	same(t, "the buttons", [][]string{buttonsOf(a), buttonsOf(b)}, [][]string{{"resume", "stop"}, {"stop-all"}})
	has(t, w.Read("out/case.test_b/inbox/"+string(b.Run.ID)+"/messages.jsonl"), `"kind":"stop-all"`)
	has(t, w.Read("out/case.test_a/report.md"), "| resume |")
	same(t, "the third scenario", r.Reports["case.test_c"].Run.StateCode, report.NotStarted)
}

// breakableProxy returns another address for a page, and one at which a POST breaks the connections to it.
func breakableProxy(w *world, page string) (proxied, breaker string) {
	target, err := neturl.Parse(page)
	must(w.t, err)
	relay := httputil.NewSingleHostReverseProxy(target)
	relay.ErrorLog = log.New(io.Discard, "", 0)
	relay.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	proxy := httptest.NewServer(relay)
	w.t.Cleanup(proxy.Close)
	return proxy.URL + "/", w.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { proxy.CloseClientConnections() }))
}

func TestLivePageStaysWhereAPersonTypesOrReads(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_RUNNER_JOBS"] = "2"
	run, url := startWithLiveView(w, `
		def wait_for(step):
		    expect(file = step, timeout = "9m")
		def test_a():
		    wait_for("a-asks")
		    human.ask("Colour?")
		    for i in range(80):
		        check("early %d" % i, True)
		    wait_for("more-rows")
		    check("late", True)
		    wait_for("a-ends")
		def test_b():
		    wait_for("b-asks")
		    human.ask("Code?")
		    wait_for("b-asks-again")
		    human.ask("Sure?")
	`)
	url, w.Names["BREAK"] = breakableProxy(w, url)
	driveLiveView(w, url, `
		select(picker, "case.test_a: running")
		expect(heading, contains = "test_a")
		select(picker, "Follow the run")
		click(message)
		type_text("a note")
		allow("b-asks")
		expect(others, contains = "case.test_b is waiting: Code?")
		type_text(" for")
		expect(heading, contains = "test_a", hold = "2s")
		screenshot("another-asks")

		http.post("$BREAK")
		allow("a-asks")
		expect(banner, contains = "Colour?")
		type_text(" a")
		expect(message, value = "a note for a")
		expect(by.role("option").filter(text = "a-asks"), count = 1)

		click("Go to the question")
		expect(banner, contains = "Code?")
		expect(message, value = "", state = "focused")
		type_text("47")
		select(picker, "case.test_a: waiting for you")
		expect(message, value = "a note for a")
		expect(draft, contains = "sent as a note")
		click("Send")
		expect(message, value = "")
		web.reload()
		expect(message, value = "47")
		fill(message, "4711")
		press_key("Enter")
		expect(banner, contains = "Colour?")
		fill(message, "blue")
		press_key("Enter")

		first_row = by.role("option").filter(text = "a-asks")
		expect(by.role("option").filter(text = "more-rows"))
		scroll(by.role("listbox", "Rows"), dy = -100)
		expect(first_row)
		allow("more-rows")
		expect(by.css(".watch .meta"), contains = "83")
		allow("b-asks-again")
		expect(others, contains = "Sure?")
		expect(first_row, hold = "300ms")
		click(first_row)
		allow("a-ends")
		expect(state, text = "pass")
		click("Back to live")
		expect(banner, contains = "Sure?")
		type_text("yes")
		press_key("Enter")
		expect(by.role("status", "Connection"), contains = "The run is over")
	`)

	r := run.Finish(report.Pass)
	a, b := r.Reports["case.test_a"], r.Reports["case.test_b"]
	same(t, "the answers", slices.Concat(answersOf(a), answersOf(b)), []string{"Colour? blue", "Code? 4711", "Sure? yes"})
	same(t, "the note", a.Inbox.Messages[1], report.Message{From: "person", Text: "a note for a", AtMS: a.Inbox.Messages[1].AtMS})
}

func TestLiveViewShowsEachAttemptAndALostRunner(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_RUNNER_RETRIES"] = "1"
	w.Pages(map[string]string{"red": `<body style="background:rgb(255,0,0)">`, "green": `<body style="background:rgb(0,255,0)">`})
	run, url := startWithLiveView(w, `
		is_retry = files.exists("$DIR/tried")
		files.write("$DIR/tried", "")
		browse("$URL/green" if is_retry else "$URL/red")
		screenshot("page")
		expect(is_retry)
		human.ask("Is it green?")
	`)
	w.Names["RUNNER"] = fmt.Sprint(run.Cmd.Process.Pid)
	driveLiveView(w, url, `
		def colour_of_the_screen():
		    return web.eval("""(() => {
		        const img = document.querySelector('.screen img'), pen = new OffscreenCanvas(1, 1).getContext('2d');
		        if (img?.complete && img.naturalWidth) pen.drawImage(img, -img.naturalWidth / 2, -img.naturalHeight / 2);
		        return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3).map((part) => Math.round(part / 255)).join();
		    })()""")

		expect(banner, contains = "Is it green?", timeout = "2m")
		expect(heading, contains = "attempt 2")
		eventually(lambda: colour_of_the_screen() == "0,1,0")
		select(picker, "case: app-failed")
		expect(state, text = "app-failed")
		click(by.role("option").filter(text = "screenshot("))
		eventually(lambda: colour_of_the_screen() == "1,0,0")
		click(by.role("tab", "Files"))
		tree = web.eval("[...document.links].find((each) => each.textContent === 'failure-tree.txt').href")
		http.get(tree)
		expect_contains(http.get("$PAGE" + "scenarios/1/files/report.md").text, "app-failed")

		browse("$PAGE", player = "phone", viewport = "390x800")
		expect(state, text = "waiting for you")
		fill(message, "not yet")
		shell.run("kill -KILL $RUNNER")
		expect(state, text = "disconnected")
		expect(title = "Live*")
		expect("Resume", state = "disabled")
		expect("Stop", state = "disabled")
		expect(banner, absent = True)
		expect(message, value = "not yet")
		expect_equal(web.eval("document.documentElement.scrollWidth - document.documentElement.clientWidth"), 0)
		screenshot("phone")
	`)
}

func TestLiveRoutesRefuseWhatHasGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_RUNNER_RETRIES"], w.Env["SHOP_PASSWORD"] = "1", "in-the-question"
	run, url := startWithLiveView(w, `
		def test_a():
		    defer(lambda: human.ask("Cleaned up?"))
		    human.ask("Is it in-the-question?")
		    human.ask("Second?")
		    fail("it is broken")
		def test_b():
		    pass
	`)
	awaitInTrace(w, "case.test_a", `"kind":"ask"`)
	statuses := make([]int, 8)
	var operators sync.WaitGroup
	for i := range statuses {
		operators.Go(func() { statuses[i] = pressButton(t, url+"scenarios/1/resume?question=1") })
	}
	operators.Wait()
	slices.Sort(statuses)
	same(t, "eight presses at once", statuses, []int{204, 409, 409, 409, 409, 409, 409, 409})

	awaitInTrace(w, "case.test_a", `"question":"Second?"`)
	var refusals []string
	for _, path := range []string{
		"scenarios/1/stop?question=1", "scenarios/1/resume?question=0", "scenarios/1/resume?question=3", "scenarios/1/resume?question=-1",
		"scenarios/1/resume?question=", "scenarios/20200101-000000-aaaaaaaa/stop", "stop?run=another",
	} {
		status, _, reason := send(t, "POST", url+path, nil)
		lacks(t, reason, "in-the-question")
		refusals = append(refusals, fmt.Sprint(status))
	}
	same(t, "refusals", strings.Join(refusals, " "), "409 409 409 400 400 404 409")
	same(t, "a press that names no question", pressButton(t, url+"scenarios/1/resume"), 204)
	awaitInTrace(w, "case.test_a", `"question":"Cleaned up?"`)
	same(t, "stop", pressButton(t, url+"scenarios/1/stop?question=3"), 204)

	a := run.Finish(report.AppFailed).Reports["case.test_a"]
	same(t, "the buttons", buttonsOf(a), []string{"resume", "resume", "stop"})
	same(t, "the attempts of a scenario that was stopped after it had failed", a.Run.Attempts, 1)
}
