package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"

	"kasmstar/report"
)

// pollInterval is how often an open page is updated. It also batches a burst of rows into one event.
const pollInterval = 50 * time.Millisecond

// pingInterval is the longest silence on a stream. It lets the page notice a connection that was lost without being closed.
const pingInterval = 2 * time.Second

const maxReadBytes = 256 << 10

// eventStream sends server-sent events to one open page: "scenarios" when their list changes, "trace" with
// new lines of the followed scenario, "report" when that scenario ends, "over" when the run ends, and else "ping".
type eventStream struct {
	out      io.Writer
	followed *scenario
	offset   int64
	// partialLine is the start of a line whose end has not been read.
	partialLine []byte
	lastList    []byte
	lastSent    time.Time
}

func (h *Hub) serveEvents(w http.ResponseWriter, r *http.Request) {
	stream := &eventStream{out: w, followed: h.find(r.URL.Query().Get("scenario"))} // without one, the page gets only the list
	w.Header().Set("Content-Type", "text/event-stream")
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		over := h.ctx.Err() != nil
		stream.sendTrace()
		stream.sendList(h.list())
		if time.Since(stream.lastSent) >= pingInterval {
			stream.send("ping", []byte("{}"))
		}
		if over {
			stream.send("over", []byte("{}"))
		}
		if http.NewResponseController(w).Flush() != nil || over {
			return
		}
		select {
		case <-ticker.C:
		case <-h.ctx.Done():
		case <-r.Context().Done():
			return
		}
	}
}

func (h *Hub) list() []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := struct {
		Run       string   `json:"run"`
		Scenarios []status `json:"scenarios"`
		StopAll   bool     `json:"stop_all"`
	}{h.id, []status{}, h.stopAll != nil}
	for _, s := range h.scenarios {
		list.Scenarios = append(list.Scenarios, s.status)
	}
	encoded, _ := json.Marshal(list) // it holds nothing that cannot be encoded
	return encoded
}

func (w *eventStream) send(event string, lines []byte) {
	w.lastSent = time.Now()
	fmt.Fprintf(w.out, "event: %s\ndata: %s\n\n", event, bytes.ReplaceAll(lines, []byte("\n"), []byte("\ndata: ")))
}

func (w *eventStream) sendList(list []byte) {
	if !bytes.Equal(list, w.lastList) {
		w.lastList = list
		w.send("scenarios", list)
	}
}

func (w *eventStream) sendTrace() {
	for w.followed != nil {
		fresh, _ := io.ReadAll(io.NewSectionReader(w.followed.trace, w.offset, maxReadBytes)) // a closed trace has no more
		if len(fresh) == 0 {
			return
		}
		w.offset += int64(len(fresh))
		w.partialLine = append(w.partialLine, fresh...)
		end := bytes.LastIndexByte(w.partialLine, '\n')
		if end < 0 {
			continue
		}
		lines := w.partialLine[:end]
		w.partialLine = w.partialLine[end+1:]
		w.send("trace", lines)
		if last, _ := report.ParseEntry(lines[bytes.LastIndexByte(lines, '\n')+1:]); last.Type == "ended" {
			w.sendReport()
			w.followed = nil
		}
	}
}

func (w *eventStream) sendReport() {
	r, err := report.Fold(io.NewSectionReader(w.followed.trace, 0, math.MaxInt64))
	if err != nil {
		return // the page keeps the report that it built from the trace
	}
	if encoded, err := json.Marshal(r); err == nil {
		w.send("report", encoded)
	}
}
