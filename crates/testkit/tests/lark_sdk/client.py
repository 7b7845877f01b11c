"""A bot on the vendor's SDK. It replies to a message, and answers a click with a card."""

import json
import os
import sys
import threading

import lark_oapi as lark
from lark_oapi.api.im.v1 import (
    CreateMessageRequest,
    CreateMessageRequestBody,
    ReplyMessageRequest,
    ReplyMessageRequestBody,
)
from lark_oapi.event.callback.model.p2_card_action_trigger import P2CardActionTriggerResponse

domain, app_id, secret = sys.argv[1:]
messages = lark.Client.builder().app_id(app_id).app_secret(secret).domain(domain).build().im.v1.message


def check(response):
    if not response.success() or not response.data.message_id:
        raise RuntimeError(f"{response.code}: {response.msg}")


def on_message(data):
    message, sender = data.event.message, data.event.sender.sender_id.open_id
    text = json.loads(message.content)["text"]
    for mention in message.mentions or []:
        text = text.replace(mention.key, mention.id.open_id)
    content = json.dumps({"text": f"{sender} in {message.chat_type}: {text}"})
    body = ReplyMessageRequestBody.builder().msg_type("text").content(content).build()
    check(messages.reply(ReplyMessageRequest.builder().message_id(message.message_id).request_body(body).build()))


def on_click(data):
    click = data.event
    text = {"tag": "plain_text", "content": f"{click.operator.open_id} clicked {click.action.value['reply']}"}
    card = json.dumps({"schema": "2.0", "body": {"elements": [{"tag": "div", "text": text}]}})
    body = CreateMessageRequestBody.builder().receive_id(click.context.open_chat_id)
    body = body.msg_type("interactive").content(card).build()
    check(messages.create(CreateMessageRequest.builder().receive_id_type("chat_id").request_body(body).build()))
    return P2CardActionTriggerResponse({})


def end_with_the_test():
    sys.stdin.read()
    os._exit(0)


threading.Thread(target=end_with_the_test, daemon=True).start()
events = lark.EventDispatcherHandler.builder("", "")
events = events.register_p2_im_message_receive_v1(on_message).register_p2_card_action_trigger(on_click).build()
print("ready", flush=True)
# The SDK logs to stdout, which the test has stopped reading.
os.dup2(2, 1)
lark.ws.Client(app_id, secret, event_handler=events, domain=domain).start()
