"""No key press waits for a model of subwords."""

import asyncio
import threading

from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

import lmrepl
from lmrepl.commands.workspace import OpenModel, Workspace
from lmrepl.repl.prompt import Prompt
from tests import tiny_pretrained as tiny


def test_typing_goes_on_while_the_model_thinks_and_tab_takes_its_answer(tmp_path):
    model = lmrepl.load_model(tiny.write(tmp_path / "tiny", tiny.files(*tiny.make("gpt2"))))
    expected, suggest = model.suggest("the c").candidates[0].text, model.suggest
    may_answer, asked = threading.Event(), []

    def held_back(text, *args, **how):
        asked.append(text)
        may_answer.wait(10)
        return suggest(text, *args, **how)

    model.suggest = held_back
    workspace = Workspace()
    workspace.add(OpenModel(model))

    async def converse(keys):
        application = Prompt(workspace).application
        reading = asyncio.create_task(application.run_async())

        async def until_line_is(text):
            async with asyncio.timeout(5):
                while application.current_buffer.text != text or not asked:
                    await asyncio.sleep(0.001)

        for length in range(1, 6):
            keys.send_text("the c"[length - 1])
            await until_line_is("the c"[:length])
        keys.send_text("\t")
        may_answer.set()
        await until_line_is(expected)
        keys.send_text("\r")
        return await reading

    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        assert asyncio.run(converse(keys)) == expected
    assert asked[1] == "the c"  # the lines in between were never worked out
