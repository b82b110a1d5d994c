from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from evalsite.actions.forms import offered_actions
from evalsite.models import Dataset, Job, Worker

RECENT = 15
_FILE_TOOLS = ("score", "agree", "power")


def home(request: HttpRequest) -> HttpResponse:
    newest = Job.objects.order_by("-pk").values("pk")[:RECENT]
    jobs = (
        Job.objects.filter(Q(pk__in=newest) | Q(state=Job.State.RUNNING))
        .select_related("after")
        .order_by("pk")
    )
    context = {
        "jobs": jobs,
        "busy": any(not job.is_finished for job in jobs),
        "datasets": Dataset.objects.order_by("-created")[:RECENT],
        "tools": [offered_actions()[slug] for slug in _FILE_TOOLS],
    }
    return render(request, "evalsite/home.html", context)


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """503 without the database. Annotators can do without workers, so those are only counted."""
    try:
        return JsonResponse({"database": True, "workers": Worker.alive().count()})
    except Error:
        return JsonResponse({"database": False, "workers": None}, status=503)
