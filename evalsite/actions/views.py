import inspect

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect, render

from evalsite.accounts.access import READ_ONLY, ResearcherRequest
from evalsite.actions.forms import ActionForm, offered_actions
from evalsite.actions.options import Outcome
from evalsite.actions.starting import start
from evalsite.errors import UserError
from evalsite.models import Job
from evalsite.reports.structure import Report
from evalsite.tables.table import Table
from evalsite.web.downloads import table_download
from evalsite.web.reports import report_download


def action_page(request: ResearcherRequest, slug: str) -> HttpResponseBase:
    if (action := offered_actions().get(slug)) is None:
        raise Http404
    if not request.user.can_edit:
        raise PermissionDenied(READ_ONLY)
    if request.method == "POST":
        form = ActionForm(action, request.POST, request.FILES)
    else:
        form = ActionForm(action, initial=request.GET.dict())
    if form.is_valid():
        try:
            return _show(request, start(action, form.options))
        except UserError as error:
            form.add_error(None, str(error))
    about = (inspect.getdoc(action.function) or action.summary).split("\n\n")
    context = {"action": action, "form": form, "about": about}
    return render(
        request,
        [f"actions/{action.slug}.html", "evalsite/action.html"],
        context,
        status=400 if form.errors else 200,
    )


def _show(request: ResearcherRequest, result: Job | Outcome | Report | Table) -> HttpResponseBase:
    match result:
        case Job():
            return redirect(result)
        case Outcome():
            messages.success(request, result.message)
            return redirect(result.url or "home")
        case Report():
            return report_download(result, "html")
        case Table():
            return table_download(result, "xlsx")
