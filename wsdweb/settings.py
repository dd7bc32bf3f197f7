"""Settings, all from the environment. docs/deployment.md lists the variables."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from wsdweb import public_url

env = environ.Env()


def _matching(name: str, default: str, pattern: str) -> str:
    value = env.str(name, "") or default
    if not re.fullmatch(pattern, value):
        raise ImproperlyConfigured(f"{name} is “{value}”, where something like {default} was expected.")
    return str(value)


def _number(name: str, default: int) -> int:
    return int(_matching(name, str(default), r"[1-9]\d*"))


def _names(name: str) -> list[str]:
    return [each.strip() for each in env.list(name, default=[])]


def _rate(name: str, default: str) -> str:
    return _matching(name, default, r"[1-9]\d*/(s|sec|second|min|minute|hour|day)")


DATA_DIR = Path(env.str("WSDWEB_DATA_DIR", "") or platformdirs.user_data_dir("wsdweb")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _stored_secret_key() -> str:
    path = DATA_DIR / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=DATA_DIR) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)  # of processes that start together, one wins, and none sees half a key
    return path.read_text()


SECRET_KEY = env.str("WSDWEB_SECRET_KEY", "") or _stored_secret_key()
DEBUG = env.bool("WSDWEB_DEBUG", False)

_origin, _host, _path = public_url.parse(env.str("WSDWEB_URL", ""))
PUBLIC_URL = _origin + _path
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_names("WSDWEB_ALLOWED_HOSTS")]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(_host)
    CSRF_TRUSTED_ORIGINS = [_origin]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https://")
if _path:
    # The rest of the host is someone else's. It gets none of our cookies, and its own may have Django's usual names.
    FORCE_SCRIPT_NAME = SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = _path
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "wsdweb_sessionid", "wsdweb_csrftoken"
    MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"  # their cookie takes no path
elif SECURE_SSL_REDIRECT:
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
TRUSTED_PROXY = env.str("WSDWEB_TRUSTED_PROXY", "")
PUBLISHED_ON = env.str("WSDWEB_PUBLISHED_ON", "")
WEB_PROCESSES = _number("WSDWEB_WEB_PROCESSES", 2) if env.str("WSDWEB_WEB_PROCESSES", "") else None

OIDC_ISSUER = env.str("WSDWEB_OIDC_ISSUER", "").removesuffix("/.well-known/openid-configuration").rstrip("/")
OIDC_CLIENT_ID = env.str("WSDWEB_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("WSDWEB_OIDC_CLIENT_SECRET", "")
OIDC_NAME = env.str("WSDWEB_OIDC_NAME", "") or "single sign-on"
OIDC_OPEN_SIGN_UP = _matching("WSDWEB_OIDC_SIGN_UP", "invited", "invited|anyone") == "anyone"
PASSWORDS = _matching("WSDWEB_PASSWORDS", "on", "on|off") == "on"
if OIDC_ISSUER or OIDC_CLIENT_ID or OIDC_CLIENT_SECRET or not PASSWORDS:
    if not (OIDC_ISSUER and OIDC_CLIENT_ID):
        raise ImproperlyConfigured(
            "Signing in through a provider needs both WSDWEB_OIDC_ISSUER and WSDWEB_OIDC_CLIENT_ID, "
            "and WSDWEB_PASSWORDS=off needs a provider."
        )
    # TLS is what vouches for the provider's answers.
    _secure = r"(https://[^/?#\s]+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(/[^?#\s]*)?"
    if not re.fullmatch(_secure, OIDC_ISSUER) or len(OIDC_ISSUER) > 200:
        raise ImproperlyConfigured(
            f"WSDWEB_OIDC_ISSUER is “{OIDC_ISSUER}”, where something like https://login.example.org was expected."
        )
SOCIALACCOUNT_ADAPTER = "accounts.openid.Adapter"

ALLOWED_MODELS = _names("WSDWEB_ALLOWED_MODELS")

INSTALLED_APPS = [
    "wsdweb",
    "frontend",
    "adjudication",
    "adjudication.crowd",
    "ensemble",
    "corpora",
    "jobs",
    "accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    # With or without a provider, so that the tables are the same everywhere, and any backup fits any installation.
    "allauth.account",
    "allauth.socialaccount",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "wsdweb.middleware.ServerMiddleware",
    "frontend.submissions.once.OnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "frontend.submissions.typed.TypedTextMiddleware",
    "frontend.middleware.PageMiddleware",
]
SESSION_ENGINE = "wsdweb.sessions"
AUTHENTICATION_BACKENDS = ["wsdweb.sessions.Backend"]
ROOT_URLCONF = "wsdweb.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "frontend.context.ways_to_sign_in",
            ],
            "builtins": ["django.contrib.humanize.templatetags.humanize", "frontend.templatetags.wsdweb"],
        },
    }
]

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(env.str("DATABASE_URL"))
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "wsdweb.sqlite3"}
}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A transaction that reads and then writes fails at once under contention unless it takes the lock first.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # A page of the usual size holds two vectors, and wastes a quarter of itself. Only a new file is affected.
        "init_command": "PRAGMA page_size=8192; PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=4194304",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
    DATABASES["default"]["OPTIONS"]["prepare_threshold"] = 0  # for `corpora.prepared`; Django's cursors never prepare
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
RESERVED_BYTES = _number("WSDWEB_RESERVED_MB", 100) << 20
if env.str("WSDWEB_S3_BUCKET", ""):
    if not find_spec("storages"):
        raise ImproperlyConfigured("WSDWEB_S3_BUCKET needs wsdweb's extra “s3”: pip install 'django-storages[s3]'")
    _bucket, _, _prefix = env.str("WSDWEB_S3_BUCKET").partition("/")
    _s3 = {"bucket_name": _bucket, "location": _prefix, "endpoint_url": env.str("WSDWEB_S3_ENDPOINT", "") or None}
    STORAGES = {
        # A unit that is done twice must not write over the file that its twin has committed.
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": _s3 | {"file_overwrite": False}},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
STATIC_URL = f"{_path}/static/"
# Served from the installed packages, so that no deployment has a collectstatic step.
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 << 20
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 6_000

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "accounts.passwords.PasswordsAreOnValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["corpora.api.queries.StrictFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "corpora.api.base.Pages",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "corpora.api.negotiation.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "corpora.api.base.handle_exception",
    "DEFAULT_THROTTLE_CLASSES": ["accounts.rates.ScopedRate"],
    "DEFAULT_THROTTLE_RATES": {
        "sign-in": _rate("WSDWEB_SIGN_IN_RATE", "10/min"),
        "sign-in-address": _rate("WSDWEB_ADDRESS_SIGN_IN_RATE", "100/min"),
        "predict": _rate("WSDWEB_PREDICT_RATE", "1200/min"),
    },
}
SPECTACULAR_SETTINGS = {
    "TITLE": "wsdweb",
    "DESCRIPTION": "Word sense disambiguation by consensus. Send `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "SERVERS": [{"url": _path}] if _path else [],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [
        "wsdweb.schema.add_refusals",
        "wsdweb.schema.add_table_formats",
        "wsdweb.schema.close_requests",
    ],
    "SWAGGER_UI_SETTINGS": {"deepLinking": False},  # it nests a link in each button, which screen readers miss
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": f"{STATIC_URL}frontend/icon.svg",
}

JOB_KINDS = "wsdweb.job_kinds.KINDS"
LEASE_SECONDS = _number("WSDWEB_LEASE_SECONDS", 20)
# Each process that is at work has a connection to the database, and PostgreSQL allows 100 unless it is told otherwise.
MOST_USUAL_PROCESSES = None if DATABASES["default"]["ENGINE"].endswith("sqlite3") else 12
CELERY_WORKER_CONCURRENCY = MOST_USUAL_PROCESSES and min(os.cpu_count() or 1, MOST_USUAL_PROCESSES)
CELERY_IMPORTS = ["wsdweb.job_kinds"]  # once, before the pool forks
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_DEFAULT_QUEUE = env.str("WSDWEB_QUEUE", "wsdweb")
if env.str("REDIS_URL", ""):
    CELERY_BROKER_URL = env.str("REDIS_URL")
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
    # A request must not wait for a broker that is away: the workers' sweep sends what was not sent.
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 2,
    }
else:
    (DATA_DIR / "broker").mkdir(exist_ok=True)
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "wsdweb.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(DATA_DIR / "broker"),
        "data_folder_out": str(DATA_DIR / "broker"),
        "control_folder": str(DATA_DIR / "broker-control"),
        "polling_interval": 0.1,
    }
    # This transport waits out a long timeout whenever the prefetch window is full.
    CELERY_WORKER_PREFETCH_MULTIPLIER = 64

_LOG_LEVEL = _matching("WSDWEB_LOG_LEVEL", "WARNING", "(?i)DEBUG|INFO|WARNING|ERROR").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {process} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "DEBUG" if _LOG_LEVEL == "DEBUG" else "WARNING"},
    "loggers": {
        "jobs": {"level": _LOG_LEVEL},
        "wsdweb": {"level": _LOG_LEVEL},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # At DEBUG these would write out prompts, and whatever an endpoint says of its key.
        **{name: {"level": "WARNING"} for name in ("openai", "httpx", "httpx2", "httpcore", "httpcore2")},
        "bs4.dammit": {"level": "ERROR"},
    },
}
