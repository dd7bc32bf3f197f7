"""The Celery application: `celery -A wsdweb worker`."""

import os
import sys
from typing import Any

from celery import Celery, signals

from wsdweb import environment

environment.prepare()
# Django's checks import every view, and with them NumPy, before the pool forks.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("wsdweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


@signals.worker_init.connect
def wait_for_the_schema(**_: Any) -> None:
    from wsdweb.server.database import NewerDatabase, wait_until_migrated

    try:
        wait_until_migrated()
    except NewerDatabase as error:
        sys.exit(str(error))
