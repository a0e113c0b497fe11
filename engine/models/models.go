// Package models connects a session to its model. It builds the client from the
// settings, and records each call's duration and tokens in the trace.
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
	host   engine.Host
	screen image.Point
}

var modelState = engine.State[*Model]{Label: "the model"}

// Close implements io.Closer. A client holds nothing that needs closing.
func (*Model) Close() error { return nil }

// Configured reports whether the session has a model.
func Configured(host engine.Host) bool { return host.Env().Config().Model.Endpoint != "" }

// Of returns the session's model. If none is configured, it returns a scenario error
// which names the feature that needs one.
func Of(host engine.Host, feature string) (*Model, error) {
	if !Configured(host) {
		return nil, fault.New(fault.Scenario, "%s needs a model: set model.endpoint and model.name", feature)
	}
	return modelState.Open(host, func() (*Model, error) {
		client, err := model.New(sessionSettings(host))
		return &Model{Client: client, host: host}, err
	})
}

// Settings returns the client settings for the configured model.
func Settings(cfg *config.Config) model.Settings {
	return model.Settings{
		Name: cfg.Model.Name, Endpoint: cfg.Model.Endpoint, APIKey: cfg.Model.APIKey, Convention: cfg.Model.AnswerConvention,
		Zoom: cfg.Model.Zoom, Timeout: cfg.Model.Timeout, Retries: cfg.Model.Retries,
		Schema: cfg.Model.Schema, ExtraBody: cfg.Model.ExtraBody,
		Temperature: cfg.Sampling.Temperature, TopP: cfg.Sampling.TopP, Seed: cfg.Sampling.Seed,
		ReasoningEffort: cfg.Sampling.ReasoningEffort, AnswerTokens: cfg.MaxTokens.Vision,
	}
}

func sessionSettings(host engine.Host) model.Settings {
	settings := Settings(host.Env().Config())
	settings.Redact = host.Env().Redactor().Text
	settings.OnGiveUp = func(reason string) { host.Record().Event(report.ModelGivenUp{Reason: reason}) }
	settings.OnCall = func(took time.Duration, usage model.Usage) {
		call := report.ModelCalled{Seconds: took.Seconds()}
		if usage != (model.Usage{}) {
			call.Usage = &report.Usage{Calls: 1, PromptTokens: usage.Prompt, CompletionTokens: usage.Completion, TotalTokens: usage.Total}
		}
		host.Record().Event(call)
	}
	return settings
}

// NoteScreenSize records the size of a screenshot that is about to be sent to the model.
func (m *Model) NoteScreenSize(screen *image.RGBA) {
	if size := screen.Rect.Size(); size != m.screen {
		m.screen = size
		vision := Describe(*m.host.Env().Config())
		vision.CaptureGeometry = m.Geometry()
		vision.GroundingScale = float64(size.X) / float64(m.Convention().SentSize(size).X)
		m.host.Record().Event(*vision)
	}
}

// Geometry describes how the latest screenshot was sent to the model.
func (m *Model) Geometry() report.Word { return report.Word(m.Convention().Geometry(m.screen)) }

// Describe returns the report's description of the configured model, or nil if there is none.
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
