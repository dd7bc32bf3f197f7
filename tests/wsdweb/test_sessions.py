"""Sessions, as they are stored."""

from django.contrib.sessions.models import Session
from django.utils import timezone


def test_a_session_that_django_s_own_backend_began_lasts_until_it_expires(client, user):
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    assert client.get("/settings/").status_code == 200
    Session.objects.update(expire_date=timezone.now())
    assert client.get("/settings/").status_code == 302
