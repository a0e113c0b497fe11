package live

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/report/folder"
	liveview "kasmstar/report/web/live"
)

// These limit what people may send to one scenario, because each message writes the whole inbox to the trace again.
const (
	maxMessages    = 200
	maxTextBytes   = 256 << 10
	maxUploadBytes = 100 << 20
)

var errInboxFull = fmt.Errorf("the inbox is full: it holds %d messages, %d KiB of text and %d MiB of files",
	maxMessages, maxTextBytes>>10, maxUploadBytes>>20)

// inbox records the messages between a run and the people at the live view.
type inbox struct {
	report.Inbox
	session *engine.Session
	// dir is the inbox's folder, relative to the output folder.
	dir                              string
	received, textBytes, uploadBytes int
}

// journalEntry is a line of messages.jsonl.
type journalEntry struct {
	At   time.Time   `json:"at"`
	Kind report.Word `json:"kind"` // message, ask, escalate, stop, stop-all or resume
	report.Message
}

// receive records a person's message and saves its files. row is the row that waits for the message, or 0.
func (b *inbox) receive(text string, uploads []liveview.Upload, row int) (report.Message, error) {
	message := report.Message{From: "person", Text: text, Row: row}
	size := 0
	for _, upload := range uploads {
		size += len(upload.Content)
	}
	if b.received == maxMessages || b.textBytes+len(text) > maxTextBytes || b.uploadBytes+size > maxUploadBytes {
		return message, errInboxFull
	}
	for _, upload := range uploads {
		attachment, err := b.saveUpload(upload)
		if err != nil {
			return message, err
		}
		b.Attachments, message.Attachments = append(b.Attachments, attachment), append(message.Attachments, attachment.File)
	}
	b.received, b.textBytes, b.uploadBytes = b.received+1, b.textBytes+len(text), b.uploadBytes+size
	b.addMessage("message", message)
	return message, nil
}

func (b *inbox) saveUpload(upload liveview.Upload) (report.Attachment, error) {
	redactor := b.session.Env().Redactor()
	var content bytes.Buffer
	if _, err := redactor.Copy(&content, bytes.NewReader(upload.Content)); err != nil {
		return report.Attachment{}, err
	}
	// The number distinguishes files with the same name.
	file := report.File(fmt.Sprintf("%s/attachments/%02d-%s", b.dir, len(b.Attachments)+1, folder.SafeName(redactor.Text(upload.Name))))
	sum := sha256.Sum256(content.Bytes())
	attachment := report.Attachment{
		Name: upload.Name, File: file, Bytes: int64(content.Len()), SHA256: report.Word(hex.EncodeToString(sum[:])),
	}
	return attachment, b.session.Record().WriteFile(file, content.Bytes())
}

func (b *inbox) addMessage(kind report.Word, message report.Message) {
	message.AtMS = b.session.Record().ElapsedMS()
	b.Messages = append(b.Messages, message)
	b.session.Record().Event(message)
	b.publish(journalEntry{time.Now().UTC(), kind, message})
}

func (b *inbox) addRequest(kind report.Word, question report.Message) {
	b.Requests = append(b.Requests, report.Request{Kind: kind, Question: question.Text, AtMS: b.session.Record().ElapsedMS()})
	b.addMessage(kind, question)
}

// completeRequest records the outcome of the latest request.
func (b *inbox) completeRequest(answer string, answered bool, waited time.Duration) {
	request := &b.Requests[len(b.Requests)-1]
	request.Answer, request.Answered, request.WaitedS = answer, answered, waited.Round(time.Millisecond).Seconds()
	b.publish()
}

// addAction records a button. row is the row that was waiting for a person, or 0.
func (b *inbox) addAction(verb liveview.Verb, row int) {
	action := report.Action{Action: report.Word(verb), AtMS: b.session.Record().ElapsedMS()}
	b.Actions = append(b.Actions, action)
	b.publish(journalEntry{time.Now().UTC(), action.Action, report.Message{From: "person", AtMS: action.AtMS, Row: row}})
}

// publish writes the current inbox to the trace, and appends entries to the journal.
func (b *inbox) publish(entries ...journalEntry) {
	answered := 0
	for _, request := range b.Requests {
		if request.Answered {
			answered++
		}
	}
	b.Summary = fmt.Sprintf("messages from people: %d, attachments: %d, requests answered: %d of %d",
		b.received, len(b.Attachments), answered, len(b.Requests))
	b.session.Record().Event(b.Inbox)
	if err := b.appendJournal(entries); err != nil {
		b.session.Record().Note("the inbox journal is incomplete: " + err.Error()) // the trace still has every message
	}
}

func (b *inbox) appendJournal(entries []journalEntry) error {
	dir := filepath.Join(b.session.Env().Out(), b.dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, "messages.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		entry.Message = report.Redact(entry.Message, b.session.Env().Redactor())
		err = errors.Join(err, json.NewEncoder(file).Encode(entry))
	}
	return errors.Join(err, file.Close())
}
