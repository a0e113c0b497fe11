//go:build llama

package e2e

import (
	"testing"

	"kasmstar/backends/model/modeltest"
	"kasmstar/report"
)

// llamaWorld serves a model with random weights, so its tests check the protocol and not the model's answers.
func llamaWorld(t *testing.T, contextTokens int) *world {
	w := newWorld(t)
	w.Pages(map[string]string{"counter": counterPage})
	w.useModel(modeltest.Llama{ContextTokens: contextTokens}.Serve(t), "tiny")
	w.Env["KASM_RUNTIME_MODEL_READ_LAUNCH"], w.Env["KASM_RUNTIME_TIMING_WAIT"] = "false", "200ms"
	return w
}

func TestLlamaAnswersAboutAPage(t *testing.T) {
	r := llamaWorld(t, 2048).Run(report.Pass, `
		browse("$URL/counter")
		expect(vision.judge("there is a button") != None)
		vision.find("the button")
		expect_equal(vision.audit().attempted, 2)
	`)
	lacks(t, r.Report.Grounding[0].Note, "no position", "cut off")
	same(t, "calls", r.Agentic.Usage.Calls, 4)
}

func TestLlamaTakesEveryToolsSchema(t *testing.T) {
	w := llamaWorld(t, 65536)
	w.Env["KASM_RUNTIME_MAX_TOKENS_AGENT"], w.Env["KASM_RUNTIME_CONTEXT_MAX_TOKENS"] = "20", "65536"
	w.Env["KASM_RUNTIME_MODEL_TIMEOUT"] = "5m"
	r := w.Run(report.PassWithConcerns, "browse(\"$URL/counter\")\nagent.run(\"Count\", max_steps = 2)")
	has(t, r.Why(), "reached its limit of 2 turns")
	same(t, "answered calls", r.Agentic.Usage.Calls, 2)
}

func TestLlamaRunsTheLoopThroughAnOverflow(t *testing.T) {
	w := llamaWorld(t, 4608)
	w.Env["KASM_RUNTIME_FUNCTION_CALLING_TOOL_CHOICE"] = "required"
	w.Env["KASM_RUNTIME_MODEL_EXTRA_BODY"] = modeltest.ForceToolCall("todo", "add")
	w.Env["KASM_RUNTIME_MAX_TOKENS_AGENT"] = "200"
	r := w.Run(report.PassWithConcerns, "browse(\"$URL/counter\")\nagent.run(\"Count\", tools = [\"bug\"], max_steps = 20)")
	a := r.Agentic
	has(t, r.Why(), "reached its limit of 20 turns")
	if len(r.Rows("tool:")) < 15 || a.ContextRecoveries == 0 || a.Usage.Calls != 20 {
		t.Errorf("%d calls became rows, with the record %+v and %+v", len(r.Rows("tool:")), a, a.Usage)
	}
}
