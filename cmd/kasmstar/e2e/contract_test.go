package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// contractSurface is one kind of app on which every case of the contract suite runs.
type contractSurface struct {
	name string
	// toolkit is "" for a page.
	toolkit apptest.Toolkit
	// open prepares the world, and returns the Starlark statement that opens Shop. It may change kasmstar's settings through
	// KASM_RUNTIME_ variables in the world's environment.
	open func(*world) string
}

// contractSurfaces lists the surfaces. A new backend joins the suite with a row here, and declares its gaps in contractGaps.
var contractSurfaces = []contractSurface{
	onXvfb(apptest.GTK4),
	onXvfb(apptest.GTK3),
	onXvfb(apptest.Qt5),
	onXvfb(apptest.Qt6),
	{name: "page", open: browseContractShop},
	{name: "firefox", open: func(w *world) string { w.useFirefox(); return browseContractShop(w) }},
	onWayland(apptest.GTK3),
	onWayland(apptest.Qt6),
}

// TestContract checks that locators, actions and reads mean the same on every surface.
// -run TestContract/SURFACE/CASE runs only those cases.
func TestContract(t *testing.T) {
	t.Parallel()
	cases := readContractCases(t)
	for _, surface := range contractSurfaces {
		t.Run(surface.name, func(t *testing.T) {
			t.Parallel()
			testContractSurface(t, surface, cases)
		})
	}
}

func testContractSurface(t *testing.T, surface contractSurface, cases []contractCase) {
	// A parallel subtest pauses until this function returns. By then, all the cases that -run selected have run in a few batches.
	var selected []contractCase
	outcomes := map[string]contractOutcome{}
	version := apptest.InstalledVersion(t, surface.toolkit)
	for _, c := range cases {
		c.gap = findContractGap(surface.name, version, c.name)
		t.Run(c.name, func(t *testing.T) {
			selected = append(selected, c)
			t.Parallel()
			outcome, ran := outcomes[c.name]
			if !ran {
				t.Fatal("the surface's run failed")
			}
			checkContractOutcome(t, c, outcome)
		})
	}

	// Waiting out the timeout of every gap would take minutes. An app that has received nothing does not change, so one look
	// at it gives the same result as a long wait. Any other result is discarded, and its case runs with the full timeout.
	gaps := slices.DeleteFunc(slices.Clone(selected), func(c contractCase) bool { return c.gap == nil })
	withoutWaiting := runContractCases(t, surface, gaps, 0)
	var remaining []contractCase
	for _, c := range selected {
		if outcome, ran := withoutWaiting[c.name]; ran && outcome.verdict != report.Pass && outcome.log.isEmpty() && c.showsGap(outcome) {
			outcomes[c.name] = outcome
		} else {
			remaining = append(remaining, c)
		}
	}
	maps.Copy(outcomes, runContractCases(t, surface, remaining, contractTimeout))
}

func checkContractOutcome(t *testing.T, c contractCase, outcome contractOutcome) {
	switch violations := c.violations(outcome); {
	case c.gap == nil && violations != "":
		t.Error(violations)
	case c.gap == nil:
	case violations == "":
		t.Errorf("the case meets the contract, so remove it from contractGaps: %s", c.gap.reason)
	case !c.showsGap(outcome):
		t.Errorf("the case fails without the symptom of its gap, %q:\n%s", c.gap.symptoms[c.name], violations)
	default:
		t.Logf("known gap: %s\n%s", c.gap.reason, violations)
	}
}

func launchContractShop(toolkit apptest.Toolkit) func(*world) string {
	return func(w *world) string {
		return fmt.Sprintf("launch(%s)", starlarkList(w.nameShop(toolkit, "--contract")))
	}
}

func onXvfb(toolkit apptest.Toolkit) contractSurface {
	return contractSurface{name: string(toolkit), toolkit: toolkit, open: launchContractShop(toolkit)}
}

// waylandPrefix starts the name of a surface that is a toolkit on Wayland. It also has the gaps of that toolkit.
const waylandPrefix = "wayland-"

func onWayland(toolkit apptest.Toolkit) contractSurface {
	return contractSurface{name: waylandPrefix + string(toolkit), toolkit: toolkit, open: func(w *world) string {
		w.Env[displaySetting] = "wayland"
		return launchContractShop(toolkit)(w)
	}}
}

func browseContractShop(w *world) string { return fmt.Sprintf("browse(%q)", serveContractShop(w)) }

// serveContractShop serves Shop as a page, and returns its URL.
func serveContractShop(w *world) string {
	request := contractResetFile(w)
	w.Names["RESET"] = w.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil && os.Remove(request) != nil {
			time.Sleep(contractPollInterval)
		}
	}))
	w.Pages(map[string]string{"shop": readText(w.t, "testdata/contract/shop.html")})
	return w.Names["URL"] + "/shop"
}
