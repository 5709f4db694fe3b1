"""What can be compared: our methods, OpenCV's trackers, a user's own, and folders of results."""

import hashlib
import importlib.util
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from keepsight.batch.task import describe, file_fingerprint, fingerprint
from keepsight.core.box import Box
from keepsight.evaluation import opencv
from keepsight.evaluation.results import ResultFolder
from keepsight.pipeline.runner import warm_up
from keepsight.settings import METHODS, Settings, parse_settings
from keepsight.tracker import Tracker

Start = Callable[[NDArray[Any], Box], Any]
"""Takes the first RGB frame and box, and returns something with `update(frame)`."""

Method = str | Settings | Start | Path
Methods = Method | Iterable[Method] | Mapping[str, Method]


@dataclass(frozen=True)
class TrackerUnderTest:
    """A tracker to run. `fingerprint` changes whenever its results may.

    `prepare` is called before the clock starts.
    """

    start: Start
    fingerprint: str
    prepare: Callable[[], None] = lambda: None


Compared = TrackerUnderTest | ResultFolder


def gather_trackers(methods: Methods) -> dict[str, Compared]:
    """By the names under which they are reported. Whatever cannot run is refused here."""
    if isinstance(methods, Mapping):
        named = list(methods.items())
    elif isinstance(methods, Iterable) and not isinstance(methods, str):
        named = [(default_name(method), method) for method in methods]
    else:
        named = [(default_name(methods), methods)]
    trackers: dict[str, Compared] = {}
    for name, method in named:
        if any(folder_name(name).casefold() == folder_name(other).casefold() for other in trackers):
            raise ValueError(f"two methods would be filed as {name!r}; give each its own name")
        trackers[name] = _compared(method)
    if not trackers:
        raise ValueError("there is no method to evaluate")
    return trackers


def folder_name(name: str) -> str:
    """A name that every file system takes, and that cannot lead out of its folder."""
    return re.sub(r"[^\w.,=+-]+", "-", name).strip(".-") or "tracker"


def default_name(method: Method) -> str:
    if isinstance(method, str):
        return method
    if isinstance(method, Path):
        return method.resolve().name
    if isinstance(method, Settings):
        defaults = asdict(type(method)())
        changed = [f"{k}={v}".lower() for k, v in asdict(method).items() if v != defaults[k]]
        return f"{method.name}:{','.join(changed)}" if changed else method.name
    return getattr(method, "__name__", type(method).__name__)


@cache
def own_code() -> str:
    """Changes with keepsight's source, so that no score outlives the code that earned it."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _compared(method: Method) -> Compared:
    if isinstance(method, str):
        return _parse(method)
    if isinstance(method, Path):
        return ResultFolder(method)
    if isinstance(method, Settings):
        digest = fingerprint(method, own_code())
        return TrackerUnderTest(partial(Tracker, method=method), digest, partial(warm_up, method))
    if not callable(method):
        raise ValueError(f"{method!r:.80} is not a method's name, settings, a callable or a Path")
    import cloudpickle

    # The pickle holds a closure's values and a notebook's code, but only a module's name.
    digest = hashlib.sha256(cloudpickle.dumps(method)).hexdigest()
    return TrackerUnderTest(method, fingerprint(digest, _source_fingerprint(method)))


def _parse(text: str) -> Compared:
    head = text.partition(":")[0].strip().lower()
    if head in METHODS:
        return _compared(parse_settings(text))
    if text.lower() in opencv.CLASSES:
        cv2, _ = opencv.load(head)
        return TrackerUnderTest(
            partial(opencv.OpenCVTracker, head), fingerprint(head, cv2.__version__)
        )
    place, _, attribute = text.rpartition(":")
    if not place:
        raise ValueError(
            f"no method is called {text!r}; choose from {', '.join([*METHODS, *opencv.CLASSES])}, "
            "or give your own as FILE.py:NAME or MODULE:NAME"
        )
    imported = _Imported(Path(place).resolve() if place.endswith(".py") else place, attribute)
    try:
        start = imported.load()
    except Exception as error:
        raise ValueError(f"cannot load {text}: {describe(error)}") from error
    own_file = file_fingerprint(imported.place) if isinstance(imported.place, Path) else ""
    return TrackerUnderTest(imported, fingerprint(text, own_file, _source_fingerprint(start)))


@dataclass(frozen=True)
class _Imported:
    """A callable in a file or a module, which each worker loads for itself."""

    place: Path | str
    attribute: str

    def __call__(self, frame: NDArray[Any], box: Box) -> Any:
        return self.load()(frame, box)

    def load(self) -> Any:
        if isinstance(self.place, str):
            return pkgutil.resolve_name(f"{self.place}:{self.attribute}")
        return getattr(_run_file(self.place, file_fingerprint(self.place)), self.attribute)


@cache
def _run_file(path: Path, edition: str) -> Any:
    """Keyed by its edition, so that a cluster's long-lived workers see an edit."""
    spec = importlib.util.spec_from_file_location(f"{path.stem}_{edition[:8]}", path)
    if not (spec and spec.loader):
        raise ImportError(f"{path} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # for the modules beside it
    spec.loader.exec_module(module)
    return module


def _source_fingerprint(start: Start) -> str:
    module = inspect.getmodule(start.func if isinstance(start, partial) else start)
    file = getattr(module, "__file__", None)
    return file_fingerprint(Path(file)) if file else ""
