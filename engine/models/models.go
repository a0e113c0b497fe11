// Package models joins a session to its model: the settings go in, and each
// call's time and tokens go on the record.
package models

import (
	"encoding/json"
	"image"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/model"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/report"
)

// Model is a session's model.
type Model struct {
	*model.Client
	session *engine.Session
	screen  image.Point
}

// Close implements io.Closer. A client holds nothing that needs closing.
func (*Model) Close() error { return nil }

// Configured reports whether the session has a model.
func Configured(s *engine.Session) bool { return s.Config().Model.Endpoint != "" }

// Of returns the session's model. Having none is a scenario error, which says
// that what needed it.
func Of(s *engine.Session, what string) (*Model, error) {
	if !Configured(s) {
		return nil, fault.New(fault.Scenario, "%s needs a model: set model.endpoint and model.name", what)
	}
	return engine.Shared(s, "the model", func() (*Model, error) {
		client, err := model.New(settingsOf(s))
		return &Model{Client: client, session: s}, err
	})
}

// Settings says how to ask the configured model.
func Settings(cfg *config.Config) model.Settings {
	return model.Settings{
		Name: cfg.Model.Name, Endpoint: cfg.Model.Endpoint, APIKey: cfg.Model.APIKey, Convention: cfg.Model.AnswerConvention,
		Zoom: cfg.Model.Zoom, Timeout: cfg.Model.Timeout, Retries: cfg.Model.Retries, Schema: cfg.Model.Schema, ExtraBody: cfg.Model.ExtraBody,
		Temperature: cfg.Sampling.Temperature, TopP: cfg.Sampling.TopP, Seed: cfg.Sampling.Seed, ReasoningEffort: cfg.Sampling.ReasoningEffort,
		AnswerTokens: cfg.MaxTokens.Vision,
	}
}

func settingsOf(s *engine.Session) model.Settings {
	settings := Settings(s.Config())
	settings.Redact = s.Options().Redactor.Text
	settings.GivenUp = func(reason string) { s.Record(report.ModelGivenUp{Reason: reason}) }
	settings.Called = func(took time.Duration, usage model.Usage) {
		call := report.ModelCalled{Seconds: took.Seconds()}
		if usage != (model.Usage{}) {
			call.Usage = &report.Usage{Calls: 1, PromptTokens: usage.Prompt, CompletionTokens: usage.Completion, TotalTokens: usage.Total}
		}
		s.Record(call)
	}
	return settings
}

// Shown notes the size of a screen that the model is about to see.
func (m *Model) Shown(screen *image.RGBA) {
	if size := screen.Rect.Size(); size != m.screen {
		m.screen = size
		vision := Describe(*m.session.Config())
		vision.CaptureGeometry = m.Geometry()
		vision.GroundingScale = float64(size.X) / float64(m.Convention().SentSize(size).X)
		m.session.Record(*vision)
	}
}

// Geometry says how the latest screen was sent.
func (m *Model) Geometry() report.Word { return report.Word(m.Convention().Geometry(m.screen)) }

// Describe returns what the record says of the configured model, or nil for none.
func Describe(cfg config.Config) *report.Vision {
	if cfg.Model.Endpoint == "" {
		return nil
	}
	transport, _ := json.Marshal(struct { // plain data, which always encodes
		TimeoutS float64 `json:"timeout_s"`
		Retries  int     `json:"retries"`
	}{cfg.Model.Timeout.Seconds(), cfg.Model.Retries})
	return &report.Vision{
		Model: cfg.Model.Name, Endpoint: config.PublicURL(cfg.Model.Endpoint), CaptureGeometry: "whole screen",
		AnswerConvention: report.Word(cfg.Model.AnswerConvention), GroundingScale: 1, ModelTransport: transport,
		FunctionCalling: cfg.BlockJSON("function_calling"), Sampling: cfg.BlockJSON("sampling"), MaxTokens: cfg.BlockJSON("max_tokens"),
	}
}
