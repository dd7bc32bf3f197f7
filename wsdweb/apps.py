from importlib import import_module

from django.apps import AppConfig


class WsdwebConfig(AppConfig):
    name = "wsdweb"

    def ready(self) -> None:
        # Whichever process starts a job must send its wake-up through the configured application.
        import_module("wsdweb.celery")
