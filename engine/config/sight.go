package config

import "time"

// Baseline says what the screen after launch is compared with.
type Baseline struct {
	Dir string `json:"dir" form:"path" doc:"The folder of good-* images. KASM_RUNTIME_BASELINE sets it too."`
}

// Model says which model to ask and how.
type Model struct {
	Name             string        `json:"name" doc:"The model's name on the server."`
	Endpoint         string        `json:"endpoint" form:"url" doc:"The base URL of an OpenAI-compatible server, ending in /v1."`
	APIKey           string        `json:"api_key" secret:"true" doc:"The server's key."`
	AnswerConvention string        `json:"answer_convention" default:"normalized" doc:"How coordinates are read: normalized (0-1000), pixel, or a family's preset."`
	Zoom             bool          `json:"zoom" doc:"Ask a second time on an enlarged crop."`
	Timeout          time.Duration `json:"timeout" default:"60s" min:"1ms" doc:"How long one request may take."`
	Retries          int           `json:"retries" default:"2" min:"0" doc:"How often a request is repeated after a passing error."`
}

// Sampling is sent with every request to the model.
type Sampling struct {
	Temperature float64 `json:"temperature" min:"0" max:"2" doc:"The sampling temperature."`
}

// MaxTokens limits the model's answers.
type MaxTokens struct {
	Vision int `json:"vision" default:"512" min:"1" doc:"The longest answer about the screen."`
	Agent  int `json:"agent" default:"2048" min:"1" doc:"The longest turn of the agent."`
}
