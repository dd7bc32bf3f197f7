"""How near a job comes to the rate that its endpoint allows, with replies that take 200 ms and 16 at once.

python -m benchmarks.asking
"""

import json
import tempfile
import time
from pathlib import Path

from benchmarks.deployment import deployment
from benchmarks.measure import import_flags, print_machine, print_table
from benchmarks.stand_in import Received, Response, StandIn, completion

SECONDS_A_REPLY, AT_ONCE = 0.2, 16


def slowly(_: Received) -> Response:
    time.sleep(SECONDS_A_REPLY)
    return completion("1", {"1": 0.7, "2": 0.3})


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed, StandIn(slowly) as server:
        installed.run("import_corpus", "spanish", *import_flags("senseval2-spanish"))
        installed.run("train", "spanish", "--preset", "paper", "--members", "naive_bayes", "--combiners", "average")
        installed.run("endpoint", "slow", "--url", server.url, "--model", "slow", "--concurrency", AT_ONCE)
        terms = ("--split", "all", "--share", 1, "--max-tokens", 10**8)
        done = json.loads(installed.run("ask", "spanish", "slow", "--allow", "--json", *terms).stdout)
    spans = {
        "From the first request to the last reply": server.received[-1].at + SECONDS_A_REPLY - server.received[0].at,
        "The whole job": done["job"]["seconds"],
    }
    rates = {label: done["requests"] / seconds for label, seconds in spans.items()}
    print_machine()
    print_table(
        f"{done['requests']:,} requests, at most {server.most_in_flight} at once",
        ["Requests a second", "Of the limit"],
        ((label, [f"{rate:.1f}", f"{rate * SECONDS_A_REPLY / AT_ONCE:.0%}"]) for label, rate in rates.items()),
    )


if __name__ == "__main__":
    main()
