from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin


class SizeLimitMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        return None
