package e2e

import (
	"slices"
	"strings"
	"testing"

	"kasmstar/report"
)

// gridsPage is grids.py as a page.
const gridsPage = `<table aria-label="Stock list"><tr><th>Fruit<th>Stock<th>Code</table><ul role=tree aria-label=Files></ul><script>
	const table = document.querySelector("table"), rows = 400;
	for (let i = 1; i <= rows; i++) {
		const row = table.insertRow();
		["fruit " + i, i * 10, "c" + i].forEach((text, column) => {
			const cell = Object.assign(row.insertCell(), {textContent: text});
			if (column < 2) cell.ondblclick = () => {
				const input = Object.assign(document.createElement("input"), {value: cell.textContent});
				input.onkeydown = (event) => {
					if (event.key !== "Enter") return;
					log(["edit", i, column, input.value].join(" "));
					cell.textContent = input.value;
				};
				cell.replaceChildren(input);
				input.focus();
			};
		});
	}
	function add(list, nodes, path) {
		for (const [name, children] of Object.entries(nodes)) {
			const item = Object.assign(document.createElement("li"), {role: "treeitem", tabIndex: -1, textContent: name});
			list.append(item);
			item.onfocus = () => log("select " + path + "/" + name);
			if (Object.keys(children).length === 0) continue;
			const group = Object.assign(document.createElement("ul"), {role: "group", hidden: true});
			item.append(group);
			item.ariaExpanded = false;
			item.onkeydown = (event) => { if (event.key === "ArrowRight") [item.ariaExpanded, group.hidden] = [true, false]; };
			add(group, children, path + "/" + name);
		}
	}
	const many = Object.fromEntries(Array.from({length: rows}, (_, i) => ["file " + i, {}]));
	add(document.querySelector("ul"), {src: {docs: {notes: {}}, notes: {}}, many, docs: {src: {docs: {}, main: {}}, notes: {}}}, "");
</script>`

const cellSteps = `
load("@std/tables.star", "edit_cell", "expand")

table, tree = by.name("Stock list"), by.name("Files")
expect(table.cell(2, 1), text = "20")
expect(table.cell(0, "Code"), text = "Code")
expect(table.cell(re.compile("^c3$"), "Fruit"), text = "fruit 3")
expect(table.cell(390, "Code"), text = "c390")
expect(table.cell(401, 0), absent = True)
expect(table.cell(1, "Price"), absent = True)
edit_cell(table, "fruit 380", "Stock", 7)
edit_cell(table, "fruit 2", 0, "Açaí")
edit_cell(table, 2, "Stock", "")

expand(tree, "src", "docs", "notes")
click(tree.cell(["src", "docs", "notes"]))
expand(tree, "many")
expand(tree, "docs", "src")
click(tree.cell(["docs", "src", "docs"]))
click(tree.cell(["src", "notes"]))
expect(tree.cell(["src", "main"]), absent = True)
edit_cell(table, 2, "Code", "x", timeout = 1)
`

// checkCells runs cellSteps on grids.py, or on a program like it. open is the statement that starts it.
func checkCells(t *testing.T, open string) {
	t.Helper()
	w := newWorld(t)
	w.Names["GRIDS"], w.Names["SWING"] = testdataPath("grids.py"), testdataPath("Grids.java")
	w.Pages(map[string]string{"grids": gridsPage})
	w.Env["KASM_RUNTIME_TIMING_WAIT"] = "2m" // GTK 4 scrolls through its rows, slowly on a busy machine
	r := w.Run(report.AppFailed, open+cellSteps)
	has(t, r.Why(), "case.star:22: edit_cell(", `it shows "c2", as it did before`)
	with := func(prefixes ...string) (lines []string) {
		for _, line := range w.Events() {
			if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) }) {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
		return slices.Compact(lines)
	}
	same(t, "edits", with("edit"), []string{"edit 380 1 7", "edit 2 0 Açaí", "edit 2 1"})
	same(t, "selections", with("select /src/", "select /docs/"), []string{
		"select /src/docs", "select /src/docs/notes", "select /docs/src", "select /docs/src/docs", "select /src/notes",
	})
}

func TestCellsAreFoundAndEditedAndTreesExpanded(t *testing.T) {
	t.Parallel()
	for _, surface := range []string{"gtk3", "gtk4", "qt5", "qt6", "page"} {
		t.Run(surface, func(t *testing.T) {
			t.Parallel()
			open := `launch(["/usr/bin/python3", "$GRIDS", "` + surface + `", "$LOG", "400"])`
			if surface == "page" {
				open = `browse("$URL/grids")`
			}
			checkCells(t, open)
		})
	}
}
