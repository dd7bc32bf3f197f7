"""Makes this app's jobs known to a worker."""

from corpora.tasks import CHECKS, IMPORT_STAGES, LATER_ROLES
from ensemble.runs import additions, combining, studies, training
from ensemble.runs.answer_files import import_answers

KINDS = (training.TRAINING, combining.COMBINATION, studies.STUDY, additions.CATCHING_UP)
LATER_ROLES["answers"] = import_answers
IMPORT_STAGES.insert(-1, additions.ANSWERING)
IMPORT_STAGES.insert(-1, additions.SCORING)
CHECKS.append(additions.check_run)
