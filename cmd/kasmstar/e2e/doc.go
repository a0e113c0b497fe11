// Package e2e tests the built binary from outside, against real apps.
//
// Every run is checked for its exit code, for a complete record, and for
// processes and temporary files that it left behind. KASMSTAR_BINARY names a
// binary to test instead of a fresh build, and KASMSTAR_BROWSER a browser to
// use instead of Chromium. KASMSTAR_DISPLAY=wayland runs every
// private desktop on Wayland.
//
// # Tests in Go
//
// A test that needs a desktop, a browser, a protocol client or a mock model is
// written in Go. It makes a world, which is a temporary folder and a clean
// environment, and runs scenarios in it:
//
//	w := newWorld(t)
//	w.Pages(map[string]string{"shop": `<button onclick="log('paid')">Pay</button>`})
//	r := w.Run(report.Pass, `
//		browse("$URL/shop")
//		click("Pay")
//	`)
//	same(t, "what the page saw", w.Events(), []string{"paid"})
//	same(t, "backend", r.Row("click(").Backend, "cdp")
//
// # Scripts
//
// The other tests are files in testdata/script, in the language of
// [github.com/rogpeppe/go-internal/testscript]. To run one:
//
//	go test ./cmd/kasmstar/e2e -run TestScripts/run_retries
//
// A script has these commands besides testscript's own. None takes a "!".
//
//	kasmstar WANT ARG...
//		Runs kasmstar, sets stdout and stderr, and checks that it left nothing
//		behind. WANT is an exit code or a verdict. A verdict also checks the
//		record, in the folder after --out or else in "out".
//	json FILE CHECK...
//		Checks a JSON file, or stdout. A CHECK is PATH=TEXT (equals), PATH~TEXT
//		(contains) or PATH>NAME (saves the value as $NAME). A PATH, such as
//		steps.0.result, must exist. A list with no index stands for all its
//		items, joined by commas.
//	noleak TEXT...
//		Checks that no TEXT is in what the last kasmstar printed, or in the name
//		or content of a file in its output folder.
//	start ARG...
//		Starts kasmstar in the background.
//	await FILE TEXT
//		Waits until FILE contains TEXT. The FILE "stdout" is the output of the
//		started kasmstar.
//	signal SIGNAL WANT
//		Sends a signal, such as SIGINT, to the started kasmstar, and then checks
//		it as the kasmstar command does. The SIGNAL "kill-worker" sends SIGKILL
//		to its worker instead.
//
// $KASMSTAR is the binary, and $CHECKOUT is the repository. $API and $TLS_API
// are the URLs of the server in mock_api_test.go.
package e2e
