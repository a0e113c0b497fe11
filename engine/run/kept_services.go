package run

import (
	"context"
	"reflect"
	"slices"

	"kasmstar/engine/config"
	"kasmstar/engine/run/service"
	"kasmstar/report/redact"
)

// KeptServices holds services between runs that follow each other. Its zero value is ready to use. Close it after the last.
type KeptServices struct {
	group service.Group
	// logSecrets holds the earlier runs' secrets, which the services' output still has.
	logSecrets *redact.Redactor
}

// Close ends the services.
func (k *KeptServices) Close() {
	k.group.Stop(context.Background())
	k.group = nil
}

// takeKeptServices makes the kept services this run's, and reports whether it did. It ends them instead if one is down
// or their settings have changed.
func (r *Runner) takeKeptServices() bool {
	k := r.options.KeptServices
	if k == nil || k.group == nil {
		return false
	}
	isUsable := func(s *service.Service, wanted config.Service) bool {
		wanted.Source = s.Source // lines move when other settings change
		return reflect.DeepEqual(s.Service, wanted) && s.Check(true).Problem == ""
	}
	if !slices.EqualFunc(k.group, r.options.Settings.Config.Services, isUsable) {
		k.Close()
		return false
	}
	r.shared.services, r.shared.logSecrets, k.group = k.group, k.logSecrets, nil
	r.settings().addOwnSecrets(r.shared.logSecrets)
	return true
}

// keepServices leaves the run's services up for the next run, if there may be one, and reports whether it did.
func (r *Runner) keepServices() bool {
	k := r.options.KeptServices
	if k == nil || r.shared.services == nil || r.shared.startErr != nil || r.stopReason() != nil {
		return false
	}
	k.group, k.logSecrets = r.shared.services, r.shared.logSecrets
	return true
}
