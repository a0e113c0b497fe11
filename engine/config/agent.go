package config

// FunctionCalling says how tools are offered to the model.
type FunctionCalling struct {
	Mode       string `json:"mode" default:"native" oneof:"native text" doc:"With text, the tools are described in the prompt, for a server that takes none."`
	ToolChoice string `json:"tool_choice" default:"auto" oneof:"auto required" doc:"Whether the server is told to force a tool call."`
	MaxSteps   int    `json:"max_steps" default:"30" min:"1" doc:"The most turns that the model gets for one goal, unless the call has max_steps=."`
}

// Context says what the agent is shown.
type Context struct {
	MaxTokens    int    `json:"max_tokens" default:"32000" min:"1000" doc:"The size of the model's context, which compaction keeps the prompt and the answer under."`
	Screenshots  bool   `json:"screenshots" default:"true" doc:"Show the agent the screen at each turn, besides the elements."`
	KnowledgeDir string `json:"knowledge_dir" form:"path" doc:"A folder of text files that the agent may read."`
	MemoryFile   string `json:"memory_file" default:"memory.md" doc:"The file in that folder in which the agent keeps notes for later runs. With the word none, it keeps no notes."`
}

// Findings holds the settings for the bugs that a run reports.
type Findings struct {
	Screenshot bool `json:"screenshot" default:"true" doc:"Take a screenshot for each bug."`
}

// Tools says what the agent and MCP clients may call.
type Tools struct {
	Allow []string `json:"allow" doc:"Guarded tools to offer, by name or by module: shell, files, http, env, secret, launch."`
}
