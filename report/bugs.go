package report

import (
	"path"
	"slices"
)

// OwnBugs returns the bugs that this attempt filed.
func (r *Report) OwnBugs() []Bug {
	return slices.DeleteFunc(slices.Clone(r.Bugs), func(bug Bug) bool { return bug.Attempt > 0 })
}

// AddEarlierBugs appends the bugs that only an earlier attempt filed. A bug with the same title in a step of the same
// name counts as filed again. Calling it twice adds nothing.
func (r *Report) AddEarlierBugs() {
	type sameBug struct{ title, step string }
	listed := map[sameBug]int{}
	for _, bug := range r.Bugs {
		listed[sameBug{bug.Title, bug.Group}]++
	}
	for _, attempt := range r.Earlier {
		filed := map[sameBug]int{}
		for _, bug := range attempt.Bugs {
			key := sameBug{bug.Title, bug.Group}
			if filed[key]++; filed[key] <= listed[key] {
				continue
			}
			listed[key]++
			// The row and the step's id mean something only in that attempt's own record.
			bug.ID, bug.Attempt, bug.Row, bug.GroupID = len(r.Bugs)+1, attempt.N, 0, 0
			if bug.Screenshot != "" {
				bug.Screenshot = File(path.Join(string(attempt.Folder), string(bug.Screenshot)))
			}
			r.Bugs = append(r.Bugs, bug)
		}
	}
	if r.Run.Result == NoBugs && len(r.Bugs) > 0 {
		r.Run.Result = Bugs
	}
}

// rowSteps follows a trace to learn which step each row began in. A row has only the step's name, which may be used twice.
type rowSteps struct {
	open  []int
	byRow map[int]int
}

func (s *rowSteps) follow(event Event) {
	switch e := event.(type) {
	case GroupStarted:
		s.open = append(s.open, e.ID)
	case Group:
		s.open = slices.DeleteFunc(s.open, func(id int) bool { return id == e.ID })
	case RowStarted:
		s.place(e.N)
	case Row:
		s.place(e.N)
	case Bug:
		s.place(e.Row)
	}
}

func (s *rowSteps) place(row int) {
	if _, placed := s.byRow[row]; placed || len(s.open) == 0 {
		return
	}
	if s.byRow == nil {
		s.byRow = map[int]int{}
	}
	s.byRow[row] = s.open[len(s.open)-1]
}

func (s *rowSteps) assign(bugs []Bug) {
	for i, bug := range bugs {
		if bug.Group != "" {
			bugs[i].GroupID = s.byRow[bug.Row]
		}
	}
}
