import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

LINK_LIFETIME = timedelta(hours=24)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class SignInLink(models.Model):
    """Signs a researcher in once. Only its digest is stored, so the database holds no way in."""

    researcher = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    @classmethod
    def issue(cls, researcher: User) -> str:
        """The new link's path."""
        token = secrets.token_urlsafe(24)
        cls.objects.filter(expires__lt=timezone.now()).delete()
        cls.objects.create(
            researcher=researcher, digest=_digest(token), expires=timezone.now() + LINK_LIFETIME
        )
        return reverse("sign-in-link", args=[token])

    @classmethod
    def redeem(cls, token: str) -> User | None:
        links = cls.objects.filter(digest=_digest(token), expires__gt=timezone.now())
        link = links.select_related("researcher").first()
        # Of two requests that race, only one deletes the row.
        return link.researcher if link and links.delete()[0] else None
