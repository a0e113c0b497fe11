package modeltest

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// Llama says how to run llama.cpp's server. Its answers are noise, while its
// statuses, errors, grammars and token counts are real. A byte is one token.
type Llama struct {
	ContextTokens int
	// TextOnly leaves out the projector, so that the model accepts no images.
	TextOnly bool
}

// ForceToolCall returns an extra body that makes the random model answer tool_choice "required" with one call, whose
// strings are empty. It biases the model towards the first letters of the given tool and parameter.
func ForceToolCall(tool, parameter string) string {
	return fmt.Sprintf(`{"parallel_tool_calls": false, "logit_bias": {"%d": 60, "%d": 100, "%d": 5, "%d": 4, "%d": 3, "%d": 2}}`,
		tokenOpenCall, tokenEndOfTurn, '"', '}', tool[0], parameter[0])
}

// Serve starts $LLAMA_SERVER, else llama-server, for as long as the test lasts,
// and returns its endpoint.
func (l Llama) Serve(t testing.TB) string {
	t.Helper()
	write := func(name string, content []byte) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	port := freePort(t)
	arguments := []string{
		"--model", write("model.gguf", languageModel()), "--ctx-size", strconv.Itoa(l.ContextTokens),
		"--parallel", "1", "--threads", "1", "--host", "127.0.0.1", "--port", port,
	}
	if !l.TextOnly {
		arguments = append(arguments, "--mmproj", write("projector.gguf", projector()))
	}
	server := exec.Command(cmp.Or(os.Getenv("LLAMA_SERVER"), "llama-server"), arguments...)
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	if err := server.Start(); err != nil {
		t.Fatalf("%v: install llama.cpp, or name its server in LLAMA_SERVER", err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-ended
	})
	address := "http://127.0.0.1:" + port
	for limit := time.After(time.Minute); !healthy(address); {
		select {
		case <-ended:
			t.Fatalf("llama-server ended:\n%s", log.String())
		case <-limit:
			t.Fatal("llama-server did not come up")
		case <-time.After(50 * time.Millisecond):
		}
	}
	return address + "/v1"
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func healthy(address string) bool {
	response, err := http.Get(address + "/health")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
