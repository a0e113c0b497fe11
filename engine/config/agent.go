package config

// FunctionCalling says how tools are offered to the model.
type FunctionCalling struct {
	ToolChoice string `json:"tool_choice" default:"auto" oneof:"auto required" doc:"Whether the server is told to force a tool call."`
}

// Context bounds what the agent is shown.
type Context struct {
	MaxTokens int `json:"max_tokens" default:"32000" min:"1000" doc:"The size of the model's context, which compaction keeps the prompt under."`
}

// Findings governs the bugs that a run files.
type Findings struct {
	Screenshot bool `json:"screenshot" default:"true" doc:"Take a screenshot for each bug."`
}

// Tools says what the agent and MCP clients may call.
type Tools struct {
	Allow []string `json:"allow" doc:"Guarded tools to offer, by name or by module: shell, files, http, env, secret, launch."`
}
