"""A client that knows only the socket's messages, and always plays the same way.

It wrote the sample lab-v2-stopped with the second release, so what it sends must not change.
"""

import asyncio
import json

from websockets.client import connect

from pdlab.rehearsal.pages import http_client


def play(server, codes, answer_quiz, stops=None):
    """Take each subject to their payment, or until the supergame and round that `stops` has."""

    def reply(number, view):
        if form := view.get("form"):
            answers = {
                "consent": {"consent": "yes"},
                "chat": {"message": f"Grüße von {number}", "action": "done"},
                "questionnaire": {"age": str(20 + number), "approach": "Größe"},
            }.get(form["step"], {})
            if form["step"] == "quiz":
                answers = answer_quiz(view)
            return {"type": "answer", "form": form["id"], "id": "1", "answers": answers}
        where = {key: view.get(key) for key in ("supergame", "round")}
        if view.get("phase") == "choose":
            label = "AB"[(number + view["supergame"] + view["round"]) % 3 == 0]
            return {"type": "choose", "choice": label, "belief": 10 * number, **where}
        if view.get("phase") == "ended":
            return {"type": "continue", "guess": number % 2 == 0, **where}
        return {"type": "state"}

    async def take_part(number, code):
        address = f"ws://127.0.0.1:{server.port}/pdlab/socket/{code}?screen=1"
        async with connect(address, max_queue=None) as socket:
            view = {}
            while view.get("page") != "payment":
                await socket.send(json.dumps(reply(number, view)))
                view = json.loads(await socket.recv())
                position = view.get("supergame"), view.get("round"), view.get("phase")
                if stops and position == stops[number]:
                    return

    async def everyone():
        await asyncio.gather(*(take_part(number, code) for number, code in codes.items()))

    with http_client() as browser:
        for code in codes.values():
            browser.get(f"{server.url}/InitializeParticipant/{code}").raise_for_status()
    asyncio.run(asyncio.wait_for(everyone(), 300))
