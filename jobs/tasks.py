"""The Celery side. A message only names a job: the database says what is left to do."""

import logging
import os
import signal
import threading
import time
from typing import Any

from celery import shared_task, signals
from django.db import connection

from jobs import workers
from jobs.lifecycle import TASK_NAME, wake
from jobs.runner import drain
from jobs.sweeper import sweep

# After this long a task queues up again, so that a short import need not wait for a long run.
TURN_SECONDS = 3

log = logging.getLogger(__name__)


@shared_task(name=TASK_NAME)
def work(job_id: int) -> None:
    if drain(job_id, TURN_SECONDS):
        wake(job_id, 1)


@signals.worker_ready.connect
def start_keeping_watch(sender: Any, **_: Any) -> None:
    threading.Thread(target=_keep_watch, args=[sender.controller.concurrency], daemon=True).start()


def _keep_watch(slots: int) -> None:
    parent = os.environ.get("WSDWEB_PARENT")
    while not parent or int(parent) == os.getppid():
        try:
            workers.beat(slots)
            sweep()
        except Exception as error:
            log.warning("The worker's heartbeat and sweep failed, and will be tried again: %s", error)
        finally:
            connection.close()
        time.sleep(workers.HEARTBEAT.total_seconds())
    os.killpg(os.getpid(), signal.SIGKILL)  # the `wsdweb serve` that started this group was killed
