"""The Celery application: `celery -A wsdweb worker`."""

import os

from celery import Celery

from wsdweb import environment

environment.prepare()
# Django's checks import every view, and with them NumPy, before the pool forks.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("wsdweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()
