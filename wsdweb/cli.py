"""The `wsdweb` program."""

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
  predict             tag new text with a run
  export_predictions  write a run's predictions
  export_corpus       write a corpus's instances or gold
  export_folds        write a run's cross-validation folds
  suspects            list the training labels, the likeliest to be wrong first
  import_judgements   add judgements that were made elsewhere
  export_judgements   write every judgement of a corpus
  export_history      write every change to a corpus's gold
  release             name a gold revision, and save it as one archive
  score               score an answer file against a key
  setup_link          print a link that makes the first account
  changepassword      set a user's password

`wsdweb COMMAND --help` lists the options. `wsdweb help` lists Django's commands too.
"""

_WITHOUT_STATE = {"help", "check", "makemigrations", "migrate", "showmigrations", "sqlmigrate", "spectacular"}


def main() -> None:
    environment.prepare()
    try:
        _dispatch(sys.argv[1] if len(sys.argv) > 1 else "--help", sys.argv[2:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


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
    from django.core.management import execute_from_command_line, get_commands
    from django.db import OperationalError

    try:
        django.setup()
        if command in get_commands() and command not in _WITHOUT_STATE and not {"-h", "--help"} & set(arguments):
            _migrate()
    except OperationalError as error:
        sys.exit(f"Cannot use the database: {error}")
    except OSError as error:
        sys.exit(f"Cannot use the data folder ({error}). Set WSDWEB_DATA_DIR to a folder that you can write to.")
    execute_from_command_line(["wsdweb", command, *arguments])


def _migrate() -> None:
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
