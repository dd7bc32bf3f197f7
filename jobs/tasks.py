"""The Celery side. A message only wakes a process: the database says what it is to do."""

import logging
import os
import signal
import threading
import time
from typing import Any
from uuid import UUID

from celery import Task, shared_task, signals
from celery.worker import state
from django.db import connection

from jobs import workers
from jobs.leases import RENEWAL
from jobs.lifecycle import TASK_NAME, wake
from jobs.sweeper import sweep
from jobs.turns import take_turn, waiting_jobs

log = logging.getLogger(__name__)


@shared_task(name=TASK_NAME, bind=True)
def work(task: "Task[[], None]") -> None:
    """Take one turn. Its units are leased under the task's id, by which the worker's main process renews them."""
    take_turn(UUID(task.request.id))
    if waiting_jobs().exists():
        wake(1)


@signals.worker_ready.connect
def start_keeping_watch(sender: Any, **_: Any) -> None:
    threading.Thread(target=_keep_watch, args=[sender.controller.concurrency], daemon=True).start()


def _keep_watch(slots: int) -> None:
    parent = os.environ.get("WSDWEB_PARENT")
    while not parent or int(parent) == os.getppid():
        try:
            workers.beat(slots)
            received = list(state.requests.values())
            holders = {UUID(task.id): task.worker_pid for task in received if task.worker_pid}
            sweep(holders, idle=slots - len(received))
        except Exception as error:
            log.warning("The worker's heartbeat and sweep failed, and will be tried again: %s", error)
        finally:
            connection.close()
        time.sleep(RENEWAL.total_seconds())
    os.killpg(os.getpid(), signal.SIGKILL)  # the `wsdweb serve` that started this group was killed
