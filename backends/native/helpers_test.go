package native

import (
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/backends/ui"
)

// launchFixture starts a script of testdata, whose first argument is the toolkit.
func launchFixture(t *testing.T, script string, toolkit apptest.Toolkit, args ...string) *App {
	t.Helper()
	python := apptest.Python(toolkit)
	if toolkit == adwaita {
		python = apptest.Python(apptest.GTK4)
	}
	return launchApp(t, append([]string{python, "testdata/" + script, string(toolkit)}, args...)...)
}

// adwaita is GTK 4 with libadwaita.
const adwaita apptest.Toolkit = "adw4"

func find(t *testing.T, app *App, target ui.Locator) ui.Found {
	t.Helper()
	found, err := app.Find(t.Context(), target, 1)
	if err != nil {
		t.Fatalf("%s: %v", target, err)
	}
	return found
}

func await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func named(name string) ui.Locator { return ui.By(ui.ByName, ui.Plain(name)) }

func withRole(role string, name ...string) ui.Locator {
	link := ui.Link{Kind: ui.ByRole, Role: role}
	for _, text := range name {
		link.Pattern = new(ui.Plain(text))
	}
	return ui.Locator{}.Then(link)
}
