package config

// FunctionCalling says how tools are offered to the model.
type FunctionCalling struct {
	Mode       string `json:"mode" default:"native" oneof:"native text" doc:"How tools are sent to the model. With text, they are described in the prompt, for a server that has no tool calling."`
	ToolChoice string `json:"tool_choice" default:"auto" oneof:"auto required" doc:"With required, the server is told that the model must call a tool."`
	MaxSteps   int    `json:"max_steps" default:"30" min:"1" doc:"The maximum number of model turns for one goal, unless the call has max_steps=."`
}

// Context says what the agent is shown.
type Context struct {
	MaxTokens    int    `json:"max_tokens" default:"32000" min:"1000" doc:"The size of the model's context window, in tokens. kasmstar shortens the history so that the prompt and the answer fit."`
	Screenshots  bool   `json:"screenshots" default:"true" doc:"Send the agent a screenshot at each turn, as well as the list of elements."`
	KnowledgeDir string `json:"knowledge_dir" form:"path" doc:"A folder of text files that the agent may read."`
	MemoryFile   string `json:"memory_file" default:"memory.md" doc:"The file in knowledge_dir where the agent saves notes for later runs. Set it to none to save no notes."`
}

// Findings holds the settings for the bugs that a run reports.
type Findings struct {
	Screenshot bool `json:"screenshot" default:"true" doc:"Take a screenshot for each bug that is filed."`
}

// Tools says what the agent and MCP clients may call.
type Tools struct {
	Allow []string `json:"allow" doc:"The restricted tools that the agent and MCP clients may use, by tool or module name: shell, files, http, env, secret, launch."`
}
