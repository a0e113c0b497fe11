package config

// TestRail says where the Runs view and kasmstar runs export send results.
type TestRail struct {
	URL    string `json:"url" form:"url" doc:"The URL of your TestRail instance."`
	User   string `json:"user" doc:"The e-mail address of the TestRail user."`
	APIKey string `json:"api_key" secret:"true" doc:"The API key of the TestRail user."`
	RunID  int    `json:"run_id" min:"0" doc:"The TestRail run that receives the results, unless an export names another."`
}
