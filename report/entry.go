package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// maxLineBytes limits a line of a trace, because an imported trace is untrusted input.
const maxLineBytes = 64 << 20

// Entry is a line of a trace.
type Entry struct {
	Type Word `json:"type"`
	// AtMS is the time since the run began.
	AtMS int64 `json:"at_ms"`
	// Event is nil for a type that this version does not know.
	Event Event `json:"data"`
}

type decoder func(line []byte) (Entry, error)

var decoders = sync.OnceValue(func() map[Word]decoder {
	all := map[Word]decoder{}
	for _, add := range []func(map[Word]decoder){
		addDecoder[Started], addDecoder[Outline], addDecoder[Subject], addDecoder[RowStarted], addDecoder[Row],
		addDecoder[GroupStarted], addDecoder[Group], addDecoder[Recovered], addDecoder[Check], addDecoder[Bug],
		addDecoder[Concern], addDecoder[Note], addDecoder[SecretNamed], addDecoder[Transfer], addDecoder[ATSPIAction],
		addDecoder[Screenshot], addDecoder[Log], addDecoder[Video], addDecoder[Connection], addDecoder[Probes],
		addDecoder[Launch], addDecoder[ATSPI], addDecoder[CDP], addDecoder[Visual], addDecoder[Timings],
		addDecoder[Vision], addDecoder[ModelCalled], addDecoder[ModelGivenUp], addDecoder[Grounding], addDecoder[GroundingAudit],
		addDecoder[Agentic], addDecoder[Message], addDecoder[Plan], addDecoder[Escalation], addDecoder[Inbox],
		addDecoder[Attempt], addDecoder[RowNoted], addDecoder[Warning], addDecoder[FileWritten], addDecoder[Ended],
		addDecoder[Service], addDecoder[Snapshot], addDecoder[Frame], addDecoder[RowPictured],
	} {
		add(all)
	}
	return all
})

func addDecoder[E Event](all map[Word]decoder) {
	var zero E
	all[zero.eventType()] = func(line []byte) (Entry, error) {
		var entry struct {
			AtMS int64 `json:"at_ms"`
			Data E     `json:"data"`
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			return Entry{}, err
		}
		return Entry{Type: zero.eventType(), AtMS: entry.AtMS, Event: entry.Data}, nil
	}
}

// ParseEntry reads one line of a trace.
func ParseEntry(line []byte) (Entry, error) {
	// Trace writes the type first, so its lines need to be decoded only once.
	if rest, ok := bytes.CutPrefix(line, []byte(`{"type":"`)); ok {
		name, _, _ := bytes.Cut(rest, []byte(`"`))
		if decode, known := decoders()[Word(name)]; known {
			return decode(line)
		}
	}
	var head struct {
		Type Word  `json:"type"`
		AtMS int64 `json:"at_ms"`
	}
	if err := json.Unmarshal(line, &head); err != nil {
		return Entry{}, err
	}
	if decode, known := decoders()[head.Type]; known {
		return decode(line)
	}
	return Entry{Type: head.Type, AtMS: head.AtMS}, nil
}

// ReadTrace calls each for every entry of a trace, in order. It ignores a malformed last line, which a killed
// writer can leave. Any other malformed line is an error.
func ReadTrace(r io.Reader, each func(Entry)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLineBytes)
	var parseErr error
	for n := 1; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if parseErr != nil {
			return parseErr
		}
		entry, err := ParseEntry(lines.Bytes())
		if err != nil {
			parseErr = fmt.Errorf("line %d of the trace is damaged: %w", n, err)
			continue
		}
		each(entry)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line of the trace is longer than %d MiB", maxLineBytes>>20)
	}
	return lines.Err()
}
