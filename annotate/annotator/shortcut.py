import re

from django.http import HttpRequest, HttpResponseBase

from annotate.annotator.views import annotate
from evalsite.web.middleware import Handler

_PERSONAL_LINK = re.compile(r"/a/([-\w]+)")


def personal_links(get_response: Handler) -> Handler:
    """Middleware that answers annotators itself. They have no session, so what follows it is not for them."""

    def serve(request: HttpRequest) -> HttpResponseBase:
        link = _PERSONAL_LINK.fullmatch(request.path_info)
        return annotate(request, link[1]) if link else get_response(request)

    return serve
