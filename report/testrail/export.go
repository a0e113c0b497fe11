package testrail

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kasmstar/report"
	"kasmstar/report/store"
)

const (
	resultsPerRequest = 100
	// settleTime is how long TestRail is given to finish a request whose answer was lost.
	settleTime = 15 * time.Second
)

// export is one export in progress. TestRail cannot recognise a repeated request, so a result is noted in the store
// before it is sent, and is sent again only when TestRail has refused it or shows that it does not have it.
type export struct {
	client *Client
	store  *store.Store
	to     store.Destination
	// caseOf maps the TestRail run's tests to their cases.
	caseOf map[int]int
	states map[store.Delivery]store.DeliveryState
	// posted holds the results that this export has sent.
	posted map[store.Delivery]bool
}

// Export adds to a TestRail run those results of some runs that it does not have yet. The receipt accounts for
// every result, also after an error.
func (c *Client) Export(ctx context.Context, from *store.Store, entries []*store.Entry, run int) (Receipt, error) {
	var receipt Receipt
	if run < 1 {
		return receipt, errors.New("name the TestRail run to add to, by its number or with the setting testrail.run_id")
	}
	var results []result
	for _, e := range inSendingOrder(entries) {
		if len(e.Run.TestRail) == 0 || e.Standing == report.Skipped {
			receipt.LeftOut++
			continue
		}
		results = append(results, resultsOf(e)...)
	}
	if len(results) == 0 {
		return receipt, errors.New("nothing to send: these runs were skipped, or name no case with scenario(testrail=)")
	}
	lock, err := from.LockExports(ctx)
	if err != nil {
		return receipt, err
	}
	defer lock.Close()
	x := &export{client: c, store: from, to: store.Destination{URL: c.base, Run: run}, posted: map[store.Delivery]bool{}}
	if x.states, err = from.Deliveries(x.to); err != nil {
		return receipt, err
	}
	err = x.deliver(ctx, results, &receipt)
	return receipt, errors.Join(err, from.MarkSent(x.account(results, &receipt), run))
}

func (x *export) deliver(ctx context.Context, results []result, receipt *Receipt) (err error) {
	if x.caseOf, err = x.client.testsOf(ctx, x.to.Run); err != nil {
		return err
	}
	// One unknown case would fail a whole request.
	results, receipt.Unknown = splitByCase(results, x.caseOf)

	// Another store, or an earlier release, may have sent some.
	if err := x.readBack(ctx, results); isRefusal(err) {
		x.doubtEarlierExports(results)
	} else if err != nil {
		return err
	}
	doubted := x.where(results, inDoubt)
	unsettled := x.settle(ctx, doubted)
	if unsettled == nil {
		err = x.set(x.where(doubted, inDoubt), store.DeliveryState{})
	} else if !isRefusal(unsettled) {
		err = unsettled
	}
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(x.where(results, unsent), resultsPerRequest) {
		if err := x.deliverBatch(ctx, batch); err != nil {
			return err
		}
	}
	return unsettled
}

// doubtEarlierExports is for a TestRail that does not show its results. A release that kept no deliveries marked a
// run as sent once any of its results was.
func (x *export) doubtEarlierExports(results []result) {
	for _, r := range x.where(results, unsent) {
		if r.entry.TestRailRun == x.to.Run {
			x.states[r.delivery()] = store.DeliveryState{SentAt: r.entry.Run.Started}
		}
	}
}

// deliverBatch sends a batch, and after a failure whatever is certain not to have arrived.
func (x *export) deliverBatch(ctx context.Context, batch []result) error {
	for attempt := 1; ; attempt++ {
		if err := x.set(batch, store.DeliveryState{SentAt: time.Now()}); err != nil {
			return err
		}
		for _, r := range batch {
			x.posted[r.delivery()] = true
		}
		failure := x.client.addResults(ctx, x.to.Run, batch)
		if failure == nil {
			return x.set(batch, store.DeliveryState{Arrived: true})
		}
		if err := x.findOut(ctx, batch, failure); err != nil {
			return errors.Join(failure, err)
		}
		if batch = x.where(batch, notArrived); len(batch) == 0 {
			return nil
		}
		if len(x.where(batch, inDoubt)) > 0 {
			return failure // a request that is still running could store them yet
		}
		if err := x.client.pauseToRetry(ctx, failure, attempt); err != nil {
			return err
		}
	}
}

// findOut learns what became of a batch whose request failed. What it cannot learn stays in doubt.
func (x *export) findOut(ctx context.Context, batch []result, failure error) error {
	switch effectOf(failure) {
	case mayStillRun:
		return x.settle(ctx, batch)
	case hasEnded:
		if err := x.readBack(ctx, batch); err != nil && !isRefusal(failure) {
			return err
		}
	}
	return x.set(x.where(batch, notArrived), store.DeliveryState{})
}

// settle asks TestRail for some results until it has them all, or their requests have had settleTime.
func (x *export) settle(ctx context.Context, results []result) error {
	var left time.Duration
	for _, r := range results {
		left = max(left, min(settleTime-time.Since(x.states[r.delivery()].SentAt), settleTime))
	}
	if x.postedAny(results) {
		left = settleTime // from the failure, since a gateway gives up long after the request began
	}
	for pause := time.Second; len(results) > 0; pause *= 2 {
		if err := x.readBack(ctx, results); err != nil {
			return err
		}
		if results = x.where(results, notArrived); len(results) == 0 || left <= 0 {
			break
		}
		if err := x.client.sleep(ctx, min(pause, left)); err != nil {
			return err
		}
		left -= pause
	}
	return nil
}

func (x *export) postedAny(results []result) bool {
	return slices.ContainsFunc(results, func(r result) bool { return x.posted[r.delivery()] })
}

// readBack notes which of some results TestRail has.
func (x *export) readBack(ctx context.Context, results []result) error {
	if results = x.where(results, notArrived); len(results) == 0 {
		return nil
	}
	stored, err := x.client.resultsIn(ctx, x.to.Run, x.caseOf)
	if err != nil {
		return fmt.Errorf("cannot list the results that TestRail has: %w", err)
	}
	return x.set(slices.DeleteFunc(results, func(r result) bool { return !stored[r.delivery()] }), store.DeliveryState{Arrived: true})
}

func (x *export) set(results []result, state store.DeliveryState) error {
	deliveries := make([]store.Delivery, len(results))
	for i, r := range results {
		deliveries[i] = r.delivery()
	}
	if err := x.store.SetDeliveries(x.to, deliveries, state); err != nil {
		return fmt.Errorf("cannot record the sent results in the store: %w", err)
	}
	for _, d := range deliveries {
		x.states[d] = state
	}
	return nil
}

func notArrived(s store.DeliveryState) bool { return !s.Arrived }
func unsent(s store.DeliveryState) bool     { return !s.Arrived && s.SentAt.IsZero() }
func inDoubt(s store.DeliveryState) bool    { return !s.Arrived && !s.SentAt.IsZero() }

// where returns a new list of the results whose state is wanted.
func (x *export) where(results []result, wanted func(store.DeliveryState) bool) []result {
	return slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !wanted(x.states[r.delivery()]) })
}

// account enters each result in the receipt, and returns the runs whose results have all arrived.
func (x *export) account(results []result, receipt *Receipt) (whole []report.Word) {
	incomplete := map[report.Word]bool{}
	for _, r := range results {
		d := r.delivery()
		state := x.states[d]
		switch _, unknownCase := slices.BinarySearch(receipt.Unknown, r.CaseID); {
		case state.Arrived && x.posted[d]:
			receipt.Results++
		case state.Arrived:
			receipt.Already++
		case inDoubt(state):
			receipt.InDoubt = append(receipt.InDoubt, r.CaseID)
		case !unknownCase:
			receipt.NotSent = append(receipt.NotSent, r.CaseID)
		}
		incomplete[d.Run] = incomplete[d.Run] || !state.Arrived
	}
	for id, isIncomplete := range incomplete {
		if !isIncomplete {
			whole = append(whole, id)
		}
	}
	return whole
}

// splitByCase returns the results whose cases the TestRail run holds, and the other cases in order.
func splitByCase(results []result, caseOf map[int]int) (held []result, unknown []int) {
	cases := map[int]bool{}
	for _, id := range caseOf {
		cases[id] = true
	}
	for _, r := range results {
		if cases[r.CaseID] {
			held = append(held, r)
		} else {
			unknown = append(unknown, r.CaseID)
		}
	}
	slices.Sort(unknown)
	return held, slices.Compact(unknown)
}
