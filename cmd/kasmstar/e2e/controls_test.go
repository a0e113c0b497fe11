package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib"
)

// controlBehaviour is a value of Shop's --controls.
type controlBehaviour string

const (
	liveControl  controlBehaviour = "live"
	deadControl  controlBehaviour = "dead"
	wrongControl controlBehaviour = "wrong"
)

var (
	nativeSurfaces  = []apptest.Toolkit{apptest.GTK3, apptest.GTK4, apptest.Qt5, apptest.Qt6}
	pageSurface     = []apptest.Toolkit{webPage}
	controlSurfaces = slices.Concat(nativeSurfaces, pageSurface)
)

// controlCell is one action on one of the controls in Shop's controls.py.
type controlCell struct {
	control string
	// code ends with the call under test. If that promises no read-back, it has an expect=.
	code string
	// value is what the control logs when it is live.
	value string
	// surfaces is nil for all of them.
	surfaces []apptest.Toolkit
	// warns is set if a defective control may pass with a warning, because a working one can look the same.
	warns bool
}

var controlCells = []controlCell{
	{control: "Combo", code: `select(by.label("Combo"), "Large")`, value: "1"},
	{control: "Blank", code: `select(by.label("Blank"), "Large")`, value: "1"},
	{control: "Named", code: `select(by.label("Named"), "Large")`, value: "1"},
	{control: "Search", code: `select("Search", "Large")`, value: "1", surfaces: pageSurface},
	{control: "Radios", code: `select("Radios", "Large")`, value: "1"},
	{control: "List", code: `select(by.label("List"), "Large")`, value: "1"},
	{control: "Table", code: `select("Table", "Large")`, value: "1"},
	{control: "Tabs", code: `select("Tabs", "Large")`, value: "1"},
	{control: "Check", code: `set_checked("Check")`, value: "True"},
	{control: "Checked", code: `set_checked("Checked", False)`, value: "False"},
	{control: "Toggle", code: `set_checked("Toggle")`, value: "True"},
	{control: "Wrap", code: `click("View"); set_checked("Wrap")`, value: "True", warns: true},
	{control: "Field", code: `fill(by.label("Field"), "new")`, value: "new"},
	{control: "Password", code: `fill(by.label("Password"), "new")`, value: "new"},
	{control: "Notes", code: `fill(by.label("Notes"), "new")`, value: "new"},
	{control: "Spin", code: `fill(by.label("Spin"), 7)`, value: "7"},
	{control: "Range", code: `fill(by.label("Range"), 7)`, value: "7", surfaces: pageSurface},
	{control: "Photo", code: `web.upload("Photo", "case.star")`, value: "case.star", surfaces: pageSurface, warns: true},
	{control: "Text", code: `atspi.set_text(by.label("Text"), "new")`, value: "new", surfaces: nativeSurfaces},
	{control: "Stepper", code: `atspi.set_value(by.label("Stepper"), 7)`, value: "7", surfaces: nativeSurfaces},
	{control: "Slider", code: `atspi.set_value(by.role("slider"), 7)`, value: "7", surfaces: nativeSurfaces},
	{control: "Asked", code: `atspi.press("Asked", expect_state = "checked")`, value: "True", surfaces: nativeSurfaces},

	{control: "Pressed", code: `atspi.press("Pressed", expect = "Got Pressed")`, value: "used", surfaces: nativeSurfaces},
	{control: "Button", code: `click("Button", expect = "Got Button")`, value: "used"},
	{control: "Double", code: `double_click("Double", expect = "Got Double")`, value: "used"},
	{control: "Right", code: `right_click("Right", expect = "Got Right")`, value: "used"},
	{control: "Wheel", code: `scroll("Wheel", dy = 1, expect = "Got Wheel")`, value: "used"},
	{control: "Hover", code: `hover("Hover", expect = "Got Hover")`, value: "used"},
	{control: "Basket", code: `drag("Token", "Basket", expect = "Got Basket")`, value: "used"},
	{control: "Print", code: `click_menu("File", "Print", expect = "Got Print")`, value: "used"},
	{control: "Keys", code: `click(by.label("Keys")); type_text("k", expect = "Got Keys")`, value: "used"},
	{control: "F5", code: `press_key("F5", expect = "Got F5")`, value: "used"},
	{control: "Keys", code: `focus(by.label("Keys")); type_text("k", expect = "Got Keys")`, value: "used"},
	{control: "F5", code: `hold_key("F5", lambda: hover("Token"), expect = "Got F5")`, value: "used"},
	{control: "Point", code: `x, y = centre("Point"); xtest.click(x, y, expect = "Got Point")`, value: "used", surfaces: nativeSurfaces},
	{control: "Move", code: `x, y = centre("Move"); xtest.move(x, y, expect = "Got Move")`, value: "used", surfaces: nativeSurfaces},
	{control: "Held", code: `hover("Held"); xtest.down("left"); xtest.up("left", expect = "Got Held")`, value: "used",
		surfaces: nativeSurfaces},
}

// actionsWithoutAControl says why each of the other action builtins is not in controlCells.
var actionsWithoutAControl = map[string][]string{
	"it starts, ends or switches an app or a tab": {
		"launch", "attach", "browse", "use", "app.close", "web.switch_tab", "web.close_tab",
	},
	"the window manager or the display carries it out": {
		"desktop.focus_window", "desktop.move_window", "desktop.resize_window", "desktop.close_window", "clipboard.set",
	},
	"the browser carries it out": {
		"web.set_cookies", "web.clear_cookies", "web.eval", "cdp.call", "web.on_dialog", "web.route", "web.unroute",
		"web.navigate", "web.back", "web.forward", "web.reload", "web.set_clock", "web.advance_clock",
	},
	"it returns the file that it waited for, or fails":                                   {"web.download"},
	"a model chooses the input, which is then sent as the actions in the matrix send it": {"agent.run", "vision.click"},
	"it does not touch the user interface": {
		"files.put", "files.get", "files.write", "files.remove", "shell.run", "shell.start", "process.close",
		"http.post", "http.put", "http.patch", "http.delete",
	},
}

func controlCellsOf(surface apptest.Toolkit) []controlCell {
	return slices.DeleteFunc(slices.Clone(controlCells), func(cell controlCell) bool {
		return cell.surfaces != nil && !slices.Contains(cell.surfaces, surface)
	})
}

// checkControls runs each cell as a step of one scenario, and judges it by the record and by what the control logged.
func checkControls(t *testing.T, surface apptest.Toolkit, behaviour controlBehaviour, cells []controlCell) {
	w := newWorld(t)
	source := "def centre(name):\n    box = read(name).rect\n    return box.x + box.w // 2, box.y + box.h // 2\n"
	if surface == webPage {
		w.Pages(map[string]string{"shop": readText(t, "testdata/controls.html")})
		source += fmt.Sprintf("browse(\"$URL/shop#%s\")\n", behaviour)
	} else {
		source += fmt.Sprintf("launch(%s)\n", starlarkList(w.nameShop(surface, "--controls", string(behaviour))))
	}
	verdict := report.Pass
	for i, cell := range cells {
		if behaviour != liveControl {
			cell.code = strings.TrimSuffix(cell.code, ")") + ", timeout = 2)"
			if !cell.warns {
				verdict = report.AppFailed
			}
		}
		source += fmt.Sprintf("def cell%d():\n    %s\nstep(%q, cell%[1]d, keep_going = True)\n", i, cell.code, cell.control)
	}
	w.Env["KASM_RUNTIME_TIMING_WAIT"] = contractTimeout.String()
	r := w.Run(verdict, source)
	if len(r.Groups) != len(cells) {
		t.Fatalf("the run stopped after %d of %d steps: %s", len(r.Groups), len(cells), r.Why())
	}
	for i, cell := range cells {
		t.Run(cell.control, func(t *testing.T) { checkControlCell(t, r, r.Groups[i], behaviour, cell, w.Events()) })
	}
}

func checkControlCell(t *testing.T, r *result, step report.Group, behaviour controlBehaviour, cell controlCell, events []string) {
	events = slices.DeleteFunc(events, func(event string) bool { return !strings.HasPrefix(event, cell.control+"=") })
	if len(events) == 0 {
		t.Fatalf("the control received nothing: %s", step.Reason)
	}
	warnings := slices.DeleteFunc(slices.Clone(r.Warnings), func(w report.Warning) bool {
		return w.Row == 0 || r.Steps[w.Row-1].Group != step.Name
	})
	switch {
	case behaviour == liveControl:
		same(t, "the control's last line", events[len(events)-1], cell.control+"="+cell.value)
		same(t, "why the step failed", step.Reason, "")
		same(t, "warnings", fmt.Sprint(warnings), "[]")
		for _, row := range r.Steps {
			if row.Group == step.Name {
				lacks(t, row.Result, "not read back")
			}
		}
	case cell.warns && step.Outcome == report.Passed:
		has(t, fmt.Sprint(warnings), string(report.NotReadBack))
	case cell.value == "used":
		has(t, step.Reason, "acted once, and its expect=")
	default:
		has(t, step.Reason, "did not take")
	}
}

// This test runs every live control, and each defective one on one surface. TestMatrixOfControls, behind the soak tag, runs them all.
func TestActionsTellLiveControlsFromDefectiveOnes(t *testing.T) {
	t.Parallel()
	for i, surface := range controlSurfaces {
		cells := controlCellsOf(surface)
		t.Run(string(surface)+"/live", func(t *testing.T) {
			t.Parallel()
			checkControls(t, surface, liveControl, cells)
		})
		var share []controlCell
		for j := i; j < len(cells); j += len(controlSurfaces) {
			share = append(share, cells[j])
		}
		behaviour := []controlBehaviour{deadControl, wrongControl}[i%2]
		t.Run(string(surface)+"/"+string(behaviour), func(t *testing.T) {
			t.Parallel()
			checkControls(t, surface, behaviour, share)
		})
	}
}

func TestEveryActionIsInTheMatrixOfControlsOrHasAReason(t *testing.T) {
	var excused []string
	for _, names := range actionsWithoutAControl {
		excused = append(excused, names...)
	}
	for _, builtin := range starlib.Library().Builtins {
		if builtin.Effect != decl.Acts {
			continue
		}
		inMatrix := slices.ContainsFunc(controlCells, func(cell controlCell) bool {
			return strings.Contains("; "+cell.code, "; "+builtin.Name+"(")
		})
		if inMatrix == slices.Contains(excused, builtin.Name) {
			t.Errorf("%s must be in one of controlCells and actionsWithoutAControl", builtin.Name)
		}
		excused = slices.DeleteFunc(excused, func(name string) bool { return name == builtin.Name })
	}
	same(t, "names that are no actions", fmt.Sprint(excused), "[]")
}
