"""The `wsdweb` program."""

import io
import os
import sys
from importlib.metadata import version

from wsdweb import environment

USAGE = """\
usage: wsdweb COMMAND [options]

  serve               run the web server and the workers
  import_corpus       make a corpus from SENSEVAL files, tables or plain text
  import_answers      add other systems' answer files to a corpus
  train               train an ensemble on a corpus
  combine             combine stored systems into a run, with no retraining
  predict             tag new text with a run
  answer_new          have a run answer the instances added after it
  endpoint            register and test a language model's endpoint
  ask                 ask a language model where a run is least sure
  accept_answers      accept a run's confident answers as model-labelled gold
  export_predictions  write a run's predictions
  export_corpus       write a corpus's instances or gold
  export_folds        write a run's cross-validation folds
  export_tasks        write a run's disagreements as tasks for Label Studio
  queue               list the instances to judge, in the order a campaign would ask
  suspects            list the gold labels, the likeliest to be wrong first
  import_judgements   add judgements that were made elsewhere
  export_judgements   write every judgement of a corpus
  export_labels       write each instance's votes and estimated distribution
  accept_estimates    make gold of the estimates that are sure enough
  export_history      write every change to a corpus's gold
  release             name a gold revision, and save it as one archive
  score               score an answer file against a key
  setup_link          print a link that makes the first account
  reset_link          print a link with which a user chooses a new password
  backup              write everything to one file, while the server runs
  restore             fill a new installation from that file

`wsdweb COMMAND --help` lists the options. `wsdweb help` lists Django's commands too.
"""

_LEAVE_THE_SCHEMA = {
    *("help", "check", "check_worker", "backup", "restore", "spectacular"),
    *("makemigrations", "migrate", "showmigrations", "sqlmigrate"),
}


def main() -> None:
    _leave_an_ascii_locale()
    environment.prepare()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)  # an export is the same in every locale
    try:
        _dispatch(sys.argv[1] if len(sys.argv) > 1 else "--help", sys.argv[2:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def _leave_an_ascii_locale() -> None:
    """Start again in Python's UTF-8 mode, or a “café” in an argument, a file's name or a message would be garbled."""
    if sys.getfilesystemencoding() == "ascii":
        os.environ["PYTHONUTF8"] = "1"  # for the processes that it starts
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _dispatch(command: str, arguments: list[str]) -> None:
    if command in ("-h", "--help"):
        print(USAGE, end="")
    elif command in ("--version", "version"):
        print(version("wsdweb"))
    elif command == "score":
        from wsdweb.score import main as score  # without Django, which would take most of a second to load

        score(arguments)
    else:
        _run_django_command(command, arguments)


def _run_django_command(command: str, arguments: list[str]) -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands
    from django.db import OperationalError

    from wsdweb.server.database import NewerDatabase, migrate

    try:
        django.setup()
    except OSError as error:
        sys.exit(f"Cannot use the data folder ({error}). Set WSDWEB_DATA_DIR to a folder that you can write to.")
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    try:
        if command in get_commands() and command not in _LEAVE_THE_SCHEMA and not {"-h", "--help"} & set(arguments):
            migrate()
        execute_from_command_line(["wsdweb", command, *arguments])
    except OperationalError as error:
        sys.exit(f"Cannot use the database: {error}")
    except NewerDatabase as error:
        sys.exit(str(error))
