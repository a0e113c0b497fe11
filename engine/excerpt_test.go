package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/script"
	"kasmstar/report"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

// suitePieces are ways to write tests. In each, $ is its number and ^ that of a helper.
var suitePieces = []string{
	"def test_a$():\n    print(helper^(), LOG)\n",
	"# a comment\n\ndef test_b$(n = $):\n    print('''two\n# lines''', n)\n    # another\n",
	"def test_c$(n = note($)): print(n, LOG)\n",
	"def test_d$():\n    print(len([\n        1,\n    ]))\ntest(test_d$, tags = 'x')\n",
	"def test_e$(case):\n    print(case)\ntest(test_e$, cases = range(2))\ndef test_calls$():\n    test_e$(7)\n",
	"test(print, 'f$', cases = ['é', (1, 2), # two\n    struct(a = by.name('日本')), '{}'.format($),])\n",
	"test(lambda c: print('é', c()), 'g$', cases = {'é': helper^, 'b': lambda: fail('b')})\n",
	"H$ = [\n    {'n': $},\n    {'n': helper^},\n]\ntest(lambda c: print(c), name = 'h$', cases = H$)\n",
	"I$ = [1, 2]\ntest(lambda c: print(c, I$), name = 'i$', cases = I$)\n",
	"J$ = [1, 2]\nJ$.append(3)\ntest(print, name = 'j$', cases = J$)\n",
	"K$ = [lambda: len(K$), lambda: 0]\ntest(lambda c: print(c()), name = 'k$', cases = K$)\n",
	"L$ = [note($), 2]\ntest(print, name = 'l$', cases = L$)\n",
	"M$ = [n * 2 for n in range(2)]\ntest(print, 'm$', cases = M$)\ntest(print, 'mm$', cases = M$)\n",
	"n$ = $; test(lambda: print(n$), 'n$'); test(print, 'nn$', cases = [4, 5])\n",
	"for name in ['o$', 'oo$']:\n    test(print, name, cases = [1, 2])\n",
	"def p$(): print('old')\ntest(p$)\ndef p$(): print('new')\ntest(p$, 'pp$')\n",
	"test(print, 'q$', cases = [8, 9])\ntest(print, 'q$', cases = dict(x = note($)))\n",
	"# kasmstar: ignore check-cannot-fail\ndef test_r$():\n    pass\ndef test_rr$():\n    pass\n",
	"test(print, 's$', skip = 'no', cases = [\n    1, # kasmstar: ignore skip-string\n    2,\n])\n",
	"testLike$ = lambda: print($)\ndef test_t$():\n    testLike$()\n",
	"def test_u$():\n    print(secret('UNSET_$'))\n",
}

func randomSuite(random *rand.Rand, pieces []string) string {
	text := "LOG = []\ndef note(n):\n    LOG.append(n)\n    return n\ndef helper0(): return 0\ndef helper1(): return helper0() + 1\n"
	for i, index := range random.Perm(2 * len(pieces)) {
		text += strings.NewReplacer("$", fmt.Sprint(i), "^", fmt.Sprint(random.IntN(2))).Replace(pieces[index%len(pieces)])
	}
	return strings.TrimSuffix(text, "\n")
}

func suiteOptions() engine.Options {
	library := starlib.Library()
	return engine.Options{Config: config.Default(), Library: library, Loader: script.NewLoader(".", stdlib.Files, library.Language())}
}

func discoverSuite(t *testing.T, text string) []engine.Scenario {
	t.Helper()
	if err := os.WriteFile("s.star", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	scenarios, err := engine.Discover(t.Context(), suiteOptions(), "s.star")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return scenarios
}

// runForEvents returns a scenario's events without their times, and the file as it was read.
func runForEvents(t *testing.T, options engine.Options, scenario engine.Scenario) (events []report.Event, file *script.File) {
	options.Emit = func(event report.Event) {
		switch e := event.(type) {
		case report.Row:
			e.AtMS, e.DurationMS = 0, 0
			events = append(events, e)
		case report.Warning, report.Ended, report.SecretNamed, report.Outline:
			events = append(events, e)
		}
	}
	engine.Run(t.Context(), options, scenario)
	return events, options.Loader.Read(scenario.File)
}

func TestATestDoesTheSameFromItsExcerptAsFromTheWholeSuite(t *testing.T) {
	t.Chdir(t.TempDir())
	// With the last two pieces, most excerpts are not valid by themselves or have a secret that they do not name.
	for seed, leftOut := range []int{0, 2, 2} {
		text := randomSuite(rand.New(rand.NewPCG(uint64(seed), 0)), suitePieces[:len(suitePieces)-leftOut])
		scenarios, whole := discoverSuite(t, text), suiteOptions()
		for _, scenario := range scenarios {
			got, file := runForEvents(t, suiteOptions(), scenario)
			if leftOut > 0 && !file.IsExcerpt() || file.Whole().Text != text {
				t.Errorf("%s did not run from an excerpt of its suite", scenario.Name)
			}
			scenario.Excerpt = nil
			if want, _ := runForEvents(t, whole, scenario); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s gave\n%+v\nand not\n%+v\nfrom:\n%s", scenario.Name, got, want, file.Text)
			}
		}
	}
}

func TestAnExcerptDoesNotGrowWithItsSuite(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ head, each, tail string }{
		{"", "def test_%d():\n    print('wanted', %[1]d)\n", ""},
		{"", "def check%d():\n    print('wanted', %[1]d)\ntest(check%[1]d, lock = 'a')\n", ""},
		{"test(lambda c: print(*c), 'one', cases = [", "('wanted', %d), ", "])"},
		{"CASES = {\n", "    'n%d': ('wanted', %[1]d),\n", "}\ntest(lambda c: print(*c), 'one', cases = CASES)"},
	} {
		text := c.head
		for i := range 100 {
			text += fmt.Sprintf(c.each, i)
		}
		scenario := discoverSuite(t, text+c.tail)[70]
		events, file := runForEvents(t, suiteOptions(), scenario)
		if strings.Count(file.Text, "wanted") != 1 || !strings.Contains(fmt.Sprint(events), "wanted 70") {
			t.Errorf("%s gave %v from:\n%s", scenario.Name, events, file.Text)
		}

		// A file that is saved during the run is read afresh.
		discoverSuite(t, "# new\n"+text+c.tail)
		events, file = runForEvents(t, suiteOptions(), scenario)
		if file.IsExcerpt() || !strings.Contains(fmt.Sprint(events), "wanted 70") {
			t.Errorf("after a change, %s gave %v", scenario.Name, events)
		}
	}
}
