//go:build bench

package vision_test

import (
	"context"
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"kasmstar/backends/desktop"
	"kasmstar/backends/native"
	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
)

// widgetFactory takes a screenshot of gtk3-widget-factory on a 1920x1080 desktop, and lists the elements whose names
// are drawn as text.
func widgetFactory(b *testing.B, theme string) (screen *image.RGBA, window ui.Rect, labels []ui.Element) {
	ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
	defer cancel()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	private, err := desktop.Start(ctx, desktop.Options{Width: 1920, Height: 1080})
	must(err)
	defer private.Close()
	host, err := native.New(ctx, private)
	must(err)
	defer host.Close()
	app, err := host.Launch(ctx, native.Launch{Argv: []string{"gtk3-widget-factory"}, Env: []string{"GTK_THEME=" + theme}})
	must(err)
	defer func() { must(app.Release(ctx)) }()
	shown, err := app.AwaitWindow(ctx)
	must(err)
	time.Sleep(time.Second) // the window fades in
	tree, err := app.Tree(ctx)
	must(err)
	screen, err = app.Capture(ctx)
	must(err)
	icons := []string{"Menu", "Minimize", "Maximize", "Close"}
	roles := []string{"label", "text", "button", "checkbox", "radio", "tab", "cell", "columnheader", "link"}
	for _, node := range tree {
		if !node.Hidden && node.Name != "" && !node.Rect.Empty() &&
			slices.Contains(roles, node.Role) && !slices.Contains(icons, node.Name) {
			labels = append(labels, node.Element)
		}
	}
	return screen, shown.Rect, labels
}

// BenchmarkFind searches the whole screen for random crops of the window, all of which it must find.
func BenchmarkFind(b *testing.B) {
	screen, window, _ := widgetFactory(b, "Adwaita")
	for name, size := range map[string]image.Point{"40x20": {40, 20}, "120x40": {120, 40}} {
		random := rand.New(rand.NewPCG(1, 2))
		var templates []*vision.Template
		var boxes []image.Rectangle
		for len(templates) < 40 {
			box := image.Rectangle{Max: size}.Add(image.Pt(window.X+random.IntN(window.W-size.X), window.Y+random.IntN(window.H-size.Y)))
			template, err := vision.NewTemplate(vision.Copy(vision.Crop(screen, box)))
			if err == nil {
				templates, boxes = append(templates, template), append(boxes, box)
			}
		}
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				for i, template := range templates {
					began := time.Now()
					matches, _ := template.Find(b.Context(), screen, vision.DefaultThreshold)
					times = append(times, time.Since(began))
					if !slices.ContainsFunc(matches, func(m vision.Match) bool { return m.Score == 1 && m.Box.Overlaps(boxes[i]) }) {
						b.Fatalf("the crop at %v was lost", boxes[i])
					}
				}
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms/search")
			b.ReportMetric(times[len(times)*9/10].Seconds()*1000, "p90-ms/search")
		})
	}
}

// BenchmarkRead reads the window with an empty cache, and counts the labels that are read at the right position.
func BenchmarkRead(b *testing.B) {
	for name, theme := range map[string]string{"light": "Adwaita", "dark": "Adwaita:dark"} {
		screen, window, labels := widgetFactory(b, theme)
		b.Run(name, func(b *testing.B) {
			var text vision.Text
			for b.Loop() {
				var err error
				if text, err = vision.NewReader("tesseract", "eng").Read(b.Context(), vision.Crop(screen, window.Bounds())); err != nil {
					b.Fatal(err)
				}
			}
			missed := slices.DeleteFunc(slices.Clone(labels), func(label ui.Element) bool {
				return slices.ContainsFunc(text.Find(ui.Plain(label.Name)), func(line vision.Line) bool {
					return line.Box().Overlaps(label.Rect.Bounds())
				})
			})
			share := 100 * float64(len(labels)-len(missed)) / float64(len(labels))
			b.ReportMetric(share, "%read")
			b.ReportMetric(float64(len(labels)), "labels")
			if b.Log("missed:", missed); !(share >= 95) {
				b.Errorf("%.1f%% of the labels were read, want 95%%", share)
			}
		})
	}
}
