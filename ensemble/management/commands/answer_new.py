from typing import Any

from ensemble.commands import RunCommand
from ensemble.predictions.late import note_on_late
from ensemble.predictions.results import Results
from ensemble.runs.additions import launch_answering
from jobs.commands import usual_processes
from jobs.lifecycle import without_broker


class Command(RunCommand):
    help = "Have a run answer the instances that were added after it, with no retraining."
    needs_models = True

    def handle(self, *args: Any, name: str, run: int | None, **options: Any) -> None:
        chosen = self.run(name, run)
        with without_broker():
            job = launch_answering(chosen)
        self.finish(job, usual_processes())
        self.stdout.write(note_on_late(Results(chosen)) or f"Run {chosen.pk} is up to date.")
