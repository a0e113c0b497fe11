package report

import "encoding/json"

// Vision describes the configured model. It never holds the key.
type Vision struct {
	Model            string          `json:"model"`
	Endpoint         string          `json:"endpoint"`
	CaptureGeometry  Word            `json:"capture_geometry"`
	AnswerConvention Word            `json:"answer_convention"`
	GroundingScale   float64         `json:"grounding_scale"`
	FunctionCalling  json.RawMessage `json:"function_calling,omitempty"`
	Sampling         json.RawMessage `json:"sampling,omitempty"`
	MaxTokens        json.RawMessage `json:"max_tokens,omitempty"`
	ModelTransport   json.RawMessage `json:"model_transport,omitempty"`
}

// Grounding is one coordinate that the model was asked for.
type Grounding struct {
	// ID counts from 1. A later event with the same ID replaces the entry.
	ID          int    `json:"id"`
	Step        int    `json:"step"`
	Description string `json:"description"`
	Found       bool   `json:"found"`
	X           *int   `json:"x,omitempty"`
	Y           *int   `json:"y,omitempty"`
	Space       Word   `json:"space,omitempty"`
	Geometry    Word   `json:"geometry,omitempty"`
	Convention  Word   `json:"convention,omitempty"`
	Clicked     bool   `json:"clicked"`
	Verified    bool   `json:"verified"`
	Outcome     Word   `json:"outcome,omitempty"` // confirmed, contradicted or unavailable
	Note        string `json:"note,omitempty"`
}

// GroundingAudit measures a model against an app's own rectangles.
type GroundingAudit struct {
	Model           string        `json:"model"`
	Endpoint        string        `json:"endpoint"`
	Geometry        Word          `json:"geometry"`
	Convention      Word          `json:"convention"`
	Screen          Word          `json:"screen"`
	App             string        `json:"app"`
	Describe        Word          `json:"describe"`
	Samples         []AuditSample `json:"samples"`
	Attempted       int           `json:"attempted"`
	Found           int           `json:"found"`
	InBBox          int           `json:"in_bbox"`
	MedianPx        float64       `json:"median_px"`
	P90Px           float64       `json:"p90_px"`
	MedianMS        float64       `json:"median_ms"`
	MeanDX          float64       `json:"mean_dx"`
	MeanDY          float64       `json:"mean_dy"`
	StdevDX         float64       `json:"stdev_dx"`
	StdevDY         float64       `json:"stdev_dy"`
	InBBoxCorrected int           `json:"in_bbox_corrected"`
	Systematic      string        `json:"systematic"`
	Skipped         int           `json:"skipped"`
}

// AuditSample is one control of an audit.
type AuditSample struct {
	Element   string `json:"element"`
	Role      string `json:"role"`
	Described string `json:"described"`
	Box
	Found     bool    `json:"found"`
	PredX     int     `json:"pred_x"`
	PredY     int     `json:"pred_y"`
	InBBox    bool    `json:"in_bbox"`
	DistPx    float64 `json:"dist_px"`
	LatencyMS int64   `json:"latency_ms"`
	Note      string  `json:"note,omitempty"`
}

// Agentic describes the agent loop, summed over every time that it ran.
type Agentic struct {
	Enabled           bool         `json:"enabled"`
	Goal              string       `json:"goal,omitempty"`
	Iterations        int          `json:"iterations"`
	CrashRetries      int          `json:"crash_retries"`
	ResolutionRetries int          `json:"resolution_retries"`
	ToolErrors        int          `json:"tool_errors"`
	ContextRecoveries int          `json:"context_recoveries"`
	Degraded          bool         `json:"degraded"`
	ModelVerdict      Word         `json:"model_verdict"`
	ModelSummary      string       `json:"model_summary"`
	CompactEvents     []Compaction `json:"compact_events"`
	ToolSet           []Word       `json:"tool_set"`
	Policy            *Policy      `json:"policy,omitempty"`
	Usage             *Usage       `json:"usage,omitempty"` // summed by Builder
	Todo              []Todo       `json:"todo,omitempty"`
	Knowledge         []string     `json:"knowledge,omitempty"`
	Memory            string       `json:"memory,omitempty"`
}

// Compaction is one shortening of the agent's context.
type Compaction struct {
	StepIndex      int  `json:"step_index"`
	Phase          Word `json:"phase"`
	TokensBefore   int  `json:"tokens_before"`
	TokensAfter    int  `json:"tokens_after"`
	MessagesBefore int  `json:"messages_before"`
	MessagesAfter  int  `json:"messages_after"`
}

// Policy says which rules the agent was given.
type Policy struct {
	Source    Word   `json:"source"`
	SkillName string `json:"skill_name,omitempty"`
	Hash      Word   `json:"hash"`
}

// Usage counts the tokens that the model server reported.
type Usage struct {
	Calls            int `json:"calls"`
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	TotalTokens      int `json:"total_tokens"`
}

// Todo is an item of the agent's to-do list.
type Todo struct {
	Text string `json:"text"`
	Done bool   `json:"done"`
}

// Plan describes the latest plan().
type Plan struct {
	Steps      int    `json:"steps"`
	Completed  int    `json:"completed"`
	FailedStep int    `json:"failed_step,omitempty"`
	Reason     string `json:"reason,omitempty"`
}
