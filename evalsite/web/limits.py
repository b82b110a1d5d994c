"""Requests that are too large are refused before their body is read."""

from django.http import HttpRequest, HttpResponseBase

from evalsite.tables.limits import MAX_BYTES
from evalsite.web.errors import error_page
from evalsite.web.middleware import Handler

UPLOAD_PATHS = ("/do/", "/api/")
MAX_FORM_BYTES = 2 * 1024**2


def size_limit(get_response: Handler) -> Handler:
    def check(request: HttpRequest) -> HttpResponseBase:
        limit = MAX_BYTES if request.path.startswith(UPLOAD_PATHS) else MAX_FORM_BYTES
        if int(request.META.get("CONTENT_LENGTH") or 0) > limit:
            advice = f"Send at most {limit // 1024**2:,} MB at once; compress or split a larger file."
            return error_page(request, 413, "Too large", advice)
        return get_response(request)

    return check
