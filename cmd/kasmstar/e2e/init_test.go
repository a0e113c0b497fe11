package e2e

import (
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"
)

func TestInitCopiesTheBinaryForItsWorkflow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(t, os.Mkdir(w.Path(".git"), 0o755))
	_, output := w.CLI("init", "qa")
	has(t, output, "wrote qa/.github/kasmstar.gz", "move qa/.github/workflows/gui-tests.yml to "+w.Path(".github/workflows/gui-tests.yml"))
	has(t, w.Read("qa/.github/workflows/gui-tests.yml"), `PROJECT_DIR: "qa"`, "gunzip -c .github/kasmstar.gz")
	reader, err := gzip.NewReader(strings.NewReader(w.Read("qa/.github/kasmstar.gz")))
	must(t, err)
	copied, err := io.ReadAll(reader)
	must(t, err)
	same(t, "the copy equals the binary", string(copied) == readText(t, w.Binary), true)

	w.Write(".github/kasmstar.gz", "older")
	_, output = w.CLI("init")
	has(t, output, "kept  .github/kasmstar.gz")
	lacks(t, output, "move ")
}
