"""The product's settings, and a gate at which a test can hold a unit."""

from wsdweb.settings import *  # noqa: F403
from wsdweb.settings import INSTALLED_APPS

INSTALLED_APPS += ["tests.faults.gate.GateConfig"]
JOB_KINDS = "tests.faults.kinds.KINDS"
