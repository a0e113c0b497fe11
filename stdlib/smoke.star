"""The first test of any desktop app."""

def smoke(cmd, stay = 2, **options):
    """Checks that an app launches, draws something, shows no error dialog and stays up.

    Args:
      cmd: The command, as launch takes it.
      stay: How long it must stay up.
      **options: More arguments for launch, such as window or env.

    Returns:
      The app, which is still running and is the current one.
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
