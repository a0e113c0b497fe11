package resources

import (
	"cmp"
	"context"
	"time"

	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/report/har"
)

// bodiesTimeout is how long a browser gets to give the bodies of responses. A page that hangs gives none.
const bodiesTimeout = 2 * time.Second

// saveTraffic writes the requests and the consoles of all the scenario's pages. It returns the file, or "".
func (s *browserSet) saveTraffic(env engine.Env, record engine.Record) report.File {
	if len(s.opened) == 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), bodiesTimeout)
	defer cancel()
	traffic := har.Traffic{Version: env.Version(), Began: record.Began()}
	for _, b := range s.opened {
		for _, history := range b.History(ctx) {
			player := cmp.Or(b.player, history.Player)
			traffic.Dropped += history.Dropped
			for _, x := range history.Exchanges {
				traffic.Exchanges = append(traffic.Exchanges, har.Exchange{
					Player: player, Method: x.Method, URL: x.URL, Type: x.Kind, Protocol: x.Protocol, Status: x.Status, Failure: x.Failure,
					Started: x.Started, Answered: x.Answered, Finished: x.Finished, RequestHeaders: x.RequestHeaders,
					ResponseHeaders: x.ResponseHeaders, RequestBody: x.RequestBody, ResponseBody: x.ResponseBody,
				})
			}
			for _, line := range history.Console {
				at := max(0, line.At.Sub(traffic.Began).Milliseconds())
				traffic.Console = append(traffic.Console, har.ConsoleLine{AtMS: at, Player: player, Level: line.Level, Text: line.Text})
			}
		}
	}
	traffic.Ended = time.Now()
	encoded, err := har.Encode(traffic, env.Redactor())
	if err == nil {
		err = record.WriteFile(har.FileName, encoded)
	}
	if err != nil {
		record.Note(err.Error())
		return ""
	}
	return har.FileName
}
