"""The product's kinds of job, and two that are hard on the workers."""

import ctypes

from django.conf import settings

from jobs.kinds import JobKind, Planned, Stage
from wsdweb import job_kinds


def _keep_other_threads_out(task):
    """As a long call into a library may: PyDLL does not release the interpreter's lock."""
    ctypes.PyDLL(None).sleep(settings.LEASE_SECONDS + 3)
    return lambda: None


KINDS = job_kinds.KINDS | {
    "long": JobKind([Stage("Going on", lambda task: lambda: None, lambda job: [Planned("one of many")] * 20)]),
    "unyielding": JobKind([Stage("Calling a library", _keep_other_threads_out)]),
}
