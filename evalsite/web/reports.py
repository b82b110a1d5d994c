"""A report on a page. The same address gives its downloads (`?format=`) and its plots (`?figure=`)."""

from collections.abc import Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.text import slugify

from evalsite.reports.formats import REPORT_FORMATS
from evalsite.reports.html import fragment
from evalsite.reports.structure import Figure, Report
from evalsite.web.downloads import download

FORMAT_NAMES = {
    "tex": "LaTeX",
    "xlsx": "Excel",
    "csv": "CSV",
    "md": "Markdown",
    "html": "HTML",
    "json": "JSON",
}


def report_response(
    request: HttpRequest, report: Report, template: str, context: Mapping[str, Any]
) -> HttpResponseBase:
    """The template gets `report`, and what `evalsite/report.html` needs to show it."""
    if "figure" in request.GET:
        return _plot(report, request.GET["figure"], request.GET.get("format", ""))
    if "format" in request.GET:
        return report_download(report, request.GET["format"])

    def address(**changes: str) -> str:
        query = request.GET.copy()
        query.update(changes)
        return f"{request.path}?{query.urlencode()}"

    def figure_html(figure: Figure) -> str:
        return format_html(
            '<figcaption>{0} <span><a href="{1}">SVG</a> <a href="{2}">PDF</a></span></figcaption>'
            '<img src="{3}" alt="{0}" loading="lazy">',
            figure.title,
            address(figure=figure.key, format="svg"),
            address(figure=figure.key, format="pdf"),
            address(figure=figure.key),
        )

    shown = {
        "report": report,
        "report_html": mark_safe(fragment(report, figure_html)),
        "report_downloads": {name: address(format=format) for format, name in FORMAT_NAMES.items()},
    }
    return render(request, template, {**shown, **context})


def report_download(report: Report, format: str) -> HttpResponseBase:
    if format not in REPORT_FORMATS:
        raise Http404
    stem = slugify(report.title, allow_unicode=True) or "report"
    return download(report.render(format), f"{stem}.{'txt' if format == 'text' else format}")


def _plot(report: Report, key: str, format: str) -> HttpResponseBase:
    from evalsite.reports.plots import PLOT_FORMATS, draw

    figure = next((figure for figure in report.figures if figure.key == key), None)
    if figure is None or (format and format not in PLOT_FORMATS):
        raise Http404
    content = draw(figure, format or "svg")
    if format:
        return download(content, f"{key}.{format}")
    # An SVG styles itself inline. This policy allows that, and nothing else.
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return HttpResponse(content, content_type="image/svg+xml", headers=policy)
