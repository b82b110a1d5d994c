from pkgutil import resolve_name

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from evalsite.actions.registry import registered
from evalsite.jobs import lifecycle
from evalsite.jobs.storage import load_result, shown_options
from evalsite.models import Job, Worker
from evalsite.reports.structure import Report
from evalsite.web.downloads import table_download
from evalsite.web.reports import report_response

PAGE_SIZE = 50


def jobs(request: HttpRequest) -> HttpResponse:
    page = Paginator(Job.objects.select_related("after").order_by("-pk"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    return render(request, "evalsite/jobs.html", {"page": page, "queues": queue_states()})


def queue_states() -> list[dict[str, object]]:
    workers = list(Worker.alive().order_by("name"))
    unfinished = Job.objects.filter(state__in=Job.UNFINISHED).values_list("queue", "state")
    counts = {(queue, state): count for queue, state, count in unfinished.annotate(Count("pk"))}
    return [
        {
            "name": queue,
            "workers": [worker for worker in workers if worker.queue == queue],
            "running": counts.get((queue, Job.State.RUNNING), 0),
            "queued": counts.get((queue, Job.State.QUEUED), 0),
        }
        for queue in Job.QUEUES
    ]


def job(request: HttpRequest, pk: int) -> HttpResponseBase:
    job = get_object_or_404(Job, pk=pk)
    if job.is_finished and "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    if job.result:
        result = load_result(job.result)
        if isinstance(result, Report):
            return report_response(request, result, "evalsite/job_report.html", {"job": job})
        if "format" in request.GET:
            return table_download(result, request.GET["format"])
    context = {
        "job": job,
        "options": {
            name.strip("_").replace("_", " "): value for name, value in shown_options(job.options).items()
        },
        "has_worker": Worker.alive().filter(queue=job.queue).exists(),
        "panels": [resolve_name(target)(job) for target in registered("JOB_PANELS")],
    }
    return render(request, "evalsite/job.html", context)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    lifecycle.cancel(get_object_or_404(Job, pk=pk))
    return redirect("job", pk)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    lifecycle.retry(get_object_or_404(Job, pk=pk))
    return redirect("job", pk)
