"""Makes this app's jobs known to a worker."""

from corpora.tasks import LATER_ROLES
from ensemble import combining, studies, training
from ensemble.answer_files import import_answers

KINDS = (training.TRAINING, combining.COMBINATION, studies.STUDY)
LATER_ROLES["answers"] = import_answers
