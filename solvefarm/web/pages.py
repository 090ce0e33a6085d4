"""Renders the dashboard's templates."""

from http import HTTPStatus

from fastapi import Request
from fastapi.responses import HTMLResponse

from solvefarm.reports.page import environment
from solvefarm.web import paths

templates = environment("solvefarm.web")
templates.filters["segment"] = paths.segment
templates.globals["changed"] = paths.changed


def page(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    text = templates.get_template(template).render(request=request, **values)
    return HTMLResponse(text.encode(errors="replace"), status)


def refusal_page(request: Request, status: int, message: str) -> HTMLResponse:
    if status == HTTPStatus.UNAUTHORIZED:
        onward = paths.changed(request).removesuffix("?") if request.method == "GET" else "/"
        return page(request, "sign-in.html", status, onward=onward, message=None)
    return page(request, "refusal.html", status, title=HTTPStatus(status).phrase, message=message)
