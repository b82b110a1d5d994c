from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from evalsite.accounts.access import READ_ONLY
from evalsite.models import ApiToken, Researcher


class ResearcherToken(HttpBearer):
    """A session is no way in, so no other site can make a browser call the API."""

    def authenticate(self, request: HttpRequest, token: str) -> Researcher | None:
        researcher = ApiToken.holder(token)
        if researcher and request.method != "GET" and not researcher.can_edit:
            raise HttpError(403, READ_ONLY)
        return researcher
