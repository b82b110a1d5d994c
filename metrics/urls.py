from django.urls import path

from metrics.browse.views import browse

urlpatterns = [path("datasets/<name>/responses/", browse, name="browse")]
