// Package e2e tests the built binary from outside, against real apps.
//
// A test makes a world, which is a scratch folder and a clean environment, and
// runs scenarios in it:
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
// Every run is also checked for its exit code, for a whole record, and for
// processes and temporary files that it left behind. KASMSTAR_BINARY names a
// binary to test instead of a fresh build.
package e2e
