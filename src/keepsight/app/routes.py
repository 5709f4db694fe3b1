"""What the page can ask of the server."""

import io
import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from keepsight.app.downloads import MENU, Downloads
from keepsight.app.project import Project, StaleEditError
from keepsight.settings import METHODS

PAGE = Path(__file__).with_name("page")


def create_app(project: Project, downloads: Downloads) -> Starlette:
    # Windows takes types from its registry, which may call scripts plain text.
    mimetypes.add_type("text/javascript", ".js")
    video = project.video

    def frame(request: Request) -> Response:
        columns, rows = video.size
        width = min(max(int(request.query_params.get("width", columns)), 1), columns)
        picture, file = video.picture(request.path_params["index"]), io.BytesIO()
        picture.image((width, max(round(rows * width / columns), 1))).save(file, "JPEG", quality=90)
        return Response(file.getvalue(), media_type="image/jpeg")

    def times(request: Request) -> Response:
        seconds = video.play_times.astype("<f8").tobytes()
        # By now the first picture is on the screen, so this cannot hold it up.
        return Response(seconds, background=BackgroundTask(project.warm_up))

    def view(request: Request) -> Response:
        since = int(request.query_params.get("since", 0))
        return JSONResponse(project.view(since) | {"exported": downloads.progress})

    def download(request: Request) -> Response:
        path, name = downloads.take(request.path_params["ticket"])
        return FileResponse(path, filename=name, background=BackgroundTask(path.unlink))

    def export(format: str, every: int = 1) -> str | None:
        return downloads.write(project.tracks(), format, _text(video.path.resolve().stem), every)

    routes = [
        Route("/video", lambda _: JSONResponse(_facts(project))),
        Route("/times", times),
        Route("/quick-frames", lambda _: JSONResponse(video.quick_frames())),
        Route("/frames/{index:int}", frame),
        Route("/project", view),
        Route("/downloads/{ticket}", download),
        _command("/edit", project.edit),
        _command("/pause", project.pause),
        _command("/track-again", project.track_again),
        _command("/export", export),
        _command("/cancel-export", downloads.cancel),
        Mount("/", StaticFiles(directory=PAGE, html=True)),
    ]
    return Starlette(routes=routes, exception_handlers={ValueError: _refuse, OSError: _refuse})


def _command(path: str, function: Callable[..., Any]) -> Route:
    """A POST whose JSON entries are the function's arguments."""

    async def endpoint(request: Request) -> Response:
        try:
            result = await run_in_threadpool(function, **await request.json())
        except TypeError as error:
            raise ValueError(f"wrong values for {path}: {error}") from None
        return JSONResponse({"result": result})

    return Route(path, endpoint, methods=["POST"])


def _facts(project: Project) -> dict[str, Any]:
    video = project.video
    return {
        "name": _text(video.path.absolute().name),
        "width": video.size[0],
        "height": video.size[1],
        "aspect": float(video.pixel_aspect),
        "folder": _text(project.marks_path.absolute().parent),
        "marksFile": _text(project.marks_path.name),
        "tracksFile": _text(project.tracks_path.name),
        "methods": list(METHODS),
        "formats": [
            {"name": name, "title": format.title, "suffix": format.suffix}
            for name, format in MENU.items()
        ],
    }


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, OSError) and error.filename:
        return PlainTextResponse(
            _text(f"That was not done. {error.filename}: {error.strerror}"), 500
        )
    return PlainTextResponse(_text(error), 409 if isinstance(error, StaleEditError) else 400)


def _text(value: object) -> str:
    """A file's name may hold bytes that are not text."""
    return str(value).encode(errors="replace").decode()
