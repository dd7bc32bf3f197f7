from benchmarks.deployment import kill_with_children, wait_for
from tests.support import remote


def test_a_run_outlives_its_worker_and_gives_the_same_predictions(installed):
    server = installed.serve()
    call = remote(installed, installed.administrator_token())

    def launch():
        return call("runs/", {"corpus": call("corpora/sample/", {})["id"], "preset": "paper"})["id"]

    def finished(run):
        wait_for(lambda: call(f"runs/{run}/")["state"] == "finished", "the run")
        return call(f"runs/{run}/export/?split=train&format=csv")

    disturbed = launch()
    wait_for(lambda: any(unit["state"] == "running" for unit in call(f"runs/{disturbed}/")["job"]["units"]), "a unit")
    kill_with_children(server.children()[0])
    assert call(f"runs/{disturbed}/")["state"] == "running"
    assert finished(disturbed) == finished(launch())
