"""A tab of the real Firefox, driven over BiDi."""

import time

import talks


class Tab:
    def __init__(self, firefox, user, url):
        self.send = firefox
        self.id = firefox("browsingContext.create", type="tab", **user)["context"]
        viewport = {"width": 800, "height": 600}
        firefox("browsingContext.setViewport", context=self.id, viewport=viewport)
        firefox("session.subscribe", events=["network.beforeRequestSent"], contexts=[self.id])
        firefox("browsingContext.navigate", context=self.id, url=url, wait="complete")

    @property
    def requests(self):
        return [
            event["request"]["url"] for event in self.send.events if event["context"] == self.id
        ]

    def read(self, expression):
        arguments = {"expression": expression, "target": {"context": self.id}}
        reply = self.send("script.evaluate", **arguments, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"]["value"]

    def press(self, keys):
        self.send("browsingContext.activate", context=self.id)
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        actions = [{"type": "key", "id": "k", "actions": strokes}]
        self.send("input.performActions", context=self.id, actions=actions)

    def expect(self, expression, part):
        deadline = time.monotonic() + talks.PATIENCE
        while part not in self.read(expression):
            assert time.monotonic() < deadline, self.read(expression)
