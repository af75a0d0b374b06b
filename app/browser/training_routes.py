"""The training dialog's requests. The server's routes lead to the same functions."""

from pydantic import ValidationError

from microgpt.errors import InputError
from microgpt.lists import read_names
from microgpt.lists.limits import MAX_FILE_BYTES
from microgpt.phrases import phrase
from microgpt.store import model_file

from ..errors import TooLargeError, UnknownNameError
from ..rendering.routing import Reply
from ..rendering.state import Query
from ..rendering.talk import Talk
from ..rendering.validation import describe
from ..training import dialog
from ..training.lists import PASTED, ListPreview, Lists
from .trainer import BrowserTrainer

Fields = list[tuple[str, str]]


class _Row(Query, frozen=True):
    put_back: int


class TrainingRoutes:
    def __init__(self, talk: Talk) -> None:
        self.talk, self.lists, self.trainer = talk, Lists(), BrowserTrainer(talk.library)

    def answer(self, method: str, path: str, fields: Fields, body: bytes) -> object:
        talk, trainer, library = self.talk.speaking(dict(fields)), self.trainer, self.talk.library
        match method, *path.split("/")[1:]:
            case "GET", "parts", "trainer":
                return dialog.form(talk, dict(fields))
            case "GET", "parts", "trainer", "models":
                return dialog.models_list(talk)
            case "GET", "parts", "trainer", "unfinished":
                return trainer.is_unfinished
            case "GET", "api", "lists", list_id:
                return self.lists.preview(list_id, full=True)
            case "POST", "api", "lists":
                return self._read_list(_at_most(MAX_FILE_BYTES, body), fields)
            case "POST", "api", "run":
                run = dialog.start_as_asked(talk, trainer, self.lists, _run_request(body))
                return dialog.report_on(talk, run)
            case "GET", "api", "run", "events" if trainer.run:  # one at a time: the page asks again
                return dialog.report_on(talk, trainer.run)
            case "POST", "api", "run", "keep":
                return dialog.report_on(talk, trainer.keep())
            case "DELETE", "api", "run":
                trainer.cancel()
            case "GET", "api", "models", name:
                return Reply(model_file.to_bytes(library.get(name)), "application/octet-stream")
            case "POST", "api", "models":
                content = _at_most(dialog.MAX_MODEL_BYTES, body)
                return dialog.add_model_file(talk, content, dict(fields).get("name", "model"))
            case "DELETE", "api", "models", name:
                library.delete(name)
            case _:
                raise UnknownNameError(phrase("There is no page at %(path)s.", path=path))
        return None

    def _read_list(self, content: bytes, fields: Fields) -> ListPreview:
        asked = dict(fields)
        found = read_names(
            content,
            column=asked.get("column") or None,
            keep_case=asked.get("keep_case") == "true",
            encoding=asked.get("encoding", ""),
            put_back=tuple(_Row.parse(dict([f])).put_back for f in fields if f[0] == "put_back"),
        )
        language = self.talk.speaking(asked).language
        return self.lists.add(asked.get("name", PASTED), found, language, full=True)


def _at_most(most_bytes: int, content: bytes) -> bytes:
    if len(content) > most_bytes:
        raise TooLargeError(most_bytes)
    return content


def _run_request(body: bytes) -> dialog.RunRequest:
    try:
        return dialog.RunRequest.model_validate_json(body)
    except ValidationError as error:
        raise InputError(describe(error.errors())) from error
