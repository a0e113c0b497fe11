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
		Usage: "start an MCP server that offers the builtins as tools",
		Description: "The server uses standard input and output, unless you give --http. It writes the reports when the\n" +
			"client calls the finish tool or disconnects, or when kasmstar gets a signal.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "http", Usage: "serve streamable HTTP and POST /tools/NAME on `ADDR`: a port, or host:port"},
			outFlag(),
			liveFlag(),
		}, sessionFlags()...),
		Action: serveMCP,
	}
}

func workForMCP(ctx context.Context, options engine.Options, scenario engine.Scenario, conn *os.File) {
	mcp.ServeWorker(ctx, options, scenario, conn)
}

func serveMCP(c *cli.Context) error {
	loaded, options, configErr := loadSettings(c)
	catalog, err := tools.NewCatalog(starlib.Library().Language(), loaded.Config.Tools.Allow, tools.MCP)
	view, liveErr := startLive(c, &options)
	defer view.close()
	configErr = cmp.Or(configErr, configError(err), liveErr)
	var listener *listen.Listener
	if c.IsSet("http") && configErr == nil {
		policy := loaded.Config.Transport.ListenPolicy()
		policy.MaxBody = tools.MaxArgumentBytes
		listener, err = listen.Listen(c.String("http"), policy)
		configErr = configError(err)
	}

	options.Console = console.New(c.App.ErrWriter, console.Options{}) // standard output is the protocol's
	r, closeRun, err := openRun(loaded.Out, &options, nil)
	if err != nil {
		return err
	}
	defer closeRun()
	parentEnd, workerEnd, err := worker.Pair()
	if err != nil {
		return err
	}
	record := startMCPSession(r, run.HostedSession{Name: mcpGuest, Conn: workerEnd, SettingsErr: configErr}, loaded.Out)
	if configErr == nil {
		server := mcp.NewServer(catalog, buildVersion(), parentEnd, record)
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
	return exitForVerdict(r, record.entry.Verdict)
}

// mcpRecord is the record of the MCP session, which runs in the background.
type mcpRecord struct {
	done   chan struct{}
	entry  report.Scenario
	folder string
}

func startMCPSession(r *run.Runner, visit run.HostedSession, folder string) *mcpRecord {
	m := &mcpRecord{done: make(chan struct{})}
	m.folder, _ = filepath.Abs(folder)
	go func() {
		defer close(m.done)
		m.entry = r.RunHosted(visit)
		if err := r.Err(); err != nil {
			m.entry.Verdict, m.entry.Reasons = report.TestError, []string{noVerdictError(err).Error()}
		}
	}()
	return m
}

func (m *mcpRecord) Done() <-chan struct{} { return m.done }

func (m *mcpRecord) Outcome() mcp.Outcome {
	return mcp.Outcome{
		Verdict: string(m.entry.Verdict), Reasons: append([]string{}, m.entry.Reasons...), Warnings: m.entry.Warnings, Folder: m.folder,
	}
}
