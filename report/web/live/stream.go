package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"time"

	"kasmstar/report"
)

// tick is how often a watching page is brought up to date. It also gathers a burst of rows into one event.
const tick = 50 * time.Millisecond

const readAtOnce = 256 << 10

// watcher is one open page. It gets server-sent events: "scenarios" when their
// list changes, "trace" with new lines of the one that it follows, "report" when
// that has ended, and "over" when the run has.
type watcher struct {
	out      io.Writer
	followed *scenario
	offset   int64
	// unfinished is the start of a line whose end has not been read.
	unfinished []byte
	lastList   []byte
}

func (h *Hub) stream(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.URL.Query().Get("scenario")) // with none, it gets only the list
	page := &watcher{out: w, followed: h.find(id)}
	w.Header().Set("Content-Type", "text/event-stream")
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		over := h.over.Err() != nil
		page.sendTrace()
		page.sendList(h.list())
		if over {
			page.send("over", []byte("{}"))
		}
		if http.NewResponseController(w).Flush() != nil || over {
			return
		}
		select {
		case <-ticker.C:
		case <-h.over.Done():
		case <-r.Context().Done():
			return
		}
	}
}

func (h *Hub) list() []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := struct {
		Scenarios []status `json:"scenarios"`
		StopAll   bool     `json:"stop_all"`
	}{[]status{}, h.stopAll != nil}
	for _, s := range h.scenarios {
		list.Scenarios = append(list.Scenarios, s.status)
	}
	encoded, _ := json.Marshal(list) // it holds nothing that cannot be encoded
	return encoded
}

func (w *watcher) send(event string, lines []byte) {
	fmt.Fprintf(w.out, "event: %s\ndata: %s\n\n", event, bytes.ReplaceAll(lines, []byte("\n"), []byte("\ndata: ")))
}

func (w *watcher) sendList(list []byte) {
	if !bytes.Equal(list, w.lastList) {
		w.lastList = list
		w.send("scenarios", list)
	}
}

func (w *watcher) sendTrace() {
	for w.followed != nil {
		fresh, _ := io.ReadAll(io.NewSectionReader(w.followed.trace, w.offset, readAtOnce)) // a closed trace has no more
		if len(fresh) == 0 {
			return
		}
		w.offset += int64(len(fresh))
		w.unfinished = append(w.unfinished, fresh...)
		end := bytes.LastIndexByte(w.unfinished, '\n')
		if end < 0 {
			continue
		}
		lines := w.unfinished[:end]
		w.unfinished = w.unfinished[end+1:]
		w.send("trace", lines)
		if last, _ := report.ParseEntry(lines[bytes.LastIndexByte(lines, '\n')+1:]); last.Type == "ended" {
			w.sendReport()
			w.followed = nil
		}
	}
}

func (w *watcher) sendReport() {
	r, err := report.Fold(io.NewSectionReader(w.followed.trace, 0, math.MaxInt64))
	if err != nil {
		return // the page keeps what it made of the trace
	}
	if encoded, err := json.Marshal(r); err == nil {
		w.send("report", encoded)
	}
}
