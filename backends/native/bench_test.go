package native

import (
	"path/filepath"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/backends/ui"
)

func launchApp(b testing.TB, argv ...string) *App {
	b.Helper()
	desktop, err := New(b.Context(), apptest.Start(b))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(desktop.Close)
	app, err := desktop.Launch(b.Context(), Launch{Argv: argv})
	if err == nil {
		b.Cleanup(func() { _ = app.Release(b.Context()) })
		_, err = app.AwaitWindow(b.Context())
	}
	if err != nil {
		b.Fatal(err)
	}
	return app
}

func shopCommand(b *testing.B, toolkit apptest.Toolkit, flags ...string) []string {
	b.Helper()
	dir := b.TempDir()
	argv, err := apptest.Shop(dir, toolkit, filepath.Join(dir, "log"), flags...)
	if err != nil {
		b.Fatal(err)
	}
	return argv
}

func BenchmarkWarmLookup(b *testing.B) {
	for _, c := range []struct {
		name, target string
		argv         []string
	}{
		{"shop-gtk3", "Add", shopCommand(b, apptest.GTK3)},
		{"shop-gtk4", "Add", shopCommand(b, apptest.GTK4)},
		{"shop-qt5", "Add", shopCommand(b, apptest.Qt5)},
		{"gtk3-1000-nodes", "Node 999", shopCommand(b, apptest.GTK3, "--nodes", "1000")},
		{"gtk3-10000-nodes", "Node 9999", shopCommand(b, apptest.GTK3, "--nodes", "10000")},
		{"gtk3-50000-rows", "Pear", shopCommand(b, apptest.GTK3, "--rows", "50000")},
		{"gtk3-widget-factory", "Company", []string{"gtk3-widget-factory"}},
		{"gtk4-widget-factory", "Large Title", []string{"gtk4-widget-factory"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			app := launchApp(b, c.argv...)
			find := func() {
				if found, err := app.Find(b.Context(), ui.By(ui.ByName, ui.Plain(c.target)), 1); err != nil || found.Count != 1 {
					b.Fatalf("%d matches: %v", found.Count, err)
				}
			}
			find()
			find()
			for b.Loop() {
				find()
			}
		})
	}
}
