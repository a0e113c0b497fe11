package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/agent/mcp"
	"kasmstar/engine/agent/tools"
	"kasmstar/engine/run"
	"kasmstar/engine/run/worker"
	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/web/listen"
	"kasmstar/starlib"
)

const mcpGuest = "mcp"

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name:  "mcp",
		Usage: "serve the builtins as MCP tools",
		Description: "It speaks on standard input and output unless --http is given. The record is written when the\n" +
			"client calls finish or disconnects, or on a signal.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "http", Usage: "serve streamable HTTP and POST /tools/NAME at `ADDR`, a port or host:port"},
			outFlag(),
			liveFlag(),
		}, sessionFlags()...),
		Action: serveMCP,
	}
}

func workForMCP(ctx context.Context, options engine.Options, scenario engine.Scenario, conn *os.File) {
	mcp.Work(ctx, options, scenario, conn)
}

func serveMCP(c *cli.Context) error {
	loaded, options, wrong := loadSettings(c)
	catalog, err := tools.NewCatalog(starlib.Library().Language(), loaded.Config.Tools.Allow, tools.MCP)
	view, badLive := startLive(c, &options)
	defer view.close()
	wrong = cmp.Or(wrong, mistake(err), badLive)
	var listener *listen.Listener
	if c.IsSet("http") && wrong == nil {
		policy := loaded.Config.Transport.ListenPolicy()
		policy.MaxBody = tools.MostArgumentBytes
		listener, err = listen.Listen(c.String("http"), policy)
		wrong = mistake(err)
	}

	options.Console = console.New(c.App.ErrWriter, console.Options{}) // standard output is the protocol's
	r, closeRun, err := openRun(loaded.Out, &options, nil)
	if err != nil {
		return err
	}
	defer closeRun()
	ours, theirs, err := worker.Pair()
	if err != nil {
		return err
	}
	record := host(r, run.Visit{Name: mcpGuest, Conn: theirs, Mistake: wrong}, loaded.Out)
	if wrong == nil {
		server := mcp.NewServer(catalog, buildVersion(), ours, record)
		if listener != nil {
			options.Console.Say("serving MCP at " + listener.URL() + mcp.Path)
			err = server.Serve(listener)
		} else {
			err = server.ServeStream(c.Context, os.Stdin, os.Stdout)
		}
		if err == nil || errors.Is(err, syscall.EPIPE) {
			server.End()
		} else {
			r.Interrupt(&worker.Stop{Kind: fault.Environment, Code: "protocol", Message: "the MCP connection broke: " + err.Error()})
		}
	}
	<-record.Done()
	return exitAs(r, record.entry.Verdict)
}

// hosted is the record of a guest that runs in the background.
type hosted struct {
	done   chan struct{}
	entry  report.Scenario
	folder string
}

func host(r *run.Runner, visit run.Visit, folder string) *hosted {
	h := &hosted{done: make(chan struct{})}
	h.folder, _ = filepath.Abs(folder)
	go func() {
		defer close(h.done)
		h.entry = r.Host(visit)
		if err := r.Err(); err != nil {
			h.entry.Verdict, h.entry.Reasons = report.TestError, []string{withheld(err).Error()}
		}
	}()
	return h
}

func (h *hosted) Done() <-chan struct{} { return h.done }

func (h *hosted) Outcome() mcp.Outcome {
	return mcp.Outcome{Verdict: string(h.entry.Verdict), Reasons: append([]string{}, h.entry.Reasons...), Folder: h.folder}
}
