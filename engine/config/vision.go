package config

import "time"

// Baseline says how screenshots are compared with known good images.
type Baseline struct {
	Dir            string  `json:"dir" form:"path" doc:"The folder of good-* images. KASM_RUNTIME_BASELINE sets it too."`
	Similar        int     `json:"similar" default:"10" min:"0" max:"64" doc:"The greatest hash distance at which the screen after launch is similar. Beyond it is a concern."`
	Drifted        int     `json:"drifted" default:"20" min:"0" max:"64" doc:"The greatest hash distance that is called drifted, and not very-different."`
	ImageThreshold float64 `json:"image_threshold" default:"0.9" min:"0.1" max:"1" doc:"The least score of a by.image match, unless it has threshold=."`
	Tolerance      float64 `json:"tolerance" default:"0.08" min:"0" max:"0.99" doc:"The greatest difference that looks_like allows, unless it has tolerance=."`
}

// Model says which model to ask and how.
type Model struct {
	Name             string        `json:"name" doc:"The model's name on the server."`
	Endpoint         string        `json:"endpoint" form:"url" doc:"The base URL of an OpenAI-compatible server, ending in /v1."`
	APIKey           string        `json:"api_key" secret:"true" doc:"The server's key."`
	AnswerConvention string        `json:"answer_convention" default:"normalized" oneof:"normalized pixel qwen2-vl qwen2.5-vl qwen3-vl ui-tars-1.0 ui-tars-1.5 holo1 holo1.5 holo2 holo3 gemini claude openai molmo molmo2" doc:"How coordinates are read: from 0 to 1000, in pixels, or by a family's preset."`
	Zoom             bool          `json:"zoom" doc:"Ask a second time on an enlarged crop."`
	ReadLaunch       bool          `json:"read_launch" default:"true" doc:"Have the model describe the screen after the first launch."`
	Schema           bool          `json:"schema" default:"true" doc:"Ask the server to hold answers to a JSON schema."`
	ExtraBody        string        `json:"extra_body" doc:"A JSON object, in quotes, whose fields are added to every request."`
	Timeout          time.Duration `json:"timeout" default:"60s" min:"1ms" doc:"How long one request may take."`
	Retries          int           `json:"retries" default:"2" min:"0" max:"10" doc:"How often a request is repeated after a passing error."`
}

// Sampling is sent with every request to the model.
type Sampling struct {
	Temperature     float64  `json:"temperature" min:"0" max:"2" doc:"The sampling temperature."`
	TopP            *float64 `json:"top_p" min:"0" max:"1" doc:"The share of likely tokens to sample from. Unset, the server chooses."`
	Seed            *int     `json:"seed" doc:"The seed of the server's sampler."`
	ReasoningEffort string   `json:"reasoning_effort" doc:"How much a reasoning model thinks, such as none or low. Unset, the server chooses."`
}

// MaxTokens limits the model's answers.
type MaxTokens struct {
	Vision int `json:"vision" default:"512" min:"1" doc:"The longest answer about the screen, thinking included."`
	Agent  int `json:"agent" default:"2048" min:"1" doc:"The longest turn of the agent, thinking included."`
}
