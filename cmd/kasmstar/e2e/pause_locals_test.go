package e2e

import (
	"strings"
	"testing"

	"kasmstar/report"
)

func TestAPauseSeesTheVariablesOfTheFailedFunction(t *testing.T) {
	t.Parallel()
	const library = `
		RATE = 3
		def pay(amount, *rest, tip = 1, **more):
		    total = amount * RATE + tip
		    expect_equal(total, 0)
	`
	cases := []struct {
		name, script, entry, want string
		verdict                   report.Verdict
	}{
		{"a test's own, over the globals", `
			name, kept = "global", "kept"
			def test_it():
			    "A docstring."
			    name = "local"
			    for i, (a, b) in enumerate([(1, 2), (3, 4)]):
			        squares = [n * n for n in range(a)]
			        expect(i == 0)
			    later = 1
		`, "name, kept, i, b, squares", `("local", "kept", 1, 4, [0, 1, 4])`, report.AppFailed},
		{"the innermost function, in a library", `
			load("lib/shop.star", "pay")
			def outer(amount):
			    pay(amount + 1, "x", note = "y")
			outer(1)
		`, "amount, rest, tip, more, total, RATE, outer", `(2, ("x",), 1, {"note": "y"}, 7, 3, <function outer>)`, report.AppFailed},
		{"an error of the language", `
			def price(item):
			    prices = {"tea": 2}
			    return prices[item]
			price("tea")
			price("milk")
		`, "item, prices", `("milk", {"tea": 2})`, report.TestError},
		{"a lambda in a step, and the function around it", `
			def order(count):
			    limit = 4
			    step("check", lambda: expect_equal(count, 0))
			order(9)
		`, "count, limit", "(9, 4)", report.AppFailed},
		{"a variable that a lambda has captured", `
			def wait(count):
			    count += 1
			    eventually(lambda: count == 0, timeout = 0)
			wait(4)
		`, "[count + 1]", "[6]", report.AppFailed},
		{"the caller, when the arguments are wrong", `
			def inner(who):
			    return who
			def outer(who, calls):
			    for args in calls:
			        inner(*args)
			outer("outer", [["inner"], []])
		`, "who, args", `("outer", [])`, report.TestError},
		{"the caller of a recipe", `
			load("@std/dialogs.star", "save_as")
			def save(path):
			    save_as(path + ".txt")
			save("mine")
		`, "[path]", `["mine"]`, report.TestError},
		{"none of a function that has returned", `
			name = "global"
			def greet(name):
			    return name
			greet("local")
			expect(name == "")
		`, "[name]", `["global"]`, report.AppFailed},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Write("lib/shop.star", library)
			w.Write("case.star", c.script)
			cmd := w.Command(w.Binary, "run", "case.star", "--out", w.Out, "--pause-on-failure")
			cmd.Stdin = strings.NewReader(c.entry + "\n")
			has(t, w.Spawn(cmd).Finish(c.verdict).Console, "Paused", "\n"+c.want+"\n")
		})
	}
}
