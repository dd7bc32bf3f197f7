from typing import Any

from ensemble.commands import RunCommand
from ensemble.predictions.exports import export_folds


class Command(RunCommand):
    help = "Write each training instance's fold as CSV, for making out-of-fold answers elsewhere."
    needs_models = True

    def handle(self, *args: Any, name: str, run: int | None, **options: Any) -> None:
        self.write_lines(export_folds(self.run(name, run)))
