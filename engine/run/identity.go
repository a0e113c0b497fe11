package run

import (
	"fmt"
	"slices"
	"strconv"

	"kasmstar/engine"
	"kasmstar/report/testid"
)

// identity holds what an item's run.test_id is made from, beside its variant.
type identity struct{ path, name string }

// identify gives each item its identity. The scenarios must still have the names that their files gave them.
func identify(items []*Item) {
	type place struct{ path, resolved string }
	places, owners, ambiguous := map[string]place{}, map[string]string{}, map[string]bool{}
	for _, item := range items {
		if _, known := places[item.Scenario.File]; !known {
			path, resolved := testid.Locate(item.Scenario.File, absolute("."))
			if owner, taken := owners[path]; taken && owner != resolved {
				ambiguous[path] = true
			}
			places[item.Scenario.File], owners[path] = place{path, resolved}, resolved
		}
	}
	for _, item := range items {
		at := places[item.Scenario.File]
		if ambiguous[at.path] { // the run holds several projects
			at.path = at.resolved
		}
		item.identity = identity{at.path, testid.NameIn(item.Scenario.File, item.Scenario.Name)}
	}
}

// setupIdentity returns the identity of a setup, or with a suffix of its teardown.
func setupIdentity(requester *Item, setup engine.Scenario, suffix string) identity {
	const marker = " (setup)"
	// Any file may be the first to ask for a setup that the whole run shares.
	if declaredIn, err := strconv.Unquote(setup.SharedAs); err == nil {
		path, _ := testid.Locate(declaredIn, absolute("."))
		return identity{path, setup.Test + suffix + marker}
	}
	test := requester
	for test.requester != nil {
		test = test.requester
	}
	id := identity{test.identity.path, testid.NameIn(test.Scenario.File, setup.Name+suffix)}
	sameName := func(s engine.Scenario) bool { return s.Name == setup.Name+suffix }
	if test.listing != nil && slices.ContainsFunc(test.listing.Scenarios, sameName) {
		id.name += marker
	}
	return id
}

// withoutRow returns the identity of a mutant, whose failure is no part of the test's history.
func (id identity) withoutRow(row int) identity {
	return identity{id.path, fmt.Sprintf("%s(without row %d)", id.name, row)}
}

func (i *Item) testID() string { return testid.New(i.identity.path, i.identity.name, i.Variant) }
