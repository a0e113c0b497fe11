package config

// TestRail says where the Runs view and kasmstar runs export send results.
type TestRail struct {
	URL    string `json:"url" form:"url" doc:"The address of the TestRail instance."`
	User   string `json:"user" doc:"The user's e-mail address."`
	APIKey string `json:"api_key" secret:"true" doc:"That user's API key."`
	RunID  int    `json:"run_id" min:"0" doc:"The TestRail run that results are added to, unless an export names another."`
}
