"""The editor's two requests. They carry code, so the server has nothing like them."""

from collections.abc import Mapping
from random import Random

from microgpt.edited.reading import program_in
from microgpt.errors import InputError

from ..exercises import exercise_named
from ..exercises.checking import Verdict, check, try_out
from ..rendering.talk import Talk


def answer(talk: Talk, verb: str, query: Mapping[str, str], code: bytes) -> dict[str, object]:
    """`check` tries an exercise's answer, and `run` whether the slides can run the code."""
    exercise = exercise_named(query["exercise"]) if query.get("exercise") else None
    is_a_check = verb == "check"
    try:
        program = program_in(code)
    except InputError as error:
        verdict = Verdict(error.args[0])
    else:
        if exercise and is_a_check:
            verdict = check(exercise, program, Random())
        else:
            verdict = try_out(program, talk.library.get(None))
    html = talk.templates.render(
        "exercises/outcome.html", verdict=verdict, is_a_check=is_a_check, exercise=exercise
    )
    return {"is_good": not verdict.fault, "line": verdict.line, "html": html}
