"""What every process of wsdweb sets before it imports Django or NumPy."""

import os


def prepare() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wsdweb.settings")
    # Work is spread over processes, one a core; BLAS threads on top of that only compete.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
