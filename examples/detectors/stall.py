"""A command: it raises `reasoning-loop` when a busy agent has gone too long without a tool call.

    fleet-chaos run reasoning-loop --watchdog ./stall.yaml
"""

import json
import sys


class Agent:
    def __init__(self):
        self.active = False
        self.open_calls = set()
        self.quiet_since_s = 0

    def follow(self, event):
        if event["type"] == "heartbeat":
            self.active = event["status"] == "active"
            if not self.active:
                self.quiet_since_s = event["t"]
        elif event["event_type"] == "tool_call":
            self.open_calls.add(event["call_id"])
        elif event["event_type"] == "tool_result":
            self.open_calls.discard(event["call_id"])
            self.quiet_since_s = event["t"]
        elif event["event_type"] == "turn" and self.open_calls:
            # A restart cut these calls off, so they get no result.
            self.open_calls.clear()
            self.quiet_since_s = event["t"]

    def quiet_s(self, t):
        """A long build is no stall: time counts only while no call is open."""
        return t - self.quiet_since_s if self.active and not self.open_calls else 0


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        # One process serves many runs, so all state starts afresh here.
        agents = {agent["name"]: Agent() for agent in message["agents"]}
        limit_s = message["params"]["limit_s"]
    elif message["type"] == "tick":
        for event in message["events"]:
            agents[event["agent"]].follow(event)
        alarms = [
            {"agent": name, "diagnosis": "reasoning-loop", "reason": f"No tool call for over {limit_s} s"}
            for name, agent in agents.items()
            if agent.quiet_s(message["t"]) > limit_s
        ]
        print(json.dumps({"alarms": alarms}), flush=True)
