package main

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestWorkflowsUseActionsThatRunOnNode24(t *testing.T) {
	oldest := map[string]int{"checkout": 5, "upload-artifact": 6, "download-artifact": 7, "cache": 5}
	for _, path := range []string{"starter/" + workflowFile, "../../examples/ci/github-actions.yml"} {
		text, err := os.ReadFile(path)
		uses := regexp.MustCompile(`uses: actions/([\w-]+)\S*@v(\d+)`).FindAllStringSubmatch(string(text), -1)
		if err != nil || len(uses) != strings.Count(string(text), "uses:") {
			t.Fatalf("%s: read %q (%v)", path, uses, err)
		}
		for _, use := range uses {
			if version, _ := strconv.Atoi(use[2]); oldest[use[1]] == 0 || version < oldest[use[1]] {
				t.Errorf("%s %s", path, use[0])
			}
		}
	}
}

func TestTheWorkflowSuitsTheProjectAndTheBinary(t *testing.T) {
	workflow, _ := starter.ReadFile("starter/" + workflowFile)
	adapted := string(adaptWorkflow(workflow, "qa: gui", "arm64"))
	if !strings.Contains(adapted, `PROJECT_DIR: "qa: gui"`) || !strings.Contains(adapted, "runs-on: ubuntu-24.04-arm\n") {
		t.Errorf("got\n%s", adapted)
	}
}
