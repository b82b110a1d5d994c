from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from evalsite.accounts import team, views
from evalsite.accounts.access import open_to_viewers
from evalsite.actions.registry import APPS

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="evalsite/sign_in.html"), name="sign-in"),
    path("sign-in/<secret>/", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", open_to_viewers(LogoutView.as_view()), name="sign-out"),
    path("account/", views.account, name="account"),
    path("account/tokens/", views.create_token, name="create-token"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("researchers/", team.researchers, name="researchers"),
    path("researchers/<int:pk>/", team.change_researcher, name="change-researcher"),
    *(path("", include(f"{app}.urls")) for app in APPS if app != "evalsite"),
]

handler400 = "evalsite.web.errors.bad_request"
handler403 = "evalsite.web.errors.forbidden"
handler404 = "evalsite.web.errors.not_found"
handler500 = "evalsite.web.errors.server_error"
