//go:build apps

package e2e

import (
	"os"
	"testing"

	"kasmstar/report"
)

// newStockWorld returns a world in which ./stock is the start script of a Swing app.
func newStockWorld(t *testing.T) *world {
	w := newWorld(t)
	w.Env["KASM_RUNTIME_TIMING_WAIT"] = "30s"
	w.Env["KASM_RUNTIME_TIMING_LAUNCH"] = "2m" // it compiles the app first
	script := w.WriteBytes("stock", []byte("#!/bin/sh\nexec java -XX:+UseSerialGC '"+testdataPath("native", "Stock.java")+"'\n"))
	must(t, os.Chmod(script, 0o755))
	return w
}

func TestAppsSwingRows(t *testing.T) {
	t.Parallel()
	newStockWorld(t).Run(report.Pass, `
		app = launch("./stock")
		click("Parts")
		expect_equal(read_table(by.role("table"), rows = (399, 401)), [["Part 398", "398"], ["Part 399", "399"]])
		click("Part 2")
		click("Part 350")
		expect(by.role("cell", "Part 350"), state = "selected")
		click("Towns")
		click("Town 250")
		click("Town 3")
		click("Kinds")
		expect("Tool 1", absent = True)
		double_click(by.role("treeitem", "Tools"))
		click("Tool 35")
		app.close()
		expect_equal(app.wait().stdout.splitlines(), ["row 2", "row 350", "Town 250", "Town 3", "[All, Tools]", "[All, Tools, Tool 35]"])
	`)
}

func TestAppsSwingFormsAndMenus(t *testing.T) {
	t.Parallel()
	newStockWorld(t).Run(report.Pass, `
		app = launch("./stock", env = {"JAVA_TOOL_OPTIONS": "-Dmine=1"})
		select("Year", "2035")
		select("Unit", "lb")
		fill("Unit", "oz")
		atspi.set_value("Level", 123)
		click("Show all & more")
		click_menu("View", "Zoom", "In")
		click_menu("View", "Zoom", "Fit")
		click("Slow")
		expect("Done", timeout = 0)
		app.close()
		expect_equal(app.wait().stdout.splitlines(), ["year 2035", "oz 123", "zoom in", "fit"])
		expect_equal(app.wait().stderr, "Picked up JAVA_TOOL_OPTIONS: -Dmine=1\n")
	`)
}

// Swing's own calls to the display can take a click from the thread that waits for it. The variable makes that thread sleep its longest.
func TestAppsSwingHasHandledEachClickWhenItReturns(t *testing.T) {
	t.Parallel()
	newStockWorld(t).Run(report.Pass, `
		launch("./stock", env = {"_AWT_STATIC_POLL_TIMEOUT": "500"})
		for i in range(1, 201):
		    click("Add")
		    expect("Added %d" % i, timeout = 0)
	`)
}

func TestAppsSwingFailures(t *testing.T) {
	t.Parallel()
	for want, steps := range map[string]string{
		"has hung":         `click("Hang"); expect("Done", absent = True)`,
		"The disk is full": `click("Fail"); expect("Done", timeout = 3)`,
		"covered by":       `click("Desk"); click("Back", timeout = 2)`,
		"an open menu":     `click("View"); click("Slow", timeout = 2)`,
	} {
		t.Run(want, func(t *testing.T) {
			has(t, newStockWorld(t).Run(report.AppFailed, `launch("./stock"); `+steps).Why(), want)
		})
	}
}

func TestAppsInSwingAndGTK2(t *testing.T) {
	for _, name := range []string{"logisim", "jxplorer", "gimp"} {
		t.Run(name, func(t *testing.T) {
			newWorld(t).RunPaths(report.Pass, testdataPath("native", name+".star"))
		})
	}
}

func TestAppsSwingStartsOnARuntimeThatCannotLoadTheBridge(t *testing.T) {
	t.Parallel()
	r := newStockWorld(t).Run(report.TestError, `
		shell.run(["javac", "-d", ".", "`+testdataPath("native", "Stock.java")+`"], timeout = "2m")
		launch("java --limit-modules java.desktop -cp . Stock", window = "Stock")
		click("Parts")
	`)
	has(t, r.Why(), "Stock publishes no elements", "java.management")
}
