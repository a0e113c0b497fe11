package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"kasmstar/engine/run"
	"kasmstar/engine/run/service"
)

// startServicesToAuthor starts the services for a command that gives no verdict. Such a command may use any that is already up.
func startServicesToAuthor(ctx context.Context, messages io.Writer, settings *run.Settings) (stop func(), err error) {
	services, redactor := slices.Clone(settings.Config.Services), settings.Redactor()
	for i := range services {
		services[i].Reuse = true
	}
	group, startErr := service.Start(ctx, services, func(text string) { fmt.Fprintln(messages, redactor.Text(text)) })
	stop = func() { group.Stop(context.WithoutCancel(ctx)) }
	if startErr != nil {
		stop()
		return nil, errors.New(startErr.Failure(redactor).Explain(""))
	}
	return stop, nil
}
