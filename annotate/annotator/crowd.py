"""The open link. It gives each participant id a personal link once, to the browser that came first."""

import re
import secrets

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotate.annotator.pages import page, private
from annotate.annotator.phrases import page_language
from annotate.annotator.screens import Screen, screen_of
from annotate.annotator.views import unknown_link
from annotate.assignment.dealing import has_work_for_newcomer
from annotate.assignment.people import add_annotators
from annotate.assignment.slots import locked
from annotate.models import Annotator, CrowdLink, Study

COOKIE = "participant"
MAX_PARTICIPANTS = 50_000
_COOKIE_SECONDS = 90 * 24 * 3600
_PARTICIPANT_ID = re.compile(r"\w[\w.@-]{0,99}", re.ASCII)


# Another site's form arrives without the cookie, which is SameSite, and so registers nobody.
@csrf_exempt
@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    """A GET registers nobody, so a link preview cannot use up an id."""
    if not (link := CrowdLink.objects.select_related("study").filter(token=token).first()):
        return unknown_link(request)
    study, browser = link.study, request.COOKIES.get(COOKIE, "")
    screen = screen_of(study, page_language(request, "", study.language))
    participant = request.POST.get("participant", request.GET.get(link.parameter, "")).strip()
    is_valid = bool(_PARTICIPANT_ID.fullmatch(participant))
    annotator = study.annotators.filter(from_crowd=True, name=participant).first() if is_valid else None
    if annotator is None:
        if reason := _why_not(study):
            return _refusal(screen, reason, 200)
        if request.method == "GET" or not is_valid or not browser:
            return _start_page(request, screen, participant if is_valid else "", browser)
        annotator = _register(link, participant, _personal_token(link, participant, browser))
    if not constant_time_compare(annotator.token, _personal_token(link, participant, browser)):
        return _refusal(screen, "taken", 403)
    return private(redirect(annotator))


def _personal_token(link: CrowdLink, participant: str, browser: str) -> str:
    """Made from a secret that only their browser holds: a second click finds it, the id alone does not."""
    return salted_hmac(__name__, f"{link.study_id}/{participant}/{browser}", algorithm="sha256").hexdigest()[
        :32
    ]


def _register(link: CrowdLink, participant: str, token: str) -> Annotator:
    with locked(link.study_id) as study:
        if not (annotator := study.annotators.filter(from_crowd=True, name=participant).first()):
            annotator = Annotator(name=participant, from_crowd=True, quota=link.quota, token=token)
            add_annotators(study, [annotator])
        return annotator


def _why_not(study: Study) -> str:
    if study.state != Study.State.OPEN:
        return study.state
    return "" if study.invited < MAX_PARTICIPANTS and has_work_for_newcomer(study) else "full"


def _refusal(screen: Screen, reason: str, status: int) -> HttpResponse:
    return page("ending", screen, status, ending=screen.say["endings"][reason])


def _start_page(request: HttpRequest, screen: Screen, participant: str, browser: str) -> HttpResponse:
    notice = (
        "" if request.method == "GET" else screen.say["cookies" if participant else "participant_invalid"]
    )
    response = page(
        "join", screen, 400 if notice else 200, participant=participant, notice=notice, path=request.path
    )
    response.set_cookie(
        COOKIE,
        browser or secrets.token_urlsafe(24),
        max_age=_COOKIE_SECONDS,
        path="/join/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
