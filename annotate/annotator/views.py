"""The one view behind a personal link. The form works by itself; the script asks it for JSON."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotate.annotator.onboarding import onboard
from annotate.annotator.pages import controls, ending, page, page_in, private, progress_of
from annotate.annotator.phrases import page_language, phrases
from annotate.annotator.posted import Invalid, as_id, posted_answer
from annotate.annotator.screens import Screen, screen_of
from annotate.assignment.answering import NotAssigned
from annotate.assignment.slots import Status
from annotate.assignment.visits import Visit, annotator_of, may_rate, visit
from annotate.models import Annotator, Judgment

LOOKAHEAD = 4
"""The script holds the item on the screen and the next few, so that it never waits for the network."""


# No cookie is involved: a site that could forge this form would have to know the link already.
@csrf_exempt
@login_not_required
@require_http_methods(["GET", "POST"])
def annotate(request: HttpRequest, token: str) -> HttpResponse:
    try:
        annotator = annotator_of(token)
        screen = screen_of(annotator.study, _language(request, annotator))
        if annotator.state != Annotator.State.RATING:
            return onboard(request, annotator, screen)
        if request.method == "GET" and "before" in request.GET and (earlier := _earlier(request, annotator)):
            return _item_page(request, Visit(annotator, [earlier]), screen, revising=True)
        return _rate(request, annotator, screen)
    except Annotator.DoesNotExist:
        return unknown_link(request)


def unknown_link(request: HttpRequest) -> HttpResponse:
    if _is_for_script(request):
        # So that it stops retrying, and loads the page that explains.
        return private(JsonResponse({"upcoming": []}, status=404))
    language = page_language(request, "", "en")
    return page_in(language, "ending", 404, ending=phrases(language)["endings"]["unknown"])


def _is_for_script(request: HttpRequest) -> bool:
    return request.META.get("HTTP_ACCEPT") == "application/json"


def _rate(request: HttpRequest, annotator: Annotator, screen: Screen) -> HttpResponse:
    for_script = _is_for_script(request)
    wanted, status, notice = LOOKAHEAD if for_script else 1, 200, ""
    try:
        # A second click on the last form before the items is no answer, and no mistake either.
        is_answer = request.POST.keys() - {"have"} and not request.POST.get("do", "").startswith("before-")
        done = visit(annotator, posted_answer(request.POST, screen.protocol) if is_answer else None, wanted)
    except Invalid:
        done, status, notice = visit(annotator, None, wanted), 400, screen.say["invalid"]
    except NotAssigned:
        done, status, notice = visit(annotator, None, wanted), 403, screen.say["not_assigned"]
    if for_script:
        return _for_script(request, done, screen, status, notice)
    if not done.upcoming:
        return ending(done.annotator, screen, status, notice)
    return _item_page(request, done, screen, status, notice)


def _item_page(
    request: HttpRequest,
    done: Visit,
    screen: Screen,
    status: int = 200,
    notice: str = "",
    revising: bool = False,
) -> HttpResponse:
    annotator, [judgment] = done.annotator, done.upcoming
    is_first = not annotator.answered and request.method == "GET" and not revising
    return page(
        "item",
        screen,
        status,
        mode="revising" if revising else "rating",
        path=request.path,
        fields=screen.judgment(judgment),
        progress=progress_of(annotator, screen, 0 if revising else 1),
        controls=controls(screen.language, is_first, judgment.flagged, str(judgment.pk) if revising else ""),
        is_first=is_first,
        notice=notice,
    )


def _for_script(request: HttpRequest, done: Visit, screen: Screen, status: int, notice: str) -> HttpResponse:
    """The next items in order, with the HTML of those that the script does not have yet."""
    have = request.POST.get("have", "").split(",")
    upcoming = [
        {"id": str(judgment.pk), "html": None if str(judgment.pk) in have else screen.judgment(judgment)}
        for judgment in done.upcoming
    ]
    body = {
        "upcoming": upcoming,
        "progress": progress_of(done.annotator, screen, len(upcoming)),
        "notice": notice,
    }
    return private(JsonResponse(body, status=status, json_dumps_params={"ensure_ascii": False}))


def _earlier(request: HttpRequest, annotator: Annotator) -> Judgment | None:
    """The judgment that Back leads to. At their first, it stays there."""
    if not may_rate(annotator):
        return None
    met = annotator.judgments.filter(status__in=(Status.COUNTED, Status.SURPLUS, Status.SKIPPED))
    met = met.select_related("item").order_by("-pk")
    if before := as_id(request.GET["before"]):
        return met.filter(pk__lt=before).first() or met.last()
    return met.first()


def _language(request: HttpRequest, annotator: Annotator) -> str:
    language = page_language(request, annotator.language, annotator.study.language)
    if request.GET.get("lang") == language != annotator.language:
        Annotator.objects.filter(pk=annotator.pk).update(language=language)
    return language
