"""Every kind of job, with its stages in order.

A stored job knows its stage by its place in these lists, so moving or inserting one needs a migration.
"""

from functools import partial

from adjudication.campaigns import reordering
from adjudication.releases import guidelines, judgement_files, publishing, sources
from corpora import deletion
from corpora.formats.parts.errors import InputError
from corpora.importing import stages as importing
from corpora.importing import staging
from ensemble.encoders import EncoderError
from ensemble.inquiries import consensus, questions
from ensemble.language_models.connection import EndpointError
from ensemble.learning.config import ConfigError
from ensemble.maps import drawing
from ensemble.runs import additions, answer_files, combining, mappings, studies, training
from jobs.kinds import JobKind, Stage

_IMPORTERS: dict[str, importing.Importer] = {
    "judgements": judgement_files.import_with_corpus,
    "guidelines": guidelines.import_guidelines,
    "card": sources.import_cards,
    "answers": answer_files.import_answers,
}
_CATCHING_UP = [
    Stage("Answering the new instances", additions.answer_batch, additions.plan_answers, share=6),
    Stage("Scoring the runs", additions.score_run, additions.plan_scoring, share=0.3),
]
_ASKING = [
    Stage("Choosing the instances", questions.choose_questions),
    Stage("Asking the model", questions.ask_questions, share=50),
]

KINDS = {
    "preview": JobKind([Stage("Searching the text", importing.preview_forms)], user_errors=(InputError,)),
    "import": JobKind(
        [
            Stage("Importing", partial(importing.import_corpus, _IMPORTERS), importing.plan_corpus, share=3),
            Stage(
                "Importing answers and judgements",
                partial(importing.import_later_roles, _IMPORTERS),
                importing.plan_later_roles,
            ),
            *_CATCHING_UP,
            Stage("Tidying up", importing.delete_files, share=0.05),
        ],
        user_errors=(InputError,),
        tidy=staging.discard_abandoned,
    ),
    "answering": JobKind(_CATCHING_UP, user_errors=(InputError,)),
    "training": JobKind(
        [
            Stage("Downloading", training.download, training.plan_downloads, share=20),
            Stage("Encoding", training.encode_instances, training.plan_encoding, share=120),
            Stage("Choosing the mapping", mappings.choose, mappings.plan_choice, share=0.5),
            Stage("Encoding definitions", mappings.collect_examples, mappings.plan_examples, share=120),
            Stage("Learning the mapping", mappings.learn_fold, mappings.plan_parts, share=10),
            Stage(
                "Training",
                training.train_batch,
                training.plan_training,
                share=88,
                survives_failures=True,
                listed_as="batches",
            ),
            Stage("Fitting shared weights", training.share_weights, share=3),
            Stage("Combining and storing", training.combine_and_store, training.plan_storing, share=8),
            Stage("Scoring", training.record_scores),
            Stage("Drawing maps", drawing.draw_maps, drawing.plan_after_training, share=5),
            Stage("Reordering campaigns", reordering.reorder_all, reordering.plan_reordering, share=0.5),
        ],
        user_errors=(ConfigError, EncoderError),
    ),
    "combination": JobKind(
        [Stage("Combining", combining.combine, share=9), Stage("Scoring", training.record_scores)],
        user_errors=(ConfigError,),
    ),
    "trial": JobKind(_ASKING, user_errors=(EndpointError,)),
    "inquiry": JobKind(
        [
            *_ASKING,
            Stage("Weighing its answers", consensus.store_consensus),
            Stage("Scoring", training.record_scores, share=0.5),
            Stage("Reordering campaigns", reordering.reorder_all, reordering.plan_reordering, share=0.5),
        ],
        user_errors=(EndpointError,),
    ),
    "study": JobKind(
        [
            Stage("Retraining", studies.study_batch, studies.plan_study, share=4, listed_as="batches"),
            Stage("Summing up", studies.summarise),
        ],
        user_errors=(ConfigError, EncoderError),
    ),
    "maps": JobKind(
        [
            Stage("Downloading", training.download, drawing.plan_download, share=20),
            Stage("Encoding", drawing.encode_uses, drawing.plan_encoding, share=30),
            Stage("Drawing maps", drawing.draw_maps, drawing.plan_drawing, share=3),
            Stage("Reordering campaigns", reordering.reorder_after_maps, reordering.plan_after_maps, share=0.5),
        ],
        user_errors=(EncoderError,),
    ),
    "release": JobKind([Stage("Writing the archive", publishing.write_release)]),
    deletion.KIND: JobKind([Stage("Deleting", deletion.remove_rows_and_files)], tidy=deletion.retry_failed_deletions),
}
