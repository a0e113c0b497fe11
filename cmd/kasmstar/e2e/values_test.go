package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

var valueToolkits = []apptest.Toolkit{apptest.GTK3, apptest.GTK4, apptest.Qt5, apptest.Qt6}

// launchValues returns the line that starts testdata/native/values.py.
func launchValues(w *world, toolkit apptest.Toolkit, german bool) string {
	argv := []string{apptest.Python(toolkit), testdataPath("native", "values.py"), string(toolkit), w.Names["LOG"]}
	if !german {
		return "launch(" + starlarkList(argv) + ")\n"
	}
	if !isQt(toolkit) {
		must(w.t, os.MkdirAll(w.Path("locales"), 0o755))
		out, err := exec.Command("localedef", "-i", "de_DE", "-f", "ISO-8859-1", w.Path("locales/de_DE")).CombinedOutput()
		if err != nil {
			w.t.Fatalf("localedef: %v: %s", err, out)
		}
	}
	return fmt.Sprintf("launch(%s, env = {\"LOCPATH\": %q, \"LC_NUMERIC\": \"de_DE\"})\n",
		starlarkList(append(argv, "de")), w.Path("locales"))
}

func isQt(toolkit apptest.Toolkit) bool { return toolkit == apptest.Qt5 || toolkit == apptest.Qt6 }

func onEachToolkit(t *testing.T, test func(*world, apptest.Toolkit)) {
	t.Parallel()
	for _, toolkit := range valueToolkits {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			test(newWorld(t), toolkit)
		})
	}
}

func TestTypedTextKeepsItsOrder(t *testing.T) {
	onEachToolkit(t, func(w *world, toolkit apptest.Toolkit) {
		scripts := [][2]rune{{'a', 'z'}, {'а', 'я'}, {'α', 'ω'}, {'א', 'ת'}, {'一', '丿'}, {'😀', '😏'}}
		random := rand.New(rand.NewPCG(16, uint64(len(toolkit))))
		source, want := launchValues(w, toolkit, false), []string{}
		for i, length := range []int{1 + random.IntN(30), 101 + random.IntN(40), 201 + random.IntN(60), 101 + random.IntN(40)} {
			mix := [][2]rune{scripts[random.IntN(len(scripts))], scripts[1+random.IntN(2)]}
			text := make([]rune, length)
			for j := range text {
				script := mix[random.IntN(len(mix))]
				text[j] = script[0] + random.Int32N(min(16, script[1]-script[0]+1))
			}
			if i%2 == 0 {
				source += fmt.Sprintf("fill(\"Note\", %q)\n", string(text))
			} else {
				source += fmt.Sprintf("fill(\"Note\", \"\")\ntype_text(%q)\n", string(text))
			}
			source, want = source+"click(\"Save\")\n", append(want, "Note="+string(text))
		}
		w.Run(report.Pass, source)
		same(w.t, "what the app received", w.Events(), want)
	})
}

func TestSlowQtEntryHasNotHung(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_TIMING_HANG"] = "2s"
	w.Run(report.Pass, launchValues(w, apptest.Qt5, false)+`fill("Slow", "0123456789" * 15, timeout = 1)`+"\nclick(\"Save\")")
	same(t, "what the app received", w.Events(), []string{"Slow=" + strings.Repeat("0123456789", 15)})
}

func TestNumbersArriveInTheFieldsNotation(t *testing.T) {
	onEachToolkit(t, func(w *world, toolkit apptest.Toolkit) {
		outOfRange, rounded := "not read back: its range is 10 to 5000", "not read back: it will round 1,26 to 1.3"
		if isQt(toolkit) {
			rounded = `fails: it holds "ca. 1,2 m2"`
		}
		checkReadBacks(w, launchValues(w, toolkit, true), []readBackCase{
			{`fill("Price", 12.5); expect("Price", value = 12.5); click("Save")`, `typed as "12,5"`, false},
			{`expect("Price", value = "12,50")`, "", false},
			{`fill("Price", 1); fill("Price", -1.25); expect("Price", value = -1.25); click("Save")`, "", false},
			{`fill("Price", "1234,5"); click("Save"); expect("Price", value = 1234.5)`, "", false},
			{`fill("Count", 1250.0); click("Save"); expect("Count", value = 1250)`, "", false},
			{`fill("Area", 7.5); expect("Area", value = 7.5); click("Save")`, "", false},
			{`expect("Count", value = 1.25, timeout = 0.1)`, `fails: the value "1250"`, false},
			{`fill("Count", 5, timeout = 0.1)`, outOfRange, true},
			{`fill("Area", 1.26, timeout = 0.1)`, rounded, !isQt(toolkit)},
			{`fill("Price", "12.50,1", timeout = 0.1)`, "fails: did not take", false},
		})
		same(w.t, "what the app received", w.Events(), []string{"Price=12.5", "Price=-1.25", "Price=1234.5", "Count=1250", "Area=7.5"})
	})
}

func TestCombosSlidersAndCheckableItems(t *testing.T) {
	onEachToolkit(t, func(w *world, toolkit apptest.Toolkit) {
		cases := []readBackCase{
			{`fill("Fruit", "App"); expect("Fruit", value = "App"); click("Save")`, "", false},
			{`select("Fruit", "Pear"); expect("Fruit", value = "Pear"); click("Save")`, "", false},
			// In GTK these leave the focus on the combo box's arrow.
			{`select(by.role("combobox").first(), "Apple"); fill(by.role("combobox").first(), "Fig"); click("Save")`, "", false},
			{`focus("Fruit"); press_key("Tab"); fill("Fruit", "Plum"); click("Save")`, "", false},
			{`fill("Snack", "App"); expect("Snack", value = "App"); sleep(0.3); click("Save")`, "", false},
			{`fill("Snack", "Apple"); sleep(0.3); select("Snack", "Apple pie"); click("Save")`, "", false},
			{`fill("Volume", 637); expect("Volume", value = 637); click("Save")`, "", false},
			{`fill("Depth", 35); click("Save")`, "", false},
			{`fill("Depth", 33); click("Save")`, "set through accessibility", false},
			{`fill("Depth", 101, timeout = 0.1)`, "fails: its range is 0 to 100", false},
		}
		want := []string{
			"Fruit=App", "Fruit=Pear", "Fruit=Fig", "Fruit=Plum", "Snack=App", "Snack=Apple pie", "Volume=637", "Depth=35", "Depth=33",
		}
		add := func(code string, events ...string) {
			cases, want = append(cases, readBackCase{code: code + `; click("Save")`}), append(want, events...)
		}
		if isQt(toolkit) {
			add(`expect("Due", value = "31.01.2020"); fill("Due", "25.12.2031"); expect("Due", value = "25.12.2031")`, "Due=2031-12-25")
			add(`fill("Snack", ""); type_text("Pe"); sleep(0.3)`, "Snack=Pe")
			add(`fill("Weight", 12.5); expect("Weight", value = 12.5)`, "Weight=12.5")
			add(`fill("Short", "02/03/2031")`, "Short=2031-02-03")
			add(`fill("Long", "5 March 2031")`, "Long=2031-03-05")
			add(`fill("Alarm", "1:45 PM")`, "Alarm=13:45")
			add(`fill("Start", "2031-12-25 13:45")`, "Start=2031-12-25 13:45")
			cases = append(cases, readBackCase{`fill("Short", "2/3/2019", timeout = 0.1)`, `fails: it holds "2/3/20`, false})
		} else {
			add(`click("Options"); set_checked("Wrap"); press_key("Escape")`, "Wrap=True")
			add(`click("Options"); expect("Wrap", state = "checked"); set_checked("Wrap", False); press_key("Escape")`, "Wrap=False")
		}
		if toolkit == apptest.GTK3 {
			add(`click("View"); expect("Ruler", state = "unchecked"); set_checked("Ruler")`, "Ruler=True")
			add(`click("Options"); set_checked("Wrap"); press_key("Escape")`, "Wrap=True")
			add(`click("Options"); set_checked("Wrap"); press_key("Escape")`)
			add(`set_checked("Milk"); set_checked("Milk")`, "Milk=True")
			add(`expect("Tea", state = "unchecked"); set_checked("Tea"); expect("Tea", state = "checked")`, "Tea=True")
		}
		checkReadBacks(w, launchValues(w, toolkit, false), cases)
		same(w.t, "what the app received", w.Events(), want)
	})
}

func TestFillMovesASliderInAPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"mixer": `
		<div role=slider tabindex=0 aria-label=Bass aria-valuemin=0 aria-valuemax=200 aria-valuenow=50>Bass</div>
		<div role=slider tabindex=0 aria-label=Dead aria-valuenow=50>Dead</div><button onclick="log(bass)">Save</button>
		<script>
		let bass = 50;
		document.querySelector("div").onkeydown = ({key, target, isTrusted}) => {
			const step = isTrusted && {ArrowRight: 0.5, ArrowLeft: -0.5, PageUp: 10, PageDown: -10, Home: -200}[key] || 0;
			bass = Math.min(200, Math.max(0, bass + step));
			requestAnimationFrame(() => target.ariaValueNow = bass);
		};
		</script>`})
	checkReadBacks(w, `browse("$URL/mixer")`, []readBackCase{
		{`fill("Bass", 137.5); click("Save"); fill("Bass", 3); click("Save")`, "", false},
		{`fill("Bass", 3.2, timeout = 0.1)`, `fails: it holds "3"`, false},
		{`fill("Bass", 201, timeout = 0.1)`, "fails: its range is 0 to 200", false},
		{`fill("Dead", 60, timeout = 0.1)`, `fails: it holds "50"`, false},
	})
	w.AwaitEvent("3")
	same(t, "what the page saw", w.Events(), []string{"137.5", "3"})
}
