package run

import (
	"maps"
	"os"
	"slices"

	"kasmstar/engine"
	"kasmstar/engine/config"
)

// variantNamed returns one of the run's variants, or nil for "".
func (o *Options) variantNamed(name string) *config.Variant {
	if i := slices.IndexFunc(o.Variants, func(v config.Variant) bool { return v.Name == name }); i >= 0 {
		return &o.Variants[i]
	}
	return nil
}

// variantNames returns the names of the run's variants, or only "" if it has none.
func (o *Options) variantNames() []string {
	if len(o.Variants) == 0 {
		return []string{""}
	}
	var names []string
	for _, v := range o.Variants {
		names = append(names, v.Name)
	}
	return names
}

// settingsFor returns the settings of a variant, or those of the run for "".
func (r *Runner) settingsFor(variant string) *Settings {
	settings := r.settings()
	v := r.options.variantNamed(variant)
	if v == nil {
		return settings
	}
	params := map[string]string{}
	maps.Copy(params, v.Params)
	maps.Copy(params, settings.Params)
	settings.Variant, settings.Config, settings.Params, settings.Env = v.Name, v.Config, params, v.Env
	return settings
}

// addVariantSecrets gives the run's redactor the secrets that only a variant holds.
func (r *Runner) addVariantSecrets() {
	for _, v := range r.options.Variants {
		r.settingsFor(v.Name).addOwnSecrets(r.redactor)
	}
}

// Environ returns the variant's variables as NAME=VALUE.
func (s *Settings) Environ() []string {
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		environ = append(environ, name+"="+s.Env[name])
	}
	return environ
}

// applyEnv sets the variant's variables in a worker, from which its apps inherit them.
func (s *Settings) applyEnv() {
	for name, value := range s.Env {
		_ = os.Setenv(name, value) // the settings allow nothing that it refuses
	}
}

// withVariant returns the name under which a scenario runs in a variant.
func withVariant(name, variant string) string {
	if variant == "" {
		return name
	}
	return name + engine.VariantSeparator + variant
}
