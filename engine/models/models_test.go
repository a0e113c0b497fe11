package models

import (
	"strings"
	"testing"

	"kasmstar/backends/model"
	"kasmstar/engine/config"
)

func TestConfigAcceptsEveryConvention(t *testing.T) {
	for _, convention := range model.Conventions() {
		flags := map[string]string{"model.answer_convention": convention.Name}
		if _, err := config.Load(config.Sources{Dir: t.TempDir(), Flags: flags}); err != nil {
			t.Error(err)
		}
	}
}

func TestDescribeOmitsCredentials(t *testing.T) {
	cfg := config.Default()
	if Describe(cfg) != nil {
		t.Error("a model is described where there is none")
	}
	cfg.Model.Endpoint = "https://me:hunter2@localhost/v1?key=hunter2"
	if endpoint := Describe(cfg).Endpoint; strings.Contains(endpoint, "hunter2") || !strings.Contains(endpoint, "localhost/v1") {
		t.Errorf("the endpoint is recorded as %s", endpoint)
	}
}
