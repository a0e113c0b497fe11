package config

import "time"

// Baseline says how screenshots are compared with known good images.
type Baseline struct {
	Dir            string  `json:"dir" form:"path" doc:"The folder of baseline images, named good-*, to compare with the screen after launch. KASM_RUNTIME_BASELINE also sets it."`
	Similar        int     `json:"similar" default:"10" min:"0" max:"64" doc:"The maximum perceptual hash distance at which the screen after launch is similar to its baseline. A greater distance is a concern."`
	Drifted        int     `json:"drifted" default:"20" min:"0" max:"64" doc:"The maximum hash distance that is reported as drifted. A greater distance is reported as very-different."`
	ImageThreshold float64 `json:"image_threshold" default:"0.9" min:"0.1" max:"1" doc:"The minimum score for a by.image match. threshold= overrides it."`
	Tolerance      float64 `json:"tolerance" default:"0.08" min:"0" max:"0.99" doc:"The maximum difference that looks_like allows. tolerance= overrides it."`
}

// Model says which model to ask and how.
type Model struct {
	Name             string        `json:"name" doc:"The name of the model on the server."`
	Endpoint         string        `json:"endpoint" form:"url" doc:"The base URL of an OpenAI-compatible server, ending in /v1."`
	APIKey           string        `json:"api_key" secret:"true" doc:"The API key for the server."`
	AnswerConvention string        `json:"answer_convention" default:"normalized" oneof:"normalized pixel qwen2-vl qwen2.5-vl qwen3-vl ui-tars-1.0 ui-tars-1.5 holo1 holo1.5 holo2 holo3 gemini claude openai molmo molmo2" doc:"How to read the coordinates in the model's answers: from 0 to 1000 (normalized), in pixels (pixel), or with the preset for a model family."`
	Zoom             bool          `json:"zoom" doc:"After the model locates something, ask again with an enlarged crop of that area."`
	ReadLaunch       bool          `json:"read_launch" default:"true" doc:"Ask the model to describe the screen after the first launch."`
	Schema           bool          `json:"schema" default:"true" doc:"Ask the server to make the answers follow a JSON schema."`
	ExtraBody        string        `json:"extra_body" doc:"Extra fields for every request, as a JSON object in quotes."`
	Timeout          time.Duration `json:"timeout" default:"60s" min:"1ms" doc:"The timeout of one request."`
	Retries          int           `json:"retries" default:"2" min:"0" max:"10" doc:"The number of times that a request is retried after a temporary error."`
}

// Sampling is sent with every request to the model.
type Sampling struct {
	Temperature     float64  `json:"temperature" min:"0" max:"2" doc:"The sampling temperature."`
	TopP            *float64 `json:"top_p" min:"0" max:"1" doc:"The top-p (nucleus sampling) value. By default the server chooses."`
	Seed            *int     `json:"seed" doc:"The random seed for sampling."`
	ReasoningEffort string   `json:"reasoning_effort" doc:"The reasoning effort of a reasoning model, such as none or low. By default the server chooses."`
}

// MaxTokens limits the model's answers.
type MaxTokens struct {
	Vision int `json:"vision" default:"512" min:"1" doc:"The token limit for an answer about the screen, including reasoning. If an answer is cut off, kasmstar asks once more with eight times this limit, and keeps that limit for the scenario."`
	Agent  int `json:"agent" default:"2048" min:"1" doc:"The token limit for one turn of the agent, including reasoning."`
}
