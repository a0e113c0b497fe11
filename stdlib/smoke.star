"""A ready-made smoke test for any desktop app."""

def smoke(cmd, stay = 2, **options):
    """Asserts that an app launches, draws something, shows no error dialog and keeps running.

    Args:
      cmd: The command that starts the app, as for launch.
      stay: How long the app must keep running.
      **options: More arguments for launch, such as window or env.

    Returns:
      The app. It is still running, and is the current app.
    """
    app = launch(cmd, **options)

    def renders():
        if not vision.rendered():
            fail("its window is blank")

    eventually(_goal("smoke(%r): wait for it to draw" % (cmd,), "a window that shows something", renders))

    # A crash ends the sleep. An error dialog or a hang fails the run when it ends.
    sleep(stay)
    expect(app.alive())
    return app
