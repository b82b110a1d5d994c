import hashlib
import secrets
from datetime import timedelta
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone

LINK_LIFETIME = timedelta(hours=24)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Role(models.TextChoices):
    OWNER = "owner"
    MEMBER = "member"
    VIEWER = "viewer"


class Researcher(AbstractBaseUser):
    """A viewer reads, a member also changes things, and an owner also manages the researchers."""

    username = models.CharField("name", max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    role = models.CharField(max_length=6, choices=Role, default=Role.MEMBER)

    USERNAME_FIELD = "username"
    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    @property
    def can_edit(self) -> bool:
        return self.role != Role.VIEWER

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER


class SignInLink(models.Model):
    """Signs a researcher in once. Only its digest is stored, so the database holds no way in."""

    researcher = models.ForeignKey(Researcher, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    @classmethod
    def issue(cls, researcher: Researcher) -> str:
        """The new link's path."""
        secret = secrets.token_urlsafe(24)
        cls.objects.filter(expires__lt=timezone.now()).delete()
        cls.objects.create(
            researcher=researcher, digest=_digest(secret), expires=timezone.now() + LINK_LIFETIME
        )
        return f"/sign-in/{secret}/"

    @classmethod
    def redeem(cls, secret: str) -> Researcher | None:
        links = cls.objects.filter(digest=_digest(secret), expires__gt=timezone.now())
        link = links.select_related("researcher").first()
        # Of two requests that race, only one deletes the row.
        return link.researcher if link and links.delete()[0] else None


class ApiToken(models.Model):
    """Acts with its researcher's present role. Only its digest is stored."""

    researcher = models.ForeignKey(Researcher, models.CASCADE, related_name="tokens")
    purpose = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    @classmethod
    def issue(cls, researcher: Researcher, purpose: str) -> str:
        secret = "evs_" + secrets.token_urlsafe(32)
        cls.objects.create(researcher=researcher, purpose=purpose, digest=_digest(secret))
        return secret

    @classmethod
    def holder(cls, secret: str) -> Researcher | None:
        return Researcher.objects.filter(tokens__digest=_digest(secret)).first()
