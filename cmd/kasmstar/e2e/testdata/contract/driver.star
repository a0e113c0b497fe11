"""Runs cases of the contract suite on the current app, in step with contract_run_test.go."""

def _end_case(test_url, progress):
    if not progress["in_case"]:
        return
    progress["in_case"] = False

    # The test waits for the lines that the app should log.
    http.post(test_url, params = {"result": progress["result"]})

    # A pointer that rests on a control would open a tooltip in the next case, or enter a rebuilt control.
    hover(by.point(1, 1), timeout = "1m")

    # The test resets the app.
    http.post(test_url)

def _run_case(case, progress):
    progress.update(in_case = True, result = "failed")
    case()
    progress["result"] = "returned"

def run_cases(test_url, cases):
    """Runs each case as a step.

    Args:
      test_url: The test's server. It answers each request when the scenario may go on.
      cases: A dict of functions, by name.
    """
    progress = {"in_case": False}

    # A scenario error ends the run, and the test still needs the log of that case.
    defer(_end_case, test_url, progress)

    # The test waits for the app to be ready.
    http.post(test_url)
    for name, case in cases.items():
        step(name, lambda: _run_case(case, progress), keep_going = True)
        _end_case(test_url, progress)
