import atexit
import os
import shutil
import tempfile

from wsdweb import environment

environment.prepare()
os.environ["WSDWEB_DATA_DIR"] = tempfile.mkdtemp(prefix="wsdweb-tests-")
os.environ.pop("REDIS_URL", None)
atexit.register(shutil.rmtree, os.environ["WSDWEB_DATA_DIR"], ignore_errors=True)

from wsdweb.settings import *  # noqa: E402, F403
from wsdweb.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # a file, as threads share it
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
