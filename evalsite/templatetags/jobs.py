from django.template import Library

from evalsite.actions.registry import actions
from evalsite.models import Job
from evalsite.web.flags import in_page_words

register = Library()


@register.filter
def said(job: Job) -> str:
    """Its message, with labels for flags. Looking those up imports its action, so only if it has any."""
    return in_page_words(job.message, actions()[job.action]) if "--" in job.message else job.message
