package run

import (
	"slices"
	"sync"

	"kasmstar/engine/run/worker"
)

// spareWorkers holds the workers that are started before their jobs, so that each has a private desktop ready.
type spareWorkers struct {
	mu sync.Mutex
	// jobsLeft is how many of the run's scenarios have not started.
	jobsLeft int
	waiting  []spareWorker
	closing  sync.WaitGroup
}

type spareWorker struct {
	*worker.Worker
	variant string
}

// expect allows spare workers for a number of jobs. It returns the function that ends those that were not used.
func (s *spareWorkers) expect(jobs int) (end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobsLeft = jobs
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, spare := range s.waiting {
			s.closing.Go(spare.Close)
		}
		s.jobsLeft, s.waiting = 0, nil
		s.closing.Wait()
	}
}

// take returns a spare worker for a job of a variant, or nil.
func (s *spareWorkers) take(variant string) *worker.Worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobsLeft--
	if len(s.waiting) == 0 {
		return nil
	}
	spare := s.waiting[0]
	s.waiting = slices.Delete(s.waiting, 0, 1)
	if spare.variant != variant || !spare.Alive() {
		s.closing.Go(spare.Close)
		return nil
	}
	return spare.Worker
}

// prepareDesktop starts a spare worker. It is called when a scenario opens a desktop, since the next one is then likely to.
func (r *Runner) prepareDesktop(variant string) {
	settings, s := r.settingsFor(variant), &r.spares
	s.mu.Lock()
	defer s.mu.Unlock()
	// A worker that may pause needs a connection from its start.
	if len(s.waiting) >= min(s.jobsLeft, settings.Config.Runner.Jobs) || settings.Pause || r.stopReason() != nil {
		return
	}
	w, err := r.startWorker(nil)
	if err != nil {
		return // the job starts its own worker, and reports the error
	}
	request := newRequest(settings, "", "", nil)
	request.StartDesktop = true
	_ = worker.Send(w, request) // cannot fail: the settings are plain data
	s.waiting = append(s.waiting, spareWorker{w, variant})
}
